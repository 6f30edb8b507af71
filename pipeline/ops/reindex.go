package ops

import (
	"magicpush/pipeline"
)

// Reindex keeps the named columns, and makes those that are absent of NaN.
type Reindex struct {
	noExprs
	free
	steady
	Names []pipeline.Name
}

func (*Reindex) Title() string { return "reindex" }

func (*Reindex) Traits(*pipeline.Node) pipeline.Traits { return inPlace }

func (r *Reindex) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := (&Select{Names: r.Names}).Derive(in)
	for _, column := range out.Columns {
		if !in[0].Has(column.Name) {
			column.Type = pipeline.Common(column.Type, pipeline.TypeOf(pipeline.Float))
		}
	}
	return out
}

func (r *Reindex) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := pipeline.Required{Labels: out.Labels, Order: out.Order}
	for _, name := range r.Names {
		required.Add(name, out.Of(name).Unsure())
	}
	return []pipeline.Required{required}
}

func (r *Reindex) Class(n *pipeline.Node) pipeline.Class {
	return eachRow(func(name pipeline.Name) *pipeline.Expr {
		if name.IsLevel() || n.In().Has(name) {
			return pipeline.Col(name)
		}
		return nil
	})
}
