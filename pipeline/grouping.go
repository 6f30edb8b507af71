package pipeline

import (
	"slices"
)

// Grouping is the arguments of groupby.
type Grouping struct {
	Keys []Name
	// Unsorted is sort=False, KeepsNulls is dropna=False and Flat is as_index=False.
	Unsorted, KeepsNulls, Flat bool
	// Observed is the argument of that name, or nil.
	Observed *bool
}

// Grouped is the masks that a row must pass to be in a group.
func (g *Grouping) Grouped(in *Schema) []*Expr {
	if g.KeepsNulls {
		return nil
	}
	return NullTests("notna", slices.DeleteFunc(slices.Clone(g.Keys), func(key Name) bool { return in.Type(key).NotNull }))
}

// GroupsAsByDefault reports whether groupby with the keys alone finds the same groups, and warns no more.
func (g *Grouping) GroupsAsByDefault(in *Schema) bool {
	return !slices.ContainsFunc(g.Keys, func(key Name) bool {
		return g.KeepsNulls && !in.Type(key).NotNull || g.Observed != nil && in.Type(key).MayBeCategory()
	})
}

// decideSortedSums is Sums.Full for values that are each summed by themselves.
func (g *Grouping) decideSortedSums(in *Schema, values []*Expr) []*Expr {
	key, order := g.Keys[0], in.SortedBy
	if len(g.Keys) > 1 || order == nil || order.Column != key || order.Descending || !in.Type(key).Plain {
		return nil
	}
	var columns []Name
	for _, e := range append(Cols(g.Keys), values...) {
		if e == nil || e.Form != ColumnRef || !Name(e.Name).IsLabel() {
			return nil
		}
		columns = Union(columns, Name(e.Name))
	}
	return Cols(columns)
}

// RoundingHazards covers the seen sums of the given values. With apart set, no two columns are summed in one block.
func (g *Grouping) RoundingHazards(in *Schema, values []*Expr, means, apart bool, seenBy *Node) []Hazard {
	if len(values) == 0 {
		return nil
	}
	const why = "pandas 3.1 rounds a group's sum differently if the rows are sorted by key"
	sums := &Sums{Small: means}
	if apart && len(g.Keys) > 0 {
		sums.Full = g.decideSortedSums(in, values)
	}
	if !g.Unsorted && !slices.ContainsFunc(g.Keys, Name.IsLevel) {
		sums.Keys = Cols(g.Keys)
	}
	if !slices.ContainsFunc(values, func(e *Expr) bool { return e == nil || e.TypeIn(in).Kind == Float }) {
		sums.Values = values
	}
	hazard := Hazard{Property: Rounding, Why: why, SeenBy: seenBy, Input: AnyInput}
	switch {
	case sums.Keys != nil:
		hazard.Repair = &Repair{Kind: KeepAny, Exprs: (&Grouping{Keys: g.Keys}).Grouped(in), Sums: sums, Why: why}
	case sums.Values != nil:
		hazard.Repair = &Repair{Kind: KeepAny, Sums: sums, Why: why}
	}
	return []Hazard{hazard}
}
