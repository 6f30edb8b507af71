package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// eager lists the callees that use up a generator before they return.
var eager = words.Of("sum any all max min list set tuple sorted dict join concat frozenset extend update next len")

// stopsEarly lists those that may leave a generator unfinished.
var stopsEarly = words.Of("any all next")

func (in *Interpreter) evalCall(e *python.Call) Value {
	callee := in.Eval(e.Func)
	frame := in.frame
	held := len(frame.inFlight)
	frame.inFlight = append(frame.inFlight, callee)
	defer func() { frame.inFlight = frame.inFlight[:held] }()
	name, isLibrary := callee.(Library)
	if m, ok := callee.(*Method); ok {
		name = Library(m.Name)
	}
	_, last := SplitDotted(string(name))
	if isLibrary && len(e.Args) > 0 && len(e.Keywords) <= 1 {
		if result := in.host.FoldCall(string(name), e); result != nil {
			return result
		}
	}
	shows := isLibrary && (last == "print" || last == "display") &&
		!slices.ContainsFunc(e.Keywords, func(k *python.Keyword) bool { return k.Name == "file" || k.Name == "" })
	c := &Call{Node: e}
	for _, node := range e.Args {
		if eager[last] {
			in.statement.consumed = node
		}
		star, isStar := node.(*python.Starred)
		switch {
		case shows && !isStar:
			c.Positional = append(c.Positional, in.Shown(node))
		case stopsEarly[last] && isGenerator(node):
			c.Positional = append(c.Positional, in.partlyRun(node))
		case !isStar:
			c.Positional = append(c.Positional, in.Argument(node))
		default:
			in.SpreadItems(c, in.Eval(star.Value))
		}
		frame.inFlight = append(frame.inFlight[:held+1], c.Values()...)
	}
	for _, keyword := range e.Keywords {
		code := keyword.Value
		if last == "read_parquet" && keyword.Name == "filters" && !in.options.CopiesConstants {
			if list := in.File().BoundedFilters(code); list != nil {
				code = list
			}
			in.filters = code
		}
		arg := in.Argument(code)
		if arg.Node = keyword.Value; code == in.filters {
			in.filters = nil
		}
		if arg.Name = keyword.Name; arg.Name != "" {
			c.Keywords = append(c.Keywords, arg)
		} else {
			in.spreadEntries(c, arg.Value)
		}
		frame.inFlight = append(frame.inFlight, arg.Value)
	}
	in.executed = append(in.executed, e)
	at := in.at
	defer func() { in.at = at }()
	if attribute, ok := e.Func.(*python.Attribute); ok {
		in.locate(python.Span{Start: attribute.End - len(attribute.Attr), End: e.End})
	} else {
		in.locate(e)
	}
	if in.dialect != nil || inBrackets(e.Func) {
		c.Node = nil
	}
	frame.inFlight = frame.inFlight[:held]
	defer func(outer string) { in.callee = outer }(in.callee)
	if in.callee = last; IsCallable(callee) {
		in.handOver(e)
	}
	if in.options.Watch != nil {
		return in.options.Watch(e, callee, c, func() Value { return in.Invoke(callee, c) })
	}
	return in.Invoke(callee, c)
}

// SpreadItems adds *v to a call.
func (in *Interpreter) SpreadItems(c *Call, v Value) {
	values, ok := in.KnownItems(v)
	if !ok || v.(*List).Kind == "set" {
		c.Spread = append(c.Spread, v)
		return
	}
	for _, item := range values {
		c.Positional = append(c.Positional, Argument{Value: in.Resolve(item)})
	}
}

func (in *Interpreter) spreadEntries(c *Call, v Value) {
	d, ok := v.(*Dict)
	if !ok || in.Entries(d).Open {
		c.Spread = append(c.Spread, v)
		return
	}
	for i, value := range in.ValuesOf(d) {
		name, _ := in.Entries(d).Keys[i].Text()
		c.Keywords = append(c.Keywords, Argument{Name: name, Value: in.Resolve(value)})
	}
}

