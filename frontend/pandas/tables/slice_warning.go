package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// pandas 2 warns of a change to a selection of rows or columns while its source is alive. If a change finds
// the two of one shape, it is silent, and so are all later ones.

func mayBeSlice(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Choice, *ops.Filter, *ops.Select, *ops.Reorder, *ops.DropNulls, *ops.Dedupe, *ops.Head, *ops.GroupFilter, *ops.Method:
		return true
	}
	return false
}

// markSliced notes the tables of which n may be a slice.
func (tr *Tracker) markSliced(n *pipeline.Node) {
	if n == nil || !mayBeSlice(n.Source()) {
		return
	}
	for _, input := range n.Source().Inputs {
		if !tr.sliced[input.Source()] {
			tr.sliced[input.Source()] = true
			tr.markSliced(input)
		}
	}
}

// keepWidthOfSource keeps the source's columns if new content may make a selection as wide as that.
func (tr *Tracker) keepWidthOfSource(t *Table, content View) {
	if before := tr.CachedView(t).Node; before != nil && t.selection == nil {
		if _, ok := before.Source().Op.(*ops.Select); ok {
			t.selection = before.Source()
		}
	}
	if t.selection == nil || content.Kind != Frame {
		return
	}
	selected, width := len(t.selection.Schema.Columns), len(content.Node.Schema.Columns)
	source := t.selection.In()
	if selected < width && len(source.Columns) <= width && (!source.Open || tr.mayBeAlive(t.selection.Inputs[0].Source())) {
		tr.Add(&ops.Touch{Header: true}, t.selection.Inputs[0])
	}
}

// sliceOf finds the step that may have made a table a slice, which it stays through changes in place.
func (tr *Tracker) sliceOf(t *Table) *pipeline.Node {
	if n := tr.CachedView(t).Node; t.slice == nil && n != nil && mayBeSlice(n.Source()) {
		return n.Source()
	}
	return t.slice
}

// KeepTwoDtypes is for a store through loc, which warns of a slice only if all its columns have one dtype.
func (tr *Tracker) KeepTwoDtypes(t *Table, stored []pipeline.Name) {
	n := tr.CachedView(t).Node
	if slice := tr.sliceOf(t); slice == nil || !slices.ContainsFunc(stored, n.Schema.MayHave) || !tr.mayBeLiveSlice(slice) {
		return
	}
	names := slices.DeleteFunc(slices.Concat(stored, n.Schema.Names()), func(name pipeline.Name) bool { return !n.Schema.Has(name) })
	text := slices.IndexFunc(names, func(name pipeline.Name) bool { return n.Schema.Type(name).Kind == pipeline.Text })
	number := slices.IndexFunc(names, func(name pipeline.Name) bool {
		return n.Schema.Type(name).Kind.Numeric() && !n.Schema.Type(name).MayBeNones
	})
	if text < 0 || number < 0 {
		tr.Add(&ops.Touch{Header: true}, n)
		return
	}
	tr.Add(&ops.Touch{Present: []pipeline.Name{names[text], names[number]}}, n)
}

func (tr *Tracker) mayBeLiveSlice(n *pipeline.Node) bool {
	n = n.Source()
	if _, branches := n.Op.(*ops.Choice); branches {
		return slices.ContainsFunc(n.Inputs, tr.mayBeLiveSlice)
	}
	return mayBeSlice(n) && len(n.Inputs) > 0 && tr.mayBeAlive(n.Inputs[0].Source())
}

func (tr *Tracker) mayBeAlive(n *pipeline.Node) (alive bool) {
	tr.eachTable(func(held *Table) {
		alive = alive || held.State.EverHeld(func(content interp.Value) bool {
			v, ok := content.(View)
			return ok && v.Node.Source() == n
		})
	})
	return alive
}

// SilencesSlice reports whether a store may be that silent first change.
func SilencesSlice(store *pipeline.Node) bool {
	selection := store.Inputs[0].Source()
	_, ok := selection.Op.(*ops.Select)
	return ok && (selection.In().Open || len(selection.In().Columns) == len(store.Schema.Columns))
}
