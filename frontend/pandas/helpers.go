package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/symtable"
)

// helperCalls models each helper that a rewrite may have written, so that a second rewrite understands the first.
// A model returns nil for a call that it does not know.
var helperCalls = map[*pycode.Helper]func(*analyzer, *interp.Call) interp.Value{}

// helperFunction is such a helper as a value of the script.
type helperFunction struct{ *pycode.Helper }

func (*helperFunction) Parts() []interp.Value { return nil }

func (h *helperFunction) call(an *analyzer, c *interp.Call) interp.Value {
	if len(c.Spread) == 0 {
		if result := helperCalls[h.Helper](an, c); result != nil {
			return result
		}
	}
	return an.Py.CallUnknown(h.Name, c)
}

// definesHelper runs the definition of a helper, and reports whether it is one.
func (an *analyzer) definesHelper(s *python.FunctionDef) bool {
	doc := an.Py.File()
	for helper := range helperCalls {
		if !strings.Contains(s.Name, helper.Name) || !edit.MatchHelper(doc, s, helper, pdFrom(doc) > 0) ||
			!slices.Contains(doc.Module.Body, python.Stmt(s)) {
			continue
		}
		an.Py.BindName(s.Name, &helperFunction{helper})
		if doc == an.Doc && symtable.BindingsOf(doc.Module, s.Name) == 1 {
			an.helpers[helper] = s
		}
		return true
	}
	return false
}

// pdFrom is the end of the top-level `import pandas as pd`, or 0 if pd may ever mean something else.
func pdFrom(doc *python.Document) (offset int) {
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
