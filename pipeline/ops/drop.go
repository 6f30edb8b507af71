package ops

import (
	"magicpush/pipeline"
)

// Drop removes the named columns.
type Drop struct {
	noExprs
	free
	steady
	Names []pipeline.Name
	// Lenient is errors="ignore".
	Lenient bool
	// Named is as in Select.
	Named bool
}

func (*Drop) Title() string { return "drop" }

func (*Drop) Traits(*pipeline.Node) pipeline.Traits { return copying }

func (*Drop) Class(*pipeline.Node) pipeline.Class { return eachRow(pipeline.Col) }

func (d *Drop) Derive(in []*pipeline.Schema) *pipeline.Schema { return in[0].Without(d.Names...) }

func (d *Drop) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	for _, name := range d.Names {
		required.Set(name, pipeline.Seen{})
		if !d.Lenient && (n.Frozen || n.Guarded) {
			required.Require(0, n, name)
		}
	}
	return []pipeline.Required{required}
}
