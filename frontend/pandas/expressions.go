package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// argument evaluates an expression, and notes its spelling if that could be evaluated again elsewhere.
func (in *interpreter) argument(e python.Expr) argument {
	reads, ids, nodes, effects := len(in.reads), in.ids, in.plan.Size, in.effects
	began := in.now()
	arg := argument{value: in.eval(e), node: e}
	single, isScalar := arg.value.(*pipeline.Expr)
	t, isTable := arg.value.(*table)
	bareColumn := isTable && t.base != nil && t.column != ""
	if in.ids != ids || in.plan.Size != nodes || in.effects != effects || reads > len(in.reads) || isTable && !bareColumn && !python.IsName(e) || !python.Repeatable(e) {
		return arg
	}
	arg.written = &written{node: e, scope: in.frame.scope, began: began, reads: slices.Clip(in.reads[reads:])}
	switch name, ok := e.(*python.Name); {
	case in.query != nil && ok && strings.HasPrefix(name.ID, localPrefix):
		arg.written.text = strings.TrimPrefix(name.ID, localPrefix)
	case in.query != nil || in.frame.scope.doc != in.doc:
		arg.written = nil
		return arg
	default:
		arg.written.text = in.doc.Slice(e.Range())
	}
	if isScalar {
		arg.written.before, _ = single.Origin.(*written)
		arg.written.setting = settingOf(single)
		arg.value = single.WithOrigin(arg.written)
	} else if l, ok := arg.value.(*list); ok && l.named {
		l.spelling = arg.written
	}
	return arg
}

// inBrackets reports whether e is an attribute in brackets of its own, which removing what follows its owner would leave open.
func inBrackets(e python.Expr) bool {
	_, isAttribute := e.(*python.Attribute)
	return isAttribute && e.Outer() != e.Range()
}

func (in *interpreter) eval(e python.Expr) value {
	in.tick()
	reads := len(in.reads)
	return in.throughNames(e, in.evalForm(e), reads)
}

func (in *interpreter) evalForm(e python.Expr) value {
	switch e := e.(type) {
	case *python.Constant:
		return in.literal(e)
	case *python.Name:
		if in.query != nil {
			return in.queryName(e.ID)
		}
		return in.lookup(e.ID)
	case *python.Attribute:
		return in.attribute(in.eval(e.Value), e.Attr, e.Value)
	case *python.Subscript:
		container := in.eval(e.Value)
		release := in.hold(container)
		effects := in.effects
		index := in.argument(e.Index)
		release()
		in.executed = append(in.executed, e)
		at := in.at
		defer func() { in.at = at }()
		if in.locate(e); !python.IsName(e.Value) {
			in.locate(python.Span{Start: e.Value.Outer().End, End: e.End})
		}
		if in.effects != effects || in.query != nil || inBrackets(e.Value) {
			return in.subscript(container, index, nil)
		}
		return in.subscript(container, index, e)
	case *python.Call:
		return in.evalCall(e)
	case *python.BinOp:
		left := in.argument(e.Left)
		defer in.hold(left.value)()
		return in.binary(e.Op, left, in.argument(e.Right))
	case *python.UnaryOp:
		return in.unary(e.Op, in.eval(e.Operand))
	case *python.Compare:
		return in.comparisons(in.argument(e.Left), e.Ops, e.Comparators)
	case *python.BoolOp:
		return in.shortCircuit(e.Op, in.eval(e.Values[0]), e.Values[1:])
	case *python.IfExp:
		return in.either(in.truth(in.eval(e.Test)), func() value { return in.eval(e.Body) }, func() value { return in.eval(e.Else) })
	case *python.NamedExpr:
		v := in.argument(e.Value).value
		in.bindName(e.Target.ID, v)
		return v
	case *python.Lambda:
		return in.newFunction(e, "a lambda", e.Params, nil, e.Body)
	case *python.List:
		return in.sequenceDisplay("list", e.Elts)
	case *python.Tuple:
		return in.sequenceDisplay("tuple", e.Elts)
	case *python.Set:
		return in.sequenceDisplay("set", e.Elts)
	case *python.Dict:
		return in.dictDisplay(e)
	case *python.Comprehension:
		return in.comprehension(e)
	case *python.JoinedStr:
		return in.formatted(e)
	case *python.TemplateStr:
		return in.template(e)
	case *python.Slice:
		part := func(e python.Expr) value {
			if e == nil {
				return scalar.None
			}
			return in.argument(e).value
		}
		return &sliceValue{part(e.Lower), part(e.Upper), part(e.Step)}
	case *python.Starred:
		return in.eval(e.Value)
	case *python.Await:
		return in.callUnknown("await", &call{positional: []argument{{value: in.eval(e.Value)}}})
	case *python.Yield:
		c := &call{}
		if e.Value != nil {
			c.positional = []argument{{value: in.eval(e.Value)}}
		}
		return in.callUnknown("yield", c)
	}
	return &unknown{}
}

