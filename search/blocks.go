package search

import (
	"maps"
	"slices"

	"magicpush/pipeline"
)

// stepsBetween finds the steps that lie below one that starts and above one that sees, and gives the latter for each by ID.
func stepsBetween(plan *pipeline.Plan, starts, sees func(*pipeline.Node) bool) map[int]*pipeline.Node {
	seenBy := make([]*pipeline.Node, plan.Size)
	for _, n := range slices.Backward(plan.Nodes) {
		sum := seenBy[n.ID]
		if sees(n) {
			sum = n
		}
		for _, input := range n.Inputs {
			if sum != nil {
				seenBy[input.ID] = sum
			}
		}
	}
	between, started := map[int]*pipeline.Node{}, make([]bool, plan.Size)
	for _, n := range plan.Nodes {
		above := slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return started[input.ID] })
		started[n.ID] = above || starts(n)
		if above && seenBy[n.ID] != nil {
			between[n.ID] = seenBy[n.ID]
		}
	}
	return between
}

// keepBlocks finds the steps that decide how the floats of a later sum are stored.
func (o *optimizer) keepBlocks() {
	// Where a block splits depends on all of its columns, so none of them can be pruned.
	o.splits = stepsBetween(o.Plan, (*pipeline.Node).MayJoinBlocks, (*pipeline.Node).SeesBlocks)
	maps.DeleteFunc(o.splits, func(id int, _ *pipeline.Node) bool { return !o.nodes[id].SplitsBlocks() })
	o.layouts = stepsBetween(o.Plan, (*pipeline.Node).MayStoreByRows, (*pipeline.Node).SeesLayout)
	for id := range o.layouts {
		o.nodes[id].Frozen = true
	}
}

// keepBuffers finds the steps that decide a size in memory which the script shows.
func (o *optimizer) keepBuffers() {
	o.measured = stepsBetween(o.Plan, func(*pipeline.Node) bool { return true }, (*pipeline.Node).ShowsArrowBytes)
	for id := range o.measured {
		o.nodes[id].Frozen = true
	}
}

// layoutHazards keeps the rows of a filter whose way of storing them a later step can tell.
func (o *optimizer) layoutHazards(n *pipeline.Node) []pipeline.Hazard {
	switch _, filters := n.Op.(*pipeline.Filter); {
	case filters && o.measured[n.ID] != nil:
		const why = "the memory that text takes depends on whether a dropped row had none"
		return []pipeline.Hazard{{Property: pipeline.Dtypes, Why: why, SeenBy: o.measured[n.ID], Input: pipeline.AnyInput}}
	case !filters || o.layouts[n.ID] == nil:
		return nil
	}
	const why = "in pandas 2, a mask that keeps every row stores the frame otherwise, which changes how its floats are added"
	return []pipeline.Hazard{{Property: pipeline.Rounding, Why: why, SeenBy: o.layouts[n.ID], Input: pipeline.AnyInput}}
}

// withFloats adds to what is required that a sum sees which float columns a table has.
func withFloats(required pipeline.Required, schema *pipeline.Schema, sum *pipeline.Node) pipeline.Required {
	var floats pipeline.Required
	seen := pipeline.Seen{Use: pipeline.UsePresence, By: sum}
	for _, name := range pipeline.Floats(schema) {
		floats.Add(name, seen)
	}
	if schema.Open {
		floats.Rest = seen
	}
	return required.Union(floats)
}