// Invoke calls any value.
func (in *Interpreter) Invoke(callee Value, c *Call) Value {
	switch callee := callee.(type) {
	case *Function:
		if kind, ok := in.options.Pure[callee.Name]; ok {
			return in.callDeclared(callee.Name, kind, c)
		}
		return in.callFunction(callee, c)
	case *BoundFunction:
		return in.Invoke(callee.Function, &Call{
			Positional: slices.Concat(callee.Args, c.Positional), Keywords: slices.Concat(callee.Keywords, c.Keywords), Spread: c.Spread,
		})
	case *class:
		return in.instantiate(callee, c)
	case Library:
		return in.callLibrary(string(callee), c)
	case *Method:
		return in.callMethod(callee, c)
	case *Unknown:
		if result := in.host.Call(callee, c); result != nil {
			return result
		}
		return in.callObject(callee, c)
	case Object:
		if result := in.host.Call(callee, c); result != nil {
			return result
		}
	}
	c.Positional = append(c.Positional, Argument{Value: callee})
	return in.CallUnknown("a call", c)
}

// callDeclared runs a function that the user declares to have no effects.
func (in *Interpreter) callDeclared(name string, kind pipeline.Kind, c *Call) Value {
	for _, v := range c.Values() {
		in.Reveal(v, name)
	}
	if in.callback == nil || slices.ContainsFunc(c.Values(), IsTable) {
		in.Gap(name + " is not part of a plan")
		return &Unknown{Tame: true, Holds: c.Values()}
	}
	if kind == pipeline.List {
		return in.NewData("list", 0)
	}
	t := pipeline.TypeOf(kind)
	t.NotNull = true
	return in.Fresh(pipeline.PyTypesOf(t))
}

func (in *Interpreter) callMethod(m *Method, c *Call) Value {
	if result := in.host.Call(m, c); result != nil {
		return result
	}
	if receiver, ok := m.Receiver.(*Connection); ok {
		if receiver.Server != nil && (m.Name == "connect" || m.Name == "begin") && len(c.Values()) == 0 {
			in.CallUnknown("."+m.Name, c)
			return receiver
		}
		if m.Name != "close" && m.Name != "commit" && m.Name != "dispose" {
			in.NoteWritten(receiver)
		}
		if m.Name == "close" || m.Name == "dispose" {
			return scalar.None
		}
	}
	c.Positional = append(c.Positional, Argument{Value: m.Receiver})
	return in.CallUnknown("."+m.Name, c)
}

func (in *Interpreter) newFunction(node python.Node, name string, params []*python.Param, body []python.Stmt, result python.Expr) *Function {
	f := &Function{Node: node, Name: name, params: params, Body: body, result: result, Scope: in.frame.scope, opaque: in.symbols.Of(node).Generates}
	for _, param := range params {
		var fallback Value
		if param.Default != nil {
			fallback = in.Argument(param.Default).Value
		}
		f.defaults = append(f.defaults, fallback)
	}
	return f
}

// topLevel reports whether the function is a def of the module or of one of its classes.
func (f *Function) topLevel() bool {
	return f.Body != nil && (f.Scope.parent == nil || f.Scope.isClass && f.Scope.parent.parent == nil)
}

func (in *Interpreter) define(s *python.FunctionDef) {
	f := in.newFunction(s, s.Name, s.Params, s.Body, nil)
	f.opaque = f.opaque || s.Async
	if in.project != nil {
		f.program = in.project.running
	}
	if f.topLevel() && (f.Scope.Doc == in.doc || in.project != nil && in.project.files[f.Scope.Doc]) {
		in.functions = append(in.functions, f)
	}
	var v Value = f
	for _, node := range slices.Backward(s.Decorators) {
		switch name, _ := in.LibraryName(node); {
		case v == Value(f) && words.In(name, "builtins.staticmethod builtins.classmethod builtins.property"):
			f.decorator = strings.TrimPrefix(name, "builtins.")
		case name == "abc.abstractmethod" || name == "typing.override": // they only mark it
		default:
			f.Decorated = true
			v = in.host.Decorate(f, v, node)
		}
	}
	in.BindName(s.Name, v)
}

