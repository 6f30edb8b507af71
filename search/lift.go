package search

import (
	"slices"

	"magicpush/pipeline"
)

// lift computes a column that a filter tests, and whose function cannot be seen through, before the
// costly columns that come ahead of it. The filter can then go between them, and the function still
// runs once for each row. It reports whether it moved any.
func (o *optimizer) lift(rows *pass) bool {
	lifted := false
	for _, n := range slices.Clone(o.Plan.Nodes) {
		compute, ok := n.Op.(*pipeline.Compute)
		if !ok || !rows.opaque[n.ID] || n.Frozen || n.Guarded || len(n.Funcs()) == 0 || usesTables(n) || !liftable(n) {
			continue
		}
		if slot := o.liftTarget(n, compute, rows); slot != nil {
			o.moveUp(n, compute, slot, rows.demands[n.ID].required.Rest.Use != 0)
			lifted = true
		}
	}
	return lifted
}

// liftable reports whether a step gives the same values when the frame has a column more or less.
func liftable(n *pipeline.Node) bool {
	if _, rowLocal := n.Op.Class(n).(pipeline.RowLocal); !rowLocal {
		return false
	}
	return !n.Op.(*pipeline.Compute).Expr.Any(func(part *pipeline.Expr) bool {
		return part.OfRows() && part.Func.WholeRow
	})
}

// liftTarget returns the slot before the highest statement that n can go above, if that spares work.
func (o *optimizer) liftTarget(n *pipeline.Node, compute *pipeline.Compute, rows *pass) *pipeline.Node {
	d := rows.demands[n.ID]
	if len(d.repairs) > 0 || !slices.ContainsFunc(d.rows, func(c conjunct) bool {
		return slices.Contains(c.mask.Columns(), compute.Name) && slices.ContainsFunc(c.origins, func(origin *pipeline.Node) bool {
			_, isFilter := origin.Op.(*pipeline.Filter)
			return isFilter && !o.skips(LateFilter, origin)
		})
	}) {
		return nil
	}
	var target *pipeline.Node
	reads, consumers := compute.Expr.Columns(), o.consumers()
	for step := compute; step.Follows != nil; {
		above := o.nodes[step.Follows.ID]
		step = above.Op.(*pipeline.Compute)
		slot := above.Inputs[0]
		_, hasSlot := slot.Op.(*pipeline.Slot)
		if !hasSlot || slot.Frozen || above.Guarded || step.Last || step.Lifted != nil || !liftable(above) || len(consumers[above.ID]) != 1 || len(consumers[slot.ID]) != 1 ||
			step.Name == compute.Name || slices.Contains(reads, step.Name) || slices.Contains(step.Expr.Columns(), compute.Name) ||
			!slot.Schema.Has(compute.Name) && slot.Schema.MayHave(compute.Name) ||
			!slices.ContainsFunc(slot.Schema.Columns, func(c *pipeline.Column) bool {
				return c.Type.Kind == pipeline.Text && n.Schema.Type(c.Name).Kind == pipeline.Text
			}) ||
			slices.ContainsFunc(o.heeded(above.Op.Hazards(above, rows.demands[above.ID].required)), func(h pipeline.Hazard) bool { return h.Repair == nil }) {
			break
		}
		if above.Op.Cost() >= pipeline.CostText {
			target = slot
		}
	}
	return target
}

// moveUp puts a copy of n just above a slot, and leaves in its place a step that restores the order of the columns.
func (o *optimizer) moveUp(n *pipeline.Node, compute *pipeline.Compute, slot *pipeline.Node, orderSeen bool) {
	early := *n
	moved := *compute
	moved.Lifted, moved.Follows = n, nil
	early.ID, early.Op, early.Inputs, early.Frozen = o.Plan.Size, &moved, slot.Inputs, true
	o.Plan.Size++
	if orderSeen && !slot.Schema.Has(compute.Name) {
		n.Op = &pipeline.Compute{Name: compute.Name, Expr: pipeline.Col(compute.Name), Last: true}
	} else {
		n.Op = &pipeline.Compute{Name: compute.Name, Expr: pipeline.Col(compute.Name), Dead: true}
	}
	slot.Inputs = []*pipeline.Node{&early}
	at := slices.Index(o.Plan.Nodes, slot)
	o.Plan.Nodes = slices.Insert(o.Plan.Nodes, at, &early)
	for _, later := range o.Plan.Nodes[at:] {
		later.Derive()
	}
	o.index()
}
