package pipeline

import "slices"

// Concat stacks the rows of its inputs.
type Concat struct {
	// Repeats is set when one input stands for any number of tables, as from a loop.
	Repeats bool
}

func (*Concat) Title() string { return "concat" }
func (*Concat) Cost() int     { return CostLight }

func (c *Concat) Derive(in []*Schema) *Schema {
	out := unite(in, Type.Padded)
	for _, column := range out.Columns {
		if c.Repeats && slices.ContainsFunc(in, func(s *Schema) bool { return !s.Has(column.Name) }) {
			column.Unsure, out.Open = true, true // the parts that have it may be left out
		}
	}
	// Two columns of unknown kind need not have the same one.
	out.Rest = Type{}
	for i, column := range out.Columns {
		if column.Type.Kind == Unknown {
			out.Columns[i] = &Column{Name: column.Name, Type: Type{MayBeObjects: column.Type.MayBeObjects}, Unsure: column.Unsure}
		}
	}
	return out
}

func (c *Concat) Requires(n *Node, out Required) []Required {
	required := out.Map(func(seen Seen) Seen { return seen.Unsure().Mixed() })
	requirements := make([]Required, len(n.Inputs))
	for i, input := range n.Inputs {
		requirements[i] = required.Clone()
		for _, name := range suffixedNames(input) {
			if !input.Schema.MayHave(name) && n.Schema.MayHave(name) {
				// Pruning must not take the suffix away, since pandas 2 may warn of two dtypes under one name.
				requirements[i].Add(name, Seen{UsePresence, n})
			}
		}
	}
	return requirements
}

// suffixedNames lists the names that both sides have in the joins on the way to n.
func suffixedNames(n *Node) (names []Name) {
	for ; len(n.Inputs) > 0; n = n.Inputs[0] {
		if _, ok := n.Op.(*Join); ok {
			names = append(names, slices.DeleteFunc(n.In().Names(), func(name Name) bool { return !n.Inputs[Right].Schema.Has(name) })...)
		}
	}
	return names
}

func (c *Concat) Class(n *Node) Class {
	var class RowLocal
	for i, input := range n.Inputs {
		class.Cases = append(class.Cases, Case{Input: i, Cell: func(name Name) *Expr {
			switch {
			case input.Schema.Has(name):
				return CastTo(Col(name), input.Schema.Type(name), n.Schema.Type(name))
			case !input.Schema.MayHave(name) && n.Schema.Type(name).Logic == NaNLogic:
				return Missing
			}
			return nil
		}})
	}
	return class
}

// CastTo is a cell of one type as it arrives in a column of another, or nil when that is not known.
func CastTo(cell *Expr, from, to Type) *Expr {
	switch {
	case SameDtype(from, to) && from.Kind != Category:
		return cell
	case from.Kind != Unknown && from.Plain && to.Plain && (from.Kind == to.Kind || from.Kind.Numeric() && to.Kind.Numeric()):
		return Fn("cast", cell)
	}
	return nil
}

func (c *Concat) Hazards(n *Node, out Required) []Hazard {
	const why = "concat picks dtypes by the parts that have values"
	var hazards []Hazard
	for i, input := range n.Inputs {
		var unsettled []Name
		for _, column := range input.Schema.Columns {
			// pandas 2 fills a part that has nulls alone with one kind of null.
			showsNone := !column.Type.NeverNone && !column.Type.NotNull && column.Type.Kind == Text && out.Of(column.Name).Use&UseForm != 0
			if showsNone || !SameDtype(column.Type, n.Schema.Type(column.Name)) || column.Type.Kind == Category ||
				slices.ContainsFunc(n.Inputs, func(other *Node) bool {
					return other.Schema.MayHave(column.Name) && !SameDtype(column.Type, other.Schema.Type(column.Name))
				}) {
				unsettled = append(unsettled, column.Name)
			}
		}
		var found []Hazard
		switch {
		case input.Schema.Open:
			found = decidesValues(why, distinct())
		case len(unsettled) > 0:
			found = decidesValues(why, distinct(nullTests("isna", unsettled)...))
		case n.Schema.Index == nil, slices.ContainsFunc(n.Inputs, func(other *Node) bool {
			return !slices.EqualFunc(input.Schema.Index, other.Schema.Index, func(a, b *Column) bool { return SameDtype(a.Type, b.Type) })
		}),
			slices.ContainsFunc(n.Schema.Columns, func(column *Column) bool { return !input.Schema.Has(column.Name) }):
			found = needsRow(why)
		}
		for _, hazard := range found {
			hazard.Input = i
			hazards = append(hazards, hazard)
		}
	}
	return hazards
}
