package frameworks

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// wrapper follows the calls of a function through a decorator. A call that shows the decorator to make a
// difference has the script read again, with the function as unknown code.
type wrapper struct {
	model    *Model
	function *interp.Function
	name     string
	role     role
	retries  bool
	// calls holds the runs so far, and shared is set once a cache may hand out one object twice.
	calls  []interp.Watched
	shared bool
}

// Expose allows for code that looks into a cache, or fills it.
func (w *wrapper) Expose() {
	if w.role == remembers && len(w.calls) > 0 {
		w.model.doubt(w.function)
	}
	w.shared = true
}

func (w *wrapper) Call(in *interp.Interpreter, c *interp.Call, body func() interp.Value) interp.Value {
	run := in.Watch(body)
	var same bool
	switch w.role {
	case remembers:
		same = w.remembersNothing(in, c, run)
		w.calls = append(w.calls[:min(len(w.calls), interp.MaxUnrolled)], run)
	case stores:
		same = w.storesNothing(c, run)
	case runs:
		same = w.onlyRuns(c)
		in.RunUnknown(w.name)
	}
	if !same {
		w.model.doubt(w.function)
	}
	return run.Result
}

// remembersNothing reports whether a call gives what it would without the cache: it is the only one, or the
// function is pure and equal arguments are identical. Equal floats need not be, as 0.0 and -0.0 show.
func (w *wrapper) remembersNothing(in *interp.Interpreter, c *interp.Call, run interp.Watched) bool {
	if w.shared || len(w.calls) > 0 && !w.calls[0].ReadsHold() {
		return false
	}
	exact := pipeline.PyText | pipeline.PyMissing
	if len(c.Values()) == 1 && len(c.Positional) == 1 {
		exact |= pipeline.PyInt // which is then a key by itself, and so never equals a float
	}
	_, givesScalar := run.Result.(*pipeline.Expr)
	if givesScalar && run.Pure && !slices.ContainsFunc(c.Values(), func(v interp.Value) bool {
		e, ok := v.(*pipeline.Expr)
		return !ok || e.PyTypes == 0 || !e.PyTypes.Within(exact)
	}) {
		return !slices.ContainsFunc(w.calls, func(earlier interp.Watched) bool { return !earlier.ReadsHold() })
	}
	w.shared = true
	return len(w.calls) == 0 && !in.Context().Repeated && in.Callback() == nil && !in.RunsForOthers() && !w.model.reruns
}

// storesNothing reports whether the stored result is what the function would give now, and skipping it changes nothing.
func (w *wrapper) storesNothing(c *interp.Call, run interp.Watched) bool {
	unhashed := slices.ContainsFunc(w.function.Node.(*python.FunctionDef).Params, func(p *python.Param) bool {
		return strings.HasPrefix(p.Name, "_")
	})
	return !unhashed && !run.Changes && run.ReadsConstants() &&
		!slices.ContainsFunc(c.Values(), func(v interp.Value) bool {
			return !isSingle(v)
		})
}

// onlyRuns reports whether a task or flow is given its arguments as they are, once.
// A flow converts its arguments, and a second try would see what the first did to a frame.
func (w *wrapper) onlyRuns(c *interp.Call) bool {
	if slices.ContainsFunc(c.Keywords, func(arg interp.Argument) bool {
		return words.In(arg.Name, "return_state wait_for")
	}) {
		return false
	}
	return !slices.ContainsFunc(c.Values(), func(v interp.Value) bool {
		return w.name == "prefect.flow" || !isSingle(v) && (w.retries || !interp.IsTable(v))
	})
}

func isSingle(v interp.Value) bool {
	switch v.(type) {
	case *pipeline.Expr, interp.FilePath, interp.WorkingPath:
		return true
	}
	return false
}
