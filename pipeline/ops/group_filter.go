package ops

import (
	"magicpush/pipeline"
)

// GroupFilter keeps the groups for which a function is true.
type GroupFilter struct {
	noExprs
	steady
	pipeline.Grouping
	Func *pipeline.Func
}

func (*GroupFilter) Title() string { return "groupby.filter" }

func (*GroupFilter) Traits(*pipeline.Node) pipeline.Traits { return inPlace | pipeline.StopsGuards }

func (*GroupFilter) Cost() int { return pipeline.CostReshape + pipeline.CostUDF }

func (g *GroupFilter) Funcs() []*pipeline.Func { return []*pipeline.Func{g.Func} }

func (*GroupFilter) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }

func (g *GroupFilter) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	pipeline.ObserveKeys(g.Keys, n.In(), n, &required)
	return []pipeline.Required{required}
}

func (g *GroupFilter) Class(n *pipeline.Node) pipeline.Class {
	if g.KeepsNulls && !g.GroupsAsByDefault(n.In()) {
		return pipeline.Barrier{Why: "pandas 2 loses the group of missing keys if it is the only one"}
	}
	if !g.Func.Pure {
		return impure(g.Func)
	}
	return pipeline.PerGroup{Keys: g.Keys, Cell: pipeline.Col}
}
