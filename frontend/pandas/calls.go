package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// call is the evaluated arguments of one call.
type call struct {
	// node is nil where the code must not be edited.
	node       *python.Call
	positional []argument
	keywords   []argument
	// spread holds the * and ** arguments whose parts are not known.
	spread []value
}

func (c *call) values() []value {
	values := slices.Clone(c.spread)
	for _, arg := range slices.Concat(c.positional, c.keywords) {
		values = append(values, arg.value)
	}
	return values
}

func (c *call) keyword(name string) value {
	for _, arg := range c.keywords {
		if arg.name == name {
			return arg.value
		}
	}
	return nil
}

// arguments are those of a call, by parameter.
type arguments map[string]argument

// bind matches the arguments to the named parameters, of which those after "*" take keywords only.
// It fails on any other argument, since that one is not modelled.
func (c *call) bind(signature string) (arguments, bool) {
	ordered, _, _ := strings.Cut(signature, "*")
	params := strings.Fields(ordered)
	if len(c.spread) > 0 || len(c.positional) > len(params) {
		return nil, false
	}
	args := arguments{}
	for i, arg := range c.positional {
		args[params[i]] = arg
	}
	for _, arg := range c.keywords {
		if !slices.Contains(strings.Fields(signature), arg.name) {
			return nil, false
		}
		args[arg.name] = arg
	}
	return args, true
}

// given reports whether a parameter has an argument other than None.
func (a arguments) given(name string) bool {
	arg, ok := a[name]
	if scalar.Is(arg.value, nil) {
		pin(arg.value)
		return false
	}
	return ok
}

// options reads constant arguments, and remembers whether any was not what is modelled.
type options struct {
	arguments
	ok bool
}

func (c *call) options(signature string) *options {
	args, ok := c.bind(signature)
	return &options{args, ok}
}

func (o *options) value(name string) value { return o.arguments[name].value }

func (o *options) flag(name string, fallback bool) bool {
	if !o.given(name) {
		return fallback
	}
	v := asOption(o.value(name))
	o.ok = o.ok && (scalar.Is(v, true) || scalar.Is(v, false))
	return scalar.Is(v, true)
}

// choice reads a text argument, which must be one of the words. The first is the default.
func (o *options) choice(name, allowed string) string {
	choices := strings.Fields(allowed)
	if !o.given(name) {
		return choices[0]
	}
	text, _ := constantText(asOption(o.value(name)))
	o.ok = o.ok && slices.Contains(choices, text)
	return text
}

// onColumns reads axis.
func (o *options) onColumns() bool {
	v := asOption(o.value("axis"))
	columns := scalar.Is(v, int64(1)) || scalar.Is(v, "columns")
	o.ok = o.ok && (columns || !o.given("axis") || scalar.Is(v, int64(0)) || scalar.Is(v, "index"))
	return columns
}

func (o *options) labels(in *interpreter, name string) []pipeline.Name {
	if !o.given(name) {
		return nil
	}
	names, ok := in.labels(o.value(name))
	o.ok = o.ok && ok
	return names
}

func (o *options) label(name string, fallback pipeline.Name) pipeline.Name {
	if !o.given(name) {
		return fallback
	}
	pin(o.value(name))
	found, ok := label(o.value(name))
	o.ok = o.ok && ok
	return found
}

// eager lists the callees that use up a generator before they return.
var eager = words.Of("sum any all max min list set tuple sorted dict join concat frozenset extend update next len")

// stopsEarly lists those that may leave a generator unfinished.
var stopsEarly = words.Of("any all next")

func (in *interpreter) evalCall(e *python.Call) value {
	callee := in.eval(e.Func)
	frame := in.frame
	held := len(frame.inFlight)
	frame.inFlight = append(frame.inFlight, callee)
	defer func() { frame.inFlight = frame.inFlight[:held] }()
	name, isLibrary := callee.(library)
	if m, ok := callee.(*method); ok {
		name = library(m.name)
	}
	_, last := splitDotted(string(name))
	if isLibrary && len(e.Args) > 0 && len(e.Keywords) <= 1 {
		if result, ok := in.foldComprehension(string(name), e); ok {
			return result
		}
	}
	shows := isLibrary && (last == "print" || last == "display") &&
		!slices.ContainsFunc(e.Keywords, func(k *python.Keyword) bool { return k.Name == "file" || k.Name == "" })
	c := &call{node: e}
	for _, node := range e.Args {
		if eager[last] {
			in.statement.consumed = node
		}
		star, isStar := node.(*python.Starred)
		switch {
		case shows && !isStar:
			c.positional = append(c.positional, in.shown(node))
		case stopsEarly[last] && isGenerator(node):
			c.positional = append(c.positional, in.partlyRun(node))
		case !isStar:
			c.positional = append(c.positional, in.argument(node))
		default:
			in.spreadItems(c, in.eval(star.Value))
		}
		frame.inFlight = append(frame.inFlight[:held+1], c.values()...)
	}
	for _, keyword := range e.Keywords {
		arg := in.argument(keyword.Value)
		if arg.name = keyword.Name; arg.name != "" {
			c.keywords = append(c.keywords, arg)
		} else {
			in.spreadEntries(c, arg.value)
		}
		frame.inFlight = append(frame.inFlight, arg.value)
	}
	in.executed = append(in.executed, e)
	at := in.at
	defer func() { in.at = at }()
	if attribute, ok := e.Func.(*python.Attribute); ok {
		in.locate(python.Span{Start: attribute.End - len(attribute.Attr), End: e.End})
	} else {
		in.locate(e)
	}
	if in.query != nil || inBrackets(e.Func) {
		c.node = nil
	}
	frame.inFlight = frame.inFlight[:held]
	defer func(outer string) { in.callee = outer }(in.callee)
	in.callee = last
	return in.invoke(callee, c)
}

