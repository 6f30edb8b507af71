package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// mergeHelper is a pycode.MergeHelper that an earlier rewrite has written into a file.
type mergeHelper struct {
	pycode.MergeHelper
	definition *python.FunctionDef
	doc        *python.Document
}

// asMergeHelper recognizes a definition by its code, or returns nil.
func asMergeHelper(doc *python.Document, s *python.FunctionDef) *mergeHelper {
	if !strings.Contains(s.Name, pycode.MergeHelperName) {
		return nil
	}
	code := python.WithoutLayout(doc.Slice(s.Span))
	for avoids := range pipeline.Reordering | pipeline.UntypedKeys + 1 {
		for _, natural := range []bool{false, true} {
			helper := pycode.MergeHelper{Avoids: avoids, Natural: natural}
			if code == python.WithoutLayout(strings.Join(helper.Lines(s.Name), "\n")) {
				return &mergeHelper{helper, s, doc}
			}
		}
	}
	return nil
}

func (h *mergeHelper) call(in *interpreter, c *call) value {
	left, rest := c.firstArgument("left")
	if t, ok := left.value.(*table); ok && len(c.spread) == 0 {
		return h.merge(in, t, left.node, rest)
	}
	return in.callUnknown(h.definition.Name, c)
}

func (h *mergeHelper) merge(in *interpreter, left *table, receiver python.Expr, c *call) value {
	tc := &tableCall{interpreter: in, call: c, t: left, name: "merge", receiver: receiver, helper: h}
	if result := tc.merge(); result != nil {
		return result
	}
	return in.unmodelledMethod(left, "merge", c)
}

// mergeSite is a call of merge, which may have to go through the helper.
type mergeSite struct {
	call *python.Call
	// isMethod tells left.merge(right) from pandas.merge(left, right).
	isMethod bool
	// helper is set when the call goes through one already.
	helper *mergeHelper
}

// mergeSite returns the site of the running merge, or nil if it cannot be edited.
func (tc *tableCall) mergeSite() any {
	if tc.node == nil || tc.helper != nil && tc.helper.doc != tc.doc {
		return nil
	}
	method, isAttribute := tc.node.Func.(*python.Attribute)
	at := &mergeSite{call: tc.node, isMethod: isAttribute && method.Value == tc.receiver, helper: tc.helper}
	if name, _ := tc.libraryName(tc.node.Func); name != "pandas.merge" && !at.isMethod && tc.helper == nil ||
		slices.ContainsFunc(tc.node.Args, python.IsStarred) {
		return nil
	}
	return at
}

func (s *mergeSite) key() siteKey { return siteKey{s.call, "merge"} }

// edits are right for the runs that need no helper too.
func (s *mergeSite) edits(w *writer, _, after *pipeline.Node) (edits []python.Edit, ok bool) {
	name, ok := w.useMergeHelper(after.Op.(*ops.Join), s.helper, s.call)
	if s.helper != nil {
		return nil, ok
	}
	// The helper takes its options by keyword.
	ordered := strings.Fields("left " + mergeParameters)
	if s.isMethod {
		ordered = ordered[1:]
	}
	for i, arg := range s.call.Args {
		if ordered[i] != "left" && ordered[i] != "right" {
			edits = append(edits, insertion(arg.Outer().Start, ordered[i]+"="))
		}
	}
	function := s.call.Func.Range()
	if !s.isMethod {
		return append(edits, python.Edit{Span: function, Text: name}), ok
	}
	function.Start = function.End - len("merge")
	return append(edits, python.Edit{Span: function, Text: "pipe"}, w.prependArgument(s.call, name)), ok
}
