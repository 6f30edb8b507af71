package pandas

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var valuesColumn = pipeline.Col(pipeline.Values)

func viewOf(n *pipeline.Node) view {
	if n.Schema.Series {
		return view{kind: seriesView, node: n, expr: valuesColumn, name: n.Schema.SeriesName}
	}
	return view{kind: frameView, node: n}
}

// whole reports whether a Series is the result of its node itself.
func (v view) whole() bool {
	return v.kind == seriesView && v.node.Schema.Series && v.expr.Equal(valuesColumn) && sameName(v.name, v.node.Schema.SeriesName)
}

func sameName(a, b *pipeline.Name) bool { return a == b || a != nil && b != nil && *a == *b }

// with is another Series or array over the same rows.
func (v view) with(e *pipeline.Expr) view {
	v.expr = e
	return v
}

func (v view) columnType() pipeline.Type { return v.expr.TypeIn(v.node.Schema) }

func (in *interpreter) newTable(v view) *table {
	t := &table{state: in.newCell(v)}
	if v.expr != nil && in.statement != nil {
		in.statement.series = append(in.statement.series, t)
	}
	return t
}

// tableOf is the result of a step.
func (in *interpreter) tableOf(op pipeline.Op, inputs ...*pipeline.Node) *table {
	return in.newTable(viewOf(in.add(op, inputs...)))
}

// columnOf is frame[name].
func (in *interpreter) columnOf(frame *table, name pipeline.Name) *table {
	column := in.newTable(view{kind: seriesView, node: in.refreshView(frame).node, expr: pipeline.Col(name), name: &name})
	column.base, column.column, column.takenAt = frame, name, in.cachedView(frame).node
	return column
}

// columnNamed is columnOf for a label that the script has computed.
func (in *interpreter) columnNamed(frame *table, name pipeline.Name, by value) *table {
	column := in.columnOf(frame, name)
	column.state.value = in.cachedView(column).with(in.namedColumn(name, by))
	column.state.history[0].value = column.state.value
	return column
}

// sharing records that t may be a view of the memory of base.
func (t *table) sharing(base *table) *table {
	t.base = base
	return t
}

func (t *table) shares(other *table) bool {
	for ; t != nil; t = t.base {
		if t == other {
			return true
		}
	}
	return false
}

// cachedView is the content of a table as it was last known.
func (in *interpreter) cachedView(t *table) view {
	v, _ := t.state.value.(view)
	return v
}

// refreshView is the content of a table now.
func (in *interpreter) refreshView(t *table) view {
	if t.rolled != nil {
		in.set(t.state, t.rolled.unmodelled(in))
		t.rolled = nil
	}
	switch v := in.cachedView(t); {
	case v.node == nil: // it was made on a path that has been left
		in.set(t.state, in.opaqueView(view{kind: otherView}))
	case t.epoch == in.epoch:
	case t.escaped:
		in.set(t.state, in.opaqueView(v))
	case v.kind == frameView && len(t.leaked) > 0:
		in.set(t.state, in.invalidateColumns(v, t.leaked...))
	}
	t.epoch = in.epoch
	return in.get(t.state).(view)
}

// consumeView is look for code that goes on to use the content.
func (in *interpreter) consumeView(t *table) view {
	t.used = true
	return in.refreshView(t)
}

// materialize gives a Series or an array a node of its own.
func (in *interpreter) materialize(v view) *pipeline.Node {
	if v.expr == nil || v.whole() {
		return v.node
	}
	if v.kind == arrayView {
		in.gap("an array is not part of a plan")
	}
	return in.add(&ops.ToSeries{Expr: v.expr, Name: v.name}, v.node)
}

func (in *interpreter) nodeOf(t *table) *pipeline.Node { return in.materialize(in.consumeView(t)) }

// opaqueStep is a step that may read all of its inputs.
func (in *interpreter) opaqueStep(name string, inputs ...*pipeline.Node) *pipeline.Node {
	in.gap(name + " is not part of a plan")
	return in.add(&ops.Method{Name: name, Reads: slices.Repeat([]pipeline.Required{everything()}, len(inputs)), Result: pipeline.Unmodelled()}, inputs...)
}

func resultOf(n *pipeline.Node, pyTypes pipeline.PyTypes) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Result, Node: n, PyTypes: pyTypes})
}

