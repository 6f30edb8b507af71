package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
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
	return ok && !isConstant(arg.value, nil)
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
	v := o.value(name)
	o.ok = o.ok && (isConstant(v, true) || isConstant(v, false))
	return isConstant(v, true)
}

// choice reads a text argument, which must be one of the words. The first is the default.
func (o *options) choice(name, allowed string) string {
	choices := strings.Fields(allowed)
	if !o.given(name) {
		return choices[0]
	}
	text, _ := constantText(o.value(name))
	o.ok = o.ok && slices.Contains(choices, text)
	return text
}

// onColumns reads axis.
func (o *options) onColumns() bool {
	v := o.value("axis")
	columns := isConstant(v, int64(1)) || isConstant(v, "columns")
	o.ok = o.ok && (columns || !o.given("axis") || isConstant(v, int64(0)) || isConstant(v, "index"))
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
	found, ok := label(o.value(name))
	o.ok = o.ok && ok
	return found
}

// eager lists the callees that use up a generator before they return.
var eager = words("sum any all max min list set tuple sorted dict join concat frozenset extend update next len")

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
	last := string(name[strings.LastIndexByte(string(name), '.')+1:])
	if isLibrary && len(e.Args) > 0 && len(e.Keywords) <= 1 {
		if result, ok := in.foldComprehension(string(name), e); ok {
			return result
		}
	}
	shows := isLibrary && (last == "print" || last == "display")
	c := &call{node: e}
	for _, node := range e.Args {
		if eager[last] {
			in.statement.consumed = node
		}
		star, isStar := node.(*python.Starred)
		switch {
		case shows && !isStar:
			c.positional = append(c.positional, in.shown(node))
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
	if in.query != nil {
		c.node = nil
	}
	frame.inFlight = frame.inFlight[:held]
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
	return in.fresh(pipeline.SortsOf(t))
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
			in.facts.written[receiver.path] = true
		}
		if m.name == "close" {
			return none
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

// hooks are the methods that make a class behave in ways that are not followed.
var hooks = words("__getattr__ __getattribute__ __setattr__ __new__ __del__ __init_subclass__ __slots__")

func (in *interpreter) defineClass(s *python.ClassDef) {
	plain := len(s.Decorators)+len(s.Keywords) == 0
	for _, base := range slices.Concat(s.Bases, s.Decorators) {
		v := in.eval(base)
		plain = plain && v == value(library("builtins.object"))
		in.escape(v, "a subclass")
	}
	outer := in.frame.scope
	body := in.innerScope(outer, in.bindingsOf(s))
	body.isClass, in.frame.scope = true, body
	in.block(s.Body)
	in.frame.scope = outer
	var v value = &class{body}
	if !plain || slices.ContainsFunc(body.names(), func(name string) bool { return hooks[name] }) {
		in.escape(v, "the class "+s.Name)
		v = &unknown{name: s.Name}
	}
	in.bindName(s.Name, v)
}

func (in *interpreter) instantiate(of *class, c *call) value {
	object := &instance{class: of, fields: map[string]*cell{}, born: in.now()}
	if initializer := of.scope.cell("__init__").value; initializer != nil {
		in.invoke(in.bindTo(object, of, initializer), c)
	}
	return object
}

func (i *instance) cell(name string) *cell {
	if i.fields[name] == nil {
		i.fields[name] = &cell{born: i.born}
	}
	return i.fields[name]
}

func (in *interpreter) instanceField(object *instance, name string) value {
	c := object.cell(name)
	switch {
	case object.escaped:
		return in.partOf(&unknown{holds: []value{object}}, name)
	case c.value != nil:
		return in.decided(in.get(c))
	case object.class == nil:
		return &unknown{tame: true, name: name}
	}
	if shared := object.class.scope.cell(name); shared.value != nil && !shared.volatile {
		return in.bindTo(object, object.class, in.get(shared))
	}
	in.escape(object, "an attribute that is not known")
	return &unknown{name: name}
}

// bindTo is what looking up a class's member gives.
func (in *interpreter) bindTo(object *instance, of *class, member value) value {
	f, isFunction := member.(*function)
	switch {
	case !isFunction:
		if _, wrapped := member.(*unknown); wrapped && object != nil {
			in.escape(object, "a decorated method")
		}
		return in.decided(member)
	case f.decorator == "classmethod":
		return &boundFunction{function: f, args: []argument{{value: of}}}
	case f.decorator == "staticmethod" || object == nil:
		return f
	case f.decorator == "property":
		return in.callFunction(f, &call{positional: []argument{{value: object}}})
	}
	return &boundFunction{function: f, args: []argument{{value: object}}}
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
		case at >= 0:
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
	frame := &activation{scope: in.innerScope(f.scope, in.bindingsOf(f.node)), caller: caller, depth: caller.depth + 1}
	in.frame, in.query, in.displaying = frame, nil, nil
	f.running++
	start, raises, branch := in.now(), in.raises, in.branch
	for i, param := range f.params {
		in.bindName(param.Name, values[i])
	}
	if f.result != nil {
		result := in.eval(f.result)
		frame.returns = append(frame.returns, in.leave(result))
	} else if in.block(f.body) {
		frame.returns = append(frame.returns, in.leave(none))
	}
	f.running--
	in.frame, in.query, in.displaying = caller, query, displaying
	if in.raises == raises {
		in.branch = branch
	}
	if len(frame.returns) == 0 {
		in.mayExit()
		return &unknown{tame: true}
	}
	return in.decided(in.join(start, frame.returns))
}

// awaitsOthers reports whether callers outside the script may run the function, and that is not yet followed.
func (f *function) awaitsOthers() bool { return !f.ranForOthers && (f.exposed || !f.called) }

// runForOthers follows a function as a caller outside the script would run it.
func (in *interpreter) runForOthers(f *function) {
	if !f.awaitsOthers() || !f.exposed && in.mentionedByUncalled(f) {
		return
	}
	f.ranForOthers = true
	in.statement, in.at = &statementRun{node: f.node.(python.Stmt)}, f.node
	start := in.now()
	values := make([]value, len(f.params))
	for i, param := range f.params {
		values[i] = in.outsideArgument(f, param)
	}
	if f.decorated && in.catchesErrors(f) {
		in.guarded++
		defer func() { in.guarded-- }()
	}
	in.arm(pipeline.True, func() bool {
		in.escape(in.runBody(f, values), "the caller of "+f.name)
		return true
	})
	in.undo(start)
}

// mentionedByUncalled reports whether another function, which has yet to run for others, may be what calls f.
func (in *interpreter) mentionedByUncalled(f *function) bool {
	if f.deferred {
		return false
	}
	f.deferred = true
	return slices.ContainsFunc(in.functions, func(other *function) bool {
		return other != f && other.awaitsOthers() && slices.Contains(in.bindingsOf(other.node).free, f.name)
	})
}

// catchesErrors reports whether a decorator of f may be one that retries or swallows errors.
func (in *interpreter) catchesErrors(f *function) bool {
	return slices.ContainsFunc(f.node.(*python.FunctionDef).Decorators, func(decorator python.Expr) bool {
		if applied, ok := decorator.(*python.Call); ok {
			decorator = applied.Func
		}
		name, _ := in.libraryName(decorator)
		root, _, _ := strings.Cut(name, ".")
		return !words("functools click typer streamlit pytest")[root]
	})
}

// outsideArgument is what is known of an argument from its annotation or declaration.
func (in *interpreter) outsideArgument(f *function, param *python.Param) value {
	schema := pipeline.Unmodelled()
	annotation, _ := in.libraryName(param.Annotation)
	if declared, ok := in.Surroundings.Parameter(f.name, param.Name); ok {
		schema = declaredSchema(declared)
	} else if annotation != "pandas.DataFrame" {
		if words("builtins.int builtins.float builtins.str builtins.bool")[annotation] {
			return in.fresh(pipeline.SortOther) // a single value, though Python does not enforce which
		}
		return &unknown{name: param.Name}
	}
	t := in.newTable(viewOf(in.add(&pipeline.Param{Name: param.Name, Schema: schema})))
	t.escaped, t.epoch = true, in.epoch
	return t
}
