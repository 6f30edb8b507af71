package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// comprehension builds a list, set or dict. A generator is taken as a list.
func (in *Interpreter) comprehension(e *python.Comprehension) Value {
	if e.Kind == python.GeneratorExp && in.statement.consumed != e {
		// It runs whenever something asks for its next item.
		in.exposeFunction(&Function{Node: e, Name: "of a generator", Scope: in.frame.scope})
		return in.CallUnknown("a generator", &Call{})
	}
	source := in.Eval(e.Clauses[0].Iter)
	if result := in.host.Comprehend(source, e); result != nil {
		return result
	}
	return in.collect(e, in.Iterate(source))
}

func isGenerator(e python.Expr) bool {
	comprehension, ok := e.(*python.Comprehension)
	return ok && comprehension.Kind == python.GeneratorExp
}

// partlyRun evaluates a generator that may be left after any item.
func (in *Interpreter) partlyRun(e python.Expr) (arg Argument) {
	start := in.Now()
	in.arm(in.Fresh(pipeline.PyBool), func() bool { arg = in.Argument(e); return true })
	if slices.ContainsFunc(in.Touched(start), func(c *Cell) bool { return c.Born < start }) {
		in.Gap("only the running script decides how far this generator runs")
		in.interrupted(start)
	}
	return arg
}

func (in *Interpreter) collect(e *python.Comprehension, over *Sequence) Value {
	kind := "list"
	if e.Kind == python.SetComp {
		kind = "set"
	}
	result, table := in.NewList(kind), in.NewDict(&Entries{})
	in.RunClauses(e, over, func() {
		if e.Unpacks() {
			in.unpackInto(result, table, e.Elt)
		} else if e.Kind == python.DictComp {
			key := in.Argument(e.Key)
			in.setItem(table, key, in.Argument(e.Elt), nil)
		} else {
			in.Append(result, in.Argument(e.Elt).Value)
		}
	})
	if e.Kind == python.DictComp {
		return table
	}
	return result
}

// DictFrom is dict(pairs) for a list, or for what zip or enumerate gives.
func (in *Interpreter) DictFrom(pairs *Sequence) *Dict {
	table := in.NewDict(&Entries{})
	in.Loop(pairs, func(item Value) bool {
		pair, known := in.KnownItems(item)
		if !known || len(pair) != 2 {
			pair = []Value{in.CallUnknown("dict", CallWith(item)), &Unknown{}}
		}
		in.setItem(table, Argument{Value: pair[0]}, Argument{Value: pair[1]}, nil)
		return true
	}, func() bool { return true })
	return table
}

// unpackInto adds the items of *iterable to a list, or those of **mapping to a dict.
func (in *Interpreter) unpackInto(l *List, d *Dict, e python.Expr) {
	if star, ok := e.(*python.Starred); ok {
		in.Extend(l, in.Eval(star.Value))
	} else {
		in.Set(d.Content, in.withEntriesOf(in.Entries(d), in.Eval(e)))
	}
}

// RunClauses calls emit, in the comprehension's own scope, for each item that passes its clauses.
func (in *Interpreter) RunClauses(e *python.Comprehension, first *Sequence, emit func()) {
	frame, outer := in.frame, in.frame.scope
	frame.scope = in.innerScope(outer, in.symbols.Of(e))
	frame.inFlight = append(frame.inFlight, &class{scope: outer})
	defer func() { frame.scope, frame.inFlight = outer, frame.inFlight[:len(frame.inFlight)-1] }()
	proceed := func() bool { return true }
	var run func(clauses []*python.Clause, over *Sequence)
	run = func(clauses []*python.Clause, over *Sequence) {
		in.Loop(over, func(item Value) bool {
			in.bindItem(clauses[0].Target, item)
			var test func(conditions []python.Expr) bool
			test = func(conditions []python.Expr) bool {
				switch {
				case len(conditions) > 0:
					in.listing++
					condition := in.Truth(in.Eval(conditions[0]))
					in.listing--
					in.branches(condition, func() bool { return test(conditions[1:]) }, proceed)
				case len(clauses) > 1:
					run(clauses[1:], in.Iterate(in.Eval(clauses[1].Iter)))
				default:
					emit()
				}
				return true
			}
			return test(clauses[0].Ifs)
		}, proceed)
	}
	run(e.Clauses, first)
}
