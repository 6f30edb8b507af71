package fold

import (
	"cmp"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// accumulator is sum, any, all, max, min, len or next, taking in one value at a time.
type accumulator struct {
	*interp.Interpreter
	name  string
	total *interp.Cell
	// found is set for next, and holds whether it has its item.
	found *interp.Cell
}

// newAccumulator starts one. With lazy set, over gives no further item once the answer is known.
func newAccumulator(in *interp.Interpreter, name string, over *interp.Sequence, lazy bool) *accumulator {
	start := map[string]*pipeline.Expr{"sum": pipeline.Const(int64(0)), "len": pipeline.Const(int64(0)), "any": pipeline.False, "all": pipeline.True}[name]
	if start == nil {
		start = scalar.None
	}
	a := &accumulator{Interpreter: in, name: name, total: in.NewCell(start)}
	if name == "next" {
		a.found = in.NewCell(pipeline.False)
	}
	if next := over.Next; lazy && words.In(name, "any all next") {
		over.Next = func() interp.Value {
			decided := cmp.Or(a.found, a.total).Value.(*pipeline.Expr)
			if name == "all" {
				decided = scalar.Not(decided)
			}
			in.ContinueIf(decided)
			return next()
		}
	}
	return a
}

func (a *accumulator) add(v interp.Value) {
	total := a.Get(a.total).(*pipeline.Expr)
	item, isScalar := v.(*pipeline.Expr)
	switch {
	case a.name == "len":
		a.Consume(v)
		total = a.Arithmetic("+", total, pipeline.Const(int64(1)))
	case a.name == "next" && isScalar:
		total = pipeline.If(a.Get(a.found).(*pipeline.Expr), total, item)
		a.Set(a.found, pipeline.True)
	case a.name == "any":
		total = pipeline.If(total, pipeline.True, a.Truth(v))
	case a.name == "all":
		total = pipeline.If(total, a.Truth(v), pipeline.False)
	case !isScalar || item.PyTypes&(pipeline.PyNone|pipeline.PyOther) != 0:
		a.Consume(v)
		total = a.Unmodelled(pipeline.PyOther)
	case a.name == "sum" && item.PyTypes.Within(pipeline.PyInt|pipeline.PyBool):
		total = a.Arithmetic("+", total, item)
	case a.name == "sum":
		// Python rounds a sum of floats by all its terms, so the state stands for their list.
		total = pipeline.Py("append", item.PyTypes|pipeline.PyInt, total, item)
	default:
		best := a.Compute(a.name, item.PyTypes, total, item)
		a.Callback().Steps = a.Callback().Steps[:len(a.Callback().Steps)-1]
		total = pipeline.If(pipeline.Py("is None", pipeline.PyBool, total), item, best)
	}
	a.Set(a.total, total)
}

// result is the value after the last item. fallback is the default of max and min, or nil.
func (a *accumulator) result(fallback *pipeline.Expr) interp.Value {
	total := a.total.Value.(*pipeline.Expr)
	if a.name != "max" && a.name != "min" {
		return total
	}
	empty := pipeline.Py("is None", pipeline.PyBool, total)
	found := pipeline.Py("if", total.PyTypes&^pipeline.PyNone, empty, total, total)
	if fallback != nil {
		return pipeline.If(empty, fallback, found)
	}
	a.MayFail(pipeline.If(empty, a.Fresh(pipeline.PyOther), scalar.None))
	return found
}

// Comprehension runs an accumulator on a comprehension in a function of a group, or returns nil.
func Comprehension(in *interp.Interpreter, begin Begin, callee string, e *python.Call) interp.Value {
	name, isBuiltin := strings.CutPrefix(callee, "builtins.")
	items, ok := e.Args[0].(*python.Comprehension)
	if !ok || !in.InGroupCallback() || !isBuiltin || !words.In(name, "sum any all max min len next") {
		return nil
	}
	var otherwise python.Expr
	if name == "next" && len(e.Args) == 2 {
		otherwise = e.Args[1]
	} else if len(e.Keywords) > 0 && e.Keywords[0].Name == "default" {
		otherwise = e.Keywords[0].Value
	}
	lazy, otherArguments := items.Kind == python.GeneratorExp, len(e.Args)+len(e.Keywords) > 1 || name == "next"
	if otherwise != nil {
		otherArguments = len(e.Args)+len(e.Keywords) > 2
	}
	if !lazy && items.Kind != python.ListComp || items.Unpacks() || otherArguments {
		return nil
	}
	var fallback *pipeline.Expr
	trial := in.Checkpoint()
	over := in.Iterate(in.Eval(items.Clauses[0].Iter))
	if otherwise != nil {
		fallback, _ = in.Eval(otherwise).(*pipeline.Expr)
	}
	if foldable(in, begin, over) == nil || otherwise != nil && fallback == nil {
		in.Restore(trial)
		return nil
	}
	a := newAccumulator(in, name, over, lazy)
	if name == "next" {
		in.Set(a.total, fallback)
	}
	in.RunClauses(items, over, func() { a.add(in.Eval(items.Elt)) })
	return a.result(fallback)
}

// Values is sum, any, all, max or min of a table's values in a function of a group, or nil.
func Values(in *interp.Interpreter, name string, t interp.Table) interp.Value {
	if !in.InGroupCallback() {
		return nil
	}
	over := in.Iterate(t)
	a := newAccumulator(in, name, over, true)
	in.Loop(over, func(item interp.Value) bool { a.add(item); return true }, func() bool { return true })
	return a.result(nil)
}
