package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// unrelatedErrors are those that no change of rows or columns can cause or prevent.
var unrelatedErrors = words.Of(`FileNotFoundError FileExistsError PermissionError IsADirectoryError OSError IOError ImportError
	ModuleNotFoundError KeyboardInterrupt SystemExit TimeoutError ConnectionError`)

// swallows reports whether a handler lets the script succeed after an error that the data may cause.
func (in *Interpreter) swallows(handler *python.Handler) bool {
	types := []python.Expr{handler.Type}
	if tuple, ok := handler.Type.(*python.Tuple); ok {
		types = tuple.Elts
	}
	if !slices.ContainsFunc(types, func(t python.Expr) bool {
		name, ok := in.LibraryName(t)
		return !ok || !unrelatedErrors[strings.TrimPrefix(name, "builtins.")]
	}) {
		return false
	}
	leaves := false
	for _, stmt := range handler.Body {
		python.Walk(stmt, func(n python.Node) bool {
			switch n.(type) {
			case *python.Return, *python.Continue, *python.Break:
				leaves = true
			}
			return true
		})
	}
	switch last := handler.Body[len(handler.Body)-1].(type) {
	case *python.Raise:
		return leaves || last.Exc != nil && strings.Contains(in.frame.scope.Doc.Slice(last.Exc.Range()), "SystemExit") || len(handler.Body) > 1 && in.exits(handler.Body)
	case *python.ExprStmt:
		if call, ok := last.Value.(*python.Call); ok && len(call.Args) == 1 && !in.exits(handler.Body[:len(handler.Body)-1]) {
			status, _ := call.Args[0].(*python.Constant)
			name, _ := in.LibraryName(call.Func)
			fails := status != nil && (status.Kind == python.TextConstant || status.Int != nil && status.Int.Sign() != 0)
			return leaves || !exitCalls[name] || !fails
		}
	}
	return true
}

func (in *Interpreter) exits(body []python.Stmt) bool {
	found := false
	for _, stmt := range body {
		python.Walk(stmt, func(n python.Node) bool {
			if call, ok := n.(*python.Call); ok {
				name, _ := in.LibraryName(call.Func)
				found = found || exitCalls[name]
			}
			return true
		})
	}
	return found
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
	continues := in.attempt(func() bool { return in.block(s.Body) }, func() bool { return in.block(s.Else) }, handlers, slices.ContainsFunc(s.Handlers, in.swallows))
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
			in.undo(exits[j].Time)
			count := len(slices.Concat(in.earlyExits()...))
			in.arm(in.Fresh(pipeline.PyBool), func() bool { return in.block(s.Finally) })
			if len(slices.Concat(in.earlyExits()...)) > count {
				in.Refuse("a finally block overrides a return, a break or a continue")
			}
			exits[j].Time = in.Now()
		}
	}
	in.undo(end)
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
func (in *Interpreter) attempt(body, afterwards func() bool, handlers []func() bool, swallowing bool) bool {
	if len(handlers) == 0 {
		return body()
	}
	if in.callback == nil {
		in.Gap("a try is not part of a plan")
	}
	start, guarded := in.Now(), in.guarded
	var paths []Path
	var end int
	succeeds := in.Fresh(pipeline.PyBool)
	if swallowing {
		in.guarded++
	}
	if in.arm(succeeds, func() bool {
		continues := body()
		in.guarded, end = guarded, in.Now()
		return continues && afterwards()
	}) {
		paths = append(paths, Path{Time: in.Now(), Condition: succeeds})
	}
	for _, handler := range handlers {
		in.undo(end)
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

// interrupted gives every cell any of the values that it has had since a time.
func (in *Interpreter) interrupted(start int) {
	cells := in.Touched(start)
	values := make([]Value, len(cells))
	j := &joiner{Interpreter: in}
	for i, c := range cells {
		j.paths = []Path{{Time: start, Condition: in.Fresh(pipeline.PyBool)}}
		for _, change := range c.history {
			if change.time >= start {
				j.paths = append(j.paths, Path{Time: change.time + 1, Condition: in.Fresh(pipeline.PyBool)})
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
		if doubtful := c.Born < start && c.surelyAt(start) == nil; values[i] != c.Value || doubtful {
			in.setMaybe(c, values[i], doubtful)
		}
	}
}

func (in *Interpreter) with(s *python.With, items []*python.WithItem) bool {
	if len(items) == 0 {
		return in.block(s.Body)
	}
	context := in.Eval(items[0].Context)
	if _, ok := context.(interface{ EntersAsItself() }); ok && items[0].Target != nil {
		in.assign(items[0].Target, Argument{Value: context})
		return in.with(s, items[1:])
	}
	u, isUnknown := context.(*Unknown)
	_, passes := context.(*Connection)
	if _, isLibrary := context.(Library); isLibrary {
		passes = !in.host.MayCatch(context)
	}
	if !passes && !isUnknown {
		in.Escape(context, "a with statement")
		context = &Unknown{}
	}
	if items[0].Target != nil {
		in.assign(items[0].Target, Argument{Value: context})
	}
	rest := func() bool { return in.with(s, items[1:]) }
	if passes || isUnknown && u.Tame {
		return rest()
	}
	// It may swallow errors, as contextlib.suppress does.
	proceed := func() bool { return true }
	continues := in.attempt(rest, proceed, []func() bool{proceed}, true)
	in.RunUnknown("a with statement")
	return continues
}