func (in *interpreter) spreadItems(c *call, v value) {
	values, ok := in.known(v)
	if !ok || v.(*list).kind == "set" {
		c.spread = append(c.spread, v)
		return
	}
	for _, item := range values {
		c.positional = append(c.positional, argument{value: in.decided(item)})
	}
}

func (in *interpreter) spreadEntries(c *call, v value) {
	d, ok := v.(*dict)
	if !ok || in.entries(d).open {
		c.spread = append(c.spread, v)
		return
	}
	for i, key := range in.entries(d).keys {
		name, _ := key.Text()
		c.keywords = append(c.keywords, argument{name: name, value: in.decided(in.entries(d).values[i])})
	}
}

func (in *interpreter) invoke(callee value, c *call) value {
	switch callee := callee.(type) {
	case *function:
		if kind, ok := in.Pure[callee.name]; ok {
			return in.callDeclared(callee.name, kind, c)
		}
		return in.callFunction(callee, c)
	case *boundFunction:
		return in.invoke(callee.function, &call{
			positional: slices.Concat(callee.args, c.positional), keywords: slices.Concat(callee.keywords, c.keywords), spread: c.spread,
		})
	case *class:
		return in.instantiate(callee, c)
	case library:
		return in.callLibrary(string(callee), c)
	case *method:
		return in.callMethod(callee, c)
	case *unknown:
		return in.callObject(callee, c)
	case callable:
		return callee.call(in, c)
	case *table:
		if callee.attribute != "" {
			return in.callOther(callee, c)
		}
		if callee.byAttribute {
			in.escape(callee.base, "a method that a library has added")
		}
	}
	c.positional = append(c.positional, argument{value: callee})
	return in.callUnknown("a call", c)
}

// callable is a helper object of pandas that can be called.
type callable interface {
	call(in *interpreter, c *call) value
}

// callDeclared runs a function that the user declares to have no effects.
func (in *interpreter) callDeclared(name string, kind pipeline.Kind, c *call) value {
	for _, v := range c.values() {
		in.reveal(v, name)
	}
	if in.udf == nil || slices.ContainsFunc(c.values(), func(v value) bool { _, ok := v.(*table); return ok }) {
		in.gap(name + " is not part of a plan")
		return &unknown{tame: true, holds: c.values()}
	}
	if kind == pipeline.List {
		return in.newData("list", 0)
	}
	t := pipeline.TypeOf(kind)
	t.NotNull = true
	return in.fresh(pipeline.PyTypesOf(t))
}

func (in *interpreter) callMethod(m *method, c *call) value {
	switch receiver := m.receiver.(type) {
	case *table:
		return in.callTable(receiver, m, c)
	case *accessor:
		return in.callAccessor(receiver, m.name, c)
	case *groups:
		return in.callGroups(receiver, m.name, c)
	case *window:
		return in.callWindow(receiver, m.name, c)
	case *shape:
		return in.callMethod(&method{receiver: in.readShape(receiver), name: m.name}, c)
	case *header:
		return in.callHeader(receiver, m.name, c)
	case *row:
		return in.callRow(receiver, m.name, c)
	case *list:
		if result := in.listMethod(receiver, m.name, c); result != nil {
			return result
		}
	case *dict:
		if result := in.dictMethod(receiver, m.name, c); result != nil {
			return result
		}
	case filePath:
		return in.pathMethod(receiver, m.name, c)
	case *pipeline.Expr, *data:
		return in.plainMethod(receiver, m.name, c)
	case *connection:
		if m.name != "close" && m.name != "commit" {
			in.noteWritten(receiver)
		}
		if m.name == "close" {
			return scalar.None
		}
	}
	c.positional = append(c.positional, argument{value: m.receiver})
	return in.callUnknown("."+m.name, c)
}

