package ops

import (
	"magicpush/pipeline"
)

// CommonestFirst puts counts in the order of value_counts. No plan holds it: it only lets filters pass where that
// order is not seen.
type CommonestFirst struct {
	noExprs
	free
}

func (*CommonestFirst) Title() string { return "value_counts" }

func (*CommonestFirst) Traits(*pipeline.Node) pipeline.Traits { return tame | pipeline.NoRepeats }

func (*CommonestFirst) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }

func (*CommonestFirst) Class(*pipeline.Node) pipeline.Class { return eachRow(pipeline.Col) }

func (*CommonestFirst) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	if out.Order != nil {
		required.Require(pipeline.UseRead, n, pipeline.Values)
	}
	return []pipeline.Required{required}
}

func (*CommonestFirst) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	return (&ValueCounts{}).Hazards(n, out)
}
