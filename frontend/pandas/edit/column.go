package edit

import (
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Column is `frame[name] = value` as a statement of its own.
type Column struct {
	At     Place
	Stmt   *python.Assign
	Target *python.Subscript
	Block  []python.Stmt
}

func (s *Column) key() siteKey { return siteKey{s.Stmt, "column"} }

// applied returns the code that apply or map is called on, if that is the frame or one of its columns.
func (s *Column) applied(w *writer) python.Expr {
	call, ok := s.Stmt.Value.(*python.Call)
	if !ok || !python.IsName(s.Target.Value) {
		return nil
	}
	applied := w.receiverOf(call)
	frame := applied
	switch column := frame.(type) {
	case *python.Subscript:
		frame = column.Value
	case *python.Attribute:
		frame = column.Value
	}
	if !python.IsName(frame) || w.Doc.Slice(frame.Range()) != w.Doc.Slice(s.Target.Value.Range()) {
		return nil
	}
	return applied
}

func (s *Column) appliesDirectly(w *writer, e *pipeline.Expr) bool {
	call, ok := e.Origin.(*Call)
	return ok && e.Form == pipeline.Apply && python.Expr(call.Node) == s.Stmt.Value && s.applied(w) != nil &&
		python.IsName(s.applied(w)) == (e.OfRows())
}

func (s *Column) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	compute, kept := after.Op.(*ops.Compute)
	switch old := before.Op.(*ops.Compute); {
	case compute == old:
		return nil, true
	case !kept:
		return []python.Edit{w.removeStatement(s.Stmt, s.Block)}, !w.holdsComment(s.Stmt.Span)
	case compute.Last:
		moved := w.Doc.Slice(s.Target.Value.Range()) + ".pop(" + w.Doc.Slice(s.Target.Index.Range()) + ")"
		_, isLiteral := s.Target.Index.(*python.Constant)
		return []python.Edit{{Span: s.Stmt.Value.Outer(), Text: moved}}, isLiteral
	case compute.Expr.Is(pipeline.OnRows):
		return s.onRows(w, old.Expr, after)
	default:
		return w.editExpr(s.At, old.Expr, compute.Expr, s.Stmt)
	}
}
