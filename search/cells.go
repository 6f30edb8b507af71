package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
	"magicpush/symexec"
)

// maskColumns computes a costly column only for the rows whose value is read, where other
// consumers, or an unstable sort, keep the rows themselves from being dropped.
func (o *optimizer) maskColumns() {
	var consumers [][]*pipeline.Node
	var requirements *pass
	for _, n := range slices.Backward(o.Plan.Nodes) {
		compute, ok := n.Op.(*pipeline.Compute)
		if !ok || !o.maskable(n, compute) {
			continue
		}
		if consumers == nil {
			consumers, requirements = o.consumers(), o.demandColumns(nil)
		}
		seen := requirements.demands[n.ID].required.Of(compute.Name)
		if seen.Use&pipeline.UseDtype != 0 {
			continue
		}
		reader := &cellReader{pass: requirements, consumers: consumers, name: compute.Name, masks: map[int]*pipeline.Expr{}}
		knows := n.Inputs[0].Op.(*pipeline.Slot).Knows
		only := pipeline.Weaken(reader.read(n), func(literal *pipeline.Expr) bool { return canName(literal, knows) })
		if only.Fixed() || (&symexec.Facts{Prover: o.prover, Hopeful: true}).Hold(n.Inputs[0], only) {
			continue
		}
		masked := *compute
		masked.Only, masked.Fixes = only, nil
		if compute.Expr.OfRows() && !compute.Expr.Func.Flatten {
			masked.Fixes = append(masked.Fixes, &pipeline.Repair{Kind: pipeline.Flatten, Node: n, Call: compute.Expr})
		}
		if seen.Use&(pipeline.UseClass|pipeline.UseKind) != 0 || !compute.Expr.TypeIn(n.In()).HoldsNull() {
			masked.Fixes = append(masked.Fixes, &pipeline.Repair{Kind: pipeline.PinDtype, Node: n, Call: compute.Expr})
		}
		n.Op = &masked
		o.decision(UnreadRows, n).Spares = []*pipeline.Node{n}
	}
}

func (o *optimizer) maskable(n *pipeline.Node, compute *pipeline.Compute) bool {
	e := compute.Expr
	if !compute.Maskable || compute.Dead || compute.Lifted != nil || n.Frozen || n.Guarded || o.skips(UnreadRows, n) ||
		e.Form != pipeline.Apply || !e.Pure() || pipeline.PinnedDtype(e) == "" || !n.In().UniqueLabels || o.Plan.MayComeToSelect(compute.Name) {
		return false
	}
	_, hasSlot := n.Inputs[0].Op.(*pipeline.Slot)
	return hasSlot && (e.OfRows() || e.Args[0].Form == pipeline.ColumnRef && e.Args[0].TypeIn(n.In()).Logic == pipeline.NaNLogic && e.Args[0].TypeIn(n.In()).Plain)
}

// consumers lists the steps that take each node as an input, those in function bodies too.
func (o *optimizer) consumers() [][]*pipeline.Node {
	consumers := make([][]*pipeline.Node, o.Plan.Size)
	var add func([]*pipeline.Node)
	add = func(nodes []*pipeline.Node) {
		for _, n := range nodes {
			for _, input := range n.Inputs {
				consumers[input.ID] = union(consumers[input.ID], n)
			}
			for _, f := range n.Funcs() {
				add(f.Body)
			}
		}
	}
	add(o.Plan.Nodes)
	return consumers
}

// cellReader finds the rows in which one column's value can be read.
type cellReader struct {
	*pass
	consumers [][]*pipeline.Node
	name      pipeline.Name
	masks     map[int]*pipeline.Expr
}

// maxCellSteps bounds how far one column is followed.
const maxCellSteps = 100

// read is a mask over n that holds wherever the column's value matters.
func (r *cellReader) read(n *pipeline.Node) *pipeline.Expr {
	if r.demands[n.ID].required.Of(r.name).Use&^(pipeline.UsePresence|pipeline.UseRequired) == 0 {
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
		for i, required := range r.sees(consumer, out) {
			if consumer.Inputs[i].ID == input.ID && required.Of(r.name).Use&^(pipeline.UsePresence|pipeline.UseRequired) != 0 {
				return true
			}
		}
		return false
	}
	if consumer.Repeated || slices.ContainsFunc(consumer.Funcs(), func(f *pipeline.Func) bool { return f.Param != nil }) {
		return pipeline.True
	}
	if !reads(r.demands[consumer.ID].required) {
		return pipeline.False
	}
	others := r.demands[consumer.ID].required.Clone()
	others.Set(r.name, pipeline.Seen{})
	one, ok := carriedCase(consumer)
	if !ok || reads(others) || !unchanged(pipeline.Col(r.name), one.Cell) {
		return pipeline.True
	}
	f := r.read(consumer)
	if one.When != nil {
		f = pipeline.And(f, one.When)
	}
	g := restate(f, one.Cell, input.Schema, verbatim, true)
	if consumer.Branch != input.Branch || relianceAbove(consumer, f, g, []pipeline.Case{one}) != vouched {
		g = pipeline.Weaken(g, func(literal *pipeline.Expr) bool { return len(literal.Guesses(input.Schema)) == 0 })
	}
	if consumer.Branch != input.Branch || consumer.Stretch != input.Stretch {
		g = pipeline.Weaken(g, func(literal *pipeline.Expr) bool { return safeAnywhere(literal, input.Schema) })
	}
	if g.Fixed() || g.Has(pipeline.Window) || r.prover.ThroughRows(consumer, []pipeline.Case{one}, f, g) != smt.Proved {
		return pipeline.True
	}
	return g
}

// carriedCase describes a step whose result rows are some of its input rows.
func carriedCase(n *pipeline.Node) (pipeline.Case, bool) {
	switch class := n.Op.Class(n).(type) {
	case pipeline.RowLocal:
		_, each := n.Op.(*pipeline.Each)
		_, concatenates := n.Op.(*pipeline.Concat)
		return class.Cases[0], len(class.Cases) == 1 && !each && !concatenates
	case pipeline.PerGroup:
		return pipeline.Case{Cell: class.Cell}, !class.Summarizes
	}
	_, isSlot := n.Op.(*pipeline.Slot)
	return pipeline.Case{Cell: pipeline.Col}, isSlot
}
