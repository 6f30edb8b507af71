package tables

import (
	"slices"
	"strconv"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Spare names a column that the model adds for a while, and that the script never sees.
func Spare(i int) pipeline.Name { return pipeline.Name("\x00spare" + strconv.Itoa(i)) }

// Traced writes an expression over a frame that was picked or computed from the columns of another as one over that
// other, or returns nil.
func (tr *Tracker) Traced(e *pipeline.Expr, from, onto *pipeline.Node) *pipeline.Expr {
	for n := from; ; n = n.Inputs[0] {
		if _, ok := tr.Rebase(View{Node: n, Expr: e}, onto); ok {
			return e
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
		if e = e.Substitute(rule.Cases[0].Cell); e == nil {
			return nil
		}
	}
}

// PickedPart writes a Series from a selection of computed columns, such as the result of str.extract, over the node
// that they were computed from. It returns nil for any other view.
func (tr *Tracker) PickedPart(v View, onto *pipeline.Node) *pipeline.Expr {
	if selection, selects := v.Node.Op.(*ops.Select); !selects || selection.Named || tr.LinesUp(onto, v) {
		return nil
	}
	e := tr.Traced(v.Expr, v.Node, onto)
	if e != nil {
		tr.Add(&ops.Touch{Header: true}, v.Node)
	}
	return e
}

// OfWholeRows writes a Series over another node, where a function of rows in it was given other columns than that node
// has. It returns nil if it cannot. ofValues marks the functions that read all cells of a row, but not its label.
func (tr *Tracker) OfWholeRows(v View, onto *pipeline.Node, ofValues map[*pipeline.Func]bool) *pipeline.Expr {
	schema := v.Node.Schema
	unsure := func(c *pipeline.Column) bool { return c.Unsure }
	e := v.Expr.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		f := part.Func
		switch {
		case !part.OfRows():
			return part
		case !f.Pure || f.Result == nil || len(f.Body) > 0 || schema.Open || len(schema.Columns) == 0,
			slices.ContainsFunc(schema.Columns, unsure):
			return nil
		}
		names := pipeline.Union(schema.Names(), part.Columns()...)
		if f.WholeRow && !ofValues[f] {
			names = pipeline.Union(names, pipeline.Level(0))
		}
		return pipeline.AcrossOf(f, pipeline.Cols(names)...)
	})
	if e == nil {
		return nil
	}
	if e = tr.Traced(e, v.Node, onto); e != nil && v.Expr.Any((*pipeline.Expr).OfRows) {
		tr.Py.Gap("this function of rows is not part of a plan")
		tr.Add(&ops.Touch{Header: true}, v.Node)
	}
	return e
}

// OfEachRow is the result of frame.method(axis=1) for a selection of columns, or nil.
func (tr *Tracker) OfEachRow(frame *Table, method string) *Table {
	n := tr.CachedView(frame).Node
	selection, selects := n.Op.(*ops.Select)
	if !selects || tr.Py.Callback() != nil {
		return nil
	}
	e := pipeline.RowSummary(method, tr.Py.NextID(), selection.Names, selection.Named, n.Schema)
	if e == nil {
		return nil
	}
	tr.Add(&ops.Touch{Header: true}, tr.NodeOf(frame))
	return tr.NewTable(View{Kind: Series, Node: n.Inputs[0], Expr: e, Name: new(pipeline.Name)})
}

// StoredAsColumn reports whether a statement does nothing with a value but make a column of it, as in
// frame["name"] = value or by assign. In the first form it gives the frame's variable.
func StoredAsColumn(stmt python.Node, value python.Expr) (frame string, stores bool) {
	if s, ok := stmt.(*python.Assign); ok && s.Value == value && len(s.Targets) == 1 {
		target, _ := s.Targets[0].(*python.Subscript)
		if target == nil || !python.IsName(target.Value) {
			return "", false
		}
		_, isLiteral := target.Index.(*python.Constant)
		return target.Value.(*python.Name).ID, isLiteral
	}
	python.Walk(stmt, func(n python.Node) bool {
		if call, ok := n.(*python.Call); ok {
			method, isMethod := call.Func.(*python.Attribute)
			for _, keyword := range call.Keywords {
				lambda, isLambda := keyword.Value.(*python.Lambda)
				stores = stores || isMethod && method.Attr == "assign" && keyword.Name != "" &&
					(keyword.Value == value || isLambda && lambda.Body == value)
			}
		}
		return n.Range().Contains(value.Range())
	})
	return "", stores
}

// IsLookup reports whether map is given a Series or plain data, neither of which runs code for a missing key.
func (tr *Tracker) IsLookup(c *interp.Call) bool {
	if len(c.Values()) != 1 || len(c.Positional) != 1 || tr.Py.Callback() != nil {
		return false
	}
	switch lookup := c.First().(type) {
	case *Table:
		return tr.CachedView(lookup).Kind == Series
	case *interp.Data, *interp.Dict:
		return true
	}
	return false
}
