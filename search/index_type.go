package search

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
		case *pipeline.ResetIndex, *pipeline.Aggregate, *pipeline.ValueCounts, *pipeline.Pivot, *pipeline.Melt:
			continue
		case *pipeline.SetIndex:
			if steps[i].Schema.Type(pipeline.Level(0)).Kind == pipeline.Text {
				continue
			}
		case *pipeline.Join:
			inputs = inputs[:map[bool]int{true: 1}[op.KeepsLabels]]
		}
		for _, input := range inputs {
			if len(inputs) == 1 || !slices.Contains(steps, input) {
				steps = append(steps, input)
			}
		}
	}
	return steps
}

// changedIndexTypes lists the new filters above a step that shows the type of an index.
// It leaves out one that wholly replaces the only step that picks rows.
func (o *optimizer) changedIndexTypes(original *pipeline.Plan) (slots []int) {
	for _, shower := range original.Nodes {
		for _, shown := range shower.ShownIndexes() {
			var filled []int
			picking, filters := 0, 0
			for _, n := range labelSources(shown) {
				switch op := o.nodes[n.ID].Op.(type) {
				case *pipeline.Slot:
					if op.Filter != nil {
						picking++
					}
					if op != n.Op {
						filled = append(filled, n.ID)
					}
				case *pipeline.Filter:
					filters++
					picking += min(len(op.Exprs()), 1)
				case *pipeline.Read, *pipeline.Compute, *pipeline.Select, *pipeline.Drop, *pipeline.Rename, *pipeline.Copy, *pipeline.Each, *pipeline.ToSeries,
					*pipeline.ResetIndex, *pipeline.Aggregate, *pipeline.Join:
				default:
					picking++
				}
			}
			if picking > 1 || filters > 1 {
				slots = union(slots, filled...)
			}
		}
	}
	return slots
}
