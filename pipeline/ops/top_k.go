package ops

import (
	"magicpush/pipeline"
)

// TopK is nlargest or nsmallest.
type TopK struct {
	Count *pipeline.Expr
	Key   pipeline.SortKey
}

func (t *TopK) Title() string {
	if t.Key.Descending {
		return "nlargest"
	}
	return "nsmallest"
}

func (*TopK) Traits(*pipeline.Node) pipeline.Traits {
	return tame | pipeline.NoRepeats | pipeline.StopsGuards
}

func (t *TopK) Exprs() []*pipeline.Expr { return present(t.Count) }

func (*TopK) Cost() int { return pipeline.CostReshape }

func (t *TopK) Class(*pipeline.Node) pipeline.Class {
	return pipeline.PerGroup{Cell: pipeline.Col, Top: &t.Key}
}

func (t *TopK) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	out.SortedBy = &t.Key
	return out
}

func (t *TopK) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	required.Require(pipeline.UseTyped, n, t.Key.Column)
	required.Order = n
	return []pipeline.Required{required}
}

func (t *TopK) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	return tieHazards(n, out, t.Key.Column, t.Title()+" orders ties in another way once few rows are left")
}
