package pandas

import (
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/polars"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/symtable"
)

// helperCalls models each helper that a rewrite may have written, so that a second rewrite understands the first.
// A model returns nil for a call that it does not know.
var helperCalls = map[*pycode.Helper]func(*analyzer, *interp.Call) interp.Value{}

func init() {
	for _, helper := range polars.Helpers {
		helperCalls[helper] = func(*analyzer, *interp.Call) interp.Value { return nil }
	}
}

var isHelperName = edit.HelperNameTest(maps.Keys(helperCalls))

// helperFunction is such a helper as a value of the script.
type helperFunction struct{ *pycode.Helper }

func (*helperFunction) Parts() []interp.Value { return nil }

// IsModelledFunction tells the interpreter that it stays what it is, as a function of the script does.
func (*helperFunction) IsModelledFunction() {}
func (*mergeFunction) IsModelledFunction()  {}

func (h *helperFunction) call(an *analyzer, c *interp.Call) interp.Value {
	if len(c.Spread) == 0 {
		if result := helperCalls[h.Helper](an, c); result != nil {
			return result
		}
	}
	return an.Py.CallUnknown(h.Name, c)
}

func isHelper(v interp.Value) bool {
	_, merges := v.(*mergeFunction)
	_, other := v.(*helperFunction)
	return merges || other
}

// HelperOf is the helper that a rewrite has written as a function of a file, or nil.
func HelperOf(doc *python.Document, s *python.FunctionDef) *pycode.Helper {
	if merge := edit.MatchMergeHelper(doc, s); merge != nil {
		return merge.Helper()
	}
	return modelledHelper(doc, s)
}

// modelledHelper is HelperOf for the members of helperCalls.
func modelledHelper(doc *python.Document, s *python.FunctionDef) *pycode.Helper {
	if !isHelperName(s.Name) {
		return nil
	}
	hasPd := tables.PdFrom(doc) > 0
	for helper := range helperCalls {
		if strings.Contains(s.Name, helper.Name) && edit.MatchHelper(doc, s, helper, hasPd) {
			return helper
		}
	}
	return nil
}

// definesHelper runs the definition of a helper, and reports whether it is one.
func (an *analyzer) definesHelper(s *python.FunctionDef) bool {
	doc := an.Py.File()
	helper := modelledHelper(doc, s)
	if helper == nil || !slices.Contains(doc.Module.Body, python.Stmt(s)) {
		return false
	}
	an.Py.BindName(s.Name, &helperFunction{helper})
	if doc == an.Doc && symtable.BindingsOf(doc.Module, s.Name) == 1 {
		an.helpers[helper] = s
	}
	return true
}
