package ops

import (
	"magicpush/pipeline"
)

// Each applies one function to every column. In Expr, the column Values stands for each.
type Each struct{ Expr *pipeline.Expr }

func (e *Each) Title() string { return e.Expr.Name }

func (*Each) Traits(*pipeline.Node) pipeline.Traits { return pipeline.KeepsOrder | pipeline.NoRepeats }

func (e *Each) Exprs() []*pipeline.Expr { return present(e.Expr) }

func (e *Each) Cost() int { return e.Expr.Cost() }

func (e *Each) on(name pipeline.Name) *pipeline.Expr {
	if name.IsLevel() {
		return pipeline.Col(name)
	}
	return e.Expr.Substitute(func(pipeline.Name) *pipeline.Expr { return pipeline.Col(name) })
}

func (e *Each) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := in[0].Clone()
	out.Columns, out.Rest, out.SortedBy = nil, pipeline.Type{}, nil
	for _, column := range in[0].Columns {
		out.Columns = append(out.Columns, &pipeline.Column{Name: column.Name, Type: storedType(e.on(column.Name), in[0]), Unsure: column.Unsure})
	}
	return out
}

func (e *Each) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Map(func(seen pipeline.Seen) pipeline.Seen {
		if seen.Use&pipeline.UseValue == 0 {
			return seen
		}
		return seen.Plus(pipeline.Seen{Use: pipeline.UseTyped, By: n})
	})
	required.Labels = out.Labels
	return []pipeline.Required{required}
}

func (e *Each) Class(n *pipeline.Node) pipeline.Class {
	return eachRow(func(name pipeline.Name) *pipeline.Expr {
		// A frame's round skips the columns that hold no numbers, on which that of a Series may raise.
		switch t := n.In().Type(name); {
		case !e.Expr.Is("round") || t.Kind.Numeric() && !t.MayBeNones && !t.Guessed:
			return e.on(name)
		case t.Kind == pipeline.Text:
			return pipeline.Col(name)
		}
		return nil
	})
}

func (e *Each) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	if n.In().Open {
		return pipeline.DecidesValues(e.Expr.Name+" picks dtypes by the values that it finds in columns of unknown kind", nil)
	}
	var hazards []pipeline.Hazard
	for _, name := range n.In().Names() {
		hazards = append(hazards, e.on(name).HazardsIn(n, n.In(), out.Of(name))...)
	}
	return hazards
}
