package symexec

import (
	"magicpush/pipeline"
	"magicpush/smt"
)

// SameCells proves that, in every row of a table, a column expression gives what the function of an apply returns:
// the same value, and NaN in the same rows. at is the step to name. The dtype is for the caller to answer for.
func (p *Prover) SameCells(table, at *pipeline.Node, call, twin *pipeline.Expr) smt.Verdict {
	r := &run{}
	w := r.anyRow(table)
	var args []cell
	for _, arg := range call.Args {
		args = append(args, r.eval(arg, w))
	}
	function := r.newCall(args, func(leaf *pipeline.Expr) (cell, bool) {
		if leaf.Form == pipeline.Argument {
			return args[leaf.ID], true
		}
		return cell{}, false
	})
	a, b := function.value(call.Func.Result), r.eval(twin, w)
	same := smt.And(smt.Eq(a.null, b.null), smt.Eq(a.none, b.none), smt.Or(a.null, smt.Eq(a.value, b.value)))
	return p.decide("the columns give what the function does", at, r, same).Verdict
}
