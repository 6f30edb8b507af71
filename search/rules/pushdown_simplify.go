package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/search/demand"
	"magicpush/smt"
)

// maxSimplified bounds the masks whose parts the solver is asked about.
const maxSimplified = 24

// simplified drops the parts of a mask that make no difference, the innermost first.
func (pl *placer) simplified(n *pipeline.Node, mask *pipeline.Expr) *pipeline.Expr {
	mask = pipeline.Normal(mask)
	if count := len(shortenings(mask)); count < 2 || count > maxSimplified {
		return mask
	}
	if mask.Is("|") && pl.Prover.Implies(n, pipeline.True, mask) == smt.Proved {
		return pipeline.True
	}
	for tried := 0; tried < len(shortenings(mask)); tried++ {
		shorter := shortenings(mask)[tried]
		f, g := mask, shorter.mask
		if shorter.weaker {
			f, g = g, f
		}
		if shorter.overlaps && pl.Prover.Implies(n, f, g) == smt.Proved {
			mask, tried = shorter.mask, -1
		}
	}
	return mask
}

// dropsOnlyNulls reports whether a mask keeps every row that has its values, and so nearly all.
func dropsOnlyNulls(mask *pipeline.Expr) bool {
	return pipeline.Weaken(mask, func(literal *pipeline.Expr) bool { return !literal.Is("notna") }).Equal(pipeline.True)
}

// shortening is a mask less one operand of an & or an |.
type shortening struct {
	mask *pipeline.Expr
	// weaker is set when it keeps more rows, and overlaps when the rest tests a column of that operand too.
	weaker, overlaps bool
}

func shortenings(mask *pipeline.Expr) []shortening {
	var all []shortening
	var visit func(e *pipeline.Expr, rebuild func(*pipeline.Expr) *pipeline.Expr)
	visit = func(e *pipeline.Expr, rebuild func(*pipeline.Expr) *pipeline.Expr) {
		if !e.Is("&") && !e.Is("|") || len(all) > maxSimplified {
			return
		}
		join := pipeline.And
		if e.Is("|") {
			join = pipeline.Or
		}
		for i, arg := range e.Args {
			visit(arg, func(part *pipeline.Expr) *pipeline.Expr {
				return rebuild(join(slices.Replace(slices.Clone(e.Args), i, i+1, part)...))
			})
		}
		for i, arg := range e.Args {
			rest := rebuild(join(slices.Delete(slices.Clone(e.Args), i, i+1)...))
			all = append(all, shortening{rest, e.Is("&"), demand.ShareColumns(arg, rest)})
		}
	}
	visit(mask, func(whole *pipeline.Expr) *pipeline.Expr { return whole })
	return all
}
