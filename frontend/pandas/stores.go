package pandas

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// storeColumns is table[key] = value.
func (in *interpreter) storeColumns(t *table, key, arg argument, site *python.Subscript) {
	if in.refreshView(t).kind == frameView {
		if name, ok := label(key.value); ok {
			in.facts.bySubscript++
			pin(key.value)
			in.setColumn(t, name, arg, site)
			return
		}
		if names, ok := in.labels(key.value); ok {
			in.setColumns(t, names, arg)
			return
		}
	}
	in.storeUnknown(t, key.value, arg.value)
}

func (in *interpreter) storeUnknown(t *table, values ...value) {
	for _, v := range values {
		if isCallable(v) {
			in.runUnknown("an assignment")
		}
		in.reveal(v, "an assignment that magicpush cannot follow")
	}
	in.forgetContent(t)
}

// stored writes a value as a new column of a node.
func (in *interpreter) stored(arg argument, n *pipeline.Node) *pipeline.Expr {
	if t, ok := arg.value.(*table); ok && t.rolled != nil {
		if e := t.rolled.alignedWith(in, n); e != nil {
			t.used = true
			return e
		}
	}
	return in.operand(arg, n)
}

func (in *interpreter) setColumn(t *table, name pipeline.Name, arg argument, site *python.Subscript) {
	input := in.refreshView(t).node
	compute := &ops.Compute{Name: name, Expr: in.stored(arg, input)}
	n := in.add(compute, input)
	if stmt, ok := in.statement.node.(*python.Assign); ok && site != nil && len(stmt.Targets) == 1 && stmt.Targets[0] == python.Expr(site) &&
		in.editable() && in.quiet() && in.doc.StandsAlone(stmt) {
		at := &edit.Column{At: in.here(), Stmt: stmt, Target: site, Block: in.statement.block}
		n.Origin = at
		// A notebook's cell may be there to show how such a column is made.
		n.Frozen = n.Frozen || in.doc.Notebook && compute.Cost() < pipeline.CostText || silencesSlice(n)
		if slot, ok := input.Origin.(*edit.StatementSlot); ok && python.IsName(site.Value) && slot.Name == in.doc.Slice(site.Value.Range()) &&
			slot.At.(place).scope == in.frame.scope && (slot.Stmt == stmt || slot.After && slot.Stmt == in.statement.before) && in.plan.Size == input.ID+2 {
			in.statement.sets = n
			if input.Inputs[0] == in.statement.previous {
				compute.Follows = in.statement.previous
			}
		}
	}
	in.change(t, viewOf(n), false)
}

// setColumns is frame[[a, b]] = value, which pairs columns by position.
func (in *interpreter) setColumns(t *table, names []pipeline.Name, arg argument) {
	n := in.refreshView(t).node
	values := in.columnsOf(arg, n, len(names))
	for i, e := range values {
		if overlap(names[:i], e.Columns()) {
			values = nil
		}
	}
	if values == nil {
		in.reveal(arg.value, "an assignment to several columns")
		for range names {
			values = append(values, in.opaqueColumn())
		}
	}
	for i, name := range names {
		n = in.add(&ops.Compute{Name: name, Expr: values[i]}, n)
	}
	in.change(t, viewOf(n), false)
}

// columnsOf writes each column of a value over the rows of a node, or returns nil.
func (in *interpreter) columnsOf(arg argument, onto *pipeline.Node, count int) []*pipeline.Expr {
	if e := in.single(arg); e != nil {
		return slices.Repeat([]*pipeline.Expr{e}, count)
	}
	t, ok := arg.value.(*table)
	if !ok || in.refreshView(t).kind != frameView {
		return nil
	}
	source := in.cachedView(t).node
	if source.Schema.Open || len(source.Schema.Columns) != count || in.facts.unordered {
		return nil
	}
	cells := pipeline.ListOf(pipeline.Cols(source.Schema.Names())...)
	for n := source; ; n = n.Inputs[0] {
		if _, ok := in.rebase(view{node: n, expr: cells}, onto); ok && n != source {
			in.add(&ops.Touch{Header: true}, source)
			return cells.Args
		}
		switch n.Op.(type) {
		case *ops.Compute, *ops.Select, *ops.Each, *ops.Rename:
		default:
			return nil
		}
		rule, ok := n.Op.Class(n).(pipeline.RowLocal)
		if !ok || len(n.Funcs()) > 0 {
			return nil
		}
		if cells = cells.Substitute(rule.Cases[0].Cell); cells == nil {
			return nil
		}
	}
}

