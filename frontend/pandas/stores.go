package pandas

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// storeColumns is table[key] = value.
func (an *analyzer) storeColumns(t *tables.Table, key, arg interp.Argument, site *python.Subscript) {
	if an.RefreshView(t).Kind == tables.Frame {
		if name, ok := tables.Label(key.Value); ok {
			an.bySubscript++
			interp.Pin(key.Value)
			an.setColumn(t, name, arg, site)
			return
		}
		if names, ok := an.Labels(key.Value); ok {
			an.setColumns(t, names, arg)
			return
		}
	}
	an.storeUnknown(t, key.Value, arg.Value)
}

func (an *analyzer) storeUnknown(t *tables.Table, values ...interp.Value) {
	for _, v := range values {
		if interp.IsCallable(v) {
			an.Py.RunUnknown("an assignment")
		}
		an.Py.Reveal(v, "an assignment that magicpush cannot follow")
	}
	an.ForgetContent(t)
}

// stored writes a value as a new column of a node.
func (an *analyzer) stored(arg interp.Argument, n *pipeline.Node) *pipeline.Expr {
	if t, ok := arg.Value.(*tables.Table); ok && t.Pending != nil {
		if e := t.Pending.(*rolled).alignedWith(an, n); e != nil {
			t.Used = true
			return e
		}
	} else if ok && !an.CopiesConstants && an.RefreshView(t).Kind == tables.Series {
		v := an.CachedView(t)
		if v.Expr.Any(func(part *pipeline.Expr) bool { return part.OfRows() || part.Is(pipeline.Across) }) && !an.LinesUp(n, v) {
			if e := an.OfWholeRows(v, n, an.ofValues); e != nil {
				t.Used = true
				return e
			}
		} else if e := an.PickedPart(v, n); e != nil {
			t.Used = true
			return e
		}
	}
	return an.Operand(arg, n)
}

func (an *analyzer) setColumn(t *tables.Table, name pipeline.Name, arg interp.Argument, site *python.Subscript) {
	input := an.RefreshView(t).Node
	compute := &ops.Compute{Name: name, Expr: an.stored(arg, input)}
	n := an.Add(compute, input)
	stmt, isAssign := an.Py.Statement().Node.(*python.Assign)
	isOnlyTarget := isAssign && len(stmt.Targets) == 1 && stmt.Targets[0] == python.Expr(site)
	if isOnlyTarget && an.Py.Editable() && an.Py.IsQuiet() && an.Doc.StandsAlone(stmt) {
		at := &edit.Column{At: an.Here(), Stmt: stmt, Target: site, Block: an.Py.Statement().Block}
		n.Origin = at
		// A notebook's cell may be there to show how such a column is made.
		n.Frozen = n.Frozen || an.Doc.Notebook && compute.Cost() < pipeline.CostText || tables.SilencesSlice(n)
		if slot, ok := input.Origin.(*edit.StatementSlot); ok && python.IsName(site.Value) && slot.Name == an.Doc.Slice(site.Value.Range()) &&
			an.IsJustAbove(slot, stmt) && an.Plan.Size == input.ID+2 {
			an.columnSetBy[an.Py.Statement()] = n
			if previous := an.columnSetBy[an.Py.Statement().Before]; input.Inputs[0] == previous {
				compute.Follows = previous
			}
		}
	}
	an.Change(t, tables.ViewOf(n), false)
}

// setColumns is frame[[a, b]] = value, which pairs columns by position.
func (an *analyzer) setColumns(t *tables.Table, names []pipeline.Name, arg interp.Argument) {
	n := an.RefreshView(t).Node
	values := an.columnsOf(arg, n, len(names))
	for i, e := range values {
		if tables.Overlap(names[:i], e.Columns()) {
			values = nil
		}
	}
	if values == nil {
		an.Py.Reveal(arg.Value, "an assignment to several columns")
		for range names {
			values = append(values, an.OpaqueColumn())
		}
	}
	for i, name := range names {
		n = an.Add(&ops.Compute{Name: name, Expr: values[i]}, n)
	}
	an.Change(t, tables.ViewOf(n), false)
}

// columnsOf writes each column of a value over the rows of a node, or returns nil.
func (an *analyzer) columnsOf(arg interp.Argument, onto *pipeline.Node, count int) []*pipeline.Expr {
	if e := an.Single(arg); e != nil {
		return slices.Repeat([]*pipeline.Expr{e}, count)
	}
	t, ok := arg.Value.(*tables.Table)
	if !ok || an.RefreshView(t).Kind != tables.Frame {
		return nil
	}
	source := an.CachedView(t).Node
	if source.Schema.Open || len(source.Schema.Columns) != count || an.unordered {
		return nil
	}
	cells := an.Traced(pipeline.ListOf(pipeline.Cols(source.Schema.Names())...), source, onto)
	if cells == nil {
		return nil
	}
	an.Add(&ops.Touch{Header: true}, source)
	return cells.Args
}

