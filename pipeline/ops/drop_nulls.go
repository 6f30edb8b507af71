package ops

import (
	"magicpush/pipeline"
)

// DropNulls is dropna on all columns, those added to a file later too.
type DropNulls struct {
	noExprs
	steady
	// All is how="all".
	All bool
}

func (*DropNulls) Title() string { return "dropna" }

func (*DropNulls) Traits(*pipeline.Node) pipeline.Traits { return inPlace }

func (*DropNulls) Cost() int { return 0 }

func (*DropNulls) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }

func (*DropNulls) Class(*pipeline.Node) pipeline.Class {
	return pipeline.RowLocal{Cases: []pipeline.Case{{Cell: pipeline.Col}}, Drops: true}
}

func (*DropNulls) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	required.AddAll(pipeline.Seen{Use: pipeline.UseRead, By: n})
	return []pipeline.Required{required}
}
