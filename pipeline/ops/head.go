package ops

import (
	"magicpush/pipeline"
)

// Head keeps the first rows of the table or of each group.
type Head struct {
	steady
	Count *pipeline.Expr
	Keys  []pipeline.Name
	// Observed is as in Grouping.
	Observed *bool
}

func (*Head) Title() string { return "head" }

func (*Head) Traits(*pipeline.Node) pipeline.Traits { return inPlace | pipeline.StopsGuards }

func (h *Head) Exprs() []*pipeline.Expr { return present(h.Count) }

func (h *Head) Cost() int { return min(len(h.Keys), 1) * pipeline.CostReshape }

func (h *Head) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }

func (h *Head) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	pipeline.ObserveKeys(h.Keys, n.In(), n, &required)
	required.Order = n
	return []pipeline.Required{required}
}

func (h *Head) Class(n *pipeline.Node) pipeline.Class {
	class := pipeline.PerGroup{Keys: h.Keys, Cell: pipeline.Col}
	if count, ok := h.Count.Value.(int64); ok && count >= 0 {
		class.Top = n.In().SortedBy
	}
	return class
}
