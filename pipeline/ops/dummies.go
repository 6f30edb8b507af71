package ops

import (
	"strings"

	"magicpush/pipeline"
)

// Dummies is get_dummies on the named columns.
type Dummies struct {
	noExprs
	Columns []pipeline.Name
	// Dtype is the dtype argument, or nil.
	Dtype               *pipeline.Expr
	DropFirst, NullsToo bool
}

func (*Dummies) Title() string { return "get_dummies" }

func (*Dummies) Traits(*pipeline.Node) pipeline.Traits { return inPlace }

func (*Dummies) Cost() int { return pipeline.CostReshape }

func (d *Dummies) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Without(d.Columns...)
	out.Open, out.Rest = true, pipeline.Type{}
	if !in[0].Open {
		out.Rest = pipeline.TypeOf(pipeline.Bool)
		if d.Dtype != nil {
			out.Rest = pipeline.TypeOfDtype(pipeline.DtypeOf(d.Dtype))
		}
	}
	return out
}

func (d *Dummies) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Map(pipeline.Seen.Unsure)
	for _, name := range out.Names() {
		if !n.In().MayHave(name) {
			required.Set(name, pipeline.Seen{})
		}
	}
	required.Require(pipeline.UseAll, n, d.Columns...)
	return []pipeline.Required{required}
}

func (d *Dummies) Class(n *pipeline.Node) pipeline.Class {
	return eachRow(func(name pipeline.Name) *pipeline.Expr {
		var tests []*pipeline.Expr
		for _, column := range d.Columns {
			if value, ok := strings.CutPrefix(string(name), string(column)+"_"); ok {
				t := n.In().Type(column)
				if t.Kind != pipeline.Text && t.Element != pipeline.Text || t.Logic != pipeline.NaNLogic || value == "nan" {
					return nil
				}
				tests = append(tests, pipeline.Fn("==", pipeline.Col(column), pipeline.Const(value)))
			}
		}
		switch {
		case len(tests) == 0 || n.In().Has(name):
			return pipeline.Col(name)
		case len(tests) > 1 || n.In().Open:
			return nil
		case d.Dtype == nil:
			return tests[0]
		}
		return pipeline.Fn("numpy.where", tests[0], pipeline.Const(int64(1)), pipeline.Const(int64(0)))
	})
}

func (d *Dummies) Hazards(n *pipeline.Node, _ pipeline.Required) []pipeline.Hazard {
	const why = "get_dummies makes a column for each value that it finds"
	var hazards []pipeline.Hazard
	for _, column := range d.Columns {
		if n.In().Type(column).Kind != pipeline.Category {
			hazards = append(hazards, pipeline.Hazard{Property: pipeline.DataColumns, Why: why, Input: pipeline.AnyInput, Repair: &pipeline.Repair{Kind: pipeline.KeepDistinct, Exprs: []*pipeline.Expr{pipeline.Col(column)}, Why: why}})
		}
	}
	return hazards
}
