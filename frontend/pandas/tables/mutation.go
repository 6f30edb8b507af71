package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// ExposeTable lets other code see all of a table, and with changes also keep and change it.
func (tr *Tracker) ExposeTable(t *Table, by string, changes bool) {
	if t.State.Value == nil {
		return
	}
	tr.Show(t, by)
	if changes {
		tr.HandedOver = tr.HandedOver || tr.CachedView(t).Kind == Frame
		tr.Change(t, tr.OpaqueView(tr.CachedView(t)), true)
		tr.leak(t)
	}
}

// Holders counts the places that refer to a table, or share its memory.
func (tr *Tracker) Holders(t *Table) int {
	count := 0
	tr.eachTable(func(held *Table) {
		if held.shares(t) {
			count++
		}
	})
	return count
}

// invalidateColumns is a frame after something has changed the values of some columns.
func (tr *Tracker) invalidateColumns(v View, names ...pipeline.Name) View {
	for _, name := range names {
		if v.Node.Schema.MayHave(name) {
			v.Node = tr.Add(&ops.Compute{Name: name, Expr: tr.OpaqueAlignedColumn(pipeline.Col(name))}, v.Node)
		}
	}
	return v
}

// Change gives a table other content in place. With values set it writes into memory that views share.
func (tr *Tracker) Change(t *Table, v View, values bool) {
	tr.markSliced(tr.CachedView(t).Node)
	t.slice = tr.sliceOf(t)
	tr.keepWidthOfSource(t, v)
	tr.Py.Set(t.State, v)
	t.MarkChanged(tr.Py.Now())
	if t.Escaped || values && len(t.Leaked) > 0 {
		tr.ShowView(v, "code that holds the same table")
	}
	if base := t.Base; base != nil && (values || t.Column != "") {
		tr.ShowView(v, "a change through a view")
		if frame := tr.RefreshView(base); t.Column != "" && frame.Kind == Frame && t.TakenAt != nil && tr.LinesUp(frame.Node, View{Node: t.TakenAt, Expr: scalar.None}) {
			tr.Change(base, tr.invalidateColumns(frame, t.Column), false)
			tr.DisturbSharers(base, t.Column)
		} else {
			tr.ForgetContent(base)
		}
	}
	if values && !t.Escaped {
		tr.DisturbSharers(t, "")
	}
	if len(t.Twins) > 0 {
		tr.disturb(t, func(other *Table) bool { return other != t && t.mayBe(other, map[*Table]bool{}) })
	}
}

// ForgetContent allows for any change of a table in place.
func (tr *Tracker) ForgetContent(t *Table) {
	tr.Show(t, "a change that magicpush cannot follow")
	tr.Change(t, tr.OpaqueView(tr.CachedView(t)), true)
}

// DisturbSharers allows for a write into one column of t, or into any, showing in its views, as in pandas 2.
func (tr *Tracker) DisturbSharers(t *Table, column pipeline.Name) {
	tr.disturb(t, func(other *Table) bool {
		isOtherColumn := column != "" && other.Base == t && other.Column != "" && other.Column != column
		return other != t && other.shares(t) && !isOtherColumn
	})
}

func (tr *Tracker) disturb(t *Table, affected func(*Table) bool) {
	var others []*Table
	tr.eachTable(func(other *Table) {
		if other.State.Value != nil && affected(other) && !slices.Contains(others, other) {
			others = append(others, other)
		}
	})
	if len(others) > 0 {
		tr.Show(t, "a second name for the same data")
	}
	slices.SortFunc(others, func(a, b *Table) int { return a.State.Born - b.State.Born })
	for _, other := range others {
		tr.Show(other, "a second name for the same data")
		tr.Py.Set(other.State, tr.OpaqueView(tr.CachedView(other)))
		other.MarkChanged(tr.Py.Now())
	}
}

// leak records that unknown code holds a table, and so the memory that it shares.
func (tr *Tracker) leak(t *Table) {
	if t.Escaped {
		return
	}
	t.Escaped, t.Epoch = true, tr.Py.Epoch()
	for _, twin := range t.Twins {
		tr.leak(twin)
	}
	switch base := t.Base; {
	case base == nil:
	case t.Column == "" || base.Base != nil:
		tr.leak(base)
	case !slices.Contains(base.Leaked, t.Column):
		base.Leaked = append(base.Leaked, t.Column)
	}
}

// eachTable visits a table once for each place that refers to it.
func (tr *Tracker) eachTable(visit func(*Table)) {
	tr.Py.EachReference(func(t interp.Table) { visit(t.(*Table)) })
}

// KeepIndexType notes that an array which may be the labels of n is shown.
func (tr *Tracker) KeepIndexType(n *pipeline.Node) { tr.Add(&ops.Touch{IndexType: true}, n) }

// Show adds an output that sees all of a table.
func (tr *Tracker) Show(t *Table, by string) {
	tr.ShowView(tr.ConsumeView(t), by)
}

// ShowView is Show for some content.
func (tr *Tracker) ShowView(v View, by string) {
	if v.Kind == Array {
		tr.KeepIndexType(v.Node)
	}
	tr.Add(&ops.Output{Name: by, Reads: []pipeline.Required{Everything()}}, tr.Materialize(v))
	tr.Py.Gap(by + " is not part of a plan")
}
