package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// statementRun is one run of a statement.
type statementRun struct {
	node python.Stmt
	// block is the statements beside it.
	block []python.Stmt
	// series are the Series that it has made, each of which must end up in some step.
	series []*table
	// previous is the column that the statement before it set, if it did only that.
	previous, sets *pipeline.Node
	// consumed is the generator that the call being made uses up at once.
	consumed python.Expr
	// start and effects are the time and the count of effects when it began.
	start, effects int
	// before is the statement that ran just before it in its block.
	before python.Stmt
}

// block runs statements and reports whether control reaches their end.
func (in *interpreter) block(body []python.Stmt) bool {
	outer, at := in.statement, in.at
	defer func() { in.statement, in.at = outer, at }()
	var previous *pipeline.Node
	for i, stmt := range body {
		in.tick()
		run := &statementRun{node: stmt, block: body, previous: previous}
		if i > 0 {
			run.before = body[i-1]
		}
		in.statement = run
		in.locate(stmt)
		if outer == nil {
			in.reads = nil
		}
		in.executed = append(in.executed, stmt)
		in.slotsBefore(stmt)
		run.start, run.effects = in.now(), in.effects
		continues := in.executeOrMagic(stmt)
		in.settle(run)
		if !continues {
			return false
		}
		in.slotsAfter(stmt)
		previous = run.sets
	}
	return true
}

// locate notes what is running, unless it is in another file or a query string.
func (in *interpreter) locate(n python.Node) {
	if in.frame.scope.doc == in.doc && in.query == nil {
		in.at = n
	}
}

// settle records the Series that a statement computed and put in no step.
func (in *interpreter) settle(run *statementRun) {
	for _, t := range run.series {
		if t.rolled != nil && !t.used {
			in.refreshView(t)
		}
		if v, ok := t.state.value.(view); ok && !t.used && v.expr != nil && !v.whole() {
			in.add(&ops.Touch{Values: []*pipeline.Expr{v.expr}}, v.node)
			if !v.expr.Pure() {
				in.gap("a Series with effects is computed before it is used")
			}
		}
	}
	run.series = nil
}

func (in *interpreter) execute(stmt python.Stmt) bool {
	switch s := stmt.(type) {
	case *python.ExprStmt:
		return in.expressionStatement(s)
	case *python.Assign:
		if len(s.Targets) == 1 && in.movesColumnLast(s.Targets[0], s.Value) {
			break
		}
		arg := in.argument(s.Value)
		for _, target := range s.Targets {
			in.assign(target, arg)
		}
	case *python.AnnAssign:
		if s.Value != nil {
			in.assign(s.Target, in.argument(s.Value))
		}
		in.annotation(s.Annotation)
	case *python.AugAssign:
		in.augmentedAssign(s)
	case *python.Delete:
		for _, target := range s.Targets {
			in.delete(target)
		}
	case *python.Return:
		var result value = scalar.None
		if s.Value != nil {
			result = in.argument(s.Value).value
		}
		in.settle(in.statement)
		in.frame.returns = append(in.frame.returns, in.leave(result))
		return false
	case *python.Break, *python.Continue:
		if loop := in.frame.loop; loop != nil {
			_, breaks := s.(*python.Break)
			exit := in.leave(nil)
			loop.exits, loop.breaks = append(loop.exits, exit), append(loop.breaks, breaks)
			in.frame.skipped = append(in.frame.skipped, exit.condition)
		}
		return false
	case *python.Raise:
		in.revealSource(s.Exc, s.Cause)
		if s.Exc != nil && strings.Contains(in.frame.scope.doc.Slice(s.Exc.Range()), "Exit") {
			in.effects++ // it may end the script without an error
		}
		in.mayRaise()
		return false
	case *python.Assert:
		in.truth(in.eval(s.Test))
		in.mayRaise()
		in.branches(in.fresh(pipeline.PyBool), func() bool { return true }, func() bool { in.revealSource(s.Msg); return false })
	case *python.If:
		return in.branches(in.truth(in.eval(s.Test)), func() bool { return in.block(s.Body) }, func() bool { return in.block(s.Else) })
	case *python.For:
		return in.forLoop(s)
	case *python.While:
		return in.whileLoop(s)
	case *python.Try:
		return in.try(s)
	case *python.With:
		return in.with(s, s.Items)
	case *python.Match:
		return in.match(in.eval(s.Subject), s.Cases)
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
		in.bindName(s.Name.ID, &unknown{})
	case *python.Magic:
		in.magic(s)
	}
	return true
}

func (in *interpreter) revealSource(exprs ...python.Expr) {
	for _, e := range exprs {
		if e != nil {
			in.reveal(in.eval(e), "an error message")
		}
	}
}

// exitCalls end the script.
var exitCalls = words.Of("sys.exit builtins.exit builtins.quit os._exit")

func (in *interpreter) expressionStatement(s *python.ExprStmt) bool {
	if s.Displayed {
		in.display(s.Value)
		return true
	}
	if call, ok := s.Value.(*python.Call); ok {
		if name, ok := in.libraryName(call.Func); ok && exitCalls[name] {
			succeeds := true
			for _, arg := range call.Args {
				status := in.eval(arg)
				in.reveal(status, "an error message")
				succeeds = scalar.Is(status, nil) || scalar.Is(status, int64(0))
			}
			in.effects++
			in.raises++
			if len(in.frame.path) > 0 || in.udf != nil || !succeeds {
				in.gap("an exit is not part of a plan")
			}
			return false
		}
	}
	if in.facts.showsAll && in.udf == nil && in.frame.scope.doc == in.doc {
		in.display(s.Value)
	} else if t, ok := in.eval(s.Value).(*table); ok && (in.refreshView(t).expr == nil || in.cachedView(t).whole()) {
		in.add(&ops.Touch{}, in.cachedView(t).node) // a bare expression is no output
	}
	return true
}

