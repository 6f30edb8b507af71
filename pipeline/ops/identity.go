package ops

import "magicpush/pipeline"

// Identity gives its input as it is. It stands where a step was removed, so that all references to that step hold.
type Identity struct {
	free
	steady
	noExprs
}

func (*Identity) Title() string                                 { return "removed step" }
func (*Identity) Traits(*pipeline.Node) pipeline.Traits         { return copying | pipeline.Idle }
func (*Identity) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0] }
func (*Identity) Class(*pipeline.Node) pipeline.Class           { return eachRow(pipeline.Col) }

func (*Identity) Requires(_ *pipeline.Node, out pipeline.Required) []pipeline.Required {
	return []pipeline.Required{out}
}
