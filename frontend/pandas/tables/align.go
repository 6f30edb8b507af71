package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// MaxAlignment bounds the steps between a Series and the frame that it is used with.
const MaxAlignment = 400

// sameRows lists n and the nodes above it that have the same rows and labels, and the given columns unchanged.
func sameRows(n *pipeline.Node, columns []pipeline.Name, wholeRow bool) []*pipeline.Node {
	chain := []*pipeline.Node{n}
	onlyLabels := !wholeRow && !slices.ContainsFunc(columns, func(name pipeline.Name) bool { return !name.IsLevel() })
	for ; len(chain) < MaxAlignment; n = n.Inputs[0] {
		keeps := false
		switch op := n.Op.(type) {
		case *ops.Slot, *ops.Copy:
			keeps = true
		case *ops.Compute:
			// A Series from elsewhere gives rows to a frame that has none.
			keeps = !wholeRow && !slices.Contains(columns, op.Name) && !op.Expr.Any(isUnaligned)
		case *ops.Each:
			keeps = onlyLabels
		case *ops.Method:
			keeps = onlyLabels && op.Passes && keepsLabels[op.Name]
		case *ops.Drop:
			keeps = !wholeRow && !Overlap(columns, op.Names)
		case *ops.Select:
			keeps = !wholeRow && !slices.ContainsFunc(columns, func(name pipeline.Name) bool { return !name.IsLevel() && !slices.Contains(op.Names, name) })
		}
		if !keeps {
			break
		}
		chain = append(chain, n.Inputs[0])
	}
	return chain
}

func isUnaligned(e *pipeline.Expr) bool { return e.Form == pipeline.Whole && e.Name == "" && e.ID > 0 }

// Overlap reports whether two lists have a name in common.
func Overlap(a, b []pipeline.Name) bool {
	return slices.ContainsFunc(a, func(name pipeline.Name) bool { return slices.Contains(b, name) })
}

// Rebase writes a Series as an expression over another node with the same rows. No filter may then
// go between the two, since pandas would align what has become longer and shorter.
func (tr *Tracker) Rebase(v View, onto *pipeline.Node) (*pipeline.Expr, bool) {
	if v.Expr == nil || v.Node == onto {
		return v.Expr, v.Expr != nil
	}
	columns := v.Expr.Columns()
	wholeRow := v.Expr.Any(func(part *pipeline.Expr) bool { return part.OfRows() })
	own, other := sameRows(v.Node, columns, wholeRow), sameRows(onto, columns, wholeRow)
	for i, n := range own {
		if j := slices.Index(other, n); j >= 0 {
			for _, between := range slices.Concat(own[:i], other[:j]) {
				if _, isSlot := between.Op.(*ops.Slot); isSlot {
					between.Frozen = true
				}
			}
			return v.Expr, true
		}
	}
	return nil, false
}

// Single returns a value that is the same for every row, or nil.
func (tr *Tracker) Single(arg interp.Argument) *pipeline.Expr {
	e, ok := arg.Value.(*pipeline.Expr)
	if !ok || e.Form == pipeline.Collection {
		return nil
	}
	return tr.OutsideRows(e)
}

// OutsideRows hides that a value comes from the row that a function is given.
func (tr *Tracker) OutsideRows(e *pipeline.Expr) *pipeline.Expr {
	if e != nil && tr.Py.Callback() != nil && !tr.Py.InGroupCallback() && !e.Fixed() {
		return pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: tr.Py.NextID(), PyTypes: e.PyTypes})
	}
	return e
}

// Aligned writes a value as a column over the rows of a node, or returns nil.
func (tr *Tracker) Aligned(arg interp.Argument, onto *pipeline.Node) *pipeline.Expr {
	t, isTable := arg.Value.(*Table)
	if !isTable {
		return tr.Single(arg)
	}
	e, ok := tr.Rebase(tr.RefreshView(t), onto)
	t.Used = t.Used || ok
	return e
}

// Operand is Aligned for a place that takes any value.
func (tr *Tracker) Operand(arg interp.Argument, onto *pipeline.Node) *pipeline.Expr {
	if e := tr.Aligned(arg, onto); e != nil {
		return e
	}
	if t, ok := arg.Value.(*Table); ok {
		// An array, or a frame made of one, may become the column's memory.
		if tr.RefreshView(t).Kind == Other && t.Base != nil {
			t.MarkChanged(tr.Py.Now())
		}
		tr.Py.Reveal(t, "an operation that aligns two tables")
	} else {
		tr.Py.Consume(arg.Value)
	}
	return tr.OpaqueColumn()
}

// Members writes the argument of isin.
func (tr *Tracker) Members(arg interp.Argument) *pipeline.Expr {
	switch v := arg.Value.(type) {
	case *Table:
		set := tr.RefreshView(v)
		if set.Expr == nil {
			break
		}
		v.Used = true
		name, bare := set.Expr.Column()
		if !bare || name.IsLevel() {
			set.Kind = Series
			set, name = ViewOf(tr.Materialize(set)), pipeline.Values
		}
		tr.Add(&ops.Reduce{Function: "values", Expr: pipeline.Col(name)}, set.Node)
		// All its rows are needed, so the steps above it that keep them have the same set.
		holders := sameRows(set.Node, []pipeline.Name{name}, false)
		return pipeline.MembersOf(holders[len(holders)-1], name).WithOrigin(holders)
	case *interp.Data:
		if v.Kind == "" && v.Expr == nil || tr.Py.Callback() != nil {
			break
		}
		e := v.Expr
		if e == nil {
			e = tr.Py.Fresh(pipeline.PyList)
			tr.Py.Gap("this list is not part of a plan")
		}
		return v.SpeltAs(e, arg)
	case *interp.List:
		if e := tr.Py.Spelt(arg); e != nil {
			return tr.OutsideRows(e)
		}
	}
	tr.Py.Consume(arg.Value)
	tr.Py.Gap("this list is not part of a plan")
	if tr.Py.Callback() != nil {
		return tr.OutsideRows(tr.Py.Fresh(pipeline.PyList))
	}
	return tr.Py.Fresh(pipeline.PyList) // no other place can name it
}

// LinesUp reports whether a Series can be written over the rows of a frame.
func (tr *Tracker) LinesUp(frame *pipeline.Node, column View) bool {
	_, ok := tr.Rebase(column, frame)
	return ok
}
