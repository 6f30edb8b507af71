package edit

import (
	"fmt"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// AssignSlot is a filter between two arguments of assign, which cuts the call in two.
type AssignSlot struct {
	// InlineSlot has the whole call for its operand.
	InlineSlot
	// Index is that of the keyword after the filter.
	Index int
}

func (s *AssignSlot) key() siteKey { return siteKey{s.Consumer, fmt.Sprint("before ", s.Index)} }

func (s *AssignSlot) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	edits, ok := s.InlineSlot.edits(w, before, after)
	if !ok || edits == nil {
		return edits, ok
	}
	keywords := s.Consumer.Keywords
	gap := python.Span{Start: keywords[s.Index-1].End, End: keywords[s.Index].Start}
	// Both halves keep the layout of the call's brackets.
	opening := w.Doc.Text[s.Consumer.Func.Outer().End:keywords[0].Start]
	closing := w.Doc.Text[keywords[len(keywords)-1].End:s.Consumer.End]
	edits[0] = python.Edit{Span: gap, Text: closing + edits[0].Text + w.chainBreak(s.Consumer.End) + ".assign" + opening}
	return edits, !w.holdsComment(s.Consumer.Span)
}
