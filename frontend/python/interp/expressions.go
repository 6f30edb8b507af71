package interp

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// Argument evaluates an expression, and notes its spelling if that could be evaluated again elsewhere.
func (in *Interpreter) Argument(e python.Expr) Argument {
	reads, ids, nodes, effects := len(in.Reads), in.ids, in.host.Steps(), in.effects
	began := in.Now()
	arg := Argument{Value: in.Eval(e), Node: e}
	single, isScalar := arg.Value.(*pipeline.Expr)
	t, isTable := arg.Value.(Table)
	onlyRead := in.ids == ids && in.host.Steps() == nodes && in.effects == effects && reads <= len(in.Reads)
	if makesTable := isTable && !t.IsColumn() && !python.IsName(e); !onlyRead || makesTable || !python.Repeatable(e) {
		return arg
	}
	arg.Spelling = &Spelling{Node: e, Scope: in.frame.scope, Began: began, Reads: slices.Clip(in.Reads[reads:])}
	switch name, ok := e.(*python.Name); {
	case in.dialect != nil && ok && in.dialect.Variable(name.ID) != "":
		arg.Spelling.Text = in.dialect.Variable(name.ID)
	case in.dialect != nil || in.frame.scope.Doc != in.doc:
		arg.Spelling = nil
		return arg
	default:
		arg.Spelling.Text = in.doc.Slice(e.Range())
	}
	if isScalar {
		arg.Spelling.Before, _ = single.Origin.(*Spelling)
		arg.Spelling.Setting = SettingOf(single)
		arg.Value = single.WithOrigin(arg.Spelling)
	} else if l, ok := arg.Value.(*List); ok && l.Named {
		l.Spelling = arg.Spelling
	}
	return arg
}

// inBrackets reports whether e is an attribute in brackets of its own, which removing what follows its owner would leave open.
func inBrackets(e python.Expr) bool {
	_, isAttribute := e.(*python.Attribute)
	return isAttribute && e.Outer() != e.Range()
}

// Eval evaluates an expression.
func (in *Interpreter) Eval(e python.Expr) Value {
	in.Tick()
	reads := len(in.Reads)
	return in.throughNames(e, in.evalForm(e), reads)
}

// EvalIn evaluates code that a library has parsed from a text.
func (in *Interpreter) EvalIn(dialect Dialect, e python.Expr) Value {
	outer := in.dialect
	in.dialect = dialect
	defer func() { in.dialect = outer }()
	return in.Eval(e)
}

// InDialect reports whether such code is running.
func (in *Interpreter) InDialect() bool { return in.dialect != nil }

func (in *Interpreter) evalForm(e python.Expr) Value {
	if in.dialect != nil {
		if v := in.dialect.Eval(e); v != nil {
			return v
		}
	}
	if in.InGroupCallback() {
		if v := in.host.Membership(e, false); v != nil {
			return v
		}
	}
	switch e := e.(type) {
	case *python.Constant:
		return in.literal(e)
	case *python.Name:
		return in.Lookup(e.ID)
	case *python.Attribute:
		return in.attribute(in.Eval(e.Value), e.Attr, e.Value)
	case *python.Subscript:
		container := in.Eval(e.Value)
		release := in.KeepAlive(container)
		effects := in.effects
		index := in.Argument(e.Index)
		release()
		in.executed = append(in.executed, e)
		at := in.at
		defer func() { in.at = at }()
		if in.locate(e); !python.IsName(e.Value) {
			in.locate(python.Span{Start: e.Value.Outer().End, End: e.End})
		}
		if in.effects != effects || in.dialect != nil || inBrackets(e.Value) {
			return in.Subscript(container, index, nil)
		}
		return in.Subscript(container, index, e)
	case *python.Call:
		return in.evalCall(e)
	case *python.BinOp:
		left := in.Argument(e.Left)
		defer in.KeepAlive(left.Value)()
		return in.Binary(e.Op, left, in.Argument(e.Right))
	case *python.UnaryOp:
		if e.Op == "not" {
			return scalar.Not(in.test(e.Operand))
		}
		return in.Unary(e.Op, in.Eval(e.Operand))
	case *python.Compare:
		return in.comparisons(in.Argument(e.Left), e.Ops, e.Comparators)
	case *python.BoolOp:
		if in.filters != nil && in.filters.Range().Contains(e.Range()) {
			if texts := in.File().EncodedList(e); texts != nil {
				return in.Argument(texts).Value
			}
		}
		return in.shortCircuit(e.Op, in.Eval(e.Values[0]), e.Values[1:])
	case *python.IfExp:
		return in.either(in.test(e.Test), func() Value { return in.Eval(e.Body) }, func() Value { return in.Eval(e.Else) })
	case *python.NamedExpr:
		v := in.Argument(e.Value).Value
		in.BindName(e.Target.ID, v)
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
		part := func(e python.Expr) Value {
			if e == nil {
				return scalar.None
			}
			return in.Argument(e).Value
		}
		return &SliceValue{part(e.Lower), part(e.Upper), part(e.Step)}
	case *python.Starred:
		return in.Eval(e.Value)
	case *python.Await:
		return in.CallUnknown("await", &Call{Positional: []Argument{{Value: in.Eval(e.Value)}}})
	case *python.Yield:
		c := &Call{}
		if e.Value != nil {
			c.Positional = []Argument{{Value: in.Eval(e.Value)}}
		}
		return in.CallUnknown("yield", c)
	}
	return &Unknown{}
}

