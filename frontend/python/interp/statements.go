package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// Statement is one run of a statement.
type Statement struct {
	Node python.Stmt
	// Block is the statements beside it.
	Block []python.Stmt
	// temporaries are the tables that it has computed, each of which must end up in some step.
	temporaries []Table
	// consumed is the generator that the call being made uses up at once.
	consumed python.Expr
	// Start and effects are the time and the count of effects when it began.
	Start, effects int
	// Before is the statement that ran just before it in its block.
	Before *Statement
}

// AddTemporary has the host settle a table when the running statement ends.
func (in *Interpreter) AddTemporary(t Table) {
	if in.statement != nil {
		in.statement.temporaries = append(in.statement.temporaries, t)
	}
}

// KeepTemporaries returns a function that drops those which the running statement has made since.
func (in *Interpreter) KeepTemporaries() (drop func()) {
	pending := in.statement.temporaries
	return func() { in.statement.temporaries = pending }
}

func (in *Interpreter) settle(run *Statement) {
	in.host.Settle(run.temporaries)
	run.temporaries = nil
}

// RunBlock runs statements in place of the one that holds them, and reports whether control reaches their end.
func (in *Interpreter) RunBlock(body []python.Stmt) bool { return in.block(body) }

// block runs statements and reports whether control reaches their end.
func (in *Interpreter) block(body []python.Stmt) bool {
	outer, at := in.statement, in.at
	defer func() { in.statement, in.at = outer, at }()
	var run *Statement
	for _, stmt := range body {
		in.Tick()
		run = &Statement{Node: stmt, Block: body, Before: run}
		in.statement = run
		in.locate(stmt)
		if in.frame.caller == nil {
			in.Reads = in.Reads[len(in.Reads):] // no expression is running
		}
		in.executed = append(in.executed, stmt)
		in.host.Before(stmt)
		run.Start, run.effects = in.Now(), in.effects
		continues := in.executeOrMagic(stmt)
		in.settle(run)
		if !continues {
			return false
		}
		in.host.After(stmt)
	}
	return true
}

// locate notes what is running, unless it is in another file or a query string.
func (in *Interpreter) locate(n python.Node) {
	if in.frame.scope.Doc == in.doc && in.dialect == nil {
		in.at = n
	} else if in.dialect == nil && in.isElsewhere() {
		in.at = elsewhere{n, in.File()}
	}
}

func (in *Interpreter) execute(stmt python.Stmt) bool {
	if in.host.Idiom(stmt) {
		return true
	}
	switch s := stmt.(type) {
	case *python.ExprStmt:
		return in.expressionStatement(s)
	case *python.Assign:
		if _, unpacks := s.Targets[0].(*python.Tuple); unpacks && len(s.Targets) == 1 {
			in.statement.consumed = s.Value
		}
		arg := in.Argument(s.Value)
		for _, target := range s.Targets {
			in.assign(target, arg)
		}
	case *python.AnnAssign:
		if s.Value != nil {
			in.assign(s.Target, in.Argument(s.Value))
		}
		in.annotation(s.Annotation)
	case *python.AugAssign:
		in.augmentedAssign(s)
	case *python.Delete:
		for _, target := range s.Targets {
			in.delete(target)
		}
	case *python.Return:
		var result Value = scalar.None
		if s.Value != nil {
			result = in.Argument(s.Value).Value
		}
		in.settle(in.statement)
		in.frame.returns = append(in.frame.returns, in.leave(result))
		return false
	case *python.Break, *python.Continue:
		if loop := in.frame.loop; loop != nil {
			_, breaks := s.(*python.Break)
			exit := in.leave(nil)
			loop.exits, loop.breaks = append(loop.exits, exit), append(loop.breaks, breaks)
			in.frame.skipped = append(in.frame.skipped, exit.Condition)
		}
		return false
	case *python.Raise:
		in.revealSource(s.Exc, s.Cause)
		if s.Exc != nil && strings.Contains(in.frame.scope.Doc.Slice(s.Exc.Range()), "Exit") {
			in.effects++ // it may end the script without an error
		}
		in.mayRaise()
		return false
	case *python.Assert:
		in.Truth(in.Eval(s.Test))
		in.mayRaise()
		in.branches(in.Fresh(pipeline.PyBool), func() bool { return true }, func() bool { in.revealSource(s.Msg); return false })
	case *python.If:
		return in.branches(in.test(s.Test), func() bool { return in.block(s.Body) }, func() bool { return in.block(s.Else) })
	case *python.For:
		return in.forLoop(s)
	case *python.While:
		return in.whileLoop(s)
	case *python.Try:
		return in.try(s)
	case *python.With:
		return in.with(s, s.Items)
	case *python.Match:
		return in.match(in.Eval(s.Subject), s.Cases)
	case *python.FunctionDef:
		for _, param := range s.Params {
			in.annotation(param.Annotation)
		}
		in.annotation(s.Returns)
		in.define(s)
	case *python.ClassDef:
		in.defineClass(s)
	case *python.Import:
		in.importing(s.Lazy, s.Names, func() { in.importModules(s) })
	case *python.ImportFrom:
		in.importing(s.Lazy, s.Names, func() { in.importNames(s) })
	case *python.TypeAlias:
		in.annotation(s.Value)
		in.BindName(s.Name.ID, &Unknown{})
	case *python.Magic:
		in.magic(s)
	}
	return true
}

