package rules

import (
	"cmp"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
	"magicpush/smt"
)

// filterReader moves the tests that a reader makes as pandas does into it, and returns them or nil.
func (pl *placer) filterReader(n *pipeline.Node, read *ops.Read) *pipeline.Expr {
	d := pl.rows.Of(n)
	if len(d.Rows) == 0 || len(read.Stored) == 0 {
		return nil
	}
	reason := demand.Stop{At: n, Why: read.NoFiltering}
	// A reader can keep the rows with a null, which decide whether ints load as floats.
	nulls := pipeline.False
	hazards := slices.DeleteFunc(read.Hazards(n, d.Required), func(hazard pipeline.Hazard) bool {
		if hazard.Repair != nil {
			nulls = pipeline.Or(nulls, hazard.Repair.Exprs[0])
		}
		return hazard.Repair != nil
	})
	switch {
	case n.Frozen || n.Guarded, pl.Plain && (read.Server != nil || !nulls.Equal(pipeline.False)):
		return nil
	case len(hazards) > 0:
		reason = demand.Stop{At: n, Property: hazards[0].Property, Why: hazards[0].Why, SeenBy: hazards[0].SeenBy}
	case len(d.Repairs) > 0:
		reason = demand.Stop{At: n, Property: demand.RepairedProperty(d.Repairs[0]), Why: "a reader cannot keep other rows too, and " + d.Repairs[0].Why, SeenBy: d.Repairs[0].Node}
	}
	if reason.Why != "" {
		pl.rows.Stop(d.Rows, reason)
		return nil
	}
	filtered, tests := *read, pipeline.True
	if read.Filter != nil {
		tests = read.Filter
	}
	var placed []demand.Conjunct
	// A key set only fits beside a single alternative, so it comes after the plain tests and before the others.
	turn := func(c demand.Conjunct) int {
		switch {
		case c.Mask.Has(pipeline.Members):
			return 1
		case c.Mask.Is("|") && read.Server == nil:
			return 2
		}
		return 0
	}
	rows := slices.Clone(d.Rows)
	keeps := func(c demand.Conjunct) float64 {
		if turn(c) != 1 {
			return 0
		}
		return pl.selectivity(pl.nameable(n, c, read.Knows))
	}
	slices.SortStableFunc(rows, func(a, b demand.Conjunct) int {
		return cmp.Or(turn(a)-turn(b), cmp.Compare(keeps(a), keeps(b)))
	})
	for _, c := range rows {
		if !pl.wanted(ReaderFilter, c) || pl.Skips(ReaderFilter, n) || c.KeyOnly && (!nulls.Equal(pipeline.False) || read.Server != nil) {
			continue
		}
		named := pipeline.MapLiterals(pl.nameable(n, c, read.Knows), read.OfStoredTimes)
		mask := pipeline.MapLiterals(named, func(literal *pipeline.Expr) *pipeline.Expr { return read.Test(literal) })
		if read.Server == nil && tests.Has(pipeline.Members) ||
			pipeline.DNF(pipeline.And(tests, mask), ops.MaxAlternatives) == nil {
			mask = sharedBounds(mask)
		}
		if mask.Has(pipeline.Members) && pl.hasEnoughKeys(read, tests) {
			continue
		}
		all := pipeline.Or(pipeline.And(tests, mask), nulls)
		// Each alternative would look its rows up in a key set again.
		if all.Has(pipeline.Members) && read.Server == nil && (len(pipeline.DNF(all, ops.MaxAlternatives)) > 1 || read.Applies != nil && len(pipeline.DNF(read.Applies, ops.MaxAlternatives)) > 1) {
			continue
		}
		if mask.Fixed() || pipeline.DNF(all, ops.MaxAlternatives) == nil || pl.hopeful.Hold(n, pipeline.Or(mask, nulls)) || pl.Prover.Implies(n, named, mask) != smt.Proved {
			continue
		}
		tests, filtered.Filter, n.Op = pipeline.And(tests, mask), all, &filtered
		placed = append(placed, c)
	}
	pl.record(ReaderFilter, n, tests, placed)
	return filtered.Filter
}

// hasEnoughKeys reports whether one more key set is better tested below a reader. That would look up every row of the
// file in it, though its other tests leave few.
func (pl *placer) hasEnoughKeys(read *ops.Read, tests *pipeline.Expr) bool {
	made := pipeline.And(tests, cmp.Or(read.Applies, pipeline.True))
	return read.Server == nil && made.Has(pipeline.Members) && pl.selectivity(made) <= fewRows
}

// sharedBounds weakens alternatives to the loosest of each bound on a number that they all have.
func sharedBounds(mask *pipeline.Expr) *pipeline.Expr {
	if !mask.Is("|") {
		return mask
	}
	bound := func(test *pipeline.Expr) (float64, bool) {
		if !test.IsComparison() || test.Is("==") || test.Is("!=") || test.Args[1].IsNamed() {
			return 0, false
		}
		return test.Args[1].Number()
	}
	var shared []*pipeline.Expr
	for _, loosest := range pipeline.Conjuncts(mask.Args[0]) {
		limit, inAll := bound(loosest)
		for _, arm := range mask.Args[1:] {
			inAll = inAll && slices.ContainsFunc(pipeline.Conjuncts(arm), func(test *pipeline.Expr) bool {
				other, ok := bound(test)
				if ok = ok && test.Name == loosest.Name && test.Args[0].Equal(loosest.Args[0]); ok &&
					(other > limit) == (test.Name[0] == '<') {
					loosest, limit = test, other
				}
				return ok
			})
		}
		if inAll {
			shared = append(shared, loosest)
		}
	}
	return pipeline.And(shared...)
}