// KeepAlive keeps a value counted as referred to until the returned function runs.
func (in *Interpreter) KeepAlive(v Value) (release func()) {
	frame := in.frame
	frame.inFlight = append(frame.inFlight, v)
	return func() { frame.inFlight = frame.inFlight[:len(frame.inFlight)-1] }
}

func (in *Interpreter) literal(c *python.Constant) Value {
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
			return in.Fresh(pipeline.PyText)
		}
		if doc := in.frame.scope.Doc; doc == in.doc && in.dialect == nil && c.End > 0 {
			switch doc.Text[c.End-1] {
			case '"':
				in.facts.doubleQuotes++
			case '\'':
				in.facts.singleQuotes++
			}
		}
		return pipeline.Const(c.Text)
	}
	return in.Fresh(pipeline.PyOther)
}

// either evaluates one of two expressions.
func (in *Interpreter) either(condition *pipeline.Expr, then, otherwise func() Value) Value {
	gaps := len(in.gaps)
	var arms []*pipeline.Expr
	run := func(body func() Value) func() (Value, bool) {
		return func() (Value, bool) {
			v := body()
			single, _ := v.(*pipeline.Expr)
			arms = append(arms, single)
			return v, true
		}
	}
	nodes, time := in.host.Steps(), in.Now()
	_, result := in.choose(condition, run(then), run(otherwise))
	onlyComputed := in.host.Steps() == nodes && in.Now() == time && len(in.gaps) <= gaps+1
	if scalars := len(arms) == 2 && !slices.Contains(arms, nil); scalars && onlyComputed && in.callback == nil {
		in.gaps = in.gaps[:gaps]
		if SettingOf(result) != nil {
			return result
		}
		return pipeline.If(condition, arms[0], arms[1])
	}
	return in.Resolve(result)
}

func (in *Interpreter) shortCircuit(operator string, first Value, rest []python.Expr) Value {
	if len(rest) == 0 {
		return first
	}
	condition := in.Truth(first)
	keep := func() Value {
		if e, ok := first.(*pipeline.Expr); ok && e.PyTypes == pipeline.PyBool {
			return pipeline.Const(operator == "or")
		}
		return first
	}
	proceed := func() Value { return in.shortCircuit(operator, in.Eval(rest[0]), rest[1:]) }
	if operator == "and" {
		return in.either(condition, proceed, keep)
	}
	return in.either(condition, keep, proceed)
}

func (in *Interpreter) comparisons(left Argument, operators []string, operands []python.Expr) Value {
	release := in.KeepAlive(left.Value)
	right := in.Argument(operands[0])
	release()
	result := in.Compare(operators[0], left, right)
	if len(operators) == 1 {
		return result
	}
	rest := func() Value { return in.comparisons(right, operators[1:], operands[1:]) }
	return in.either(in.Truth(result), rest, func() Value { return pipeline.False })
}

// test evaluates a condition.
func (in *Interpreter) test(e python.Expr) *pipeline.Expr {
	if in.InGroupCallback() {
		if v := in.host.Membership(e, true); v != nil {
			return in.Truth(v)
		}
	}
	return in.Truth(in.Eval(e))
}

