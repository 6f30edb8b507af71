package ops

import (
	"slices"

	"magicpush/pipeline"
)

// A MultiIndex goes on listing the values of rows that were dropped after it was made.
// Where it lists one, unstack orders that level by first appearance, and else by value.
// A level with a missing label is printed in a format that suits the last value it lists.

// LevelHazards covers a step that makes a MultiIndex whose levels are seen.
func LevelHazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	if len(n.Schema.Index) == 1 || len(n.Inputs) == 1 && slices.Equal(n.Schema.Index, n.In().Index) {
		return nil
	}
	if out.Labels.Use&pipeline.UseLevels == 0 && (out.Labels.Use&pipeline.UseForm == 0 || !printsLastOfLevel(n)) {
		return nil
	}
	const why = "the levels of its labels go on listing the rows that are dropped later"
	return []pipeline.Hazard{{Property: pipeline.Labels, Why: why, SeenBy: out.Labels.By, Input: pipeline.AnyInput}}
}

// printsLastOfLevel reports whether a step may leave a missing number or time out of a level.
func printsLastOfLevel(n *pipeline.Node) bool {
	if _, ok := n.Op.(*Aggregate); ok {
		return false // with dropna=False, its levels list the missing value
	}
	return slices.ContainsFunc(n.Schema.Index, func(level *pipeline.Column) bool { return !level.Type.NotNull && level.Type.Kind != pipeline.Text })
}

// seeLevels is for code that is not modelled. It sees the levels of each table whose labels it reads.
func seeLevels(n *pipeline.Node, requirements []pipeline.Required) {
	for i, required := range requirements {
		if required.Labels.Use&pipeline.UseDtype != 0 && len(n.Inputs[i].Schema.Index) != 1 {
			requirements[i].Labels = required.Labels.Plus(pipeline.Seen{Use: pipeline.UseLevels, By: n})
		}
	}
}

// sortedByFirstLevel reports whether the rows are still in the order of a grouping by two keys.
func sortedByFirstLevel(n *pipeline.Node) bool {
	for ; ; n = n.Inputs[0] {
		switch op := n.Op.(type) {
		case *Slot, *Filter, *Compute, *ToSeries, *Copy, *Identity:
		case *Aggregate:
			return !op.Unsorted && len(op.Keys) == 2
		default:
			return false
		}
	}
}

// ShownIndexes lists the inputs of which a step shows whether the labels are a RangeIndex, or their frequency.
func ShownIndexes(n *pipeline.Node) []*pipeline.Node {
	var name string
	var reads []pipeline.Required
	switch op := n.Op.(type) {
	case *Touch:
		if op.IndexType {
			return n.Inputs
		}
	case *Method:
		if len(n.Inputs) > 0 && listsLabels(n.Inputs[0].Source()) {
			return n.Inputs[:1]
		}
		name, reads = op.Name, op.Reads
	case *Output:
		name, reads = op.Name, op.Reads
	}
	switch name {
	case "info", "memory_usage", "@index", "@axes", "keys", "@T", "transpose", "to_pickle", "to_parquet", "to_feather", "to_hdf":
		if len(reads) > 0 && reads[0].Labels.Use != 0 {
			return n.Inputs[:1]
		}
	case "print", "display", "__str__", "__repr__", "to_string":
		return slices.DeleteFunc(slices.Clone(n.Inputs), func(input *pipeline.Node) bool { return !input.Schema.Series || !mayHaveFrequency(input) })
	}
	return nil
}

// listsLabels reports whether a step gives the labels themselves.
func listsLabels(n *pipeline.Node) bool {
	series, ok := n.Op.(*ToSeries)
	return ok && series.Expr.Equal(pipeline.Col(pipeline.Level(0)))
}

// mayHaveFrequency reports whether the labels come from a step that is not modelled, such as resample.
func mayHaveFrequency(n *pipeline.Node) bool {
	for ; n.Schema.Index == nil; n = n.Inputs[0] {
		if _, unmodelled := n.Op.(*Method); unmodelled || len(n.Inputs) == 0 {
			_, reads := n.Op.(*Read)
			return !reads
		}
	}
	return false
}
