package symexec

import (
	"fmt"
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
)

// sqlCall is a function with SQL's meaning. Its columns keep their dtypes, and all their nulls are alike.
func (r *run) sqlCall(e *pipeline.Expr, w *row) cell {
	t := e.TypeIn(w.schema)
	args := make([]cell, len(e.Args))
	for i, arg := range e.Args {
		args[i] = r.eval(arg, w)
	}
	first, last := args[0], args[len(args)-1]
	otherKind := func(c cell) bool { return c.t.Kind != t.Kind }
	switch {
	case t.Kind == pipeline.Unknown:
	case e.Is("sql.holds"):
		return boolCell(first.truthy())
	case (e.Is("sql.nullable") || e.Is("sql.constant")) && !otherKind(first):
		return retyped(first, t)
	case e.Is("sql.truth") && len(args) == 2:
		c := retyped(boolCell(first.truthy()), t)
		c.null = smt.Not(smt.Or(first.truthy(), last.truthy()))
		return c
	case e.Is("sql.case") && len(args) == 3 && !slices.ContainsFunc(args[1:], otherKind):
		return retyped(pick(first.truthy(), args[1], last), t)
	case e.Is("sql.when") && len(args) == 2:
		last.null = smt.Or(last.null, smt.Not(first.truthy()))
		return retyped(last, t)
	case e.Is("sql.coalesce") && !slices.ContainsFunc(args, otherKind):
		for _, arg := range slices.Backward(args[:len(args)-1]) {
			last = pick(arg.null, last, arg)
		}
		return retyped(last, t)
	}
	var identities, nulls []*smt.Term
	for _, arg := range args {
		// A mask does not change what a function gives.
		if arg.t.Kind == pipeline.Int || arg.t.Kind == pipeline.Bool {
			arg.form = smt.Zero
		}
		identities, nulls = append(identities, arg.identity()...), append(nulls, arg.null)
	}
	unsure := t
	unsure.NotNull = t.Logic == pipeline.NaNLogic && t.Kind == pipeline.Bool
	c := uninterpreted(fmt.Sprint(e.Name, " ", t.Kind, len(args)), unsure, identities, nil)
	switch {
	case !e.NullOnlyWithArguments():
	case t.Kind == pipeline.Float:
		c.null = smt.Or(c.null, smt.Or(nulls...))
	default:
		c.null = smt.Or(nulls...)
	}
	return retyped(c, t)
}

// retyped is the same value in a column of a SQL type.
func retyped(c cell, t pipeline.Type) cell {
	out := known(c.value, t)
	out.null, out.na = c.null, smt.Bool(t.Logic == pipeline.NALogic)
	if t.Kind == pipeline.Float || t.Kind == pipeline.List || t.Kind == pipeline.Unknown {
		out.form = c.form
	}
	return out
}

// keptAs lists the Python types whose values a column of each kind takes as they are.
var keptAs = map[pipeline.Kind]pipeline.PyTypes{
	pipeline.Int: pipeline.PyInt, pipeline.Float: pipeline.PyNumeric, pipeline.Bool: pipeline.PyBool,
	pipeline.Text: pipeline.PyText,
}

// applyToCells is a call of a function of a SQL query.
func (r *run) applyToCells(e *pipeline.Expr, w *row) cell {
	t, name := e.TypeIn(w.schema), fmt.Sprint("function ", e.Func.ID)
	var args []cell
	for _, arg := range e.Positional() {
		c := r.eval(arg, w)
		c.none, c.na = c.null, smt.False
		args = append(args, c)
	}
	running := r.newCall(args, func(leaf *pipeline.Expr) (cell, bool) {
		if leaf.Form == pipeline.Argument {
			return args[leaf.ID], true
		}
		return cell{}, false
	})
	var c cell
	switch result := e.Func.Result; {
	case !e.Func.Pure:
		c = column(r.name(name), name, t)
	case result == nil || len(e.Func.Body) > 0 || !result.PyTypes.Within(keptAs[t.Kind]|pipeline.PyNone):
		c = uninterpreted(name, t, running.given, nil)
	default:
		if c = running.value(result); t.Kind == pipeline.Float {
			c.value = r.toFloat(c)
		}
	}
	if when := e.Keyword("when"); when != nil {
		c.null = smt.Or(c.null, smt.Not(r.passes(when, w)))
	}
	return retyped(c, t)
}
