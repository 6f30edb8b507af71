package pandas

import (
	"slices"

	"magicpush/pipeline"
)

// pandas 2 warns of a change to a selection of columns while its source is alive. If a change finds
// the two just as wide, it is silent, and so are all later ones.

// keepWidthOfSource keeps the source's columns if new content may make a selection as wide as that.
func (in *interpreter) keepWidthOfSource(t *table, content view) {
	if before := in.peek(t).node; before != nil && t.selection == nil {
		if _, ok := before.Source().Op.(*pipeline.Select); ok {
			t.selection = before.Source()
		}
	}
	if t.selection == nil || content.kind != frameView {
		return
	}
	selected, width := len(t.selection.Schema.Columns), len(content.node.Schema.Columns)
	source := t.selection.In()
	if selected < width && len(source.Columns) <= width && (!source.Open || in.mayBeAlive(t.selection.Inputs[0].Source())) {
		in.add(&pipeline.Touch{Header: true}, t.selection.Inputs[0])
	}
}

func (in *interpreter) mayBeAlive(n *pipeline.Node) (alive bool) {
	in.eachReference(func(held *table) {
		alive = alive || slices.ContainsFunc(held.state.history, func(s stamp) bool {
			v, ok := s.value.(view)
			return ok && v.node.Source() == n
		})
	})
	return alive
}

// silencesSlice reports whether a store may be that silent first change.
func silencesSlice(store *pipeline.Node) bool {
	selection := store.Inputs[0].Source()
	_, ok := selection.Op.(*pipeline.Select)
	return ok && (selection.In().Open || len(selection.In().Columns) == len(store.Schema.Columns))
}
