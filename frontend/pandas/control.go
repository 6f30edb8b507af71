package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// activation is one run of a function or module.
type activation struct {
	scope  *scope
	caller *activation
	// function is nil for a module.
	function *function
	depth    int
	// ended is set once the call has returned.
	ended bool
	// path holds the conditions of the run-time branches that enclose the running code.
	path []*pipeline.Expr
	// skipped holds the conditions under which a break or continue has already left it.
	skipped []*pipeline.Expr
	returns []outcome
	loop    *turn
	// inFlight are values that an expression or a loop still holds, under no name.
	inFlight []value
	// isHelper is set when the function is given a table or is called by pandas, so that its caller decides its work.
	// pinned is set once a parameter of any other function has decided what its steps are.
	isHelper, pinned bool
	// firstStep is the ID of the first step that it can make.
	firstStep int
}

// within reports whether a run happens during another.
func (a *activation) within(outer *activation) bool {
	for a != nil && a != outer {
		a = a.caller
	}
	return a != nil
}

// turn is one run of a loop's body.
type turn struct {
	exits  []outcome
	breaks []bool
}

func (a *activation) outermost() *activation {
	for a.caller != nil && a.caller.caller != nil {
		a = a.caller
	}
	return a
}

// leave ends the current path.
func (in *interpreter) leave(result value) outcome {
	return outcome{time: in.now(), condition: in.frame.condition(), result: result}
}

// condition holds when the running code is reached, unless an earlier return has left the function.
func (a *activation) condition() *pipeline.Expr {
	condition := pipeline.True
	for _, part := range a.path {
		condition = scalar.And(condition, part)
	}
	for _, skip := range a.skipped {
		condition = scalar.And(condition, scalar.Not(skip))
	}
	return condition
}

// arm runs code that the running script may skip, and reports whether control reaches its end.
func (in *interpreter) arm(condition *pipeline.Expr, body func() bool) bool {
	frame, branch, region := in.frame, in.branch, in.region
	frame.path = append(frame.path, condition)
	in.branch, in.region = in.nextID(), in.now()
	start := in.branch
	continues := body()
	if in.statement != nil {
		in.settle(in.statement)
	}
	exited := !continues || in.branch != start
	frame.path, in.branch, in.region = frame.path[:len(frame.path)-1], branch, region
	if exited {
		in.branch = in.nextID() // what follows may not run
	}
	return continues
}

// branches runs an if, and reports whether control goes on after it.
func (in *interpreter) branches(condition *pipeline.Expr, then, otherwise func() bool) bool {
	continues, _ := in.choose(condition, func() (value, bool) { return nil, then() }, func() (value, bool) { return nil, otherwise() })
	return continues
}

func (in *interpreter) choose(condition *pipeline.Expr, then, otherwise func() (value, bool)) (bool, value) {
	if decided, ok := condition.Truth(); ok {
		if !decided {
			then = otherwise
		}
		result, continues := then()
		return continues, result
	}
	if in.udf == nil {
		in.gap("only the running script decides this branch")
	}
	pending := in.statement.series
	in.statement.series = nil
	defer func() { in.statement.series = append(pending, in.statement.series...) }()
	start := in.now()
	var paths []outcome
	for i, body := range []func() (value, bool){then, otherwise} {
		in.undo(start)
		var result value
		taken := []*pipeline.Expr{condition, scalar.Not(condition)}[i]
		if in.arm(taken, func() (continues bool) { result, continues = body(); return continues }) {
			paths = append(paths, outcome{time: in.now(), condition: taken, result: result})
		}
	}
	if len(paths) == 0 {
		return false, nil
	}
	return true, in.join(start, paths)
}

// mayRaise records a raise or an assert, so that a fold does not take its function to be safe.
func (in *interpreter) mayRaise() {
	in.raises++
	in.mayFail(in.fresh(pipeline.PyOther))
}

