package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Concat stacks the rows of its inputs.
type Concat struct {
	noExprs
	// Repeats is set when one input stands for any number of tables, as from a loop.
	Repeats bool
}

func (*Concat) Title() string { return "concat" }

func (*Concat) Traits(*pipeline.Node) pipeline.Traits {
	return pipeline.AcceptsNewRows | pipeline.SkipsOtherColumns | pipeline.KeepsOrder | pipeline.NoRepeats
}

func (*Concat) Cost() int { return pipeline.CostLight }

func (c *Concat) Derive(in []*pipeline.Schema) *pipeline.Schema {
	out := unite(in, pipeline.Type.Padded)
	for _, column := range out.Columns {
		if c.Repeats && slices.ContainsFunc(in, func(s *pipeline.Schema) bool { return !s.Has(column.Name) }) {
			column.Unsure, out.Open = true, true // the parts that have it may be left out
		}
	}
	// Two columns of unknown kind need not have the same one.
	out.Rest = pipeline.Type{}
	for i, column := range out.Columns {
		if column.Type.Kind == pipeline.Unknown {
			out.Columns[i] = &pipeline.Column{Name: column.Name, Type: pipeline.Type{MayBeObjects: column.Type.MayBeObjects}, Unsure: column.Unsure}
		}
	}
	return out
}

func (c *Concat) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Map(func(seen pipeline.Seen) pipeline.Seen { return seen.Unsure().Mixed() })
	requirements := make([]pipeline.Required, len(n.Inputs))
	for i, input := range n.Inputs {
		requirements[i] = required.Clone()
		for _, name := range suffixedNames(input) {
			if !input.Schema.MayHave(name) && n.Schema.MayHave(name) {
				// Pruning must not take the suffix away, since pandas 2 may warn of two dtypes under one name.
				requirements[i].Add(name, pipeline.Seen{Use: pipeline.UsePresence, By: n})
			}
		}
	}
	return requirements
}

// suffixedNames lists the names that both sides have in the joins on the way to n.
func suffixedNames(n *pipeline.Node) (names []pipeline.Name) {
	for ; len(n.Inputs) > 0; n = n.Inputs[0] {
		switch n.Op.(type) {
		case *Join, *AsOf:
			names = append(names, slices.DeleteFunc(n.In().Names(), func(name pipeline.Name) bool { return !n.Inputs[pipeline.Right].Schema.Has(name) })...)
		}
	}
	return names
}

func (c *Concat) Class(n *pipeline.Node) pipeline.Class {
	class := pipeline.RowLocal{Stacks: true}
	for i, input := range n.Inputs {
		class.Cases = append(class.Cases, pipeline.Case{Input: i, Cell: func(name pipeline.Name) *pipeline.Expr {
			switch own := input.Schema.Type(name); {
			case input.Schema.Has(name) && n.Schema.Type(name).Kind == pipeline.Unknown && keepsValues(own):
				return pipeline.Col(name)
			case input.Schema.Has(name):
				return pipeline.CastTo(pipeline.Col(name), input.Schema.Type(name), n.Schema.Type(name))
			case !input.Schema.MayHave(name) && n.Schema.Type(name).Logic == pipeline.NaNLogic:
				return pipeline.Missing
			}
			return nil
		}})
	}
	return class
}

// keepsValues reports whether a column's values compare with constants as they did, whatever is stacked on it.
func keepsValues(t pipeline.Type) bool {
	return t.Plain && t.Logic == pipeline.NaNLogic && (t.Kind == pipeline.Text || t.Kind.Numeric())
}

func (c *Concat) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	const why = "concat picks dtypes by the parts that have values"
	var hazards []pipeline.Hazard
	for i, input := range n.Inputs {
		var unsettled []pipeline.Name
		for _, column := range input.Schema.Columns {
			// pandas 2 fills a part that has nulls alone with one kind of null.
			showsNone := !column.Type.NeverNone && !column.Type.NotNull && column.Type.Kind == pipeline.Text && out.Of(column.Name).Use&pipeline.UseForm != 0
			if showsNone || !pipeline.SameDtype(column.Type, n.Schema.Type(column.Name)) || column.Type.Kind == pipeline.Category ||
				slices.ContainsFunc(n.Inputs, func(other *pipeline.Node) bool {
					return other.Schema.MayHave(column.Name) && !pipeline.SameDtype(column.Type, other.Schema.Type(column.Name))
				}) {
				unsettled = append(unsettled, column.Name)
			}
		}
		var found []pipeline.Hazard
		switch {
		case input.Schema.Open:
			found = pipeline.DecidesValues(why, pipeline.Witness())
		case len(unsettled) > 0:
			found = pipeline.DecidesValues(why, pipeline.Witness(pipeline.NullTests("isna", unsettled)...))
		case n.Schema.Index == nil, slices.ContainsFunc(n.Inputs, func(other *pipeline.Node) bool {
			return !slices.EqualFunc(input.Schema.Index, other.Schema.Index, func(a, b *pipeline.Column) bool { return pipeline.SameDtype(a.Type, b.Type) })
		}),
			slices.ContainsFunc(n.Schema.Columns, func(column *pipeline.Column) bool { return !input.Schema.Has(column.Name) }):
			found = pipeline.NeedsRow(why)
		}
		for _, hazard := range found {
			hazard.Input = i
			hazards = append(hazards, hazard)
		}
	}
	return hazards
}
