package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// awaitsOthers reports whether callers outside the script may run the function, and that is not yet followed.
func (f *Function) awaitsOthers() bool { return !f.ranForOthers && (f.exposed || !f.called) }

// runForOthers follows a function as a caller outside the script would run it.
func (in *Interpreter) runForOthers(f *Function) {
	if !f.awaitsOthers() || !f.exposed && in.mentionedByUncalled(f) {
		return
	}
	f.ranForOthers = true
	in.statement, in.at = &Statement{Node: f.Node.(python.Stmt)}, f.Node
	start := in.Now()
	values := make([]Value, len(f.params))
	for i, param := range f.params {
		values[i] = in.outsideArgument(f, param)
	}
	if f.Decorated && in.catchesErrors(f) {
		in.guarded++
		defer func() { in.guarded-- }()
	}
	in.arm(pipeline.True, func() bool {
		in.Escape(in.runBody(f, values), "the caller of "+f.Name)
		return true
	})
	in.undo(start)
}

// mentionedByUncalled reports whether another function, which has yet to run for others, may be what calls f.
func (in *Interpreter) mentionedByUncalled(f *Function) bool {
	if f.deferred {
		return false
	}
	f.deferred = true
	return slices.ContainsFunc(in.functions, func(other *Function) bool {
		return other != f && other.awaitsOthers() && slices.Contains(in.symbols.Of(other.Node).Free, f.Name)
	})
}

// catchesErrors reports whether a decorator of f may be one that retries or swallows errors.
func (in *Interpreter) catchesErrors(f *Function) bool {
	return slices.ContainsFunc(f.Node.(*python.FunctionDef).Decorators, func(decorator python.Expr) bool {
		if applied, ok := decorator.(*python.Call); ok {
			decorator = applied.Func
		}
		name, _ := in.LibraryName(decorator)
		return !in.libraryIs(name, PassesErrors)
	})
}

// outsideArgument is what is known of an argument from its annotation or declaration.
func (in *Interpreter) outsideArgument(f *Function, param *python.Param) Value {
	annotation, _ := in.LibraryName(param.Annotation)
	if v := in.host.Parameter(f.Name, param.Name, annotation); v != nil {
		return v
	}
	if words.In(annotation, "builtins.int builtins.float builtins.str builtins.bool") {
		return in.Fresh(pipeline.PyOther) // a single value, though Python does not enforce which
	}
	return &Unknown{Name: param.Name}
}
