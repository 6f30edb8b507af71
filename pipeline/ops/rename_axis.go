package ops

import (
	"magicpush/pipeline"
)

// RenameAxis names the levels of the labels.
type RenameAxis struct {
	Copy
	Names []pipeline.Name
}

func (*RenameAxis) Title() string { return "rename_axis" }

func (*RenameAxis) Traits(*pipeline.Node) pipeline.Traits { return inPlace }

func (r *RenameAxis) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	out.Index = nil
	for i, name := range r.Names {
		out.Index = append(out.Index, &pipeline.Column{Name: name, Type: in[0].Type(pipeline.Level(i))})
	}
	return out
}
