package pandas

import (
	"slices"

	"magicpush/pipeline"
)

// keepIndexType notes an output that shows whether the labels of n are a RangeIndex.
// In pandas 3 they are one if each step that picked rows so far has left them evenly spaced.
func (in *interpreter) keepIndexType(n *pipeline.Node) { in.indexShown = append(in.indexShown, n) }

// keepFrequencies does the same for labels that may be times with a frequency, which a printed Series or a drawing shows.
func (in *interpreter) keepFrequencies() {
	unknown := make([]bool, in.plan.Size)
	for _, n := range in.plan.Nodes {
		var reads []pipeline.Sight
		switch op := n.Op.(type) {
		case *pipeline.Method:
			reads, unknown[n.ID] = op.Reads, n.Schema.Index == nil
		case *pipeline.Output:
			reads = op.Reads
		case *pipeline.Param:
			unknown[n.ID] = true
		}
		for i, input := range n.Inputs {
			unknown[n.ID] = unknown[n.ID] || unknown[input.ID] && n.Schema.Index == nil
			if i < len(reads) && unknown[input.ID] && reads[i].Labels.Use&pipeline.UseDtype != 0 {
				in.keepIndexType(input)
			}
		}
	}
}

// labelSources lists n and the steps above it that hand on their labels.
func labelSources(n *pipeline.Node) []*pipeline.Node {
	steps := []*pipeline.Node{n}
	for i := 0; i < len(steps) && i < MaxNodes; i++ {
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

// keepsIndexTypes allows a new filter above such an output only where it wholly replaces the one step that picks rows.
// It freezes the others and reports whether there were none.
func (w *writer) keepsIndexTypes() bool {
	kept := true
	for _, shown := range w.indexShown {
		var filled []*pipeline.Node
		picking := 0
		for _, n := range labelSources(shown) {
			after, planned := w.rewritten[n.ID]
			if !planned {
				continue
			}
			switch op := after.Op.(type) {
			case *pipeline.Slot:
				if op.Filter != nil {
					filled, picking = append(filled, n), picking+1
				}
			case *pipeline.Filter:
				if len(op.Exprs()) > 0 {
					picking++
				}
			case *pipeline.Read, *pipeline.Compute, *pipeline.Select, *pipeline.Drop, *pipeline.Rename, *pipeline.Copy, *pipeline.Each, *pipeline.ToSeries,
				*pipeline.ResetIndex, *pipeline.Aggregate, *pipeline.Join:
			default:
				picking++
			}
		}
		if len(filled) > 0 && (picking > 1 || countFilters(labelSources(shown)) > 1) {
			w.giveUp(filled)
			kept = false
		}
	}
	return kept
}

func countFilters(steps []*pipeline.Node) int {
	return len(slices.DeleteFunc(steps, func(n *pipeline.Node) bool { _, filters := n.Op.(*pipeline.Filter); return !filters }))
}