func (in *interpreter) newFunction(node python.Node, name string, params []*python.Param, body []python.Stmt, result python.Expr) *function {
	f := &function{node: node, name: name, params: params, body: body, result: result, scope: in.frame.scope, opaque: in.bindingsOf(node).generates}
	for _, param := range params {
		var fallback value
		if param.Default != nil {
			fallback = in.argument(param.Default).value
		}
		f.defaults = append(f.defaults, fallback)
	}
	return f
}

// topLevel reports whether the function is a def of the module or of one of its classes.
func (f *function) topLevel() bool {
	return f.body != nil && (f.scope.parent == nil || f.scope.isClass && f.scope.parent.parent == nil)
}

func (in *interpreter) define(s *python.FunctionDef) {
	if helper := edit.MatchMergeHelper(in.frame.scope.doc, s); helper != nil && slices.Contains(helper.Doc.Module.Body, python.Stmt(s)) {
		if in.bindName(s.Name, &mergeFunction{helper}); helper.Doc == in.doc {
			in.facts.mergeHelper = helper
		}
		return
	}
	f := in.newFunction(s, s.Name, s.Params, s.Body, nil)
	f.opaque = f.opaque || s.Async
	if f.topLevel() && f.scope.doc == in.doc {
		in.functions = append(in.functions, f)
	}
	var v value = f
	for _, node := range slices.Backward(s.Decorators) {
		switch name, _ := in.libraryName(node); {
		case v == value(f) && (name == "builtins.staticmethod" || name == "builtins.classmethod" || name == "builtins.property"):
			f.decorator = strings.TrimPrefix(name, "builtins.")
		default:
			f.decorated = true
			v = in.invoke(in.eval(node), &call{positional: []argument{{value: v}}})
		}
	}
	if u, ok := v.(*unknown); ok {
		v = &unknown{name: s.Name, holds: u.holds}
	}
	in.bindName(s.Name, v)
}

// parameters gives each parameter's value, or fails.
func (in *interpreter) parameters(f *function, c *call) ([]value, bool) {
	values := slices.Clone(f.defaults)
	positional, keywords := c.positional, slices.Clone(c.keywords)
	for i, param := range f.params {
		at := slices.IndexFunc(keywords, func(arg argument) bool { return arg.name == param.Name })
		switch {
		case param.Kind == python.VarPositional:
			values[i], positional = in.newList("tuple", (&call{positional: positional}).values()...), nil
		case param.Kind == python.VarKeyword:
			rest := &entries{}
			for _, arg := range keywords {
				rest = in.withEntry(rest, pipeline.Const(arg.name), arg.value)
			}
			values[i], keywords = in.newDict(rest), nil
		case param.Kind != python.KeywordOnly && len(positional) > 0:
			values[i], positional = positional[0].value, positional[1:]
		case at >= 0 && param.Kind != python.PositionalOnly:
			values[i] = keywords[at].value
			keywords = slices.Delete(keywords, at, at+1)
		}
	}
	return values, len(positional)+len(keywords)+len(c.spread) == 0 && !slices.Contains(values, nil)
}

func (in *interpreter) callFunction(f *function, c *call) value {
	values, ok := in.parameters(f, c)
	if !ok || f.opaque || f.running > 0 || in.frame.depth >= MaxCallDepth {
		in.exposeFunction(f)
		return in.callUnknown(f.name, c)
	}
	f.called = true
	in.ids++ // so that the call is never taken for a spelling that can be repeated
	return in.runBody(f, values)
}

func (in *interpreter) runBody(f *function, values []value) value {
	caller, query, displaying := in.frame, in.query, in.displaying
	frame := &activation{scope: in.innerScope(f.scope, in.bindingsOf(f.node)), caller: caller, function: f, depth: caller.depth + 1}
	frame.firstStep, frame.isHelper = in.plan.Size, in.udf != nil || in.listing > 0 || slices.ContainsFunc(values, isTable)
	in.frame, in.query, in.displaying = frame, nil, nil
	f.running++
	start, raises, branch := in.now(), in.raises, in.branch
	for i, param := range f.params {
		in.bindName(param.Name, in.passed(values[i], values[i] == f.defaults[i]))
		frame.scope.cell(param.Name).calls = []*activation{frame}
		// A caller may pass another function.
		_, isLibrary := values[i].(library)
		frame.pinned = frame.pinned || !frame.isHelper && in.udf == nil && !in.CopiesConstants && (isLibrary || isCallable(values[i]))
	}
	if f.result != nil {
		result := in.eval(f.result)
		frame.returns = append(frame.returns, in.leave(result))
	} else if in.block(f.body) {
		frame.returns = append(frame.returns, in.leave(scalar.None))
	}
	frame.ended = true
	if f.running--; frame.pinned {
		in.freezePinned(frame)
	}
	in.frame, in.query, in.displaying = caller, query, displaying
	if in.raises == raises {
		in.branch = branch
	}
	if len(frame.returns) == 0 {
		in.branch = in.nextID() // the call never returns
		return &unknown{tame: true}
	}
	return in.decided(in.join(start, frame.returns))
}
