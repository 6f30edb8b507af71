package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// Wrapper stands between a decorated function and its callers.
type Wrapper interface {
	// Call makes one call, of which body runs the function.
	Call(in *Interpreter, c *Call, body func() Value) Value
	// Expose is called when code that is not followed gets the function.
	Expose()
}

// Watched is what one piece of code has done.
type Watched struct {
	Result Value
	// Changes is set if it changed what existed before, and Pure if it had no effect at all.
	Changes, Pure bool
	reads         []Read
	began         int
}

// Watch runs some code.
func (in *Interpreter) Watch(code func() Value) Watched {
	w, effects, reads := Watched{began: in.Now()}, in.effects, len(in.Reads)
	w.Result = code()
	w.reads = slices.DeleteFunc(slices.Clone(in.Reads[min(reads, len(in.Reads)):]), func(r Read) bool {
		return r.Cell.Born >= w.began
	})
	w.Changes = in.ChangedSince(w.began)
	w.Pure = !w.Changes && in.effects == effects
	return w
}

// ReadsHold reports whether all that the code read from outside is as it was.
func (w Watched) ReadsHold() bool {
	return !slices.ContainsFunc(w.reads, func(r Read) bool {
		d, isData := r.Value.(*Data)
		return r.Cell.Volatile || r.Cell.Value != r.Value || isData && d.ChangedAt > w.began
	})
}

// ReadsConstants reports whether it read no table from outside, and no value that only the running script knows.
func (w Watched) ReadsConstants() bool {
	return !slices.ContainsFunc(w.reads, func(r Read) bool {
		e, isScalar := r.Value.(*pipeline.Expr)
		d, isData := r.Value.(*Data)
		return IsTable(r.Value) || isScalar && e.Has(pipeline.Variable, pipeline.Result) || isData &&
			d.Kind != "pattern"
	})
}

// handOver unsets the variables that a wrapper only passes on, so that they are no second name for a table.
func (in *Interpreter) handOver(call *python.Call) {
	if f := in.frame.function; f != nil && f.Body != nil && !f.topLevel() && in.callback == nil {
		for _, name := range symtable.LastPassed(f.Body, in.statement.Node, call) {
			c := in.frame.scope.Cell(name)
			if holds := append([]Value{c.Value}, in.Parts(c.Value)...); in.frame.scope.Owner(name) == in.frame.scope &&
				!c.Exposed && slices.ContainsFunc(holds, IsTable) {
				in.Set(c, nil)
			}
		}
	}
}
