package pandas

import (
	"slices"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/fold"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// rowFold is a loop over the rows of one table, in a function of groups.
type rowFold struct {
	*analyzer
	rows []*row
	// cells are those that the last pass has read.
	cells *rowCells
}

func (an *analyzer) Fold(over *interp.Sequence, body func(interp.Value) bool) *pipeline.Expr {
	return fold.Loop(an.Py, an.beginFold, over, body)
}

func (an *analyzer) beginFold(rows []interp.Row) fold.Source {
	f := &rowFold{analyzer: an}
	for _, each := range rows {
		r := each.(*row)
		if f.rows = append(f.rows, r); r.node != f.rows[0].node || r.callback != an.Py.Callback() || r.step != nil {
			return nil
		}
	}
	return f
}

func (f *rowFold) Try(pass func()) bool {
	f.cells = &rowCells{}
	for _, r := range f.rows {
		r.cells = f.cells
	}
	pass()
	for _, r := range f.rows {
		r.cells = nil
	}
	return !slices.ContainsFunc(f.rows, func(r *row) bool { return r.whole })
}

func (f *rowFold) Record(folded *pipeline.Fold) (nonEmpty bool) {
	source, read := f.rows[0].node, f.cells.exprs
	for _, r := range f.rows {
		r.step = &ops.Method{}
		read = append(read, slices.DeleteFunc(slices.Clone(r.read), func(e *pipeline.Expr) bool { return slices.ContainsFunc(read, e.Equal) })...)
		if r.boxed {
			f.Add(&ops.Touch{Header: true}, source) // all columns decide the dtype of a row
		}
	}
	f.Add(&ops.Reduce{Function: "loop", Expr: pipeline.ListOf(read...), Fold: folded}, source)
	return source == f.groupParam
}

func (an *analyzer) FoldCall(callee string, e *python.Call) interp.Value {
	return fold.Comprehension(an.Py, an.beginFold, callee, e)
}

func (an *analyzer) Membership(e python.Expr, truth bool) interp.Value {
	return an.members().Eval(e, truth)
}

func (an *analyzer) members() *grouped.Members {
	return &grouped.Members{Py: an.Py, Host: an, TypeOf: func(v interp.Value) (pipeline.Type, bool) {
		if t, ok := v.(*tables.Table); ok && an.RefreshView(t).Kind == tables.Series {
			return an.CachedView(t).ColumnType(), true
		}
		return pipeline.Type{}, false
	}}
}

// snapshot is a table with the present content of another, which nothing else holds.
func (an *analyzer) snapshot(t interp.Value) interp.Value {
	copied := an.NewTable(an.ConsumeView(t.(*tables.Table)))
	copied.Used = true
	return copied
}

// onlyLoopedOver reports whether a function of groups does nothing with the result of a call but loop over it.
func (an *analyzer) onlyLoopedOver(c *interp.Call) bool {
	return an.Py.InGroupCallback() && c.Node != nil && an.Py.Statement().Node != nil &&
		python.IsIterated(an.Py.Statement().Node, c.Node, "zip")
}

// arrayOf is series.values in a function of groups, where numpy compares and loops as pandas does, or nil.
func (an *analyzer) arrayOf(t *tables.Table) *tables.Table {
	v := an.CachedView(t)
	if !an.Py.InGroupCallback() || v.Kind != tables.Series || v.Expr.Form != pipeline.ColumnRef {
		return nil
	}
	if kind := v.ColumnType(); !kind.Plain || kind.Narrow || kind.Logic != pipeline.NaNLogic ||
		!kind.Kind.Numeric() && kind.Kind != pipeline.Text && kind.Kind != pipeline.Bool {
		return nil
	}
	v = an.ConsumeView(t)
	v.Kind = tables.Array
	return an.NewTable(v).Sharing(t)
}
