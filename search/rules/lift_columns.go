package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
)

// liftColumns computes a column that a filter tests, and whose function cannot be seen through, before the
// costly columns that come ahead of it. The filter can then go between them, and the function still
// runs once for each row.
var liftColumns = Rule{Propose: func(a *Analysis) {
	rows := a.Rows()
	for _, n := range slices.Clone(a.Plan.Nodes) {
		compute, ok := n.Op.(*ops.Compute)
		if !ok || !rows.Opaque[n.ID] || len(n.Funcs()) == 0 || usesTables(n) || !liftable(n, compute) {
			continue
		}
		if slot := liftTarget(a, n, compute, rows); slot != nil {
			a.Offer(moveUp(n, compute, slot, rows.Of(n).Required.Rest.Use != 0))
		}
	}
}}

// liftable reports whether a step gives the same values when the frame has a column more or less.
func liftable(n *pipeline.Node, compute *ops.Compute) bool {
	if _, rowLocal := n.Op.Class(n).(pipeline.RowLocal); !rowLocal {
		return false
	}
	return !compute.Expr.Any(func(part *pipeline.Expr) bool {
		return part.OfRows() && part.Func.WholeRow || part.Is(pipeline.Across)
	})
}

// liftTarget returns the slot before the highest statement that n can go above, if that spares work.
func liftTarget(a *Analysis, n *pipeline.Node, compute *ops.Compute, rows *demand.Pass) *pipeline.Node {
	d := rows.Of(n)
	if len(d.Repairs) > 0 || !slices.ContainsFunc(d.Rows, func(c demand.Conjunct) bool {
		return slices.Contains(c.Mask.Columns(), compute.Name) && slices.ContainsFunc(c.Origins, func(origin *pipeline.Node) bool {
			return origin.Is(pipeline.Filters) && !a.Skips(LateFilter, origin)
		})
	}) {
		return nil
	}
	var target *pipeline.Node
	reads, consumers := compute.Expr.Columns(), a.Plan.Consumers()
	for step := compute; step.Follows != nil; {
		above := a.Node(step.Follows.ID)
		step = step.Follows.Op.(*ops.Compute)
		if now, ok := above.Op.(*ops.Compute); ok {
			step = now
		}
		slot := above.Inputs[0]
		alone := len(consumers[above.ID]) == 1 && len(consumers[slot.ID]) == 1
		if !slot.Is(pipeline.HoldsFilter) || slot.Frozen || above.Guarded || step.Last || !alone || !liftable(above, step) {
			break
		}
		dependent := step.Name == compute.Name || slices.Contains(reads, step.Name) || slices.Contains(step.Expr.Columns(), compute.Name)
		mayOverwrite := !slot.Schema.Has(compute.Name) && slot.Schema.MayHave(compute.Name)
		// A column of text keeps the rows of objects, whichever other columns there are.
		keepsText := slices.ContainsFunc(slot.Schema.Columns, func(c *pipeline.Column) bool {
			return c.Type.Kind == pipeline.Text && n.Schema.Type(c.Name).Kind == pipeline.Text
		})
		hazards := rows.Heeded(above.Op.Hazards(above, rows.Of(above).Required))
		if dependent || mayOverwrite || !keepsText || slices.ContainsFunc(hazards, func(h pipeline.Hazard) bool { return h.Repair == nil }) {
			break
		}
		if above.Op.Cost() >= pipeline.CostText {
			target = slot
		}
	}
	return target
}

// moveUp puts a copy of n just above a slot, and leaves in its place a step that restores the order of the columns.
func moveUp(n *pipeline.Node, compute *ops.Compute, slot *pipeline.Node, orderSeen bool) Change {
	var rest pipeline.Op = &ops.Identity{}
	if orderSeen && !slot.Schema.Has(compute.Name) {
		rest = &ops.Compute{Name: compute.Name, Expr: pipeline.Col(compute.Name), Last: true}
	}
	return Change{
		Insert:  []Insertion{{Op: &ops.Compute{Name: compute.Name, Expr: compute.Expr}, Above: slot, Like: n}},
		Replace: []Replacement{{n, rest}}, Disturbs: Effects{At: n, Errors: true},
	}
}
