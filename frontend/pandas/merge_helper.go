package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
)

// mergeFunction is a merge helper as a value of the script.
type mergeFunction struct{ *edit.MergeHelper }

func (h *mergeFunction) call(in *interpreter, c *call) value {
	left, rest := c.firstArgument("left")
	if t, ok := left.value.(*table); ok && len(c.spread) == 0 {
		return h.merge(in, t, left.node, rest)
	}
	return in.callUnknown(h.Definition.Name, c)
}

func (h *mergeFunction) merge(in *interpreter, left *table, receiver python.Expr, c *call) value {
	tc := &tableCall{interpreter: in, call: c, t: left, name: "merge", receiver: receiver, helper: h.MergeHelper}
	if result := tc.merge(); result != nil {
		return result
	}
	return in.unmodelledMethod(left, "merge", c)
}

// mergeSite returns the site of the running merge, or nil if it cannot be edited.
func (tc *tableCall) mergeSite() any {
	if tc.node == nil || tc.helper != nil && tc.helper.Doc != tc.doc {
		return nil
	}
	method, isAttribute := tc.node.Func.(*python.Attribute)
	at := &edit.Merge{Call: tc.node, IsMethod: isAttribute && method.Value == tc.receiver, Ordered: strings.Fields("left " + mergeParameters), Helper: tc.helper}
	if name, _ := tc.libraryName(tc.node.Func); name != "pandas.merge" && !at.IsMethod && tc.helper == nil ||
		slices.ContainsFunc(tc.node.Args, python.IsStarred) {
		return nil
	}
	return at
}
