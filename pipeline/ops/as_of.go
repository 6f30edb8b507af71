package ops

import (
	"slices"

	"magicpush/pipeline"
)

// AsOf is merge_asof: each left row gets the nearest right row, whatever other left rows there are.
// A plan that stands by itself holds it as a plain Method.
type AsOf struct {
	Method
	// Join is the left join that names and pads the columns alike. Its keys are those of on and of by.
	Join *Join
}

func (*AsOf) Traits(*pipeline.Node) pipeline.Traits {
	return pipeline.IgnoresOtherValues | pipeline.SkipsOtherColumns // it raises on a key that is null or out of order
}

func (*AsOf) Cost() int { return pipeline.CostReshape }

func (a *AsOf) Derive(in []*pipeline.Schema) *pipeline.Schema { return a.Join.Derive(in) }

func (a *AsOf) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	requirements := a.Join.Requires(n, out)
	for side := range requirements {
		requirements[side].Require(pipeline.UseAll, n, a.Join.Keys[side]...)
		requirements[side].Order = n
	}
	return requirements
}

func (a *AsOf) Class(n *pipeline.Node) pipeline.Class {
	return eachRow(a.Join.SideCell(n, pipeline.Left, false))
}

func (a *AsOf) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	hazards := a.Join.paddingHazards(n.Sides(), pipeline.Right, out)
	for i := range hazards {
		hazards[i].Repair = nil // nearly every row has a key of its own
	}
	return slices.Concat(renumbers(out, "merge_asof"), hazards)
}
