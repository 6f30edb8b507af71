package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Labels are a RangeIndex in pandas 3, and times keep their frequency, if each step that picked rows has left them evenly spaced.

// labelSources lists n and the steps above it that hand on their labels.
func labelSources(n *pipeline.Node) []*pipeline.Node {
	steps := []*pipeline.Node{n}
	for i := 0; i < len(steps); i++ {
		inputs := steps[i].Inputs
		switch op := steps[i].Op.(type) {
		case *ResetIndex, *Aggregate, *AsOf, *ValueCounts, *Pivot, *Melt:
			continue
		case *SetIndex:
			if steps[i].Schema.Type(pipeline.Level(0)).Kind == pipeline.Text {
				continue
			}
		case *Join:
			if !op.KeepsLabels {
				continue
			}
			inputs = inputs[:1]
		}
		for _, input := range inputs {
			if len(inputs) == 1 || !slices.Contains(steps, input) {
				steps = append(steps, input)
			}
		}
	}
	return steps
}

// ChangedIndexTypes lists the new filters above a step that shows the type of an index.
// It leaves out one that wholly replaces the only step that picks rows.
func ChangedIndexTypes(original, rewritten *pipeline.Plan) (slots []*pipeline.Node) {
	nodes := rewritten.ByID()
	for _, shower := range original.Nodes {
		for _, shown := range ShownIndexes(shower) {
			var filled []*pipeline.Node
			picking, filters := 0, 0
			for _, n := range labelSources(shown) {
				switch op := nodes[n.ID].Op.(type) {
				case *Slot:
					if op.Filter != nil {
						picking++
					}
					if op != n.Op {
						filled = append(filled, n)
					}
				case *Filter:
					filters++
					picking += min(len(op.Exprs()), 1)
				case *Read, *Compute, *Select, *Drop, *Rename, *Copy, *Each, *ToSeries,
					*ResetIndex, *Aggregate, *Join, *Identity:
				default:
					picking++
				}
			}
			if picking > 1 || filters > 1 {
				slots = pipeline.Union(slots, filled...)
			}
		}
	}
	return slots
}

// ShowsIndexOf reports whether a plan shows the type of an index that comes from a step.
func ShowsIndexOf(plan *pipeline.Plan, n *pipeline.Node) bool {
	return slices.ContainsFunc(plan.Nodes, func(shower *pipeline.Node) bool {
		return slices.ContainsFunc(ShownIndexes(shower), func(shown *pipeline.Node) bool {
			return slices.Contains(labelSources(shown), n)
		})
	})
}
