package lower

import (
	"slices"

	"magicpush/frontend/pandas"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// function reads a routine's source as that of a script is read.
func (l *lowering) function(routine *rel.Routine, use pandas.FunctionUse) *pipeline.Func {
	use.Source, use.Support, use.Immutable = routine.Source, routine.Support, routine.Immutable
	f, _, err := pandas.Function(l.plan, use)
	if err != nil {
		syntax.Fail(l.at, "%s: %v", routine.Name, err)
	}
	f.Name = routine.Name
	return f
}

// call computes a user's function in a column of its own, once.
func (b *builder) call(hint string, e *rel.Expr) pipeline.Name {
	if at := slices.IndexFunc(b.calls, e.Equal); at >= 0 {
		return pipeline.Name(b.lowered[b.calls[at]].Name)
	}
	defer b.place(e)()
	apply := pipeline.Expr{Form: pipeline.Apply, Name: pipeline.Cells}
	if e.Routine.Remote {
		apply.Name = pipeline.Served
	}
	args, when := e.Args, pipeline.True
	if e.Name == guardedCall {
		args, when = args[:len(args)-1], b.mask(args[len(args)-1], true)
	}
	use := pandas.FunctionUse{Over: apply.Name, Returns: e.Type.Stored()}
	for _, arg := range args {
		// An engine that spreads the rows brings the equal arguments of a server together by their columns.
		value := b.value(arg)
		if value.IsNull() || e.Routine.Remote {
			value = b.inColumn(value, arg.Type)
		}
		apply.Args, use.Takes = append(apply.Args, value), append(use.Takes, arg.Type.Stored())
	}
	if !when.Equal(pipeline.True) || pipeline.ListOf(apply.Args...).Fixed() {
		if when.Fixed() {
			when = b.inColumn(when, rel.True.Type)
		}
		apply.Args, apply.Keywords = append(apply.Args, when), []string{"when"}
	}
	apply.Func = b.function(e.Routine, use)
	name := b.compute(hint, pipeline.New(apply))
	b.remember(e, pipeline.Col(name))
	b.calls = append(b.calls, e)
	return name
}

func (l *lowering) pipe(n *rel.Node) frame {
	b, given := l.from(n.Inputs[0]), n.Inputs[0].Output()
	b.exactly(distinctNames(given), pipeline.Cols(b.namesOf(given)))
	f := l.function(n.Routine, pandas.FunctionUse{Over: "table", Input: b.node.Schema})
	return l.source(n, l.add(&ops.Pipe{Func: f, Columns: declared(n.Columns)}, b.node))
}
