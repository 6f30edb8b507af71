package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// ValuesColumn is the one column of a Series.
var ValuesColumn = pipeline.Col(pipeline.Values)

// ViewOf is the result of a step.
func ViewOf(n *pipeline.Node) View {
	if n.Schema.Series {
		return View{Kind: Series, Node: n, Expr: ValuesColumn, Name: n.Schema.SeriesName}
	}
	return View{Kind: Frame, Node: n}
}

// Whole reports whether a Series is the result of its node itself.
func (v View) Whole() bool {
	return v.Kind == Series && v.Node.Schema.Series && v.Expr.Equal(ValuesColumn) && SameName(v.Name, v.Node.Schema.SeriesName)
}

// SameName reports whether two Series have one name, or both an unknown one.
func SameName(a, b *pipeline.Name) bool { return a == b || a != nil && b != nil && *a == *b }

// With is another Series or array over the same rows.
func (v View) With(e *pipeline.Expr) View {
	v.Expr = e
	return v
}

// ColumnType is the type of a Series or an array.
func (v View) ColumnType() pipeline.Type { return v.Expr.TypeIn(v.Node.Schema) }

// NewTable makes an object with the given content.
func (tr *Tracker) NewTable(v View) *Table {
	t := &Table{State: tr.Py.NewCell(v)}
	if v.Expr != nil {
		tr.Py.AddTemporary(t)
	}
	return t
}

// TableOf is the result of a step.
func (tr *Tracker) TableOf(op pipeline.Op, inputs ...*pipeline.Node) *Table {
	return tr.NewTable(ViewOf(tr.Add(op, inputs...)))
}

// ColumnOf is frame[name].
func (tr *Tracker) ColumnOf(frame *Table, name pipeline.Name) *Table {
	column := tr.NewTable(View{Kind: Series, Node: tr.RefreshView(frame).Node, Expr: pipeline.Col(name), Name: &name})
	column.Base, column.Column, column.TakenAt = frame, name, tr.CachedView(frame).Node
	return column
}

// ColumnNamed is ColumnOf for a label that the script has computed.
func (tr *Tracker) ColumnNamed(frame *Table, name pipeline.Name, by interp.Value) *Table {
	column := tr.ColumnOf(frame, name)
	column.State.Amend(tr.CachedView(column).With(tr.NamedColumn(name, by)))
	return column
}

// CachedView is the content of a table as it was last known.
func (tr *Tracker) CachedView(t *Table) View {
	v, _ := t.State.Value.(View)
	return v
}

// RefreshView is the content of a table now.
func (tr *Tracker) RefreshView(t *Table) View {
	if t.Pending != nil {
		tr.Py.Set(t.State, t.Pending.Unmodelled())
		t.Pending = nil
	}
	switch v := tr.CachedView(t); {
	case v.Node == nil: // it was made on a path that has been left
		tr.Py.Set(t.State, tr.OpaqueView(View{Kind: Other}))
	case t.Epoch == tr.Py.Epoch():
	case t.Escaped:
		tr.Py.Set(t.State, tr.OpaqueView(v))
	case v.Kind == Frame && len(t.Leaked) > 0:
		tr.Py.Set(t.State, tr.invalidateColumns(v, t.Leaked...))
	}
	t.Epoch = tr.Py.Epoch()
	return tr.Py.Get(t.State).(View)
}

// ConsumeView is RefreshView for code that goes on to use the content.
func (tr *Tracker) ConsumeView(t *Table) View {
	t.Used = true
	return tr.RefreshView(t)
}

// Materialize gives a Series or an array a node of its own.
func (tr *Tracker) Materialize(v View) *pipeline.Node {
	if v.Expr == nil || v.Whole() {
		return v.Node
	}
	if v.Kind == Array {
		tr.Py.Gap("an array is not part of a plan")
	}
	return tr.Add(&ops.ToSeries{Expr: v.Expr, Name: v.Name}, v.Node)
}

// NodeOf is the step whose result t is, for code that goes on to use it.
func (tr *Tracker) NodeOf(t *Table) *pipeline.Node { return tr.Materialize(tr.ConsumeView(t)) }

// ResultOf is the result of a step as a single value.
func ResultOf(n *pipeline.Node, pyTypes pipeline.PyTypes) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Result, Node: n, PyTypes: pyTypes})
}

// Kind says which of pandas' classes a table is.
type Kind uint8

// The kinds of tables.
const (
	Frame Kind = iota
	Series
	// Array is a numpy array or an Index with one entry for each row of the node.
	Array
	// Other is some result of pandas that is not modelled.
	Other
)

// View is the content of a table at one time: a node, or for a Series an expression over a node's rows.
type View struct {
	Kind Kind
	Node *pipeline.Node
	Expr *pipeline.Expr
	// Name is as Schema.SeriesName.
	Name *pipeline.Name
}

// IsContent implements interp.Content.
func (View) IsContent() {}

// KeepColumn keeps a frame from losing all its columns. It returns the place of the one that stays, or -1 if all must.
func (tr *Tracker) KeepColumn(n *pipeline.Node) int {
	i := slices.IndexFunc(n.Schema.Columns, func(c *pipeline.Column) bool { return !c.Unsure })
	tr.Add(&ops.Touch{Present: n.Schema.Names()[max(i, 0) : i+1], Header: i < 0}, n)
	return i
}

// FrameOf is the node of a value that pandas takes as a frame, or nil.
func (tr *Tracker) FrameOf(v interp.Value) *pipeline.Node {
	if t, ok := v.(*Table); ok && tr.RefreshView(t).Kind == Frame {
		return tr.CachedView(t).Node
	}
	return nil
}
