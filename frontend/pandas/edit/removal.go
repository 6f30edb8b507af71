package edit

import (
	"magicpush/frontend/python"
)

// Removal is a step that may turn out to do nothing, but for making a new object.
type Removal struct {
	// Stmt holds the step, and block is the statements beside that.
	Stmt  python.Stmt
	Block []python.Stmt
	// Frame is set unless the step is one of a Series, and copies when anything could tell its result from its source.
	Frame, Copies bool
}

// edits removes what follows the receiver in an expression.
func (r *Removal) edits(w *writer, whole python.Node, receiver python.Expr) []python.Edit {
	tail := deletion(receiver.Outer().End, whole.Range().End)
	if r.Copies {
		tail.Text = w.copyCall(r.Frame)
	} else if assign, ok := r.Stmt.(*python.Assign); ok && python.Node(assign.Value) == whole && len(assign.Targets) == 1 && python.IsName(receiver) &&
		w.Doc.Slice(assign.Targets[0].Range()) == w.Doc.Slice(receiver.Range()) && w.Doc.StandsAlone(assign) {
		return []python.Edit{w.removeStatement(assign, r.Block)}
	}
	return []python.Edit{tail}
}

// copyCall is how to copy a table. In pandas 3, copy() also joins a frame's blocks, which a sum may see, and assign() does not.
func (w *writer) copyCall(frame bool) string {
	if frame && w.blocksSeen {
		return ".assign()"
	}
	return ".copy()"
}