// opaqueColumn is a column that code which is not modelled makes of the given ones, and aligns by label.
func (in *interpreter) opaqueColumn(reads ...*pipeline.Expr) *pipeline.Expr {
	in.gap("this value is not part of a plan")
	return pipeline.New(pipeline.Expr{Form: pipeline.Whole, ID: in.nextID(), Args: append(slices.Clip(reads), pipeline.Col(pipeline.Level(0)))})
}

// opaqueAlignedColumn is foreign for a column that has the labels of its table.
func (in *interpreter) opaqueAlignedColumn(reads ...*pipeline.Expr) *pipeline.Expr {
	e := *in.opaqueColumn(reads...)
	e.ID = -e.ID
	return pipeline.New(e)
}

// invalidateColumns is a frame after something has changed the values of some columns.
func (in *interpreter) invalidateColumns(v view, names ...pipeline.Name) view {
	for _, name := range names {
		if v.node.Schema.MayHave(name) {
			v.node = in.add(&ops.Compute{Name: name, Expr: in.opaqueAlignedColumn(pipeline.Col(name))}, v.node)
		}
	}
	return v
}

// change gives a table other content in place. With values set it writes into memory that views share.
func (in *interpreter) change(t *table, v view, values bool) {
	in.markSliced(in.cachedView(t).node)
	t.slice = in.sliceOf(t)
	in.keepWidthOfSource(t, v)
	in.set(t.state, v)
	t.markChanged(in.now())
	if t.escaped || values && len(t.leaked) > 0 {
		in.showView(v, "code that holds the same table")
	}
	if base := t.base; base != nil && (values || t.column != "") {
		in.showView(v, "a change through a view")
		if frame := in.refreshView(base); t.column != "" && frame.kind == frameView && t.takenAt != nil && in.linesUp(frame.node, view{node: t.takenAt, expr: scalar.None}) {
			in.change(base, in.invalidateColumns(frame, t.column), false)
			in.disturbSharers(base, t.column)
		} else {
			in.forgetContent(base)
		}
	}
	if values && !t.escaped {
		in.disturbSharers(t, "")
	}
	if len(t.twins) > 0 {
		in.disturb(t, func(other *table) bool { return other != t && t.mayBe(other, map[*table]bool{}) })
	}
}

// linesUp reports whether a Series can be written over the rows of a frame.
func (in *interpreter) linesUp(frame *pipeline.Node, column view) bool {
	_, ok := in.rebase(column, frame)
	return ok
}

func (t *table) markChanged(time int) {
	if t.changedAt != time {
		t.changedAt = time
		for _, source := range t.takenFrom {
			source.markChanged(time)
		}
	}
}

func (t *table) mayBe(other *table, seen map[*table]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	return t == other || slices.ContainsFunc(t.twins, func(twin *table) bool { return twin.mayBe(other, seen) })
}

// forgetContent allows for any change of a table in place.
func (in *interpreter) forgetContent(t *table) {
	in.show(t, "a change that magicpush cannot follow")
	in.change(t, in.opaqueView(in.cachedView(t)), true)
}

// disturbSharers allows for a write into one column of t, or into any, showing in its views, as in pandas 2.
func (in *interpreter) disturbSharers(t *table, column pipeline.Name) {
	in.disturb(t, func(other *table) bool {
		return other != t && other.shares(t) && (column == "" || other.base != t || other.column == "" || other.column == column)
	})
}

func (in *interpreter) disturb(t *table, affected func(*table) bool) {
	var others []*table
	in.eachReference(func(other *table) {
		if other.state.value != nil && affected(other) && !slices.Contains(others, other) {
			others = append(others, other)
		}
	})
	if len(others) > 0 {
		in.show(t, "a second name for the same data")
	}
	slices.SortFunc(others, func(a, b *table) int { return a.state.born - b.state.born })
	for _, other := range others {
		in.show(other, "a second name for the same data")
		in.set(other.state, in.opaqueView(in.cachedView(other)))
		other.markChanged(in.now())
	}
}

// leak records that unknown code holds a table, and so the memory that it shares.
func (in *interpreter) leak(t *table) {
	if t.escaped {
		return
	}
	t.escaped, t.epoch = true, in.epoch
	for _, twin := range t.twins {
		in.leak(twin)
	}
	switch base := t.base; {
	case base == nil:
	case t.column == "" || base.base != nil:
		in.leak(base)
	case !slices.Contains(base.leaked, t.column):
		base.leaked = append(base.leaked, t.column)
	}
}