// libraryName resolves a dotted name without running anything.
func (in *interpreter) libraryName(e python.Expr) (string, bool) {
	switch e := e.(type) {
	case *python.Name:
		v := in.frame.scope.cell(e.ID).value
		if v == nil {
			v = in.builtin(e.ID, in.frame.scope.module())
		}
		name, ok := v.(library)
		return string(name), ok
	case *python.Attribute:
		name, ok := in.libraryName(e.Value)
		return name + "." + e.Attr, ok
	}
	return "", false
}

func (in *interpreter) assign(target python.Expr, arg argument) {
	switch target := target.(type) {
	case *python.Name:
		in.bindName(target.ID, in.assigned(target.ID, arg.value))
		if c := in.frame.scope.cell(target.ID); arg.written != nil {
			for _, r := range arg.written.reads {
				c.calls = withCalls(c.calls, r.cell.calls)
			}
		}
	case *python.Tuple:
		in.unpack(target.Elts, arg.value, in.assign)
	case *python.List:
		in.unpack(target.Elts, arg.value, in.assign)
	case *python.Attribute:
		in.setAttribute(in.eval(target.Value), target.Attr, arg)
	case *python.Subscript:
		container := in.eval(target.Value)
		in.setItem(container, in.argument(target.Index), arg, target)
	}
}

// bindItem is assign for the target of a loop, which makes no setting of a constant.
func (in *interpreter) bindItem(target python.Expr, item value) {
	switch target := target.(type) {
	case *python.Name:
		in.bindName(target.ID, item)
	case *python.Tuple:
		in.unpack(target.Elts, item, func(part python.Expr, arg argument) { in.bindItem(part, arg.value) })
	default:
		in.assign(target, argument{value: item})
	}
}

func (in *interpreter) unpack(targets []python.Expr, v value, assign func(python.Expr, argument)) {
	starred := slices.ContainsFunc(targets, python.IsStarred)
	if s, ok := v.(*shape); ok {
		v = in.readShape(s)
	} else if t, ok := v.(*maybeTuple); ok {
		v = t.present(in)
	}
	if values, ok := in.known(v); ok && !starred && len(values) == len(targets) && v.(*list).kind != "set" {
		for i, target := range targets {
			assign(target, argument{value: values[i]})
		}
		return
	}
	sequence := in.iterate(v)
	for _, target := range targets {
		if star, ok := target.(*python.Starred); ok {
			assign(star.Value, argument{value: in.openList("list", sequence.any(in))})
		} else {
			assign(target, argument{value: sequence.any(in)})
		}
	}
	sequence.finish(in)
}

func (in *interpreter) augmentedAssign(s *python.AugAssign) {
	var container value
	var index argument
	var current value
	switch target := s.Target.(type) {
	case *python.Subscript:
		container, index = in.eval(target.Value), in.argument(target.Index)
		in.frozen++
		current = in.subscript(container, index, nil)
		in.frozen--
	case *python.Attribute:
		container = in.eval(target.Value)
		current = in.attribute(container, target.Attr, nil)
	default:
		current = in.eval(target)
	}
	operand := in.argument(s.Value)
	result := current
	switch current := current.(type) {
	case *list:
		if current.kind == "list" && s.Op == "+" {
			in.extend(current, operand.value)
			break
		}
		result = in.binary(s.Op, argument{value: current}, operand)
		if current.kind != "tuple" {
			in.escape(current, "a change in place")
		}
	case *table:
		result = in.changeBy(current, container, in.binary(s.Op, argument{value: current}, operand))
	case *data:
		in.changeData(current, operand.value)
	case *pipeline.Expr, filePath:
		result = in.binary(s.Op, argument{value: current}, operand)
	default:
		result = in.callUnknown("an operator", &call{positional: []argument{{value: current}, operand}})
	}
	switch target := s.Target.(type) {
	case *python.Subscript:
		in.setItem(container, index, argument{value: result}, nil)
	case *python.Attribute:
		in.setAttribute(container, target.Attr, argument{value: result})
	default:
		in.assign(target, argument{value: result})
	}
}

// changeBy is `t op= x`, which changes t itself unless t is just a column on its way back into its frame.
func (in *interpreter) changeBy(t *table, container, result value) value {
	switch container.(type) {
	case *table, *indexer:
		if t.base != nil {
			in.disturbSharers(t.base, t.column)
		}
		return result
	}
	if computed, ok := result.(*table); ok {
		in.change(t, in.consumeView(computed), true)
		in.statement.series = append(in.statement.series, t)
		t.used = false
	} else {
		in.escape(t, "an operator")
	}
	return t
}

func (in *interpreter) delete(target python.Expr) {
	switch target := target.(type) {
	case *python.Name:
		in.set(in.frame.scope.cell(target.ID), nil)
	case *python.Tuple:
		for _, part := range target.Elts {
			in.delete(part)
		}
	case *python.Subscript:
		container, index := in.eval(target.Value), in.eval(target.Index)
		t, isTable := container.(*table)
		if name, ok := label(index); ok && isTable && in.refreshView(t).kind == frameView {
			in.change(t, viewOf(in.add(&ops.Drop{Names: []pipeline.Name{name}}, in.refreshView(t).node)), false)
			return
		}
		in.callUnknown("del", &call{positional: []argument{{value: container}, {value: index}}})
	case *python.Attribute:
		in.callUnknown("del", &call{positional: []argument{{value: in.eval(target.Value)}}})
	case *python.List:
		for _, part := range target.Elts {
			in.delete(part)
		}
	}
}