// hold keeps a value counted as referred to until the returned function runs.
func (in *interpreter) hold(v value) (release func()) {
	frame := in.frame
	frame.inFlight = append(frame.inFlight, v)
	return func() { frame.inFlight = frame.inFlight[:len(frame.inFlight)-1] }
}

func (in *interpreter) literal(c *python.Constant) value {
	switch c.Kind {
	case python.NoneConstant:
		return scalar.None
	case python.BoolConstant:
		return pipeline.Const(c.Bool)
	case python.FloatConstant:
		return pipeline.Const(c.Float)
	case python.IntConstant:
		if c.Int.IsInt64() {
			return pipeline.Const(c.Int.Int64())
		}
	case python.BytesConstant:
		if python.IsASCII(c.Text) {
			return pipeline.Py(".encode", pipeline.PyOther, pipeline.Const(c.Text))
		}
	case python.TextConstant:
		if c.Inexact {
			return in.fresh(pipeline.PyText)
		}
		if doc := in.frame.scope.doc; doc == in.doc && in.query == nil && c.End > 0 {
			switch doc.Text[c.End-1] {
			case '"':
				in.facts.doubleQuotes++
			case '\'':
				in.facts.singleQuotes++
			}
		}
		return pipeline.Const(c.Text)
	}
	return in.fresh(pipeline.PyOther)
}

// either evaluates one of two expressions.
func (in *interpreter) either(condition *pipeline.Expr, then, otherwise func() value) value {
	gaps := len(in.plan.Gaps)
	var arms []*pipeline.Expr
	run := func(body func() value) func() (value, bool) {
		return func() (value, bool) {
			v := body()
			single, _ := v.(*pipeline.Expr)
			arms = append(arms, single)
			return v, true
		}
	}
	nodes, time := in.plan.Size, in.now()
	_, result := in.choose(condition, run(then), run(otherwise))
	if len(arms) == 2 && !slices.Contains(arms, nil) && in.udf == nil && in.plan.Size == nodes && in.now() == time && len(in.plan.Gaps) <= gaps+1 {
		in.plan.Gaps = in.plan.Gaps[:gaps]
		if settingOf(result) != nil {
			return result
		}
		return pipeline.If(condition, arms[0], arms[1])
	}
	return in.decided(result)
}

func (in *interpreter) shortCircuit(operator string, first value, rest []python.Expr) value {
	if len(rest) == 0 {
		return first
	}
	if in.query != nil {
		joined := in.binary(map[string]string{"and": "&", "or": "|"}[operator], argument{value: first}, in.argument(rest[0]))
		return in.shortCircuit(operator, joined, rest[1:])
	}
	condition := in.truth(first)
	keep := func() value {
		if e, ok := first.(*pipeline.Expr); ok && e.PyTypes == pipeline.PyBool {
			return pipeline.Const(operator == "or")
		}
		return first
	}
	proceed := func() value { return in.shortCircuit(operator, in.eval(rest[0]), rest[1:]) }
	if operator == "and" {
		return in.either(condition, proceed, keep)
	}
	return in.either(condition, keep, proceed)
}

func (in *interpreter) comparisons(left argument, operators []string, operands []python.Expr) value {
	release := in.hold(left.value)
	right := in.argument(operands[0])
	release()
	result := in.compare(operators[0], left, right)
	if len(operators) == 1 {
		return result
	}
	rest := func() value { return in.comparisons(right, operators[1:], operands[1:]) }
	if in.query != nil {
		return in.binary("&", argument{value: result}, argument{value: rest()})
	}
	return in.either(in.truth(result), rest, func() value { return pipeline.False })
}

// truth is bool(v).
func (in *interpreter) truth(v value) *pipeline.Expr {
	switch v := v.(type) {
	case *pipeline.Expr:
		if v.Form == pipeline.Constant {
			number, isNumber := v.Number()
			return in.undecided(pipeline.Const(v.Value != nil && v.Value != "" && v.Value != false && (!isNumber || number != 0)), "truth", v)
		}
		if v.PyTypes == pipeline.PyBool {
			return v
		}
		return in.compute("truth", pipeline.PyBool, v)
	case *list:
		if content := in.items(v); !content.open || v.once {
			return pipeline.Const(len(content.values) > 0 || v.once)
		}
	case *dict:
		if content := in.entries(v); !content.open {
			return pipeline.Const(len(content.keys) > 0)
		}
	case *maybeTuple:
		return scalar.Not(v.absent)
	case *function, filePath, *connection:
		return pipeline.True
	case *data:
	default:
		in.reveal(v, "a condition")
		if _, isUnknown := v.(*unknown); isUnknown {
			in.effects++
		}
	}
	return in.fresh(pipeline.PyBool)
}