// storeCells is table.loc[rows, columns] = value, and its like.
func (an *analyzer) storeCells(x *indexer, index, arg interp.Argument) {
	t := x.of
	rows, columns := x.parts(an, index)
	rows = an.resolved(rows, t)
	v := an.RefreshView(t)
	names, named := an.Labels(columns.Value)
	if v.Kind != tables.Frame || !named || x.kind != "loc" && x.kind != "at" || interp.IsCallable(arg.Value) {
		an.storeUnknown(t, rows.Value, columns.Value, arg.Value)
		return
	}
	n := v.Node
	an.KeepTwoDtypes(t, names)
	var mask, put *pipeline.Expr
	if an.isMask(rows.Value) && len(names) == 1 {
		mask = an.Aligned(rows, n)
	}
	if mask != nil {
		put = an.storedWhere(arg, mask, n)
	}
	switch {
	case put != nil && n.Schema.Has(names[0]):
		n = an.Add(&ops.Compute{Name: names[0], Expr: pipeline.Fn("store", mask, put, pipeline.Col(names[0]))}, n)
	case put != nil && !n.Schema.MayHave(names[0]):
		n = an.Add(&ops.Compute{Name: names[0], Expr: pipeline.Fn("store", mask, put, pipeline.Missing)}, n)
	default:
		n = an.storeUnmodelled(n, names, rows.Value, arg.Value)
	}
	an.Change(t, tables.ViewOf(n), false)
	for _, name := range names {
		an.DisturbSharers(t, name)
	}
	if t.Base != nil || tables.Overlap(names, t.Leaked) {
		an.Change(t, tables.ViewOf(n), true)
	}
}

// storedWhere writes the value of a masked store, or returns nil.
func (an *analyzer) storedWhere(arg interp.Argument, mask *pipeline.Expr, n *pipeline.Node) *pipeline.Expr {
	if t, ok := arg.Value.(*tables.Table); ok && (an.RefreshView(t).Kind != tables.Series || !n.Schema.UniqueLabels) {
		return nil
	}
	if mask.Has(pipeline.Whole) {
		return nil
	}
	return an.Aligned(arg, n)
}

// storeUnmodelled sets some cells of the named columns, and may add rows.
func (an *analyzer) storeUnmodelled(n *pipeline.Node, names []pipeline.Name, rows, v interp.Value) *pipeline.Node {
	reads := tables.Reading(pipeline.Level(0))
	result := n.Schema.Clone()
	if !an.isMask(rows) && !isWholeSlice(rows) {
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
	stored := an.AddMethod(step, n, interp.CallWith(rows, v))
	stored.Op.(*ops.Method).Callable = false
	an.Py.Gap("this assignment is not part of a plan")
	return stored
}

// movesColumnLast runs frame[c] = frame.pop(c), and reports whether the statement is that.
func (an *analyzer) movesColumnLast(target, source python.Expr) bool {
	place, isSubscript := target.(*python.Subscript)
	popping, isCall := source.(*python.Call)
	if !isSubscript || !isCall || len(popping.Args) != 1 || len(popping.Keywords) > 0 || !python.IsName(place.Value) {
		return false
	}
	doc := an.Py.File()
	key, isLiteral := place.Index.(*python.Constant)
	if !isLiteral || doc.Slice(popping.Func.Range()) != doc.Slice(place.Value.Range())+".pop" || doc.Slice(popping.Args[0].Range()) != doc.Slice(key.Range()) {
		return false
	}
	t, isTable := an.Py.Eval(place.Value).(*tables.Table)
	name, ok := tables.Label(an.Py.Eval(key))
	if !isTable || !ok || an.RefreshView(t).Kind != tables.Frame {
		return false
	}
	an.Change(t, tables.ViewOf(an.Add(&ops.Compute{Name: name, Expr: pipeline.Col(name), Last: true}, an.CachedView(t).Node)), false)
	return true
}

// deleteColumn is del frame[name], or nil.
func (an *analyzer) deleteColumn(frame, index interp.Value) interp.Value {
	t, isTable := frame.(*tables.Table)
	name, ok := tables.Label(index)
	if !ok || !isTable || an.RefreshView(t).Kind != tables.Frame {
		return nil
	}
	an.Change(t, tables.ViewOf(an.Add(&ops.Drop{Names: []pipeline.Name{name}}, an.RefreshView(t).Node)), false)
	return scalar.None
}