func (in *interpreter) match(subject value, cases []*python.MatchCase) bool {
	if len(cases) == 0 {
		return true
	}
	first := cases[0]
	test := in.fresh(pipeline.PyBool)
	if _, isScalar := subject.(*pipeline.Expr); !isScalar {
		in.escape(subject, "a match statement")
	} else if first.Pattern.Kind == python.MatchValue && first.Guard == nil {
		test = in.truth(in.compare("==", argument{value: subject}, in.argument(first.Pattern.Value)))
	} else if first.Pattern.Kind == python.MatchAs && first.Pattern.Name == "" && len(first.Pattern.Patterns) == 0 && first.Guard == nil {
		test = pipeline.True
	}
	var captured []string
	python.Walk(first.Pattern, func(n python.Node) bool {
		if pattern, ok := n.(*python.Pattern); ok && pattern.Name != "" {
			captured = append(captured, pattern.Name)
		}
		return true
	})
	if captured != nil || first.Guard != nil {
		// These happen only if the pattern fits, but also if the guard then fails.
		in.branches(in.fresh(pipeline.PyBool), func() bool {
			for _, name := range captured {
				in.bindName(name, &unknown{})
			}
			if first.Guard != nil {
				in.truth(in.eval(first.Guard))
			}
			return true
		}, func() bool { return true })
	}
	return in.branches(test, func() bool { return in.block(first.Body) }, func() bool { return in.match(subject, cases[1:]) })
}

// unrelatedErrors are those that no change of rows or columns can cause or prevent.
var unrelatedErrors = words.Of(`FileNotFoundError FileExistsError PermissionError IsADirectoryError OSError IOError ImportError
	ModuleNotFoundError KeyboardInterrupt SystemExit TimeoutError ConnectionError`)