func (in *Interpreter) revealSource(exprs ...python.Expr) {
	for _, e := range exprs {
		if e != nil {
			in.Reveal(in.Eval(e), "an error message")
		}
	}
}

func (in *Interpreter) expressionStatement(s *python.ExprStmt) bool {
	if call, ok := s.Value.(*python.Call); ok && !s.Displayed {
		if name, ok := in.LibraryName(call.Func); ok && symtable.ExitCalls[name] {
			succeeds := true
			for _, arg := range call.Args {
				status := in.Eval(arg)
				in.Reveal(status, "an error message")
				succeeds = scalar.Is(status, nil) || scalar.Is(status, int64(0))
			}
			in.effects++
			in.raises++
			if len(in.frame.path) > 0 || in.callback != nil || !succeeds {
				in.Gap("an exit is not part of a plan")
			}
			return false
		}
	}
	showsAll := in.facts.showsAll && in.callback == nil && in.File() == in.main.Doc
	in.host.Expression(s.Value, s.Displayed || showsAll)
	return true
}

// LibraryName resolves a dotted name without running anything.
func (in *Interpreter) LibraryName(e python.Expr) (string, bool) {
	switch e := e.(type) {
	case *python.Name:
		v := in.frame.scope.Cell(e.ID).Value
		if v == nil {
			v = in.builtin(e.ID, in.frame.scope.Module())
		}
		name, ok := v.(Library)
		return string(name), ok
	case *python.Attribute:
		name, ok := in.LibraryName(e.Value)
		return name + "." + e.Attr, ok
	}
	return "", false
}

func (in *Interpreter) assign(target python.Expr, arg Argument) {
	switch target := target.(type) {
	case *python.Name:
		if u, ok := arg.Value.(*Unknown); ok && arg.Node != nil {
			arg.Value = in.host.Recognize(target.ID, u)
		}
		in.BindName(target.ID, in.assigned(target.ID, arg.Value))
		if c := in.frame.scope.Cell(target.ID); arg.Spelling != nil {
			for _, r := range arg.Spelling.Reads {
				c.Notes.Calls = WithCalls(c.Notes.Calls, r.Cell.Notes.Calls)
			}
		}
	case *python.Tuple:
		in.unpack(target.Elts, arg.Value, in.assign)
	case *python.List:
		in.unpack(target.Elts, arg.Value, in.assign)
	case *python.Attribute:
		in.setAttribute(in.Eval(target.Value), target.Attr, arg)
	case *python.Subscript:
		container := in.Eval(target.Value)
		in.setItem(container, in.Argument(target.Index), arg, target)
	}
}