// Truth is bool(v).
func (in *Interpreter) Truth(v Value) *pipeline.Expr {
	if empty := in.EmptyWhen(v); empty != nil {
		return scalar.Not(empty)
	}
	switch v := v.(type) {
	case *pipeline.Expr:
		if v.Form == pipeline.Constant {
			number, isNumber := v.Number()
			return in.Undecided(pipeline.Const(v.Value != nil && v.Value != "" && v.Value != false && (!isNumber || number != 0)), "truth", v)
		}
		if v.PyTypes == pipeline.PyBool {
			return v
		}
		return in.Compute("truth", pipeline.PyBool, v)
	case *List:
		if content := in.Items(v); v.Once {
			return pipeline.True
		} else if !content.Open {
			return in.hasItems(v, len(content.Values))
		}
	case *Dict:
		if content := in.Entries(v); !content.Open {
			return in.hasItems(v, len(content.Keys))
		}
	case *maybeTuple:
		return scalar.Not(v.absent)
	case *Function, FilePath, *Connection:
		return pipeline.True
	case *Data:
	default:
		in.Reveal(v, "a condition")
		if _, isUnknown := v.(*Unknown); isUnknown {
			in.effects++
		}
	}
	return in.Fresh(pipeline.PyBool)
}

func (in *Interpreter) sequenceDisplay(kind string, elements []python.Expr) Value {
	l := in.NewList("list")
	defer in.KeepAlive(l)()
	content := &Items{}
	for _, element := range elements {
		star, isStar := element.(*python.Starred)
		if !isStar {
			content.Values = append(content.Values, in.Argument(element).Value)
		} else if over := in.Iterate(in.Eval(star.Value)); over.Known {
			content.Values = append(content.Values, over.Values...)
		} else {
			content.Values, content.Open = append(content.Values, over.Next()), true
			over.Finish()
		}
		l.Content.Value, l.mark = content, mark{}
	}
	l.Kind = kind
	l.Content.Amend(content)
	if kind == "set" {
		content.Values = DistinctValues(content.Values)
	}
	return l
}

// DistinctValues drops the repeats of a short list.
func DistinctValues(values []Value) []Value {
	if len(values) > MaxUnrolled {
		return values
	}
	var kept []Value
	for _, v := range values {
		if !slices.ContainsFunc(kept, func(other Value) bool { return EqualToday(v, other) }) {
			kept = append(kept, v)
		}
	}
	return kept
}

func (in *Interpreter) dictDisplay(e *python.Dict) Value {
	content := &Entries{}
	for i, keyNode := range e.Keys {
		if keyNode != nil {
			key := in.Argument(keyNode)
			content = in.WithEntry(content, key.Value, in.Argument(e.Values[i]).Value)
			continue
		}
		content = in.withEntriesOf(content, in.Eval(e.Values[i]))
	}
	return in.NewDict(content)
}

// withEntriesOf is {**content, **merged}.
func (in *Interpreter) withEntriesOf(content *Entries, merged Value) *Entries {
	other, isDict := merged.(*Dict)
	if !isDict {
		return in.WithEntry(content, in.Fresh(pipeline.PyOther), in.AnyItem(in.Iterate(merged)))
	}
	for j, key := range in.Entries(other).Keys {
		content = in.WithEntry(content, key, in.Entries(other).Values[j])
	}
	return &Entries{Keys: content.Keys, Values: content.Values, Open: content.Open || in.Entries(other).Open}
}

// formatted is an f-string.
func (in *Interpreter) formatted(e *python.JoinedStr) Value {
	in.frozen++ // before Python 3.12, what may stand in an f-string depends on its quotes
	defer func() { in.frozen-- }()
	result := pipeline.Const("")
	for _, part := range e.Values {
		var piece *pipeline.Expr
		if field, ok := part.(*python.FormattedValue); ok {
			piece = in.field(field)
		} else {
			piece = in.Text(in.Eval(part), "str")
		}
		if result.Equal(pipeline.Const("")) {
			result = piece
		} else {
			result = in.Arithmetic("+", result, piece)
		}
	}
	return result
}

func (in *Interpreter) field(field *python.FormattedValue) *pipeline.Expr {
	displaying := in.displaying
	if displaying != nil && displaying.Range().Contains(field.Range()) && in.host.Glance(field.Value) {
		return in.Fresh(pipeline.PyText)
	}
	v := in.Eval(field.Value)
	if field.Conversion != 0 {
		v = in.Text(v, map[byte]string{'s': "str", 'r': "repr", 'a': "ascii"}[field.Conversion])
	}
	single, isScalar := v.(*pipeline.Expr)
	if field.Spec == nil {
		if isScalar && single.Form != pipeline.Constant {
			return in.Compute("format", pipeline.PyText, single)
		}
		return in.Text(v, "str")
	}
	if !isScalar {
		single = in.Text(v, "str")
	}
	spec := in.formatted(field.Spec).(*pipeline.Expr)
	if text, ok := scalar.Format(single, spec); ok {
		return pipeline.Const(text)
	}
	return in.Compute("format", pipeline.PyText, single, spec)
}
