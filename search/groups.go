package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

func (x *crossing) throughGroups(class pipeline.PerGroup, inner *demand) {
	cost := x.n.Op.Cost()
	// A part of a group gives rows that the original never made, and may make a user's function raise.
	needsWhole := x.out.fragile != nil || !toleratesNewRows(x.n) && !isPivot(x.n)
	keyCell := func(name pipeline.Name) *pipeline.Expr {
		source := class.Cell(name)
		if source == nil || slices.ContainsFunc(source.Columns(), func(column pipeline.Name) bool { return !slices.Contains(class.Keys, column) }) {
			return nil
		}
		return source
	}
	var left []conjunct
	for _, c := range slices.Concat(x.pending(x.out.rows, cost), x.pending(x.own, cost)) {
		if c.mask.Has(pipeline.Window, pipeline.Whole) && len(x.own) == 0 {
			continue
		}
		g := restate(c.mask, keyCell, x.from().Schema, verbatim, !class.KeepsAll)
		if !g.Equal(pipeline.True) && !g.Has(pipeline.Window) && x.prover.ThroughGroups(x.n, class, c.mask, g) == smt.Proved {
			moved := c.with(g, true)
			moved.whole = moved.whole || needsWhole
			x.accept(moved, cost)
			if c.mask.Substitute(keyCell) != nil {
				continue
			}
		}
		if !c.whole {
			left = append(left, c)
		}
	}
	switch {
	case len(left) == 0:
	case class.Body != nil:
		x.throughBody(class.Body, left, inner)
	case class.Top != nil && x.out.fragile == nil:
		left = x.throughTop(class, left)
	case class.Outputs != nil && (x.throughFolds(class, left) || x.throughAggregates(class, left)):
		left = nil
	}
	for _, c := range left {
		if len(class.Keys) == 0 && class.Body == nil {
			x.refuse(c, true, "other rows would take the place of those that it drops")
		} else if class.Body == nil && !c.mask.Has(pipeline.Window) {
			x.refuse(c, true, "it is not a test of the group's key, and the rows that fail it still count for their group")
		}
	}
}

// isPivot reports whether a step only regroups its rows, so that any part of them is as safe as all.
func isPivot(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *pipeline.Pivot, *pipeline.Unstack:
		return true
	}
	return false
}

func (x *crossing) throughTop(class pipeline.PerGroup, conjuncts []conjunct) (left []conjunct) {
	ranking := func(name pipeline.Name) *pipeline.Expr {
		if name != class.Top.Column {
			return nil
		}
		return class.Cell(name)
	}
	for _, c := range conjuncts {
		g := restate(c.mask, ranking, x.from().Schema, verbatim, true)
		candidates := []*pipeline.Expr{g, pipeline.Or(g, pipeline.Fn("isna", pipeline.Col(class.Top.Column)))}
		if g.Is("==") {
			candidates = append(candidates, pipeline.Fn(">=", g.Args...), pipeline.Fn("<=", g.Args...))
		}
		i := slices.IndexFunc(candidates, func(g *pipeline.Expr) bool {
			return !g.Equal(pipeline.True) && x.prover.ThroughTop(x.n, class, c.mask, g) == smt.Proved
		})
		if i >= 0 {
			if c = c.with(candidates[i], true); g.Is("==") {
				c = relyingOnGuesses(c, x.from().Schema)
			}
			x.accept(c, x.n.Op.Cost())
		} else if g.Equal(pipeline.True) || len(class.Keys) > 0 {
			left = append(left, c)
		} else {
			x.refuse(c, true, "other rows would take the place of those that it drops")
		}
	}
	return left
}

// throughBody takes over what the body of a function demands of each group. Each step of the body was
// proved by its own class, and a group with no rows left gives none.
func (x *crossing) throughBody(f *pipeline.Func, conjuncts []conjunct, inner *demand) {
	if inner == nil || len(inner.repairs) > 0 || inner.fragile != nil && inner.fragile != x.out.fragile || x.unsortedGroups() {
		return
	}
	given := func(name pipeline.Name) *pipeline.Expr {
		if name == pipeline.Values {
			name = f.Given[0]
		}
		return pipeline.Col(name)
	}
	for _, c := range inner.rows {
		if !c.whole && !c.mask.Has(pipeline.Window) {
			c.origins = union(c.origins, conjuncts[0].origins...)
			x.accept(c.with(restate(c.mask, given, x.from().Schema, verbatim, true), true), x.n.Op.Cost())
		}
	}
}

// unsortedGroups reports whether the first row of each group decides an order that is seen.
func (x *crossing) unsortedGroups() bool {
	var unsorted bool
	switch op := x.n.Op.(type) {
	case *pipeline.Aggregate:
		unsorted = op.Unsorted
	case *pipeline.GroupApply:
		unsorted = op.Unsorted
	}
	return unsorted && x.out.required.Order != nil
}

// throughAggregates computes the cheap aggregates that a filter tests before the grouping, as columns.
func (x *crossing) throughAggregates(class pipeline.PerGroup, conjuncts []conjunct) bool {
	class.Cell = aggregateCell(x.n, class)
	padded := x.n.Schema
	for _, output := range class.Outputs {
		padded = padded.With(output.Name, padded.Type(output.Name).Padded()) // a row without a key gets NaN
	}
	moved := false
	for _, c := range conjuncts {
		g := pipeline.MapLiterals(c.mask, func(literal *pipeline.Expr) *pipeline.Expr {
			test, _ := pipeline.Atom(literal)
			if literal = literal.Substitute(class.Cell); literal == nil || !test.IsComparison() || !tolerant(test, padded) || literal.SeesFloatWindow(x.from().Schema) {
				return pipeline.True
			}
			return literal
		})
		if g.Has(pipeline.Window) && x.prover.ThroughGroups(x.n, class, c.mask, g) == smt.Proved {
			// What is left of a group that fails would have another aggregate, which might pass.
			c.spares, c.unserved, c.spared, c.whole = 0, 0, nil, true
			x.accept(c.with(g, true), x.n.Op.Cost())
			moved = moved || len(x.n.Funcs()) > 0
		}
	}
	return moved
}