// swallows reports whether a handler lets the script succeed after an error that the data may cause.
func (in *interpreter) swallows(handler *python.Handler) bool {
	types := []python.Expr{handler.Type}
	if tuple, ok := handler.Type.(*python.Tuple); ok {
		types = tuple.Elts
	}
	if !slices.ContainsFunc(types, func(t python.Expr) bool {
		name, ok := in.libraryName(t)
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
		return leaves || last.Exc != nil && strings.Contains(in.frame.scope.doc.Slice(last.Exc.Range()), "SystemExit") || len(handler.Body) > 1 && in.exits(handler.Body)
	case *python.ExprStmt:
		if call, ok := last.Value.(*python.Call); ok && len(call.Args) == 1 && !in.exits(handler.Body[:len(handler.Body)-1]) {
			status, _ := call.Args[0].(*python.Constant)
			name, _ := in.libraryName(call.Func)
			return leaves || !exitCalls[name] || status == nil || status.Kind != python.TextConstant && (status.Int == nil || status.Int.Sign() == 0)
		}
	}
	return true
}

func (in *interpreter) exits(body []python.Stmt) bool {
	found := false
	for _, stmt := range body {
		python.Walk(stmt, func(n python.Node) bool {
			if call, ok := n.(*python.Call); ok {
				name, _ := in.libraryName(call.Func)
				found = found || exitCalls[name]
			}
			return true
		})
	}
	return found
}

func (in *interpreter) try(s *python.Try) bool {
	handlers := make([]func() bool, len(s.Handlers))
	for i, handler := range s.Handlers {
		handlers[i] = func() bool {
			if handler.Name != "" {
				in.bindName(handler.Name, &unknown{tame: true})
			}
			return in.block(handler.Body)
		}
	}
	earlier, start, raises, stretch := in.earlyExits(), in.now(), in.raises, in.stretch
	continues := in.attempt(func() bool { return in.block(s.Body) }, func() bool { return in.block(s.Else) }, handlers, slices.ContainsFunc(s.Handlers, in.swallows))
	if len(s.Finally) == 0 {
		return continues
	}
	end := in.now()
	if in.raises != raises || in.stretch != stretch || in.guarded > 0 {
		// The block also runs on the way to an exit, or to a handler further out.
		in.interrupted(start)
		in.arm(in.fresh(pipeline.PyBool), func() bool { in.block(s.Finally); return false })
	}
	for i, exits := range in.earlyExits() {
		for j := len(earlier[i]); j < len(exits); j++ {
			// The block also runs on each path that left early.
			in.undo(exits[j].time)
			count := len(slices.Concat(in.earlyExits()...))
			in.arm(in.fresh(pipeline.PyBool), func() bool { return in.block(s.Finally) })
			if len(slices.Concat(in.earlyExits()...)) > count {
				in.refuse("a finally block overrides a return, a break or a continue")
			}
			exits[j].time = in.now()
		}
	}
	in.undo(end)
	return continues && in.block(s.Finally)
}

// earlyExits lists the returns of the running function, and the breaks and continues of the running loop.
func (in *interpreter) earlyExits() [][]outcome {
	if in.frame.loop == nil {
		return [][]outcome{in.frame.returns}
	}
	return [][]outcome{in.frame.returns, in.frame.loop.exits}
}

// attempt runs a body that may stop at any point, after which one of the handlers runs.
func (in *interpreter) attempt(body, afterwards func() bool, handlers []func() bool, swallowing bool) bool {
	if len(handlers) == 0 {
		return body()
	}
	if in.udf == nil {
		in.gap("a try is not part of a plan")
	}
	start, guarded := in.now(), in.guarded
	var paths []outcome
	var end int
	succeeds := in.fresh(pipeline.PyBool)
	if swallowing {
		in.guarded++
	}
	if in.arm(succeeds, func() bool {
		continues := body()
		in.guarded, end = guarded, in.now()
		return continues && afterwards()
	}) {
		paths = append(paths, outcome{time: in.now(), condition: succeeds})
	}
	for _, handler := range handlers {
		in.undo(end)
		in.interrupted(start)
		if taken := in.fresh(pipeline.PyBool); in.arm(taken, handler) {
			paths = append(paths, outcome{time: in.now(), condition: taken})
		}
	}
	if len(paths) == 0 {
		return false
	}
	in.join(start, paths)
	return true
}

// interrupted gives every cell any of the values that it has had since a time.
func (in *interpreter) interrupted(start int) {
	cells := in.touched(start)
	values := make([]value, len(cells))
	j := &joiner{interpreter: in}
	for i, c := range cells {
		j.paths = []outcome{{time: start, condition: in.fresh(pipeline.PyBool)}}
		for _, change := range c.history {
			if change.time >= start {
				j.paths = append(j.paths, outcome{time: change.time + 1, condition: in.fresh(pipeline.PyBool)})
			}
		}
		var held []value
		for _, path := range j.paths {
			if v := c.at(path.time); v != nil && !scalar.Is(v, nil) && !slices.Contains(held, v) {
				held = append(held, v)
			}
		}
		if len(held) > 1 && slices.ContainsFunc(held, func(v value) bool { _, ok := v.(*table); return ok }) {
			values[i] = &either{values: held}
		} else {
			values[i] = j.values(func(path outcome) value { return c.at(path.time) })
		}
	}
	for i, c := range cells {
		if doubtful := c.born < start && c.surelyAt(start) == nil; values[i] != c.value || doubtful {
			in.setMaybe(c, values[i], doubtful)
		}
	}
}

func (in *interpreter) with(s *python.With, items []*python.WithItem) bool {
	if len(items) == 0 {
		return in.block(s.Body)
	}
	context := in.eval(items[0].Context)
	u, isUnknown := context.(*unknown)
	_, isDatabase := context.(*connection)
	if !isDatabase && !isUnknown {
		in.escape(context, "a with statement")
		context = &unknown{}
	}
	if items[0].Target != nil {
		in.assign(items[0].Target, argument{value: context})
	}
	rest := func() bool { return in.with(s, items[1:]) }
	if isDatabase || isUnknown && u.tame {
		return rest()
	}
	// It may swallow errors, as contextlib.suppress does.
	proceed := func() bool { return true }
	continues := in.attempt(rest, proceed, []func() bool{proceed}, true)
	in.runUnknown("a with statement")
	return continues
}
