package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
)

// mergeFunction is a merge helper as a value of the script.
type mergeFunction struct{ *edit.MergeHelper }

func (h *mergeFunction) call(an *analyzer, c *interp.Call) interp.Value {
	left, rest := c.FirstArgument("left")
	if t, ok := left.Value.(*tables.Table); ok && len(c.Spread) == 0 {
		return h.merge(an, t, left.Node, rest)
	}
	return an.Py.CallUnknown(h.Definition.Name, c)
}

func (h *mergeFunction) merge(an *analyzer, left *tables.Table, receiver python.Expr, c *interp.Call) interp.Value {
	tc := &tableCall{analyzer: an, Call: c, t: left, name: "merge", receiver: receiver, helper: h.MergeHelper}
	if result := tc.merge(); result != nil {
		return result
	}
	return an.unmodelledMethod(left, "merge", c)
}

// mergeSite returns the site of the running merge, or nil if it cannot be edited.
func (tc *tableCall) mergeSite() any {
	if tc.Node == nil || tc.helper != nil && tc.helper.Doc != tc.Doc {
		return nil
	}
	method, isAttribute := tc.Node.Func.(*python.Attribute)
	at := &edit.Merge{Call: tc.Node, IsMethod: isAttribute && method.Value == tc.receiver, Ordered: strings.Fields("left " + mergeParameters), Helper: tc.helper}
	if name, _ := tc.Py.LibraryName(tc.Node.Func); name != "pandas.merge" && !at.IsMethod && tc.helper == nil ||
		slices.ContainsFunc(tc.Node.Args, python.IsStarred) {
		return nil
	}
	return at
}

func (*mergeFunction) Parts() []interp.Value { return nil }

// definesMergeHelper runs the definition of a helper that an earlier rewrite has written, and reports whether it is one.
func (an *analyzer) definesMergeHelper(s *python.FunctionDef) bool {
	helper := edit.MatchMergeHelper(an.Py.File(), s)
	if helper == nil || !slices.Contains(helper.Doc.Module.Body, python.Stmt(s)) {
		return false
	}
	if an.Py.BindName(s.Name, &mergeFunction{helper}); helper.Doc == an.Doc {
		an.mergeHelper = helper
	}
	return true
}
