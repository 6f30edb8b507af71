package demand

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/symexec"
)

// Reads lists all that making a repair evaluates.
func Reads(repair *pipeline.Repair) *pipeline.Expr {
	return pipeline.ListOf(slices.Concat(repair.Exprs, repair.Sums.Exprs())...)
}

func RepairedProperty(repair *pipeline.Repair) pipeline.Property {
	if repair.Sums != nil || repair.Why == pipeline.SortedSums {
		return pipeline.Rounding
	}
	return pipeline.EmptyFrame
}

// carrySums is carry for a guard of rounding. Its keys count only while the rows that it looks at are sure to
// arrive, and in their order. Past that, it can still ask for ints.
func carrySums(n *pipeline.Node, input int, class pipeline.Class, repair *pipeline.Repair) *pipeline.Repair {
	var cell func(pipeline.Name) *pipeline.Expr
	ordered := false
	switch class := class.(type) {
	case pipeline.RowLocal:
		cases := casesOf(class, input)
		// Above a filter that has a guard already, the same one would be placed again on each run.
		if len(cases) != 1 || class.Picks && symexec.GuardedInput(n) != nil {
			return nil
		}
		if cell, ordered = cases[0].Cell, n.Is(pipeline.KeepsOrder); class.Stacks {
			repair = &pipeline.Repair{Kind: repair.Kind, Exprs: repair.Exprs, Sums: &pipeline.Sums{Keys: repair.Sums.Keys}, Node: repair.Node, Why: repair.Why}
		}
	case *pipeline.Pairing:
		cell, ordered = class.SideCell(n, input, false), class.How == "left" && input == pipeline.Left && !class.Sort
	case pipeline.PerGroup:
		cell, ordered = class.Cell, class.KeepsAll
	}
	schema := n.Inputs[input].Schema
	follow := func(exprs []*pipeline.Expr, usable func(*pipeline.Expr) bool) (followed []*pipeline.Expr) {
		for _, e := range exprs {
			if e = e.Substitute(cell); e == nil || !usable(withoutCasts(e)) || slices.ContainsFunc(e.Columns(), pipeline.Name.IsLevel) {
				return nil
			}
			followed = append(followed, withoutCasts(e))
		}
		return followed
	}
	sums := &pipeline.Sums{Small: repair.Sums.Small, Values: follow(repair.Sums.Values, func(e *pipeline.Expr) bool { return e.Form == pipeline.ColumnRef })}
	if ordered {
		sums.Keys = follow(repair.Sums.Keys, func(e *pipeline.Expr) bool {
			return e.Form == pipeline.ColumnRef || Writable(e) && e.Cost() < pipeline.CostReshape && tolerant(e, schema) && !e.Has(pipeline.Window)
		})
	}
	plain := *repair
	plain.Sums = nil
	if carried := carry(n, input, class, &plain); sums.Keys != nil && carried != nil {
		carried.Sums = sums
		return carried
	}
	if sums.Keys, plain.Exprs, plain.Sums = nil, nil, sums; sums.Values == nil {
		return nil
	}
	return &plain
}
