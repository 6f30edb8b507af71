package demand

import (
	"slices"

	"magicpush/pipeline"
)

func SameRepair(a, b *pipeline.Repair) bool {
	return a.Kind == b.Kind && a.Asks == b.Asks && a.Sums == b.Sums && a.Unmixed == b.Unmixed &&
		slices.EqualFunc(a.Exprs, b.Exprs, (*pipeline.Expr).Equal) && (a.Kind != pipeline.PinFormat || a.Call == b.Call)
}

// carry restates a repair over one input of a step, or returns nil if it loses its force there.
// A witness keeps it only through steps that keep its row and whose columns can be followed.
func carry(n *pipeline.Node, input int, class pipeline.Class, repair *pipeline.Repair) *pipeline.Repair {
	if repair.Sums != nil {
		return carrySums(n, input, class, repair)
	}
	if repair.Kind == pipeline.CheckKinds {
		return carryCheck(n, input, class, repair)
	}
	carried := *repair
	carried.Exprs = nil
	follow := func(cell func(pipeline.Name) *pipeline.Expr) bool {
		for _, e := range repair.Exprs {
			if e = e.Substitute(cell); e == nil {
				return false
			}
			carried.Exprs = append(carried.Exprs, withoutCasts(e))
		}
		return true
	}
	wholeRow := repair.Kind == pipeline.KeepDistinct && len(repair.Exprs) == 0
	switch class := class.(type) {
	case pipeline.RowLocal:
		cases := casesOf(class, input)
		if repair.Kind == pipeline.PinFormat && (!n.Is(pipeline.KeepsOrder) || class.Drops || len(class.Cases) > 1) ||
			wholeRow && !keepsNullPattern(n) || class.Drops && cases[0].When == nil {
			return nil
		}
		if repair.Kind == pipeline.KeepAny {
			cases = cases[:1]
		}
		for _, c := range cases {
			if !follow(c.Cell) {
				return nil
			}
			if c.When != nil {
				// What stands after the filter was not evaluated on the rows that it drops.
				if pipeline.ListOf(carried.Exprs...).SafetyIn(n.In()) == pipeline.Unsafe || len(carried.Exprs) > 0 && !tolerant(pipeline.ListOf(carried.Exprs...), n.In()) {
					return nil
				}
				carried.Exprs = append(carried.Exprs, c.When)
			}
		}
	case *pipeline.Pairing:
		if !class.Preserves(input) || class.How == "outer" || repair.Kind == pipeline.PinFormat || wholeRow || !follow(class.SideCell(n, input, false)) {
			return nil
		}
	case pipeline.PerGroup:
		aggregates := class.Grouping != nil && class.Body == nil
		if repair.Kind != pipeline.KeepAny || !class.KeepsAll && !aggregates || !follow(class.Cell) {
			return nil
		}
		if aggregates {
			carried.Exprs = append(carried.Exprs, class.Grouping.Grouped(n.In())...)
		}
	}
	if len(carried.Exprs) == 0 && len(repair.Exprs) > 0 {
		return nil
	}
	return cheapened(&carried, n.Inputs[input].Schema)
}

// carryCheck is carry for the check of a column's values, which holds for any rows that are copied from it.
func carryCheck(n *pipeline.Node, input int, class pipeline.Class, repair *pipeline.Repair) *pipeline.Repair {
	if repair.Asks != pipeline.OfItsKind || len(repair.Exprs) > 1 ||
		!repair.Unmixed && repair.Exprs[0].TypeIn(n.Schema).Kind != pipeline.Unknown {
		return carryWholeCheck(n, input, class, repair)
	}
	column := pipeline.Name(repair.Exprs[0].Name)
	var source *pipeline.Expr
	switch class := class.(type) {
	case pipeline.RowLocal:
		if len(class.Cases) == 1 && !class.Stacks {
			source = class.Cases[0].Cell(column)
		}
	case *pipeline.Pairing:
		if n.CopiesFrom(class, column) == input {
			source = pipeline.Col(column)
		}
	case pipeline.PerGroup:
		source = class.Cell(column)
	}
	if source == nil || source.TypeIn(n.Inputs[input].Schema).Kind != pipeline.Unknown {
		return nil
	}
	carried := pipeline.TypeCheck(source, repair.Unmixed)
	if carried != nil {
		carried.Node, carried.Why = repair.Node, repair.Why
	}
	return carried
}

// keepsNullPattern reports whether the nulls of an input row decide those of the result row.
func keepsNullPattern(n *pipeline.Node) bool {
	if !n.Is(pipeline.StoresResult) {
		return n.Is(pipeline.CopiesCells)
	}
	e := n.Op.Exprs()[0]
	return e.Fixed() || e.TypeIn(n.In()).NotNull || nullSource(e).Form == pipeline.ColumnRef
}

// nullSource strips the calls that are null exactly where their argument is.
func nullSource(e *pipeline.Expr) *pipeline.Expr {
	for e.Form == pipeline.Call && pipeline.Functions[e.Name].Total {
		e = e.Args[0]
	}
	return e
}

// cheapened returns a repair in its simplest form, or nil if making it would cost what the move spares.
func cheapened(repair *pipeline.Repair, schema *pipeline.Schema) *pipeline.Repair {
	simple := *repair
	simple.Exprs = nil
	for _, e := range repair.Exprs {
		if e.Is("isna") || e.Is("notna") {
			source := nullSource(e.Args[0])
			test := pipeline.Fn("isna", source)
			if source.Is("pandas.to_datetime") && source.Args[0].TypeIn(schema).Kind == pipeline.Text && pipeline.BlankTest(source) != nil {
				test = pipeline.BlankTest(source)
			} else if source.TypeIn(schema).NotNull {
				test = pipeline.False
			}
			if e.Is("notna") {
				test = pipeline.Not(test)
			}
			e = test
		}
		e = pipeline.Simplify(e)
		switch {
		case e.Fixed() && repair.Kind == pipeline.KeepDistinct, e.Equal(pipeline.True):
		case e.Fixed() || !Writable(e) || e.Has(pipeline.Window) || e.Cost() >= pipeline.CostText && repair.Kind != pipeline.PinFormat:
			return nil
		case !slices.ContainsFunc(simple.Exprs, e.Equal):
			simple.Exprs = append(simple.Exprs, e)
		}
	}
	if len(simple.Exprs) == 0 && len(repair.Exprs) > 0 {
		simple.Kind = pipeline.KeepAny
	}
	return &simple
}
