package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

func casesOf(class pipeline.RowLocal, input int) []pipeline.Case {
	return slices.DeleteFunc(slices.Clone(class.Cases), func(c pipeline.Case) bool { return c.Input != input })
}

func (x *crossing) throughRows(class pipeline.RowLocal) {
	if _, ok := x.n.Op.(*pipeline.Slot); ok {
		x.in.none = x.out.none
		for _, c := range x.out.rows {
			if !x.n.Frozen && !c.mask.Has(pipeline.Variable, pipeline.Result, pipeline.Members) && canName(c.mask, x.n.Op.(*pipeline.Slot).Knows) {
				c.unserved = 0
			}
			x.in.rows = append(x.in.rows, c)
		}
		return
	}
	cases, cost := casesOf(class, x.input), x.n.Op.Cost()
	x.in.none = x.out.none
	if melt, ok := x.n.Op.(*pipeline.Melt); ok {
		cases = x.narrow(melt, cases)
	}
	rows := x.pending(x.out.rows, cost)
	if len(cases) > 1 && len(rows) > 1 {
		// A test of melt's variable says which columns a test of its value is about.
		together := rows[0]
		for _, c := range rows[1:] {
			together = together.merged(c)
		}
		rows = append(rows, together.with(x.out.mask(), true))
	}
	for _, c := range rows {
		if filter, ok := x.n.Op.(*pipeline.Filter); ok {
			x.moveThroughFilter(c, filter.Mask(), class)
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
func (x *crossing) moveThroughFilter(c conjunct, made *pipeline.Expr, class pipeline.RowLocal) {
	cost := made.Cost()
	if cost <= c.mask.Cost() {
		cost = 0 // two such filters would trade places for ever
	}
	switch {
	case !shareColumns(c.mask, made):
	case c.mask.Any(proposed) && testsKeys(c.mask.Columns()[0], made):
		return
	case c.spares+cost == 0:
	case slices.ContainsFunc(pipeline.Conjuncts(made), c.mask.Equal), c.compared < maxCompared && x.prover.Implies(x.from(), made, c.mask) == smt.Proved:
		c.spares, c.unserved, c.spared, cost = 0, 0, nil, 0
	default:
		c.compared++
	}
	x.moveThroughRows(c, class, class.Cases, cost)
}

func (x *crossing) moveThroughRows(c conjunct, class pipeline.RowLocal, cases []pipeline.Case, cost int) {
	if x.passesAgain(c, class, cost) {
		return
	}
	schema := x.from().Schema
	_, concatenates := x.n.Op.(*pipeline.Concat)
	_, chooses := x.n.Op.(*pipeline.Choice)
	_, sorts := x.n.Op.(*pipeline.Sort)
	_, explodes := x.n.Op.(*pipeline.Explode)
	exposes := class.Drops || len(class.Cases) > 1 && !chooses || len(cases) > 1 || concatenates
	if c.mask.Has(pipeline.Window) && (exposes || sorts || explodes || len(x.n.Inputs) > 1 || !unchanged(c.mask, cases[0].Cell)) {
		return
	}
	if c.mask.Has(pipeline.Window) {
		x.accept(c, cost) // the same rows and columns give the same groups
		return
	}
	for _, g := range rowCandidates(c, cases, schema, exposes) {
		if concatenates {
			g = pipeline.Weaken(g, func(literal *pipeline.Expr) bool { return !needsText(literal, schema) })
		}
		if !g.Equal(pipeline.True) && x.prover.ThroughRows(x.n, cases, c.mask, g) == smt.Proved {
			x.remember(c, class, g)
			c.reliance = max(c.reliance, relianceAbove(x.n, c.mask, g, cases))
			direct := c.mask.Substitute(cases[0].Cell)
			added := max(g.Cost()-c.mask.Cost(), 0)
			repeats := added > 0 && 2*added > cost
			if repeats {
				cost = 0
			}
			c.derived = c.derived || direct == nil || !g.Equal(withoutCasts(direct))
			x.accept(c.with(g, !repeats && len(g.Columns()) >= len(c.mask.Columns())), cost)
			return
		}
	}
	why := "it tests values that this step makes"
	switch compute, ok := x.n.Op.(*pipeline.Compute); {
	case ok:
		x.opaque[x.n.ID] = x.opaque[x.n.ID] || slices.Contains(c.mask.Columns(), compute.Name)
	case exposes && !tolerant(c.mask, x.n.Schema):
		x.stop([]conjunct{c}, Stop{At: x.n, Property: pipeline.Raising, Why: couldRaise})
		return
	case len(c.origins) == 1 && c.origins[0] == x.n:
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

const couldRaise = "the test could raise or warn on rows that it does not see now"

func unchanged(mask *pipeline.Expr, cell func(pipeline.Name) *pipeline.Expr) bool {
	return !slices.ContainsFunc(mask.Columns(), func(name pipeline.Name) bool {
		source := cell(name)
		return source == nil || !source.Equal(pipeline.Col(name))
	})
}

// rowCandidates proposes masks for the input of a row-local step, the most selective first.
func rowCandidates(c conjunct, cases []pipeline.Case, schema *pipeline.Schema, exposes bool) []*pipeline.Expr {
	var candidates []*pipeline.Expr
	for _, care := range []caution{exact, inclusive, constantsOnly, verbatim} {
		if c.whole && care != verbatim {
			continue
		}
		var alternatives []*pipeline.Expr
		for _, one := range cases {
			alternatives = append(alternatives, restate(c.mask, one.Cell, schema, care, exposes))
		}
		g := pipeline.Or(alternatives...)
		if c.whole && !g.Equal(alternatives[0]) {
			g = pipeline.True
		}
		if !slices.ContainsFunc(candidates, g.Equal) {
			candidates = append(candidates, g)
		}
		if len(cases) == 1 && g.Equal(c.mask) {
			break
		}
	}
	return candidates
}

// narrowing is the columns that a melt still needs, and the filters that class out the others.
type narrowing struct {
	values  []pipeline.Name
	origins []*pipeline.Node
}

// narrow finds the columns of a melt that give no row that matters, and returns the cases of the others.
func (x *crossing) narrow(melt *pipeline.Melt, cases []pipeline.Case) []pipeline.Case {
	if x.n.Frozen || len(cases) != len(melt.Values) || x.out.allRows() || x.out.none || x.n.Schema.Type(melt.ValueLabel).Dtype == "" ||
		slices.ContainsFunc(x.out.repairs, func(r *pipeline.Repair) bool { return r.Kind != pipeline.KeepAny || len(r.Exprs) > 0 }) {
		return cases
	}
	var found narrowing
	var dropped, kept []pipeline.Case
	f := x.out.mask()
	for i, one := range cases {
		if !pipeline.SameDtype(x.from().Schema.Type(melt.Values[i]), x.n.Schema.Type(melt.ValueLabel)) {
			return cases
		}
		if restate(f, one.Cell, x.from().Schema, verbatim, true).Equal(pipeline.False) {
			dropped = append(dropped, one)
		} else {
			found.values, kept = append(found.values, melt.Values[i]), append(kept, one)
		}
	}
	for _, c := range x.out.rows {
		if slices.Contains(c.mask.Columns(), melt.Variable) {
			found.origins = union(found.origins, c.origins...)
		}
	}
	if len(dropped) > 0 && len(found.values) > 0 && !slices.ContainsFunc(found.origins, func(n *pipeline.Node) bool { return x.skips(LateFilter, n) }) &&
		x.prover.ThroughRows(x.n, dropped, f, pipeline.False) == smt.Proved {
		x.melts[x.n.ID] = found
		return kept
	}
	return cases
}
