package edit

import (
	"fmt"
	"slices"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Keyword is one argument of assign.
type Keyword struct {
	Removal  *Removal
	At       Place
	Call     *python.Call
	Index    int
	Receiver python.Expr
	Node     *pipeline.Node
	Siblings []*Keyword
}

func (s *Keyword) key() siteKey { return siteKey{s.Call, fmt.Sprint("keyword ", s.Index)} }

func (s *Keyword) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	keywords := s.Call.Keywords
	if compute, kept := after.Op.(*ops.Compute); kept {
		return w.editExpr(s.At, before.Op.(*ops.Compute).Expr, compute.Expr, keywords[s.Index])
	}
	alive := func(sibling *Keyword) bool { return !w.rewritten[sibling.Node.ID].Is(pipeline.Idle) }
	edit := deletion(keywords[s.Index].Start, keywords[s.Index].End)
	switch {
	case len(s.Siblings) != len(keywords):
		return nil, false
	case !slices.ContainsFunc(s.Siblings, alive):
		if s.Index > 0 {
			return nil, true
		}
		return s.Removal.edits(w, s.Call, s.Receiver), !w.holdsComment(python.Span{Start: s.Receiver.Outer().End, End: s.Call.End})
	case slices.ContainsFunc(s.Siblings[:s.Index], alive):
		edit.Span.Start = keywords[s.Index-1].End
	default:
		edit.Span.End = keywords[s.Index+1].Start
	}
	return []python.Edit{edit}, !w.holdsComment(edit.Span) && before.Op != after.Op
}
