package ops

import (
	"magicpush/pipeline"
)

// Explode gives one row for each item of a column of lists.
type Explode struct {
	noExprs
	Column pipeline.Name
}

func (*Explode) Title() string { return "explode" }

func (*Explode) Traits(*pipeline.Node) pipeline.Traits { return tame | pipeline.KeepsOrder }

func (*Explode) Cost() int { return pipeline.CostReshape }

func (e *Explode) Derive(in []*pipeline.Schema) *pipeline.Schema {
	t := pipeline.Type{Logic: in[0].Type(e.Column).Logic}
	if lists := in[0].Type(e.Column); lists.Kind == pipeline.List && lists.Element == pipeline.Text {
		t.Kind, t.Plain, t.NeverNone = pipeline.Text, true, lists.NeverNone
	} else if lists.Kind == pipeline.List {
		t.Logic = pipeline.NaNLogic
	}
	out := in[0].With(e.Column, t)
	out.UniqueLabels = false
	return out
}

func (e *Explode) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	required.Require(pipeline.UseRead, n, e.Column)
	return []pipeline.Required{required}
}

func (e *Explode) Class(*pipeline.Node) pipeline.Class {
	return eachRow(func(name pipeline.Name) *pipeline.Expr {
		if name == e.Column {
			return nil
		}
		return pipeline.Col(name)
	})
}

func (e *Explode) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	disturbs := pipeline.UseForm | pipeline.UseClass | pipeline.UseKind | pipeline.UseDtype
	if t := n.Schema.Type(e.Column); t.Kind == pipeline.Text {
		disturbs = pipeline.OnlyNulls(t)
	}
	return pipeline.DtypeHazard(out.Of(e.Column), disturbs, "explode infers a dtype from the items that it finds", nil)
}
