package edit

import (
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// editExpr writes the difference between two forms of an expression, whose calls must lie within some code.
func (w *writer) editExpr(at Place, before, after *pipeline.Expr, within python.Node) (edits []python.Edit, ok bool) {
	if before == after {
		return nil, true
	}
	after, pinned := pipeline.Unpinned(after)
	if after.Origin != before.Origin || len(after.Args) != len(before.Args) {
		return nil, false
	}
	for i, arg := range before.Args {
		inner, ok := w.editExpr(at, arg, after.Args[i], within)
		if !ok {
			return nil, false
		}
		edits = pipeline.Union(edits, inner...)
	}
	flattened := after.Func != before.Func
	if !pinned && !flattened {
		return edits, true
	}
	call, ok := before.Origin.(*Call)
	if !ok || !within.Range().Contains(call.Node.Range()) {
		return nil, false
	}
	if flattened {
		var edit python.Edit
		edit, ok = w.addArguments(call.Node, "result_type="+w.quote("reduce"))
		edits = append(edits, edit)
	}
	if pinned {
		dtype := at.Library("builtins." + pipeline.PinnedDtype(after))
		edits, ok = append(edits, insertion(call.Node.End, ".astype("+dtype+")")), ok && dtype != ""
	}
	return edits, ok
}

// Call is where a call that a repair may edit was written.
type Call struct {
	Node *python.Call
	At   Place
}
