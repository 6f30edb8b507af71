package ops

import (
	"magicpush/pipeline"
)

// ToSeries makes a Series of an expression.
type ToSeries struct {
	Expr *pipeline.Expr
	// Name is as Schema.SeriesName.
	Name *pipeline.Name
}

func (*ToSeries) Title() string { return "Series" }

func (*ToSeries) Traits(*pipeline.Node) pipeline.Traits { return inPlace | pipeline.Evaluates }

func (s *ToSeries) Cost() int { return s.Expr.Cost() }

func (s *ToSeries) Exprs() []*pipeline.Expr { return []*pipeline.Expr{s.Expr} }

func (s *ToSeries) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := pipeline.SeriesOf(s.Expr.TypeIn(in[0]))
	out.Index, out.UniqueLabels, out.SeriesName = in[0].Index, in[0].UniqueLabels, s.Name
	if sorted := in[0].SortedBy; sorted != nil && s.Expr.Equal(pipeline.Col(sorted.Column)) {
		out.SortedBy = &pipeline.SortKey{Column: pipeline.Values, Descending: sorted.Descending, NullsFirst: sorted.NullsFirst}
	}
	return out
}

func (s *ToSeries) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := pipeline.Required{Labels: out.Labels, Order: out.Order}
	s.Expr.Observe(n.In(), out.Of(pipeline.Values), n, &required)
	return []pipeline.Required{required}
}

func (s *ToSeries) Class(n *pipeline.Node) pipeline.Class {
	return (&Compute{Name: pipeline.Values, Expr: s.Expr}).Class(n)
}

func (s *ToSeries) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	return s.Expr.HazardsIn(n, n.In(), out.Of(pipeline.Values))
}