// storeCells is table.loc[rows, columns] = value, and its like.
func (in *interpreter) storeCells(x *indexer, index, arg argument) {
	t := x.of
	rows, columns := x.parts(in, index)
	rows = in.resolved(rows, t)
	v := in.refreshView(t)
	names, named := in.labels(columns.value)
	if v.kind != frameView || !named || x.kind != "loc" && x.kind != "at" || isCallable(arg.value) {
		in.storeUnknown(t, rows.value, columns.value, arg.value)
		return
	}
	n := v.node
	in.keepTwoDtypes(t, names)
	var mask, put *pipeline.Expr
	if in.isMask(rows.value) && len(names) == 1 {
		mask = in.aligned(rows, n)
	}
	if mask != nil {
		put = in.storedWhere(arg, mask, n)
	}
	switch {
	case put != nil && n.Schema.Has(names[0]):
		n = in.add(&ops.Compute{Name: names[0], Expr: pipeline.Fn("store", mask, put, pipeline.Col(names[0]))}, n)
	case put != nil && !n.Schema.MayHave(names[0]):
		n = in.add(&ops.Compute{Name: names[0], Expr: pipeline.Fn("store", mask, put, pipeline.Missing)}, n)
	default:
		n = in.storeUnmodelled(n, names, rows.value, arg.value)
	}
	in.change(t, viewOf(n), false)
	for _, name := range names {
		in.disturbSharers(t, name)
	}
	if t.base != nil || overlap(names, t.leaked) {
		in.change(t, viewOf(n), true)
	}
}

// storedWhere writes the value of a masked store, or returns nil.
func (in *interpreter) storedWhere(arg argument, mask *pipeline.Expr, n *pipeline.Node) *pipeline.Expr {
	if t, ok := arg.value.(*table); ok && (in.refreshView(t).kind != seriesView || !n.Schema.UniqueLabels) {
		return nil
	}
	if mask.Has(pipeline.Whole) {
		return nil
	}
	return in.aligned(arg, n)
}

// storeUnmodelled sets some cells of the named columns, and may add rows.
func (in *interpreter) storeUnmodelled(n *pipeline.Node, names []pipeline.Name, rows, v value) *pipeline.Node {
	reads := reading(pipeline.Level(0))
	result := n.Schema.Clone()
	if !in.isMask(rows) && !isWholeSlice(rows) {
		result.Index, result.UniqueLabels, result.Columns, result.Rest = nil, false, nil, pipeline.Type{}
		for _, column := range n.Schema.Columns {
			result.Columns = append(result.Columns, &pipeline.Column{Name: column.Name, Type: column.Type.Padded(), Unsure: column.Unsure})
		}
	}
	result.SortedBy = nil
	for _, name := range names {
		reads.Add(name, pipeline.Seen{Use: pipeline.UseAll})
		result = result.With(name, pipeline.Type{})
	}
	step := ops.Method{Name: "an assignment through loc", Reads: []pipeline.Required{reads}, Passes: true, Result: result}
	stored := in.method(step, n, callWith(rows, v))
	stored.Op.(*ops.Method).Callable = false
	in.gap("this assignment is not part of a plan")
	return stored
}

// movesColumnLast runs frame[c] = frame.pop(c), and reports whether the statement is that.
func (in *interpreter) movesColumnLast(target, source python.Expr) bool {
	place, isSubscript := target.(*python.Subscript)
	popping, isCall := source.(*python.Call)
	if !isSubscript || !isCall || len(popping.Args) != 1 || len(popping.Keywords) > 0 || !python.IsName(place.Value) {
		return false
	}
	doc := in.frame.scope.doc
	key, isLiteral := place.Index.(*python.Constant)
	if !isLiteral || doc.Slice(popping.Func.Range()) != doc.Slice(place.Value.Range())+".pop" || doc.Slice(popping.Args[0].Range()) != doc.Slice(key.Range()) {
		return false
	}
	t, isTable := in.eval(place.Value).(*table)
	name, ok := label(in.eval(key))
	if !isTable || !ok || in.refreshView(t).kind != frameView {
		return false
	}
	in.change(t, viewOf(in.add(&ops.Compute{Name: name, Expr: pipeline.Col(name), Last: true}, in.cachedView(t).node)), false)
	return true
}
