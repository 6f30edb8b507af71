package rules

import (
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
	case n.Frozen || n.Guarded:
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
	// The script's own tests come first, since a key set only fits beside a single alternative.
	rows := slices.Clone(d.Rows)
	slices.SortStableFunc(rows, func(a, b demand.Conjunct) int {
		return map[bool]int{true: 1}[a.Mask.Has(pipeline.Members)] - map[bool]int{true: 1}[b.Mask.Has(pipeline.Members)]
	})
	for _, c := range rows {
		if !pl.wanted(ReaderFilter, c) || pl.Skips(ReaderFilter, n) || c.KeyOnly && (!nulls.Equal(pipeline.False) || read.Server != nil) {
			continue
		}
		named := pipeline.MapLiterals(pl.nameable(n, c, read.Knows), read.OfStoredTimes)
		mask := pipeline.MapLiterals(named, func(literal *pipeline.Expr) *pipeline.Expr { return read.Test(literal) })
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
	pl.record(ReaderFilter, n, placed)
	return filtered.Filter
}
