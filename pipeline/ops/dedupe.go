package ops

import (
	"magicpush/pipeline"
)

// Dedupe is drop_duplicates.
type Dedupe struct {
	noExprs
	steady
	// Subset is nil for all columns.
	Subset []pipeline.Name
	// Keep is "first", "last" or "none".
	Keep string
}

func (*Dedupe) Title() string { return "drop_duplicates" }

func (*Dedupe) Traits(*pipeline.Node) pipeline.Traits { return inPlace | pipeline.StopsGuards }

func (*Dedupe) Cost() int { return pipeline.CostReshape }

func (*Dedupe) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }

func (d *Dedupe) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	if d.Subset == nil {
		required.AddAll(pipeline.Seen{Use: pipeline.UseShown, By: n})
	} else {
		required.Require(pipeline.UseShown, n, d.Subset...)
	}
	if d.Keep != "none" && (d.Subset != nil || out.Labels.Use != 0) {
		required.Order = n
	}
	return []pipeline.Required{required}
}

func (d *Dedupe) Class(n *pipeline.Node) pipeline.Class {
	class := pipeline.PerGroup{Keys: d.Subset, Cell: pipeline.Col}
	if d.Subset == nil {
		class.Keys = n.In().Names()
	}
	if d.Keep == "first" {
		class.Top = n.In().SortedBy
	}
	return class
}
