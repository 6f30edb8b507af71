package demand

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

func (x *crossing) throughGroups(class pipeline.PerGroup, inner *Demand) {
	cost := x.n.Op.Cost()
	// A part of a group gives rows that the original never made, and may make a user's function raise.
	needsWhole := x.out.rejectsNewRows != nil || !toleratesNewRows(x.n) && !x.n.Is(pipeline.AcceptsPartOfGroup)
	keyCell := func(name pipeline.Name) *pipeline.Expr {
		source := class.Cell(name)
		if source == nil || slices.ContainsFunc(source.Columns(), func(column pipeline.Name) bool { return !slices.Contains(class.Keys, column) }) {
			return nil
		}
		return source
	}
	var left []Conjunct
	for _, c := range slices.Concat(x.pending(x.out.Rows, cost), x.pending(x.own, cost)) {
		if c.Mask.Has(pipeline.Window, pipeline.Whole) && len(x.own) == 0 {
			continue
		}
		g := restate(c.Mask, keyCell, x.from().Schema, verbatim, !class.KeepsAll)
		if !g.Equal(pipeline.True) && !g.Has(pipeline.Window) && x.Prover.ThroughGroups(x.n, class, c.Mask, g) == smt.Proved {
			moved := c.with(g, true)
			moved.KeyOnly = moved.KeyOnly || needsWhole
			x.accept(moved, cost)
			if c.Mask.Substitute(keyCell) != nil {
				continue
			}
		}
		if !c.KeyOnly {
			left = append(left, c)
		}
	}
	switch {
	case len(left) == 0:
	case class.Body != nil:
		x.throughBody(class.Body, left, inner)
	case class.Top != nil && x.out.rejectsNewRows == nil:
		left = x.throughTop(class, left)
	case class.Outputs != nil && (x.throughFolds(class, left) || x.throughAggregates(class, left)):
		left = nil
	}
	for _, c := range left {
		if len(class.Keys) == 0 && class.Body == nil {
			x.refuse(c, true, "other rows could take the place of those that it drops")
		} else if class.Body == nil && !c.Mask.Has(pipeline.Window) {
			x.refuse(c, true, Unproved)
		}
	}
}

func (x *crossing) throughTop(class pipeline.PerGroup, conjuncts []Conjunct) (left []Conjunct) {
	ranking := func(name pipeline.Name) *pipeline.Expr {
		if name != class.Top.Column {
			return nil
		}
		return class.Cell(name)
	}
	for _, c := range conjuncts {
		g := restate(c.Mask, ranking, x.from().Schema, verbatim, true)
		candidates := []*pipeline.Expr{g, pipeline.Or(g, pipeline.Fn("isna", pipeline.Col(class.Top.Column)))}
		if g.Is("==") {
			candidates = append(candidates, pipeline.Fn(">=", g.Args...), pipeline.Fn("<=", g.Args...))
		}
		i := slices.IndexFunc(candidates, func(g *pipeline.Expr) bool {
			return !g.Equal(pipeline.True) && x.Prover.ThroughTop(x.n, class, c.Mask, g) == smt.Proved
		})
		if i >= 0 {
			if c = c.with(candidates[i], true); g.Is("==") {
				c = relyingOnGuesses(c, x.from().Schema)
			}
			x.accept(c, x.n.Op.Cost())
		} else if g.Equal(pipeline.True) || len(class.Keys) > 0 {
			left = append(left, c)
		} else {
			x.refuse(c, true, "other rows could take the place of those that it drops")
		}
	}
	return left
}

// throughBody takes over what the body of a function demands of each group. Each step of the body was
// proved by its own class, and a group with no rows left gives none.
func (x *crossing) throughBody(f *pipeline.Func, conjuncts []Conjunct, inner *Demand) {
	if inner == nil || len(inner.Repairs) > 0 || inner.rejectsNewRows != nil && inner.rejectsNewRows != x.out.rejectsNewRows || x.unsortedGroups() {
		return
	}
	given := func(name pipeline.Name) *pipeline.Expr {
		if name == pipeline.Values {
			name = f.Given[0]
		}
		return pipeline.Col(name)
	}
	for _, c := range inner.Rows {
		if !c.KeyOnly && !c.Mask.Has(pipeline.Window) {
			c.Origins = pipeline.Union(c.Origins, conjuncts[0].Origins...)
			x.accept(c.with(restate(c.Mask, given, x.from().Schema, verbatim, true), true), x.n.Op.Cost())
		}
	}
}

// unsortedGroups reports whether the first row of each group decides an order that is seen.
func (x *crossing) unsortedGroups() bool {
	grouping := x.n.Op.Class(x.n).(pipeline.PerGroup).Grouping
	return grouping != nil && grouping.Unsorted && x.out.Required.Order != nil
}

// throughAggregates computes the cheap aggregates that a filter tests before the grouping, as columns.
func (x *crossing) throughAggregates(class pipeline.PerGroup, conjuncts []Conjunct) bool {
	class.Cell = aggregateCell(x.n, class)
	padded := x.n.Schema
	for _, output := range class.Outputs {
		padded = padded.With(output.Name, padded.Type(output.Name).Padded()) // a row without a key gets NaN
	}
	moved := false
	for _, c := range conjuncts {
		g := pipeline.MapLiterals(c.Mask, func(literal *pipeline.Expr) *pipeline.Expr {
			test, _ := pipeline.Atom(literal)
			if literal = literal.Substitute(class.Cell); literal == nil || !test.IsComparison() || !tolerant(test, padded) || literal.SeesFloatWindow(x.from().Schema) {
				return pipeline.True
			}
			return literal
		})
		if g.Has(pipeline.Window) && x.Prover.ThroughGroups(x.n, class, c.Mask, g) == smt.Proved {
			// What is left of a group that fails would have another aggregate, which might pass.
			c.Saving, c.savingOnlyHere, c.Spared, c.KeyOnly = 0, 0, nil, true
			x.accept(c.with(g, true), x.n.Op.Cost())
			moved = moved || len(x.n.Funcs()) > 0
		}
	}
	return moved
}

// aggregateCell gives the cheap aggregates of a grouping as columns of its input, so that a filter on them
// can spare a costly function the groups that fail.
func aggregateCell(n *pipeline.Node, class pipeline.PerGroup) func(pipeline.Name) *pipeline.Expr {
	return func(name pipeline.Name) *pipeline.Expr {
		i := slices.IndexFunc(class.Outputs, func(output pipeline.Aggregation) bool { return output.Name == name })
		if i < 0 {
			return class.Cell(name)
		}
		function, input := class.Outputs[i].Function, class.Outputs[i].Input
		if f := class.Outputs[i].Func; f != nil {
			value := class.Outputs[i].Value
			if value.Form != pipeline.Result || len(value.Node.Inputs) == 0 || value.Node.Inputs[0] != f.Param {
				return nil
			}
			if !value.Node.Is(pipeline.CountsRows) {
				return nil
			}
			function, input = "size", ""
		}
		if input == "" {
			input = class.Keys[0]
		}
		aggregate, ofLabels := pipeline.Aggregates[function], input.IsLevel() || slices.ContainsFunc(class.Keys, pipeline.Name.IsLevel)
		if !aggregate.Cheap || ofLabels || !n.In().Type(input).Kind.Numeric() && !aggregate.Counts {
			return nil
		}
		if class.Grouping == nil || !class.Grouping.GroupsAsByDefault(n.In()) {
			return nil
		}
		return pipeline.New(pipeline.Expr{Form: pipeline.Window, Name: "transform." + function, Args: []*pipeline.Expr{pipeline.Col(input)}, Keys: class.Keys})
	}
}