// bindItem is assign for the target of a loop, which makes no setting of a constant.
func (in *Interpreter) bindItem(target python.Expr, item Value) {
	switch target := target.(type) {
	case *python.Name:
		in.BindName(target.ID, item)
	case *python.Tuple:
		in.unpack(target.Elts, item, func(part python.Expr, arg Argument) { in.bindItem(part, arg.Value) })
	default:
		in.assign(target, Argument{Value: item})
	}
}

func (in *Interpreter) unpack(targets []python.Expr, v Value, assign func(python.Expr, Argument)) {
	starred := slices.ContainsFunc(targets, python.IsStarred)
	if tuple := in.objectOperator("*", Argument{Value: v}); tuple != nil {
		v = tuple
	} else if t, ok := v.(*maybeTuple); ok {
		v = t.present(in)
	}
	if values, ok := in.KnownItems(v); ok && !starred && len(values) == len(targets) && v.(*List).Kind != "set" {
		for i, value := range values {
			assign(targets[i], Argument{Value: value})
		}
		return
	}
	sequence := in.Iterate(v)
	for _, target := range targets {
		if star, ok := target.(*python.Starred); ok {
			assign(star.Value, Argument{Value: in.OpenList("list", in.AnyItem(sequence))})
		} else {
			assign(target, Argument{Value: in.AnyItem(sequence)})
		}
	}
	sequence.Finish()
}

func (in *Interpreter) augmentedAssign(s *python.AugAssign) {
	var container Value
	var index Argument
	var current Value
	switch target := s.Target.(type) {
	case *python.Subscript:
		container, index = in.Eval(target.Value), in.Argument(target.Index)
		in.frozen++
		current = in.Subscript(container, index, nil)
		in.frozen--
	case *python.Attribute:
		container = in.Eval(target.Value)
		current = in.attribute(container, target.Attr, nil)
	default:
		current = in.Eval(target)
	}
	operand := in.Argument(s.Value)
	result := current
	switch current := current.(type) {
	case *List:
		if current.Kind == "list" && s.Op == "+" {
			in.Extend(current, operand.Value)
			break
		}
		result = in.Binary(s.Op, Argument{Value: current}, operand)
		if current.Kind != "tuple" {
			in.Escape(current, "a change in place")
		}
	case Table:
		result = in.host.Update(current, container, in.Binary(s.Op, Argument{Value: current}, operand))
	case *Data:
		in.ChangeData(current, operand.Value)
	case *pipeline.Expr, FilePath:
		result = in.Binary(s.Op, Argument{Value: current}, operand)
	default:
		result = in.CallUnknown("an operator", &Call{Positional: []Argument{{Value: current}, operand}})
	}
	switch target := s.Target.(type) {
	case *python.Subscript:
		if d, ok := container.(*Dict); !ok || !in.updateEntry(d, index.Value, result) {
			in.setItem(container, index, Argument{Value: result}, nil)
		}
	case *python.Attribute:
		in.setAttribute(container, target.Attr, Argument{Value: result})
	default:
		in.assign(target, Argument{Value: result})
	}
}

func (in *Interpreter) delete(target python.Expr) {
	switch target := target.(type) {
	case *python.Name:
		in.Set(in.frame.scope.Cell(target.ID), nil)
	case *python.Tuple:
		for _, part := range target.Elts {
			in.delete(part)
		}
	case *python.Subscript:
		container, index := in.Eval(target.Value), in.Eval(target.Index)
		if operands := []Argument{{Value: container}, {Value: index}}; in.objectOperator("del", operands...) == nil {
			in.CallUnknown("del", &Call{Positional: operands})
		}
	case *python.Attribute:
		in.CallUnknown("del", &Call{Positional: []Argument{{Value: in.Eval(target.Value)}}})
	case *python.List:
		for _, part := range target.Elts {
			in.delete(part)
		}
	}
}
