package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Stack turns the columns into the last level of a Series' labels.
type Stack struct {
	noExprs
}

func (*Stack) Title() string { return "stack" }

func (*Stack) Traits(*pipeline.Node) pipeline.Traits { return inPlace }

func (*Stack) Cost() int { return pipeline.CostReshape }

func (*Stack) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := pipeline.SeriesOf(commonType(in[0], in[0].Names()))
	out.Index = append(slices.Clip(in[0].Index), &pipeline.Column{Type: labelType(in[0].Names(), true)})
	out.SeriesName = new(pipeline.Name)
	return out
}

func (*Stack) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	return []pipeline.Required{{Rest: out.Of(pipeline.Values).Mixed().Plus(pipeline.Seen{Use: pipeline.UseRead, By: n}).Unsure(), Labels: out.Labels, Order: out.Order}}
}

func (*Stack) Class(n *pipeline.Node) pipeline.Class {
	last := pipeline.Level(len(n.In().Index))
	class := spread(n, n.In().Names(), true, last, pipeline.Values, func(name pipeline.Name) *pipeline.Expr {
		if name.IsLevel() && name != last {
			return levelOf(name, n.In())
		}
		return nil
	})
	class.Drops = true // pandas 2 leaves out missing values
	return class
}

func (*Stack) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	return slices.Concat(mixingHazards(n, n.In().Names(), out.Of(pipeline.Values)), nestedLabels(n.In().Index, out.Labels))
}
