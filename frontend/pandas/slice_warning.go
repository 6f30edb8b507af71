package pandas

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// pandas 2 warns of a change to a selection of rows or columns while its source is alive. If a change finds
// the two of one shape, it is silent, and so are all later ones.

func mayBeSlice(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Choice, *ops.Filter, *ops.Select, *ops.DropNulls, *ops.Dedupe, *ops.Head, *ops.GroupFilter, *ops.Method:
		return true
	}
	return false
}

// markSliced notes the tables of which n may be a slice.
func (in *interpreter) markSliced(n *pipeline.Node) {
	if n == nil || !mayBeSlice(n.Source()) {
		return
	}
	for _, input := range n.Source().Inputs {
		if !in.facts.sliced[input.Source()] {
			in.facts.sliced[input.Source()] = true
			in.markSliced(input)
		}
	}
}

// keepWidthOfSource keeps the source's columns if new content may make a selection as wide as that.
func (in *interpreter) keepWidthOfSource(t *table, content view) {
	if before := in.cachedView(t).node; before != nil && t.selection == nil {
		if _, ok := before.Source().Op.(*ops.Select); ok {
			t.selection = before.Source()
		}
	}
	if t.selection == nil || content.kind != frameView {
		return
	}
	selected, width := len(t.selection.Schema.Columns), len(content.node.Schema.Columns)
	source := t.selection.In()
	if selected < width && len(source.Columns) <= width && (!source.Open || in.mayBeAlive(t.selection.Inputs[0].Source())) {
		in.add(&ops.Touch{Header: true}, t.selection.Inputs[0])
	}
}

// sliceOf finds the step that may have made a table a slice, which it stays through changes in place.
func (in *interpreter) sliceOf(t *table) *pipeline.Node {
	if n := in.cachedView(t).node; t.slice == nil && n != nil && mayBeSlice(n.Source()) {
		return n.Source()
	}
	return t.slice
}

// keepTwoDtypes is for a store through loc, which warns of a slice only if all its columns have one dtype.
func (in *interpreter) keepTwoDtypes(t *table, stored []pipeline.Name) {
	n := in.cachedView(t).node
	if slice := in.sliceOf(t); slice == nil || !slices.ContainsFunc(stored, n.Schema.MayHave) || !in.mayBeLiveSlice(slice) {
		return
	}
	names := slices.DeleteFunc(slices.Concat(stored, n.Schema.Names()), func(name pipeline.Name) bool { return !n.Schema.Has(name) })
	text := slices.IndexFunc(names, func(name pipeline.Name) bool { return n.Schema.Type(name).Kind == pipeline.Text })
	number := slices.IndexFunc(names, func(name pipeline.Name) bool {
		return n.Schema.Type(name).Kind.Numeric() && !n.Schema.Type(name).MayBeNones
	})
	if text < 0 || number < 0 {
		in.add(&ops.Touch{Header: true}, n)
		return
	}
	in.add(&ops.Touch{Present: []pipeline.Name{names[text], names[number]}}, n)
}

func (in *interpreter) mayBeLiveSlice(n *pipeline.Node) bool {
	n = n.Source()
	if _, branches := n.Op.(*ops.Choice); branches {
		return slices.ContainsFunc(n.Inputs, in.mayBeLiveSlice)
	}
	return mayBeSlice(n) && len(n.Inputs) > 0 && in.mayBeAlive(n.Inputs[0].Source())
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
	_, ok := selection.Op.(*ops.Select)
	return ok && (selection.In().Open || len(selection.In().Columns) == len(store.Schema.Columns))
}