func (in *interpreter) sequenceDisplay(kind string, elements []python.Expr) value {
	l := in.newList("list")
	defer in.hold(l)()
	content := &items{}
	for _, element := range elements {
		star, isStar := element.(*python.Starred)
		if !isStar {
			content.values = append(content.values, in.argument(element).value)
		} else if over := in.iterate(in.eval(star.Value)); over.known {
			content.values = append(content.values, over.values...)
		} else {
			content.values, content.open = append(content.values, over.next()), true
			over.finish(in)
		}
		l.content.value = content
	}
	l.kind, l.content.value, l.content.history[0].value = kind, content, content
	if kind == "set" {
		content.values = distinctValues(content.values)
	}
	return l
}

func distinctValues(values []value) []value {
	if len(values) > MaxUnrolled {
		return values
	}
	var kept []value
	for _, v := range values {
		if !slices.ContainsFunc(kept, func(other value) bool { return equalToday(v, other) }) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (in *interpreter) dictDisplay(e *python.Dict) value {
	content := &entries{}
	for i, keyNode := range e.Keys {
		if keyNode != nil {
			key := in.argument(keyNode)
			content = in.withEntry(content, key.value, in.argument(e.Values[i]).value)
			continue
		}
		content = in.withEntriesOf(content, in.eval(e.Values[i]))
	}
	return in.newDict(content)
}

// withEntriesOf is {**content, **merged}.
func (in *interpreter) withEntriesOf(content *entries, merged value) *entries {
	other, isDict := merged.(*dict)
	if !isDict {
		return in.withEntry(content, in.fresh(pipeline.PyOther), in.iterate(merged).any(in))
	}
	for j, key := range in.entries(other).keys {
		content = in.withEntry(content, key, in.entries(other).values[j])
	}
	return &entries{keys: content.keys, values: content.values, open: content.open || in.entries(other).open}
}

// formatted is an f-string.
func (in *interpreter) formatted(e *python.JoinedStr) value {
	in.frozen++ // before Python 3.12, what may stand in an f-string depends on its quotes
	defer func() { in.frozen-- }()
	result := pipeline.Const("")
	for _, part := range e.Values {
		var piece *pipeline.Expr
		if field, ok := part.(*python.FormattedValue); ok {
			piece = in.field(field)
		} else {
			piece = in.text(in.eval(part), "str")
		}
		if result.Equal(pipeline.Const("")) {
			result = piece
		} else {
			result = in.arithmetic("+", result, piece)
		}
	}
	return result
}

func (in *interpreter) field(field *python.FormattedValue) *pipeline.Expr {
	displaying := in.displaying
	if displaying != nil && displaying.Range().Contains(field.Range()) && in.looksAt(field.Value) {
		return in.fresh(pipeline.PyText)
	}
	v := in.eval(field.Value)
	if field.Conversion != 0 {
		v = in.text(v, map[byte]string{'s': "str", 'r': "repr", 'a': "ascii"}[field.Conversion])
	}
	single, isScalar := v.(*pipeline.Expr)
	if field.Spec == nil {
		if isScalar && single.Form != pipeline.Constant {
			return in.compute("format", pipeline.PyText, single)
		}
		return in.text(v, "str")
	}
	if !isScalar {
		single = in.text(v, "str")
	}
	spec := in.formatted(field.Spec).(*pipeline.Expr)
	if text, ok := scalar.Format(single, spec); ok {
		return pipeline.Const(text)
	}
	return in.compute("format", pipeline.PyText, single, spec)
}

// attribute is v.name. site is the code of v.
func (in *interpreter) attribute(v value, name string, site python.Expr) value {
	switch v := v.(type) {
	case library:
		return in.libraryAttribute(v, name)
	case *module:
		if c := v.scope.cell(name); c.value != nil && !c.volatile {
			return in.decided(in.get(c))
		}
		in.escape(v, "an attribute of a module")
		return &unknown{name: name}
	case *instance:
		return in.instanceField(v, name)
	case *class:
		return in.classMember(nil, v, v, name)
	case *table:
		return in.tableAttribute(v, name, site)
	case attributed:
		return v.attribute(in, name)
	case *unknown:
		return in.partOf(v, name)
	case filePath:
		if part := pathAttribute(v, name); part != nil {
			return part
		}
	case *pipeline.Expr:
		if pyTypes, ok := scalar.AttributeTypes[name]; ok {
			if !v.PyTypes.Within(pipeline.PyTime | pipeline.PyDate | pipeline.PyDuration | pipeline.PyNone) {
				pyTypes |= pipeline.PyNaN
			}
			return in.compute("@"+name, pyTypes, v)
		}
	case *data:
		if v.kind == "url" && urlParts[name] {
			return in.fresh(pipeline.PyText)
		}
		if pyTypes, ok := scalar.AttributeTypes[name]; ok {
			return in.fresh(pyTypes | pipeline.PyNaN)
		}
	case *function, *boundFunction, *method:
		in.escape(v, "an attribute of a function")
		return &unknown{name: name}
	}
	return &method{receiver: v, name: name, site: site}
}

// attributed is a helper object of pandas with attributes of its own.
type attributed interface {
	attribute(in *interpreter, name string) value
}

// indexed is a helper object of pandas that takes a subscript.
type indexed interface {
	subscript(in *interpreter, index argument, site *python.Subscript) value
}

// isDescriptor reports whether a member of a class may run code when it is set on an instance.
func isDescriptor(member value) bool {
	switch member := member.(type) {
	case *function:
		return member.decorator == "property"
	case *unknown, *instance:
		return true
	}
	return false
}

func (in *interpreter) setAttribute(target value, name string, arg argument) {
	switch target := target.(type) {
	case *class:
		if c := target.own(name); !c.exposed && !slices.ContainsFunc(target.scope.names(), func(name string) bool { return target.own(name).exposed }) {
			in.set(c, in.assigned("", arg.value))
			return
		}
	case *instance:
		if target.class != nil && (isDescriptor(target.class.member(name).value) || strings.Contains(name[1:], "__") && name[1] != '_') {
			break
		}
		if target.escaped {
			in.escape(arg.value, "an object that other code holds")
		}
		in.set(target.cell(name), in.assigned("", arg.value))
		return
	case *module:
		in.set(target.scope.cell(name), arg.value)
		if target.scope.cell(name).exposed {
			in.escape(arg.value, "a module")
		}
		return
	case *table:
		in.setTableAttribute(target, name, arg)
		return
	case *connection:
		in.noteWritten(target) // a row_factory sees whole rows
	case *header:
		in.readHeader(target)
		in.escape(target.of, "a change of the labels")
	case library:
		root, _, _ := strings.Cut(string(target), ".")
		if (root == "pandas" || root == "builtins") && !strings.HasPrefix(string(target), "pandas.options") {
			in.refuse("the script changes %s itself", root)
		}
		if root == "pandas" {
			in.setOption(strings.TrimPrefix(string(target), "pandas.options.")+"."+name, arg.value)
			return
		}
	}
	in.callUnknown("an assignment to ."+name, &call{positional: []argument{{value: target}, arg}})
}

// subscript is container[index]. site is nil where the code must not be edited.
func (in *interpreter) subscript(container value, index argument, site *python.Subscript) value {
	switch v := container.(type) {
	case *table:
		return in.tableSubscript(v, index, site)
	case indexed:
		return v.subscript(in, index, site)
	case *list:
		return in.listItem(v, index.value)
	case *dict:
		return in.dictItem(v, index.value, nil)
	case *data:
		in.consume(index.value)
		if _, slices := index.value.(*sliceValue); slices && v.kind == "list" {
			return &data{kind: v.kind, item: v.item, inner: v.inner, born: v.born}
		}
		return in.itemOf(v)
	case *pipeline.Expr:
		return in.scalarItem(v, index.value)
	case library:
		if v == "sys.argv" || v == "os.environ" {
			if _, slices := index.value.(*sliceValue); slices {
				return in.newData("list", pipeline.PyText)
			}
			return in.fresh(pipeline.PyText)
		}
		if v == "pandas.IndexSlice" {
			return index.value
		}
		in.reveal(index.value, string(v))
		in.effects++
		return &unknown{tame: true, name: string(v), holds: []value{index.value}}
	case *unknown:
		in.reveal(index.value, "a subscript of "+v.title())
		return in.partOf(v, "")
	}
	return in.callUnknown("a subscript", &call{positional: []argument{{value: container}, index}})
}

func (in *interpreter) setItem(container value, index, arg argument, site *python.Subscript) {
	switch target := container.(type) {
	case *table:
		in.storeColumns(target, index, arg, site)
		return
	case *indexer:
		in.storeCells(target, index, arg)
		return
	case *dict:
		if target.escaped {
			in.escape(arg.value, "a dict that other code holds")
		}
		in.set(target.content, in.withEntry(in.entries(target), index.value, arg.value))
		return
	case *list:
		content := in.items(target)
		if i, ok := scalar.Int(index.value); ok && !content.open && i >= 0 && i < len(content.values) {
			values := slices.Clone(content.values)
			values[i] = arg.value
			in.set(target.content, &items{values: values})
			return
		}
	case *data:
		in.consume(index.value)
		in.changeData(target, arg.value)
		return
	case *row:
		if target.in == in.udf && in.udf != nil {
			target.dirty = true
			target.setWhole()
			in.consume(arg.value)
			return
		}
	}
	in.callUnknown("an assignment to an item", &call{positional: []argument{{value: container}, index, arg}})
}
