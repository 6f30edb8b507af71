package ops

import (
	"magicpush/pipeline"
)

// Unstack moves the last level of a Series' labels into columns.
type Unstack struct {
	// Fill is fill_value, or nil.
	Fill *pipeline.Expr
}

func (*Unstack) Title() string { return "unstack" }

func (*Unstack) Traits(*pipeline.Node) pipeline.Traits { return byName | pipeline.AcceptsPartOfGroup }

func (u *Unstack) Exprs() []*pipeline.Expr { return present(u.Fill) }

func (*Unstack) Cost() int { return pipeline.CostReshape }

func (u *Unstack) pivot(in *pipeline.Schema) *Pivot {
	p := &Pivot{Columns: pipeline.Level(len(in.Index) - 1), Values: pipeline.Values, Fill: u.Fill}
	for i := range len(in.Index) - 1 {
		p.Index = append(p.Index, pipeline.Level(i))
	}
	return p
}

func (u *Unstack) Derive(in []*pipeline.Schema) *pipeline.Schema { return u.pivot(in[0]).Derive(in) }

func (u *Unstack) Class(n *pipeline.Node) pipeline.Class { return u.pivot(n.In()).Class(n) }

func (u *Unstack) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	requirements := u.pivot(n.In()).Requires(n, out)
	seeLevels(n, requirements)
	return requirements
}

func (u *Unstack) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	hazards := u.pivot(n.In()).Hazards(n, out)
	if out.Order != nil && !sortedByFirstLevel(n.Inputs[0]) {
		const why = "once a label has no row left, unstack orders its rows by first appearance"
		hazards = append(hazards, pipeline.Hazard{Property: pipeline.Order, Why: why, SeenBy: out.Order, Input: pipeline.AnyInput})
	}
	return hazards
}
