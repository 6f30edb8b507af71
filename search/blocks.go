package search

import (
	"slices"

	"magicpush/pipeline"
)

// seenSplits finds the steps that split a block which a later sum sees, and gives that sum for each by ID.
// Where a block splits depends on all of its columns, so none of them can be pruned.
func seenSplits(plan *pipeline.Plan) map[int]*pipeline.Node {
	seenBy := make([]*pipeline.Node, plan.Size)
	for _, n := range slices.Backward(plan.Nodes) {
		sum := seenBy[n.ID]
		if n.SeesBlocks() {
			sum = n
		}
		for _, input := range n.Inputs {
			if sum != nil {
				seenBy[input.ID] = sum
			}
		}
	}
	splits, joined := map[int]*pipeline.Node{}, make([]bool, plan.Size)
	for _, n := range plan.Nodes {
		above := slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return joined[input.ID] })
		joined[n.ID] = above || n.MayJoinBlocks()
		if above && seenBy[n.ID] != nil && n.SplitsBlocks() {
			splits[n.ID] = seenBy[n.ID]
		}
	}
	return splits
}

// withFloats adds to a sight that a sum sees which float columns a table has.
func withFloats(sight pipeline.Sight, schema *pipeline.Schema, sum *pipeline.Node) pipeline.Sight {
	var floats pipeline.Sight
	seen := pipeline.Seen{Use: pipeline.UsePresence, By: sum}
	for _, name := range pipeline.Floats(schema) {
		floats.Add(name, seen)
	}
	if schema.Open {
		floats.Rest = seen
	}
	return sight.Union(floats)
}
