package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// awaitsOthers reports whether callers outside the script may run the function, and that is not yet followed.
func (in *Interpreter) awaitsOthers(f *Function) bool {
	called := f.called
	if in.project != nil {
		called = in.project.called[f.Node]
	}
	return !f.ranForOthers && (f.exposed || !called)
}

// runForOthers follows a function as a caller outside the script would run it.
func (in *Interpreter) runForOthers(f *Function) {
	if !in.awaitsOthers(f) || !f.exposed && in.mentionedByUncalled(f) {
		return
	}
	f.ranForOthers = true
	in.enter(f.program)
	in.statement, in.frame.scope = &Statement{Node: f.Node.(python.Stmt)}, f.Scope.Module()
	in.locate(f.Node)
	start := in.Now()
	values := make([]Value, len(f.params))
	for i, param := range f.params {
		if values[i] = in.host.Parameter(f, param, f.defaults[i]); values[i] == nil {
			values[i] = &Unknown{Name: param.Name}
		}
	}
	if in.host.MayCatch(f) {
		defer in.guard("a decorator of " + f.Name)()
	}
	in.arm(pipeline.True, func() bool {
		if result := in.runBody(f, values); f.exposed || !f.topLevel() || !in.host.Receive(f, result) {
			in.Escape(result, "the caller of "+f.Name)
		}
		return true
	})
	in.Undo(start)
}

// mentionedByUncalled reports whether another function, which has yet to run for others, may be what calls f.
func (in *Interpreter) mentionedByUncalled(f *Function) bool {
	if f.deferred {
		return false
	}
	f.deferred = true
	return slices.ContainsFunc(in.functions, func(other *Function) bool {
		return other != f && in.awaitsOthers(other) && slices.Contains(in.symbols.Of(other.Node).Free, f.Name)
	})
}

// RunsForOthers reports whether the running code has a caller outside the script, which may call it many times.
func (in *Interpreter) RunsForOthers() bool { return in.generic }

// ParameterNames lists them in order.
func (f *Function) ParameterNames() (names []string) {
	for _, param := range f.params {
		names = append(names, param.Name)
	}
	return names
}
