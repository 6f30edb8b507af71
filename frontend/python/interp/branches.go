package interp

import (
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// Frame is one run of a function or module.
type Frame struct {
	scope  *Scope
	caller *Frame
	// function is nil for a module.
	function *Function
	depth    int
	// ended is set once the call has returned.
	ended bool
	// path holds the conditions of the run-time branches that enclose the running code.
	path []*pipeline.Expr
	// skipped holds the conditions under which a break or continue has already left it.
	skipped []*pipeline.Expr
	returns []Path
	loop    *turn
	// inFlight are values that an expression or a loop still holds, under no name.
	inFlight []Value
	// IsHelper is set when the function is given a table or is called by a library, so that its caller decides its work.
	// pinned is set once a parameter of any other function has decided what its steps are.
	IsHelper, pinned bool
	// firstStep is the ID of the first step that it can make.
	firstStep int
}

// Within reports whether a run happens during another.
func (a *Frame) Within(outer *Frame) bool {
	for a != nil && a != outer {
		a = a.caller
	}
	return a != nil
}

// turn is one run of a loop's body.
type turn struct {
	exits  []Path
	breaks []bool
}

func (a *Frame) outermost() *Frame {
	for a.caller != nil && a.caller.caller != nil {
		a = a.caller
	}
	return a
}

// leave ends the current path.
func (in *Interpreter) leave(result Value) Path {
	return Path{Time: in.Now(), Condition: in.frame.condition(), Result: result}
}

// condition holds when the running code is reached, unless an earlier return has left the function.
func (a *Frame) condition() *pipeline.Expr {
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
func (in *Interpreter) arm(condition *pipeline.Expr, body func() bool) bool {
	frame, branch, region := in.frame, in.branch, in.region
	frame.path = append(frame.path, condition)
	in.branch, in.region = in.NextID(), in.Now()
	start := in.branch
	continues := body()
	if in.statement != nil {
		in.settle(in.statement)
	}
	exited := !continues || in.branch != start
	frame.path, in.branch, in.region = frame.path[:len(frame.path)-1], branch, region
	if exited {
		in.branch = in.NextID() // what follows may not run
	}
	return continues
}

// branches runs an if, and reports whether control goes on after it.
func (in *Interpreter) branches(condition *pipeline.Expr, then, otherwise func() bool) bool {
	continues, _ := in.choose(condition, func() (Value, bool) { return nil, then() }, func() (Value, bool) { return nil, otherwise() })
	return continues
}

func (in *Interpreter) choose(condition *pipeline.Expr, then, otherwise func() (Value, bool)) (bool, Value) {
	if decided, ok := condition.Truth(); ok {
		if !decided {
			then = otherwise
		}
		result, continues := then()
		return continues, result
	}
	if in.callback == nil {
		in.Gap("only the running script decides this branch")
	}
	pending := in.statement.temporaries
	in.statement.temporaries = nil
	defer func() { in.statement.temporaries = append(pending, in.statement.temporaries...) }()
	start := in.Now()
	var paths []Path
	for i, body := range []func() (Value, bool){then, otherwise} {
		in.Undo(start)
		var result Value
		taken := []*pipeline.Expr{condition, scalar.Not(condition)}[i]
		if in.arm(taken, func() (continues bool) { result, continues = body(); return continues }) {
			paths = append(paths, Path{Time: in.Now(), Condition: taken, Result: result})
		}
	}
	if len(paths) == 0 {
		return false, nil
	}
	return true, in.Join(start, paths)
}

// mayRaise records a raise or an assert, so that a fold does not take its function to be safe.
func (in *Interpreter) mayRaise() {
	in.raises++
	in.MayFail(in.Fresh(pipeline.PyOther))
}

func (in *Interpreter) match(subject Value, cases []*python.MatchCase) bool {
	if len(cases) == 0 {
		return true
	}
	first := cases[0]
	test := in.Fresh(pipeline.PyBool)
	if _, isScalar := subject.(*pipeline.Expr); !isScalar {
		in.Escape(subject, "a match statement")
	} else if first.Pattern.Kind == python.MatchValue && first.Guard == nil {
		test = in.Truth(in.Compare("==", Argument{Value: subject}, in.Argument(first.Pattern.Value)))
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
		in.branches(in.Fresh(pipeline.PyBool), func() bool {
			for _, name := range captured {
				in.BindName(name, &Unknown{})
			}
			if first.Guard != nil {
				in.Truth(in.Eval(first.Guard))
			}
			return true
		}, func() bool { return true })
	}
	return in.branches(test, func() bool { return in.block(first.Body) }, func() bool { return in.match(subject, cases[1:]) })
}

// Returns lists the paths that have left the running function so far.
func (in *Interpreter) Returns() []Path { return in.frame.returns }

// ReturnIf is `if condition: return result`.
func (in *Interpreter) ReturnIf(condition *pipeline.Expr, result Value) {
	in.branches(condition, func() bool {
		in.frame.returns = append(in.frame.returns, in.leave(result))
		return false
	}, func() bool { return true })
}

// ContinueIf notes that the rest of the running turn is skipped under a condition.
func (in *Interpreter) ContinueIf(condition *pipeline.Expr) {
	in.frame.skipped = append(in.frame.skipped, condition)
}
