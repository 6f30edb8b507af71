package demand

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

// cellReader finds the rows in which one column's value can be read.
type cellReader struct {
	*Pass
	consumers [][]*pipeline.Node
	name      pipeline.Name
	masks     map[int]*pipeline.Expr
}

// RowsReading is a mask over a step's result that holds wherever the value of one column matters.
func (p *Pass) RowsReading(n *pipeline.Node, name pipeline.Name, consumers [][]*pipeline.Node) *pipeline.Expr {
	return (&cellReader{Pass: p, consumers: consumers, name: name, masks: map[int]*pipeline.Expr{}}).read(n)
}

// maxCellSteps bounds how far one column is followed.
const maxCellSteps = 100

// read is a mask over n that holds wherever the column's value matters.
func (r *cellReader) read(n *pipeline.Node) *pipeline.Expr {
	if r.demands[n.ID].Required.Of(r.name).Use&^(pipeline.UsePresence|pipeline.UseRequired) == 0 {
		return pipeline.False
	}
	if mask, ok := r.masks[n.ID]; ok {
		return mask
	}
	r.masks[n.ID] = pipeline.True
	if len(r.consumers[n.ID]) == 0 || len(r.masks) > maxCellSteps {
		return pipeline.True
	}
	var alternatives []*pipeline.Expr
	for _, consumer := range r.consumers[n.ID] {
		alternatives = append(alternatives, r.readBy(consumer, n))
	}
	r.masks[n.ID] = pipeline.MapLiterals(pipeline.Or(alternatives...), func(literal *pipeline.Expr) *pipeline.Expr {
		if slices.Contains(literal.Columns(), r.name) {
			return pipeline.True
		}
		return literal
	})
	return r.masks[n.ID]
}

func (r *cellReader) readBy(consumer, input *pipeline.Node) *pipeline.Expr {
	reads := func(out pipeline.Required) bool {
		for i, required := range r.requires(consumer, out) {
			if consumer.Inputs[i].ID == input.ID && required.Of(r.name).Use&^(pipeline.UsePresence|pipeline.UseRequired) != 0 {
				return true
			}
		}
		return false
	}
	if consumer.Repeated || slices.ContainsFunc(consumer.Funcs(), func(f *pipeline.Func) bool { return f.Param != nil }) {
		return pipeline.True
	}
	if !reads(r.demands[consumer.ID].Required) {
		return pipeline.False
	}
	others := r.demands[consumer.ID].Required.Clone()
	others.Set(r.name, pipeline.Seen{})
	if j, ok := consumer.Op.Class(consumer).(*pipeline.Pairing); ok && !reads(others) {
		return r.readThroughJoin(consumer, j, input)
	}
	one, ok := carriedCase(consumer)
	if !ok || reads(others) || !Unchanged(pipeline.Col(r.name), one.Cell) {
		return pipeline.True
	}
	f := r.read(consumer)
	if one.When != nil {
		f = pipeline.And(f, one.When)
	}
	g := restate(f, one.Cell, input.Schema, verbatim, true)
	if consumer.Branch != input.Branch || relianceAbove(consumer, f, g, []pipeline.Case{one}, false) != vouched {
		g = pipeline.Weaken(g, func(literal *pipeline.Expr) bool { return len(literal.Guesses(input.Schema)) == 0 })
	}
	if g = safeBefore(g, consumer, input); g.Fixed() || g.Has(pipeline.Window) || r.Prover.ThroughRows(consumer, []pipeline.Case{one}, f, g) != smt.Proved {
		return pipeline.True
	}
	return g
}

// readThroughJoin is readBy for a join that only copies the column. It passes on the tests of the column's own side.
func (r *cellReader) readThroughJoin(join *pipeline.Node, j *pipeline.Pairing, input *pipeline.Node) *pipeline.Expr {
	side := slices.IndexFunc(join.Inputs, func(n *pipeline.Node) bool { return n.ID == input.ID })
	if join.Inputs[1-side].ID == input.ID || join.Inputs[1-side].Schema.MayHave(r.name) || j.Preserves(1-side) {
		return pipeline.True
	}
	f := r.read(join)
	g := pipeline.Weaken(restate(f, j.SideCell(join, side, false), input.Schema, verbatim, true), func(literal *pipeline.Expr) bool {
		isKey := func(name pipeline.Name) bool { return slices.Contains(j.Keys[side], name) }
		guesses := join.Branch != input.Branch && len(literal.Guesses(input.Schema)) > 0
		return !guesses && !slices.ContainsFunc(literal.Columns(), isKey) // the join may convert a key
	})
	if g = safeBefore(g, join, input); g.Fixed() || g.Has(pipeline.Window) || r.Prover.ThroughJoin(join, j, side, f, g) != smt.Proved {
		return pipeline.True
	}
	return g
}

// safeBefore leaves out the tests that could raise at a step's input, if the step itself may not run.
func safeBefore(mask *pipeline.Expr, n, input *pipeline.Node) *pipeline.Expr {
	if n.Branch == input.Branch && n.Stretch == input.Stretch {
		return mask
	}
	return pipeline.Weaken(mask, func(literal *pipeline.Expr) bool { return safeAnywhere(literal, input.Schema) })
}

// carriedCase describes a step whose result rows are some of its input rows.
func carriedCase(n *pipeline.Node) (pipeline.Case, bool) {
	switch class := n.Op.Class(n).(type) {
	case pipeline.RowLocal:
		return class.Cases[0], len(class.Cases) == 1 && n.Is(pipeline.SkipsOtherColumns) && !class.Stacks
	case pipeline.PerGroup:
		return pipeline.Case{Cell: class.Cell}, !class.Summarizes
	}
	return pipeline.Case{Cell: pipeline.Col}, n.Is(pipeline.HoldsFilter)
}
