package edit

import (
	"slices"

	"magicpush/frontend/pandas/derived"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// testsOf lists those that a rewrite has put into a slot or a reader.
func testsOf(place *pipeline.Node) []*pipeline.Expr {
	var filter *pipeline.Expr
	switch op := place.Op.(type) {
	case *ops.Slot:
		filter = op.Filter
	case *ops.Read:
		filter = op.Filter
	}
	if filter == nil {
		return nil
	}
	return pipeline.Conjuncts(filter)
}

// splitTests parts the tests of a place into those that have moved there and those that every run of its source
// derives from the code below.
func (w *writer) splitTests(place *pipeline.Node) (moved, repeated []*pipeline.Expr) {
	tests := testsOf(place)
	if w.IsDerived == nil {
		return tests, nil
	}
	if slot, ok := place.Op.(*ops.Slot); ok && !slot.Strict() {
		return nil, tests // it lets other rows through, so no test below has gone
	}
	for i, test := range tests {
		if slices.ContainsFunc(w.runs[place.Origin.(site).key()], func(run *pipeline.Node) bool {
			own := testsOf(w.rewritten[run.ID])
			return len(own) != len(tests) || !w.IsDerived(w.rewritten[run.ID], own[i])
		}) {
			moved = append(moved, test)
		} else {
			repeated = append(repeated, test)
		}
	}
	return moved, repeated
}

// markAt is a mark on a line of its own, for code between the brackets of a node. An f-string can hold none.
func (w *writer) markAt(n python.Node) string {
	inText := false
	python.Walk(w.Doc.Module, func(outer python.Node) bool {
		_, isField := outer.(*python.FormattedValue)
		inText = inText || isField && outer.Range().Contains(n.Range())
		return outer.Range().Contains(n.Range())
	})
	if inText || w.IsDerived == nil {
		return ""
	}
	lineBreak := w.lineBreak(n.Range().Start, 1)
	return lineBreak + w.Mark + lineBreak
}

// isMarked reports whether an earlier rewrite has derived a tuple of a reader's filters.
func (w *writer) isMarked(tuple python.Expr) bool {
	return slices.ContainsFunc(derived.Find(w.Doc), func(m *derived.Mark) bool {
		return slices.Contains(m.Tuples, tuple)
	})
}

// holdsOwnComment is holdsComment for code whose marks are written again.
func (w *writer) holdsOwnComment(span python.Span) bool {
	return slices.ContainsFunc(w.Doc.Comments, func(comment python.Span) bool {
		return span.Contains(comment) && !derived.IsComment(w.Doc.Slice(comment))
	})
}
