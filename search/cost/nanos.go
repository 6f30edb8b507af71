package cost

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Nanoseconds for one cell.
var (
	readers = map[string]float64{"read_parquet": 15, "read_feather": 8, "read_pickle": 15, "read_json": 430, "read_excel": 12_000,
		"read_sql": 300, "read_sql_query": 300, "read_sql_table": 300}
	writers = map[string]float64{"to_csv": 650, "to_parquet": 80, "to_feather": 30, "to_pickle": 20, "to_json": 280, "to_excel": 20_000,
		"to_sql": 600, "to_dict": 400, "to_string": 1500, "to_html": 3000, "to_markdown": 5000}
)

const (
	textCell = 70
	copyCell = 4
)

// Nanoseconds for one row.
var (
	// slowFunctions are those that pandas computes in Python, row by row.
	slowFunctions = map[string]float64{"str.split": 750, "str.rsplit": 750, "str.extract": 1400, "str.findall": 1000, "str.replace": 300,
		"str.normalize": 400, "str.get": 200, "dt.strftime": 4500, "dt.date": 300, "pandas.to_datetime": 300}
	// rowLoops are the methods that hand each row to Python.
	rowLoops = map[string]float64{"iterrows": 30_000, "itertuples": 1000, "apply": rowAsSeries}
)

const (
	arithmetic  = 3
	grouping    = 40
	sorting     = 120
	call        = 150
	pythonStep  = 60
	libraryCall = 600
	rowAsSeries = 6000
	// pandasCall is what any call of pandas costs, however small the table.
	pandasCall = 60_000
)

func nanosPerRow(n *pipeline.Node) float64 {
	nanos := 0.0
	if n.Is(pipeline.Evaluates) || n.Is(pipeline.HoldsFilter) {
		nanos = OfExpr(pipeline.ListOf(n.Op.Exprs()...))
	} else {
		for _, f := range n.Funcs() {
			nanos += ofGroupFunction(f)
		}
	}
	switch op := n.Op.(type) {
	case *ops.Read:
		return cmp.Or(readers[op.Function], textCell) * width(n.Schema)
	case *ops.Output:
		return ofCall(n, op.Name)
	case *ops.Method:
		return ofCall(n, op.Name)
	case *ops.Each:
		return OfExpr(op.Expr) * width(n.Schema)
	case *ops.Sort:
		nanos += sorting
	}
	_, rowLocal := n.Op.Class(n).(pipeline.RowLocal)
	if !rowLocal && n.Op.Cost() > 0 {
		nanos += grouping
	}
	if ops.CopiesWholeRows(n) || n.Is(pipeline.Filters) || n.Is(pipeline.HoldsFilter) && !n.Is(pipeline.Idle) {
		nanos += copyCell * width(n.Schema)
	}
	return nanos
}

func ofCall(n *pipeline.Node, name string) float64 {
	// A description in place of a name stands for what other code may see or change, which is no work by itself.
	if len(n.Inputs) == 0 || strings.Contains(name, " ") {
		return 0
	}
	return cmp.Or(rowLoops[name], writers[name]*width(n.In()), copyCell*width(n.In()))
}

func width(schema *pipeline.Schema) float64 {
	if schema.Open {
		return float64(max(len(schema.Columns), unknownWidth))
	}
	return float64(len(schema.Columns))
}

// OfExpr is the nanoseconds that an expression takes for one row.
func OfExpr(e *pipeline.Expr) (nanos float64) {
	e.Each(func(part *pipeline.Expr) {
		switch {
		case part.OfRows():
			nanos += rowAsSeries + ofFunction(part.Func)
		case part.Form == pipeline.Apply:
			nanos += ofFunction(part.Func)
		case part.Func != nil:
			nanos += grouping + ofGroupFunction(part.Func)
		case part.Form == pipeline.Window || part.Form == pipeline.Whole:
			nanos += grouping
		case part.Form == pipeline.Call:
			nanos += cmp.Or(slowFunctions[part.Name], arithmetic+20*float64(pipeline.Functions[part.Name].Cost))
		}
	})
	return nanos
}

// ofFunction is the time of one call of a function of a cell or a row.
func ofFunction(f *pipeline.Func) float64 {
	nanos := call + pandasCall*float64(pandasCalls(f))
	if f.Fields != nil {
		nanos += pandasCall // the making of a Series
	}
	if f.Result == nil {
		return nanos + libraryCall
	}
	f.Result.Each(func(part *pipeline.Expr) {
		switch part.Form {
		case pipeline.Python:
			nanos += pythonStep
		case pipeline.Scalar, pipeline.Opaque:
			nanos += libraryCall
		}
	})
	return nanos
}

// ofGroupFunction is the time of a function of groups, for each of their rows.
func ofGroupFunction(f *pipeline.Func) float64 {
	nanos := pandasCall * float64(1+pandasCalls(f)) / rowsPerGroup
	for _, step := range f.Body {
		if reduce, ok := step.Op.(*ops.Reduce); ok && reduce.Fold != nil {
			nanos += call + pythonStep*float64(len(reduce.Fold.Steps))
		} else if len(step.Inputs) > 0 {
			nanos += nanosPerRow(step)
		}
	}
	return nanos
}

func pandasCalls(f *pipeline.Func) int {
	return len(slices.DeleteFunc(slices.Clone(f.Body), func(n *pipeline.Node) bool { return n.Is(pipeline.Idle) || len(n.Inputs) == 0 }))
}
