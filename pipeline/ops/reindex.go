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
	// Fill takes the place of NaN, or is nil. No plan holds it.
	Fill *pipeline.Expr
}

func (*Reindex) Title() string { return "reindex" }

func (*Reindex) Traits(*pipeline.Node) pipeline.Traits { return inPlace }

func (r *Reindex) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := (&Select{Names: r.Names}).Derive(in)
	for _, column := range out.Columns {
		if in[0].Has(column.Name) {
			continue
		}
		made := pipeline.TypeOf(pipeline.Float)
		if r.Fill != nil {
			made = pipeline.ScalarType(r.Fill)
		}
		either := pipeline.Common(column.Type, made)
		if either.Kind.Numeric() && column.Type.Kind != made.Kind {
			either.Kind, either.Dtype = pipeline.Number, "" // it is the one or the other, and not a mixture
		}
		column.Type = either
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
