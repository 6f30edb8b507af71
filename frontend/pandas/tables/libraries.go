package tables

import (
	"math"
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/stdlib"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// PdFrom is the end of the top-level `import pandas as pd`, or 0 if pd may ever mean something else.
func PdFrom(doc *python.Document) (offset int) {
	imports := 0
	for _, stmt := range doc.Module.Body {
		s, ok := stmt.(*python.Import)
		if ok && slices.ContainsFunc(s.Names, func(a *python.Alias) bool { return a.Name == "pandas" && a.As == "pd" }) {
			if imports++; offset == 0 {
				offset = s.End
			}
		}
	}
	if offset == 0 || symtable.BindingsOf(doc.Module, "pd") > imports {
		return 0
	}
	return offset
}

// LibraryValue is the constant that a dotted name of a library holds, or nil.
func LibraryValue(dotted string) interp.Value {
	switch dotted {
	case "pandas.NA", "pandas.NaT":
		return pipeline.New(pipeline.Expr{Form: pipeline.Symbol, Name: dotted, PyTypes: pipeline.PyOther})
	case "numpy.nan", "numpy.NaN":
		return pipeline.Const(math.NaN())
	case "numpy.inf":
		return pipeline.Const(math.Inf(1))
	case "numpy.pi":
		return pipeline.Const(math.Pi)
	case "numpy.e":
		return pipeline.Const(math.E)
	}
	return stdlib.Constant(dotted)
}
