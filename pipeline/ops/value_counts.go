package ops

import (
	"magicpush/pipeline"
)

// ValueCounts counts the values of a Series, the commonest first.
type ValueCounts struct {
	noExprs
}

func (*ValueCounts) Title() string { return "value_counts" }

func (*ValueCounts) Traits(*pipeline.Node) pipeline.Traits { return tame }

func (*ValueCounts) Cost() int { return pipeline.CostReshape }

func (*ValueCounts) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out, name := pipeline.SeriesOf(in[0].Type(pipeline.Values).WithoutDtype()), pipeline.Name("count")
	out.Columns[0].Type, _ = pipeline.AggregateType("count", in[0].Type(pipeline.Values))
	out.SeriesName, out.UniqueLabels = &name, true
	if in[0].SeriesName != nil {
		out.Index = []*pipeline.Column{{Name: *in[0].SeriesName, Type: in[0].Type(pipeline.Values)}}
	}
	return out
}

func (*ValueCounts) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := pipeline.Required{Order: out.Order}
	pipeline.ObserveKeys([]pipeline.Name{pipeline.Values}, n.In(), n, &required)
	required.Add(pipeline.Values, out.Labels)
	return []pipeline.Required{required}
}

func (*ValueCounts) Class(n *pipeline.Node) pipeline.Class {
	g := &pipeline.Grouping{Keys: []pipeline.Name{pipeline.Values}}
	if listsUnobserved(g, n.In()) {
		return pipeline.Barrier{Why: "value_counts also lists the categories that have no rows"}
	}
	return pipeline.PerGroup{Keys: g.Keys, Cell: keyCell(g, n.In()), Summarizes: true}
}

func (*ValueCounts) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	if out.Order == nil {
		return nil
	}
	const why = "other values decide the order of equal counts"
	return []pipeline.Hazard{{Property: pipeline.Order, Why: why, SeenBy: out.Order, Input: pipeline.AnyInput}}
}
