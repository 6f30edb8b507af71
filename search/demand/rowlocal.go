package demand

import (
	"math"
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

func casesOf(class pipeline.RowLocal, input int) []pipeline.Case {
	return slices.DeleteFunc(slices.Clone(class.Cases), func(c pipeline.Case) bool { return c.Input != input })
}

func (x *crossing) throughRows(class pipeline.RowLocal) {
	if place, ok := x.n.Op.(pipeline.Place); ok {
		x.in.none = x.out.none
		for _, c := range x.out.Rows {
			if !x.n.Frozen && !c.Mask.Has(pipeline.Variable, pipeline.Result, pipeline.Members) && place.CanName(c.Mask) {
				c.savingOnlyHere = 0
			}
			x.in.Rows = append(x.in.Rows, c)
		}
		return
	}
	cases, cost := casesOf(class, x.input), x.n.Op.Cost()
	x.in.none = x.out.none
	if class.Selector != "" {
		cases = x.narrow(class.Selector, cases)
	}
	rows := x.pending(x.out.Rows, cost)
	if len(cases) > 1 && len(rows) > 1 {
		// A test of melt's variable says which columns a test of its value is about.
		together := rows[0]
		for _, c := range rows[1:] {
			together = together.merged(c)
		}
		rows = append(rows, together.with(x.out.Mask(), true))
	}
	for _, c := range rows {
		if x.n.Is(pipeline.Filters) {
			x.moveThroughFilter(c, pipeline.And(x.n.Op.Exprs()...), class)
		} else {
			x.moveThroughRows(c, class, cases, cost)
		}
	}
	for _, c := range x.pending(x.own, 0) {
		// A filter's own test was made on every row of its input already.
		x.moveThroughRows(c, pipeline.RowLocal{}, cases, 0)
	}
}

// maxCompared bounds how many filters the solver compares one test with.
const maxCompared = 4

// moveThroughFilter credits c only with what the filter does not spare already. Otherwise
// each rewrite would put the same test above the one that the last rewrite made.
func (x *crossing) moveThroughFilter(c Conjunct, made *pipeline.Expr, class pipeline.RowLocal) {
	cost := made.Cost()
	if cost <= c.Mask.Cost() {
		cost = 0 // two such filters would trade places for ever
	}
	switch {
	case !ShareColumns(c.Mask, made):
	case c.Mask.Any(Proposed) && TestsKeys(c.Mask.Columns()[0], made):
		return
	case c.Saving+cost == 0:
	case slices.ContainsFunc(pipeline.Conjuncts(made), c.Mask.Equal), c.compared < maxCompared && x.Prover.Implies(x.from(), made, c.Mask) == smt.Proved:
		c.Saving, c.savingOnlyHere, c.Spared, cost = 0, 0, nil, 0
	default:
		c.compared++
	}
	x.moveThroughRows(c, class, class.Cases, cost)
}

func (x *crossing) moveThroughRows(c Conjunct, class pipeline.RowLocal, cases []pipeline.Case, cost int) {
	if x.passesAgain(c, class, cost) {
		return
	}
	schema := x.from().Schema
	exposes := class.Drops || len(class.Cases) > 1 && !class.Picks || len(cases) > 1 || class.Stacks
	keepsGroups := !exposes && x.n.Is(pipeline.KeepsOrder|pipeline.NoRepeats) && len(x.n.Inputs) == 1
	if c.Mask.Has(pipeline.Window) && (!keepsGroups || !Unchanged(c.Mask, cases[0].Cell)) {
		return
	}
	if c.Mask.Has(pipeline.Window) {
		x.accept(c, cost) // the same rows and columns give the same groups
		return
	}
	for _, g := range rowCandidates(c, cases, schema, exposes) {
		if class.Stacks {
			g = pipeline.Weaken(g, func(literal *pipeline.Expr) bool {
				return !needsText(literal, schema) && survivesMixing(literal, x.n.Schema)
			})
		}
		if !g.Equal(pipeline.True) && x.Prover.ThroughRows(x.n, cases, c.Mask, g) == smt.Proved {
			x.remember(c, class, g)
			c.reliance = max(c.reliance, relianceAbove(x.n, c.Mask, g, cases, class.Stacks))
			direct := c.Mask.Substitute(cases[0].Cell)
			added := max(g.Cost()-c.Mask.Cost(), 0)
			repeats := added > 0 && 2*added > cost
			if repeats {
				cost = 0
			}
			c.Derived = c.Derived || direct == nil || !g.Equal(withoutCasts(direct))
			x.accept(c.with(g, !repeats && len(g.Columns()) >= len(c.Mask.Columns())), cost)
			return
		}
	}
	why := "it tests values that this step makes"
	switch {
	case x.n.Is(pipeline.StoresResult):
		x.Opaque[x.n.ID] = x.Opaque[x.n.ID] || !Unchanged(c.Mask, cases[0].Cell)
	case exposes && !tolerant(c.Mask, x.n.Schema):
		x.Stop([]Conjunct{c}, Stop{At: x.n, Property: pipeline.Raising, Why: couldRaise})
		return
	case len(c.Origins) == 1 && c.Origins[0] == x.n:
		why = "its test calls a function that cannot be written as a mask"
	}
	x.refuse(c, false, why)
}

// needsText reports whether a test raises on a column of pieces of text that are all missing, and so floats.
// The other parts of a concat would have made it text again.
func needsText(literal *pipeline.Expr, schema *pipeline.Schema) bool {
	test, _ := pipeline.Atom(literal)
	anyDtype := slices.ContainsFunc([]string{"==", "!=", "isin", "isna", "notna"}, test.Is) && test.Args[0].Form == pipeline.ColumnRef
	return !anyDtype && slices.ContainsFunc(test.Columns(), func(name pipeline.Name) bool { return schema.Type(name).MayTurnFloat() })
}

// survivesMixing reports whether a test of one part of a concat says what it would of the whole. Where the other parts
// leave a column's kind unknown, that holds only for a plain test against constants that floats hold exactly.
func survivesMixing(literal *pipeline.Expr, whole *pipeline.Schema) bool {
	if !slices.ContainsFunc(literal.Columns(), func(name pipeline.Name) bool {
		return whole.Type(name).Kind == pipeline.Unknown
	}) {
		return true
	}
	test, _ := pipeline.Atom(literal)
	operands := pipeline.ListOf(test.Args[min(1, len(test.Args)):]...)
	return IsPlainTest(literal) && operands.Literal() && !operands.Any(func(part *pipeline.Expr) bool {
		number, _ := part.Number()
		return part.IsNull() || math.Abs(number) >= pipeline.ExactLimit
	})
}

const couldRaise = "the test could raise or warn on rows that it does not see now"

func Unchanged(mask *pipeline.Expr, cell func(pipeline.Name) *pipeline.Expr) bool {
	return !slices.ContainsFunc(mask.Columns(), func(name pipeline.Name) bool {
		source := cell(name)
		return source == nil || !source.Equal(pipeline.Col(name))
	})
}

// rowCandidates proposes masks for the input of a row-local step, the most selective first.
func rowCandidates(c Conjunct, cases []pipeline.Case, schema *pipeline.Schema, exposes bool) []*pipeline.Expr {
	var candidates []*pipeline.Expr
	for _, care := range []caution{exact, inclusive, constantsOnly, verbatim} {
		if c.KeyOnly && care != verbatim {
			continue
		}
		var alternatives []*pipeline.Expr
		for _, one := range cases {
			alternatives = append(alternatives, restate(c.Mask, one.Cell, schema, care, exposes))
		}
		g := pipeline.Or(alternatives...)
		if c.KeyOnly && !g.Equal(alternatives[0]) {
			g = pipeline.True
		}
		if !slices.ContainsFunc(candidates, g.Equal) {
			candidates = append(candidates, g)
		}
		if len(cases) == 1 && g.Equal(c.Mask) {
			break
		}
	}
	return candidates
}

// Narrowing is the cases that a step still needs, by their places, and the filters that rule out the others.
type Narrowing struct {
	Cases   []int
	Origins []*pipeline.Node
}

// narrow finds the cases that give no row that matters, as some columns of a melt, and returns the others.
func (x *crossing) narrow(selector pipeline.Name, cases []pipeline.Case) []pipeline.Case {
	needsAll := func(r *pipeline.Repair) bool { return r.Kind != pipeline.KeepAny || len(r.Exprs) > 0 }
	if x.n.Frozen || x.out.allRows() || x.out.none || slices.ContainsFunc(x.out.Repairs, needsAll) {
		return cases
	}
	var found Narrowing
	var dropped, kept []pipeline.Case
	f := x.out.Mask()
	for i, one := range cases {
		if restate(f, one.Cell, x.from().Schema, verbatim, true).Equal(pipeline.False) {
			dropped = append(dropped, one)
		} else {
			found.Cases, kept = append(found.Cases, i), append(kept, one)
		}
	}
	for _, c := range x.out.Rows {
		if slices.Contains(c.Mask.Columns(), selector) {
			found.Origins = pipeline.Union(found.Origins, c.Origins...)
		}
	}
	if len(dropped) == 0 || len(kept) == 0 || slices.ContainsFunc(found.Origins, x.KeepsPlace) ||
		x.Prover.ThroughRows(x.n, dropped, f, pipeline.False) != smt.Proved {
		return cases
	}
	x.Narrowed[x.n.ID] = found
	return kept
}
