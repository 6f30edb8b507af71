package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Choice is whichever of its inputs the running script picks.
type Choice struct {
	noExprs
	free
	steady
}

func (*Choice) Title() string { return "branch" }

func (*Choice) Traits(*pipeline.Node) pipeline.Traits { return inPlace | pipeline.NeverRaises }

func (*Choice) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := unite(in, func(t pipeline.Type) pipeline.Type { return t })
	for i, column := range out.Columns {
		if column.Type.Kind == pipeline.Float && slices.ContainsFunc(in, func(s *pipeline.Schema) bool { return s.Type(column.Name).Kind != pipeline.Float }) {
			column.Type.Kind, column.Type.Dtype = pipeline.Number, "" // the ints of one arm meet no floats
		}
		if slices.ContainsFunc(in, func(s *pipeline.Schema) bool { return !s.Has(column.Name) }) {
			out.Columns[i] = &pipeline.Column{Name: column.Name, Type: column.Type, Unsure: true}
			out.Open = true
		}
	}
	out.UniqueLabels = !slices.ContainsFunc(in, func(s *pipeline.Schema) bool { return !s.UniqueLabels })
	return out
}

func (*Choice) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	return slices.Repeat([]pipeline.Required{out.Map(pipeline.Seen.Unsure)}, len(n.Inputs))
}

func (*Choice) Class(n *pipeline.Node) pipeline.Class {
	class := pipeline.RowLocal{Picks: true}
	for i, input := range n.Inputs {
		class.Cases = append(class.Cases, pipeline.Case{Input: i, Cell: func(name pipeline.Name) *pipeline.Expr {
			if input.Schema.Has(name) || input.Schema.Open && !slices.ContainsFunc(n.Inputs, func(other *pipeline.Node) bool { return other.Schema.Has(name) }) {
				return pipeline.Col(name)
			}
			return nil
		}})
	}
	return class
}