// parameters gives each parameter's value, or fails.
func (in *Interpreter) parameters(f *Function, c *Call) ([]Value, bool) {
	values := slices.Clone(f.defaults)
	positional, keywords := c.Positional, slices.Clone(c.Keywords)
	for i, param := range f.params {
		at := slices.IndexFunc(keywords, func(arg Argument) bool { return arg.Name == param.Name })
		switch {
		case param.Kind == python.VarPositional:
			values[i], positional = in.NewList("tuple", (&Call{Positional: positional}).Values()...), nil
		case param.Kind == python.VarKeyword:
			rest := &Entries{}
			for _, arg := range keywords {
				rest = in.WithEntry(rest, pipeline.Const(arg.Name), arg.Value)
			}
			values[i], keywords = in.NewDict(rest), nil
		case param.Kind != python.KeywordOnly && len(positional) > 0:
			values[i], positional = positional[0].Value, positional[1:]
		case at >= 0 && param.Kind != python.PositionalOnly:
			values[i] = keywords[at].Value
			keywords = slices.Delete(keywords, at, at+1)
		}
	}
	return values, len(positional)+len(keywords)+len(c.Spread) == 0 && !slices.Contains(values, nil)
}

func (in *Interpreter) callFunction(f *Function, c *Call) Value {
	values, ok := in.parameters(f, c)
	if !ok || f.opaque || f.running > 0 || in.frame.depth >= MaxCallDepth {
		in.exposeFunction(f)
		return in.CallUnknown(f.Name, c)
	}
	if f.called = true; in.project != nil && !in.project.running.IsTest {
		in.project.called[f.Node] = true
	}
	in.ids++ // so that the call is never taken for a spelling that can be repeated
	defer in.noteCall(f, c)()
	if f.Wrapper != nil {
		return f.Wrapper.Call(in, c, func() Value { return in.runBody(f, values) })
	}
	return in.runBody(f, values)
}

func (in *Interpreter) runBody(f *Function, values []Value) Value {
	caller, dialect, displaying := in.frame, in.dialect, in.displaying
	frame := &Frame{scope: in.innerScope(f.Scope, in.symbols.Of(f.Node)), caller: caller, function: f, depth: caller.depth + 1}
	frame.firstStep, frame.IsHelper = in.host.Steps(), in.callback != nil || in.listing > 0 || slices.ContainsFunc(values, IsTable)
	in.frame, in.dialect, in.displaying = frame, nil, nil
	f.running++
	start, raises, branch := in.Now(), in.raises, in.branch
	for i, param := range f.params {
		in.BindName(param.Name, in.passed(values[i], values[i] == f.defaults[i]))
		frame.scope.Cell(param.Name).Notes.Calls = []*Frame{frame}
		// A caller may pass another function.
		_, isLibrary := values[i].(Library)
		overridable := !frame.IsHelper && in.callback == nil && !in.options.CopiesConstants
		frame.pinned = frame.pinned || overridable && (isLibrary || IsCallable(values[i]))
	}
	if f.result != nil {
		result := in.Eval(f.result)
		frame.returns = append(frame.returns, in.leave(result))
	} else if in.block(f.Body) {
		frame.returns = append(frame.returns, in.leave(scalar.None))
	}
	frame.ended = true
	if f.running--; frame.pinned {
		in.host.Freeze(frame.firstStep)
	}
	in.frame, in.dialect, in.displaying = caller, dialect, displaying
	if in.raises == raises {
		in.branch = branch
	}
	if len(frame.returns) == 0 {
		in.branch = in.NextID() // the call never returns
		return &Unknown{Tame: true}
	}
	return in.Resolve(in.Join(start, frame.returns))
}

// Shown evaluates an expression whose value is only printed.
func (in *Interpreter) Shown(e python.Expr) Argument {
	if in.host.Glance(e) {
		return Argument{Value: in.Fresh(pipeline.PyText)}
	}
	outer := in.displaying
	in.displaying = e
	defer func() { in.displaying = outer }()
	return in.Argument(e)
}
