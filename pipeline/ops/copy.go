package ops

import (
	"magicpush/pipeline"
)

// Copy is a new frame with the same content.
type Copy struct {
	noExprs
	free
	steady
}

func (*Copy) Title() string { return "copy" }

func (*Copy) Traits(*pipeline.Node) pipeline.Traits { return copying }

func (*Copy) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }

func (*Copy) Requires(_ *pipeline.Node, out pipeline.Required) []pipeline.Required {
	return []pipeline.Required{out}
}

func (*Copy) Class(*pipeline.Node) pipeline.Class { return eachRow(pipeline.Col) }
