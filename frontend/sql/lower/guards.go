package lower

import (
	"slices"

	"magicpush/frontend/sql/rel"
)

// A column is computed for all rows at once, but CASE, COALESCE, AND and OR skip an operand in some.
// CASE WHEN b <> 0 THEN a / b END must not fail, so such an operation gets a null in the rows that skip it.

// guardedCall is the Name of a call whose last argument picks its rows.
const guardedCall = "guarded"

var overflowing = []string{"sql.add", "sql.subtract", "sql.multiply"}

func needsGuard(e *rel.Expr) bool { return e.MayFail() || slices.Contains(overflowing, e.Op) }

func notTrue(test *rel.Expr) *rel.Expr { return rel.Negate(rel.Test(rel.IsTrue, test)) }

// guarded is e for the rows in which a test is true. In the others it may be anything, and does not fail.
func guarded(e, rows *rel.Expr) *rel.Expr {
	if !e.Has(needsGuard) {
		return e
	}
	args := make([]*rel.Expr, len(e.Args))
	reached := rows
	for i, arg := range e.Args {
		args[i] = guarded(arg, reached)
		switch e.Op {
		case rel.Case:
			reached = rel.All(rows, []*rel.Expr{args[0], notTrue(args[0])}[min(i, 1)])
		case rel.And:
			reached = rel.All(reached, notTrue(rel.Negate(args[i])))
		case rel.Or:
			reached = rel.All(reached, notTrue(args[i]))
		case rel.Coalesce:
			reached = rel.All(reached, rel.Test(rel.IsNull, args[i]))
		}
	}
	e = e.WithArgs(args...)
	switch {
	case !needsGuard(e) || rows.Equal(rel.True):
	case e.Op == rel.Call:
		e.Args, e.Name = append(args, rows), guardedCall
	case e.Op == "sql.single":
		args[1] = rel.Only(rows, args[1])
	default:
		i := max(slices.IndexFunc(args, func(arg *rel.Expr) bool { return arg.Op != rel.Constant }), 0)
		args[i] = rel.Only(rows, args[i])
	}
	return e
}
