package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

func (in *Interpreter) swallows(handler *python.Handler) bool {
	return symtable.Swallows(in.File(), in.LibraryName, handler)
}

func (in *Interpreter) try(s *python.Try) bool {
	handlers := make([]func() bool, len(s.Handlers))
	for i, handler := range s.Handlers {
		handlers[i] = func() bool {
			if handler.Name != "" {
				in.BindName(handler.Name, &Unknown{Tame: true})
			}
			return in.block(handler.Body)
		}
	}
	earlier, start, raises, stretch := in.earlyExits(), in.Now(), in.raises, in.stretch
	body, afterwards := func() bool { return in.block(s.Body) }, func() bool { return in.block(s.Else) }
	continues := in.attempt("try", body, afterwards, handlers, slices.ContainsFunc(s.Handlers, in.swallows))
	if len(s.Finally) == 0 {
		return continues
	}
	end := in.Now()
	if in.raises != raises || in.stretch != stretch || in.guarded > 0 {
		// The block also runs on the way to an exit, or to a handler further out.
		in.interrupted(start)
		in.arm(in.Fresh(pipeline.PyBool), func() bool { in.block(s.Finally); return false })
	}
	for i, exits := range in.earlyExits() {
		for j := len(earlier[i]); j < len(exits); j++ {
			// The block also runs on each path that left early.
			in.Undo(exits[j].Time)
			count := len(slices.Concat(in.earlyExits()...))
			in.arm(in.Fresh(pipeline.PyBool), func() bool { return in.block(s.Finally) })
			if len(slices.Concat(in.earlyExits()...)) > count {
				in.Refuse("a finally block overrides a return, a break or a continue")
			}
			exits[j].Time = in.Now()
		}
	}
	in.Undo(end)
	return continues && in.block(s.Finally)
}

// earlyExits lists the returns of the running function, and the breaks and continues of the running loop.
func (in *Interpreter) earlyExits() [][]Path {
	if in.frame.loop == nil {
		return [][]Path{in.frame.returns}
	}
	return [][]Path{in.frame.returns, in.frame.loop.exits}
}

// attempt runs a body that may stop at any point, after which one of the handlers runs.
func (in *Interpreter) attempt(kind string, body, afterwards func() bool, handlers []func() bool, swallows bool) bool {
	if len(handlers) == 0 {
		return body()
	}
	if in.callback == nil {
		in.Gap("a " + kind + " is not part of a plan")
	}
	start, unguard := in.Now(), func() {}
	var paths []Path
	var end int
	succeeds := in.Fresh(pipeline.PyBool)
	if swallows {
		unguard = in.guard("the " + kind + " on " + in.Position().Where())
	}
	if in.arm(succeeds, func() bool {
		continues := body()
		unguard()
		end = in.Now()
		return continues && afterwards()
	}) {
		paths = append(paths, Path{Time: in.Now(), Condition: succeeds})
	}
	for _, handler := range handlers {
		in.Undo(end)
		in.interrupted(start)
		if taken := in.Fresh(pipeline.PyBool); in.arm(taken, handler) {
			paths = append(paths, Path{Time: in.Now(), Condition: taken})
		}
	}
	if len(paths) == 0 {
		return false
	}
	in.Join(start, paths)
	return true
}

// guard says that some code may catch errors, until the result is called.
func (in *Interpreter) guard(catcher string) (end func()) {
	guarded, outer := in.guarded, in.catcher
	in.guarded, in.catcher = guarded+1, catcher
	return func() { in.guarded, in.catcher = guarded, outer }
}

// interrupted gives every cell any of the values that it has had since a time.
func (in *Interpreter) interrupted(start int) {
	cells := in.Touched(start)
	values := make([]Value, len(cells))
	j := &joiner{Interpreter: in}
	for i, c := range cells {
		j.paths = []Path{{Time: start, Condition: in.Fresh(pipeline.PyBool)}}
		for _, change := range c.History {
			if change.Time >= start {
				j.paths = append(j.paths, Path{Time: change.Time + 1, Condition: in.Fresh(pipeline.PyBool)})
			}
		}
		var held []Value
		for _, path := range j.paths {
			if v := c.At(path.Time); v != nil && !scalar.Is(v, nil) && !slices.Contains(held, v) {
				held = append(held, v)
			}
		}
		if len(held) > 1 && slices.ContainsFunc(held, IsTable) {
			values[i] = &Either{Values: held}
		} else {
			values[i] = j.values(func(path Path) Value { return c.At(path.Time) })
		}
	}
	for i, c := range cells {
		if doubtful := c.Born < start && c.SurelyAt(start) == nil; values[i] != c.Value || doubtful {
			in.SetMaybe(c, values[i], doubtful)
		}
	}
}
