package pandas

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// maxAlignment bounds the steps between a Series and the frame that it is used with.
const maxAlignment = 400

// sameRows lists n and the nodes above it that have the same rows and labels, and the given columns unchanged.
func sameRows(n *pipeline.Node, columns []pipeline.Name, wholeRow bool) []*pipeline.Node {
	chain := []*pipeline.Node{n}
	onlyLabels := !wholeRow && !slices.ContainsFunc(columns, func(name pipeline.Name) bool { return !name.IsLevel() })
	for ; len(chain) < maxAlignment; n = n.Inputs[0] {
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
			keeps = !wholeRow && !overlap(columns, op.Names)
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

func overlap(a, b []pipeline.Name) bool {
	return slices.ContainsFunc(a, func(name pipeline.Name) bool { return slices.Contains(b, name) })
}

// rebase writes a Series as an expression over another node with the same rows. No filter may then
// go between the two, since pandas would align what has become longer and shorter.
func (in *interpreter) rebase(v view, onto *pipeline.Node) (*pipeline.Expr, bool) {
	if v.expr == nil || v.node == onto {
		return v.expr, v.expr != nil
	}
	columns := v.expr.Columns()
	wholeRow := v.expr.Any(func(part *pipeline.Expr) bool { return part.OfRows() })
	own, other := sameRows(v.node, columns, wholeRow), sameRows(onto, columns, wholeRow)
	for i, n := range own {
		if j := slices.Index(other, n); j >= 0 {
			for _, between := range slices.Concat(own[:i], other[:j]) {
				if _, isSlot := between.Op.(*ops.Slot); isSlot {
					between.Frozen = true
				}
			}
			return v.expr, true
		}
	}
	return nil, false
}

// single returns a value that is the same for every row, or nil.
func (in *interpreter) single(arg argument) *pipeline.Expr {
	e, ok := arg.value.(*pipeline.Expr)
	if !ok || e.Form == pipeline.Collection {
		return nil
	}
	return in.outsideRows(e)
}

// outsideRows hides that a value comes from the row that a function is given.
func (in *interpreter) outsideRows(e *pipeline.Expr) *pipeline.Expr {
	if e != nil && in.udf != nil && in.udf.group == nil && !e.Fixed() {
		return pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: in.nextID(), PyTypes: e.PyTypes})
	}
	return e
}

// aligned writes a value as a column over the rows of a node, or returns nil.
func (in *interpreter) aligned(arg argument, onto *pipeline.Node) *pipeline.Expr {
	t, isTable := arg.value.(*table)
	if !isTable {
		return in.single(arg)
	}
	e, ok := in.rebase(in.refreshView(t), onto)
	t.used = t.used || ok
	return e
}

// operand is aligned for a place that takes any value.
func (in *interpreter) operand(arg argument, onto *pipeline.Node) *pipeline.Expr {
	if e := in.aligned(arg, onto); e != nil {
		return e
	}
	if t, ok := arg.value.(*table); ok {
		// An array, or a frame made of one, may become the column's memory.
		if in.refreshView(t).kind == otherView && t.base != nil {
			t.markChanged(in.now())
		}
		in.reveal(t, "an operation that aligns two tables")
	} else {
		in.consume(arg.value)
	}
	return in.opaqueColumn()
}

// members writes the argument of isin.
func (in *interpreter) members(arg argument) *pipeline.Expr {
	switch v := arg.value.(type) {
	case *table:
		set := in.refreshView(v)
		if set.expr == nil {
			break
		}
		v.used = true
		name, bare := set.expr.Column()
		if !bare || name.IsLevel() {
			set.kind = seriesView
			set, name = viewOf(in.materialize(set)), pipeline.Values
		}
		in.add(&ops.Reduce{Function: "values", Expr: pipeline.Col(name)}, set.node)
		// All its rows are needed, so the steps above it that keep them have the same set.
		holders := sameRows(set.node, []pipeline.Name{name}, false)
		return pipeline.MembersOf(holders[len(holders)-1], name).WithOrigin(holders)
	case *data:
		if v.kind == "" && v.expr == nil || in.udf != nil {
			break
		}
		e := v.expr
		if e == nil {
			e = in.fresh(pipeline.PyList)
			in.gap("this list is not part of a plan")
		}
		spelling := written{}
		if arg.written != nil {
			spelling = *arg.written
		}
		spelling.of = v
		return e.WithOrigin(&spelling)
	case *list:
		if e := in.spelt(arg); e != nil {
			return in.outsideRows(e)
		}
	}
	in.consume(arg.value)
	in.gap("this list is not part of a plan")
	if in.udf != nil {
		return in.outsideRows(in.fresh(pipeline.PyList))
	}
	return in.fresh(pipeline.PyList) // no other place can name it
}
