package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// useMergeHelper names a function that avoids the accidents of a merge. used is the one that the call has, or nil.
func (w *writer) useMergeHelper(join *ops.Join, used *MergeHelper, at python.Node) (name string, ok bool) {
	if own := w.MergeHelper; used == nil && own != nil && own.Definition.End <= at.Range().Start {
		used = own
	}
	var helper pycode.MergeHelper
	if used != nil {
		name, helper = used.Definition.Name, used.MergeHelper
	} else {
		name, w.preamble.firstUse = w.unusedName(pycode.MergeHelperName), min(w.preamble.firstUse, at.Range().Start)
	}
	if planned, ok := w.preamble.merges[used]; ok {
		helper = planned
	}
	w.preamble.merges[used] = helper.With(join)
	return name, !w.Plain && !slices.ContainsFunc(pycode.MergeHelperBuiltins, func(builtin string) bool {
		return w.TopLevel.Library("builtins."+builtin) == ""
	})
}

// MergeHelper is a pycode.MergeHelper that an earlier rewrite has written into a file.
type MergeHelper struct {
	pycode.MergeHelper
	Definition *python.FunctionDef
	Doc        *python.Document
}

// MatchMergeHelper recognizes a definition by its code, or returns nil.
func MatchMergeHelper(doc *python.Document, s *python.FunctionDef) *MergeHelper {
	if !strings.Contains(s.Name, pycode.MergeHelperName) {
		return nil
	}
	for avoids := range pipeline.Reordering | pipeline.UntypedKeys + 1 {
		for _, natural := range []bool{false, true} {
			helper := pycode.MergeHelper{Avoids: avoids, Natural: natural}
			if MatchHelper(doc, s, helper.Helper(), true) {
				return &MergeHelper{helper, s, doc}
			}
		}
	}
	return nil
}

// Merge is a call of merge, which may have to go through the helper.
type Merge struct {
	Call *python.Call
	// IsMethod tells left.merge(right) from pandas.merge(left, right).
	IsMethod bool
	// Ordered are the parameters of pandas.merge that may be given by position.
	Ordered []string
	// Helper is set when the call goes through one already.
	Helper *MergeHelper
}

func (s *Merge) key() siteKey { return siteKey{s.Call, "merge"} }

// reconcile leaves out the runs that need no helper, since it is right for them too.
func (s *Merge) reconcile(w *writer, steps []*pipeline.Node) []*pipeline.Node {
	return slices.DeleteFunc(slices.Clone(steps), func(n *pipeline.Node) bool { return !w.differs(n) })
}

func (s *Merge) edits(w *writer, _, after *pipeline.Node) (edits []python.Edit, ok bool) {
	name, ok := w.useMergeHelper(after.Op.(*ops.Join), s.Helper, s.Call)
	if s.Helper != nil {
		return nil, ok
	}
	// The helper takes its options by keyword.
	ordered := s.Ordered
	if s.IsMethod {
		ordered = ordered[1:]
	}
	for i, arg := range s.Call.Args {
		if ordered[i] != "left" && ordered[i] != "right" {
			edits = append(edits, insertion(arg.Outer().Start, ordered[i]+"="))
		}
	}
	function := s.Call.Func.Range()
	if !s.IsMethod {
		return append(edits, python.Edit{Span: function, Text: name}), ok
	}
	if call, fits := s.asFunction(w, name); fits {
		return slices.Concat(call, edits), ok
	}
	function.Start = function.End - len("merge")
	return append(edits, python.Edit{Span: function, Text: "pipe"}, w.prependArgument(s.Call, name)), ok
}

// asFunction writes left.merge(...) as name(left, ...), unless it continues a chain of calls.
func (s *Merge) asFunction(w *writer, name string) ([]python.Edit, bool) {
	method := s.Call.Func.(*python.Attribute)
	receiver, first := method.Value.Range(), w.prependArgument(s.Call, "")
	opening := python.Span{Start: receiver.End, End: first.Span.Start}
	fits := isLookUp(method.Value) && method.Value.Outer() == receiver && method.Outer() == method.Span &&
		!strings.ContainsAny(w.Doc.Slice(method.Span), "\r\n") && !w.holdsComment(opening) && !w.isShownAsText(s.Call)
	if separator := first.Text; separator != ", " {
		start := insertion(receiver.Start, name+"("+strings.TrimPrefix(separator, ","))
		return []python.Edit{start, {Span: opening, Text: separator}}, fits
	}
	return []python.Edit{insertion(receiver.Start, name+"("), {Span: opening, Text: ", "}}, fits
}
