package edit

import (
	"magicpush/frontend/python"
)

// Removal is a step that may turn out to do nothing, but for making a new object.
type Removal struct {
	// Stmt holds the step, and Block is the statements beside that.
	Stmt  python.Stmt
	Block []python.Stmt
	// Frame is set unless the step is one of a Series, and Copies when anything could tell its result from its source.
	Frame, Copies bool
}

// edits removes what follows the receiver in an expression.
func (r *Removal) edits(w *writer, whole python.Node, receiver python.Expr) []python.Edit {
	tail := deletion(receiver.Outer().End, whole.Range().End)
	if r.Copies {
		tail.Text = w.copyCall(r.Frame)
	} else if w.assignsBack(r.Stmt, whole, receiver) && w.Doc.StandsAlone(r.Stmt) {
		return []python.Edit{w.removeStatement(r.Stmt, r.Block)}
	}
	return []python.Edit{tail}
}

// assignsBack reports whether a statement is `name = whole`, where name is the receiver.
func (w *writer) assignsBack(stmt python.Stmt, whole python.Node, receiver python.Expr) bool {
	assign, ok := stmt.(*python.Assign)
	if !ok || python.Node(assign.Value) != whole || len(assign.Targets) != 1 {
		return false
	}
	return python.IsName(receiver) && w.Doc.Slice(assign.Targets[0].Range()) == w.Doc.Slice(receiver.Range())
}

// copyCall is how to copy a table. In pandas 3, copy() also joins a frame's blocks, which a sum may see, and assign() does not.
func (w *writer) copyCall(frame bool) string {
	if frame && w.blocksSeen {
		return ".assign()"
	}
	return ".copy()"
}
