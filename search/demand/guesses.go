package demand

import (
	"slices"

	"magicpush/pipeline"
)

// reliance is how far a test rests on the kinds that were guessed from a sample.
type reliance uint8

const (
	// vouched: where a guess is wrong, the script raises as the test would.
	vouched reliance = iota
	// vouchedByRows: the same, but only because a function of the script meets a row.
	vouchedByRows
	// guessed: the test may raise where the script does not, so it runs under a guard.
	guessed
)

// relianceAbove is that of a test g, which stands for f above a row-local step.
func relianceAbove(n *pipeline.Node, f, g *pipeline.Expr, cases []pipeline.Case, stacks bool) reliance {
	schema := n.Inputs[cases[0].Input].Schema
	var evaluated, confirmed []pipeline.Name
	for _, literal := range pipeline.Literals(f) {
		for _, one := range cases {
			if direct := literal.Substitute(one.Cell); direct != nil {
				evaluated = append(evaluated, direct.Guesses(schema)...)
				direct.Each(func(part *pipeline.Expr) { confirmed = append(confirmed, part.Confirms()...) })
			}
		}
	}
	most := vouched
	for _, name := range g.Guesses(schema) {
		// A word spoils numbers for good, but an empty column becomes text beside one that has some.
		switch numeric := schema.Type(name).Kind.Numeric(); {
		case slices.Contains(evaluated, name) && (numeric || !stacks && len(cases) == 1):
		case !slices.Contains(confirmed, name), schema.Type(name).NeedsRow:
			return guessed
		case !numeric:
			most = vouchedByRows
		}
	}
	return most
}

// relyingOnGuesses is c for a mask that the script does not evaluate in any form.
func relyingOnGuesses(c Conjunct, schema *pipeline.Schema) Conjunct {
	if len(c.Mask.Guesses(schema)) > 0 {
		c.reliance = guessed
	}
	return c
}

// KindGuard is the repair that checks the guesses of the placed tests, or nil.
func KindGuard(placed []Conjunct, mask *pipeline.Expr, schema *pipeline.Schema) *pipeline.Repair {
	var columns []pipeline.Name
	for _, c := range placed {
		if c.reliance == guessed {
			columns = pipeline.Union(columns, c.Mask.Guesses(schema)...)
		}
	}
	needed := mask.Guesses(schema)
	if columns = slices.DeleteFunc(columns, func(name pipeline.Name) bool { return !slices.Contains(needed, name) }); len(columns) == 0 {
		return nil
	}
	guard := &pipeline.Repair{Kind: pipeline.CheckKinds, Why: "another day's file may have an empty column, or a word among the numbers"}
	mask.Each(func(part *pipeline.Expr) {
		if name, ok := part.Column(); ok && slices.Contains(columns, name) && !slices.ContainsFunc(guard.Exprs, part.Equal) {
			guard.Exprs = append(guard.Exprs, part)
		}
	})
	return guard
}

// withKindsChecked adds the guard that repairs need where the script may not evaluate what they do.
func withKindsChecked(repairs []*pipeline.Repair, schema *pipeline.Schema) []*pipeline.Repair {
	for _, repair := range repairs {
		guard := &pipeline.Repair{Kind: pipeline.CheckKinds, Node: repair.Node, Why: repair.Why}
		guard.Exprs = pipeline.Cols(Reads(repair).Guesses(schema))
		if len(guard.Exprs) > 0 && !slices.ContainsFunc(repairs, func(other *pipeline.Repair) bool { return SameRepair(guard, other) }) {
			repairs = append(slices.Clip(repairs), guard)
		}
	}
	return repairs
}
