package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// awaitsOthers reports whether callers outside the script may run the function, and that is not yet followed.
func (f *function) awaitsOthers() bool { return !f.ranForOthers && (f.exposed || !f.called) }

// runForOthers follows a function as a caller outside the script would run it.
func (in *interpreter) runForOthers(f *function) {
	if !f.awaitsOthers() || !f.exposed && in.mentionedByUncalled(f) {
		return
	}
	f.ranForOthers = true
	in.statement, in.at = &statementRun{node: f.node.(python.Stmt)}, f.node
	start := in.now()
	values := make([]value, len(f.params))
	for i, param := range f.params {
		values[i] = in.outsideArgument(f, param)
	}
	if f.decorated && in.catchesErrors(f) {
		in.guarded++
		defer func() { in.guarded-- }()
	}
	in.arm(pipeline.True, func() bool {
		in.escape(in.runBody(f, values), "the caller of "+f.name)
		return true
	})
	in.undo(start)
}

// mentionedByUncalled reports whether another function, which has yet to run for others, may be what calls f.
func (in *interpreter) mentionedByUncalled(f *function) bool {
	if f.deferred {
		return false
	}
	f.deferred = true
	return slices.ContainsFunc(in.functions, func(other *function) bool {
		return other != f && other.awaitsOthers() && slices.Contains(in.bindingsOf(other.node).free, f.name)
	})
}

// catchesErrors reports whether a decorator of f may be one that retries or swallows errors.
func (in *interpreter) catchesErrors(f *function) bool {
	return slices.ContainsFunc(f.node.(*python.FunctionDef).Decorators, func(decorator python.Expr) bool {
		if applied, ok := decorator.(*python.Call); ok {
			decorator = applied.Func
		}
		name, _ := in.libraryName(decorator)
		root, _, _ := strings.Cut(name, ".")
		return !words.In(root, "functools click typer streamlit pytest")
	})
}

// outsideArgument is what is known of an argument from its annotation or declaration.
func (in *interpreter) outsideArgument(f *function, param *python.Param) value {
	schema := pipeline.Unmodelled()
	annotation, _ := in.libraryName(param.Annotation)
	if declared, ok := in.Surroundings.Parameter(f.name, param.Name); ok {
		schema = reader.DeclaredSchema(declared)
	} else if annotation != "pandas.DataFrame" {
		if words.In(annotation, "builtins.int builtins.float builtins.str builtins.bool") {
			return in.fresh(pipeline.PyOther) // a single value, though Python does not enforce which
		}
		return &unknown{name: param.Name}
	}
	t := in.newTable(viewOf(in.add(&ops.Param{Name: param.Name, Schema: schema})))
	t.escaped, t.epoch = true, in.epoch
	return t
}
