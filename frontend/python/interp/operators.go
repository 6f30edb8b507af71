package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Compute applies one of Python's own operations.
func (in *Interpreter) Compute(name string, pyTypes pipeline.PyTypes, args ...*pipeline.Expr) *pipeline.Expr {
	e := pipeline.Py(name, pyTypes, args...)
	in.MayFail(e)
	return e
}

// Unmodelled is the result of a pure operation on plain values that is not modelled.
func (in *Interpreter) Unmodelled(pyTypes pipeline.PyTypes) *pipeline.Expr {
	e := in.Fresh(pyTypes)
	in.MayFail(e)
	return e
}

// objectOperator asks the host about an operator on one of its objects, or returns nil.
func (in *Interpreter) objectOperator(operator string, operands ...Argument) Value {
	if !slices.ContainsFunc(operands, func(arg Argument) bool { return isObject(arg.Value) }) {
		return nil
	}
	return in.host.Operator(operator, operands...)
}

// Binary applies an arithmetic or bitwise operator.
func (in *Interpreter) Binary(operator string, left, right Argument) Value {
	if result := in.objectOperator(operator, left, right); result != nil {
		return result
	}
	a, aIsScalar := left.Value.(*pipeline.Expr)
	b, bIsScalar := right.Value.(*pipeline.Expr)
	if aIsScalar && bIsScalar {
		return in.Arithmetic(operator, a, b)
	}
	if folder, ok := left.Value.(FilePath); ok && operator == "/" {
		if name, ok := ConstantText(right.Value); ok {
			return JoinPath(string(folder), name)
		}
	}
	if folder, ok := left.Value.(WorkingPath); ok {
		if name, ok := ConstantText(right.Value); ok && (operator == "/" && !strings.HasPrefix(name, "/") || operator == "+" && strings.HasPrefix(name, "/")) {
			return WorkingPath(JoinPath(string(folder), strings.TrimPrefix(name, "/")))
		}
	}
	if l, ok := left.Value.(*List); ok && (operator == "+" || operator == "|" && l.Kind == "set") {
		if _, isList := right.Value.(*List); isList || in.AsData(right.Value) != nil {
			joined := in.ListFrom(l.Kind, l)
			in.Extend(joined, right.Value)
			return joined
		}
	}
	if aIsScalar && operator == "%" && a.PyTypes == pipeline.PyText {
		return in.percentFormat(a, right.Value)
	}
	if leftPlain, rightPlain := in.Consume(left.Value), in.Consume(right.Value); !leftPlain || !rightPlain {
		return in.unknownResult("an operator", left.Value, right.Value)
	}
	if folder, isPath := left.Value.(FilePath); isPath {
		if name, ok := in.Usual(right.Value); ok && operator == "/" {
			return in.NoteUsual(in.Fresh(pipeline.PyOther), string(JoinPath(string(folder), name)))
		}
		return in.Fresh(pipeline.PyOther)
	}
	hasFloat := aIsScalar && a.PyTypes == pipeline.PyFloat || bIsScalar && b.PyTypes == pipeline.PyFloat
	if divides := operator == "/" && (aIsScalar || bIsScalar); in.callback != nil && (divides || hasFloat) {
		return in.Unmodelled(pipeline.PyFloat)
	}
	result := in.NewData("", 0)
	for _, operand := range []Value{left.Value, right.Value} {
		if d := in.AsData(operand); d != nil && words.In(operator, "+ * |") {
			result.Born = min(result.Born, in.CopyBorn(d))
		}
	}
	return result
}

// unknownResult is what an operator gives for objects that are not modelled.
func (in *Interpreter) unknownResult(what string, operands ...Value) Value {
	if slices.ContainsFunc(operands, func(v Value) bool { _, ok := v.(*Instance); return ok }) {
		return in.CallUnknown(what, &Call{Spread: operands})
	}
	result := &Unknown{Tame: true}
	for _, v := range operands {
		if u, ok := v.(*Unknown); ok {
			result.Tame, result.Holds = result.Tame && u.Tame, append(result.Holds, u.Holds...)
		} else if IsContainer(v) {
			result.Holds = append(result.Holds, v)
		}
	}
	return result
}

func (in *Interpreter) percentFormat(format *pipeline.Expr, v Value) Value {
	if e := in.ToExpr(v); e != nil {
		return in.Arithmetic("%", format, e)
	}
	in.Text(v, "str")
	return in.Unmodelled(pipeline.PyText)
}

// Arithmetic is Binary for two single values.
func (in *Interpreter) Arithmetic(operator string, a, b *pipeline.Expr) *pipeline.Expr {
	if folded := scalar.Fold(operator, a, b); folded != nil {
		return folded
	}
	pyTypes := scalar.OperatorTypes(operator, a, b)
	if pyTypes == pipeline.PyBool && operator == "&" {
		return pipeline.If(a, b, pipeline.False)
	}
	if pyTypes == pipeline.PyBool && operator == "|" {
		return pipeline.If(a, pipeline.True, b)
	}
	if !slices.Contains([]string{"+", "-", "*", "/", "//", "%", "**"}, operator) {
		return in.Unmodelled(pyTypes)
	}
	return in.Compute(operator, pyTypes, a, b)
}

// Text is str(v), repr(v) or ascii(v).
func (in *Interpreter) Text(v Value, function string) *pipeline.Expr {
	if IsTable(v) {
		return in.host.Operator(function, Argument{Value: v}).(*pipeline.Expr)
	}
	e := in.ToExpr(v)
	if e == nil {
		if !in.Consume(v) {
			in.Gap("this text is not part of a plan")
		}
		return in.Unmodelled(pipeline.PyText)
	}
	if text, ok := scalar.Str(e); ok && function == "str" {
		return pipeline.Const(text)
	}
	return in.Compute(function, pipeline.PyText, e)
}

// Unary applies not, ~, - or +.
func (in *Interpreter) Unary(operator string, v Value) Value {
	if operator == "not" {
		return scalar.Not(in.Truth(v))
	}
	if result := in.objectOperator(operator, Argument{Value: v}); result != nil {
		return result
	}
	e, isScalar := v.(*pipeline.Expr)
	switch {
	case !isScalar && in.Consume(v):
		return in.NewData("", 0)
	case !isScalar:
		return in.unknownResult("an operator", v)
	case operator == "~" || !e.PyTypes.Within(pipeline.PyNumeric):
		return in.Unmodelled(pipeline.PyOther)
	case operator == "+":
		return e
	}
	switch number := e.Value.(type) {
	case int64:
		return pipeline.Const(-number)
	case float64:
		return pipeline.Const(-number)
	}
	return in.Compute("neg", e.PyTypes, e)
}

// Compare applies one comparison, is and in among them.
func (in *Interpreter) Compare(operator string, left, right Argument) Value {
	switch operator {
	case "is not":
		return scalar.Not(in.identical(left.Value, right.Value))
	case "is":
		return in.identical(left.Value, right.Value)
	case "not in":
		return scalar.Not(in.contains(left.Value, right))
	case "in":
		return in.contains(left.Value, right)
	}
	if result := in.objectOperator(operator, left, right); result != nil {
		return result
	}
	a, aIsScalar := left.Value.(*pipeline.Expr)
	b, bIsScalar := right.Value.(*pipeline.Expr)
	if !aIsScalar || !bIsScalar {
		if leftPlain, rightPlain := in.Consume(left.Value), in.Consume(right.Value); leftPlain && rightPlain {
			if in.callback == nil && (mayBeArray(left.Value) || mayBeArray(right.Value)) {
				return in.NewData("", 0)
			}
			return in.Unmodelled(pipeline.PyBool)
		}
		return in.unknownResult("a comparison", left.Value, right.Value)
	}
	if folded := pipeline.CompareConstants(operator, a.Today(), b.Today()); folded != nil && !a.IsNull() && !b.IsNull() {
		return in.Undecided(folded, operator, a, b)
	}
	if slices.ContainsFunc([]*pipeline.Expr{a, b}, func(e *pipeline.Expr) bool { return e.PyTypes&pipeline.PyOther != 0 && !e.Fixed() }) {
		return in.Compute(operator, pipeline.PyOther, a, b) // pd.NA compares as pd.NA
	}
	return in.Compute(operator, pipeline.PyBool, a, b)
}

func mayBeArray(v Value) bool {
	d, ok := v.(*Data)
	return ok && d.Kind == ""
}

func (in *Interpreter) identical(a, b Value) *pipeline.Expr {
	if scalar.Is(a, nil) {
		a, b = b, a
	}
	if !scalar.Is(b, nil) {
		if x, ok := a.(*pipeline.Expr); ok && x.Form == pipeline.Constant && (scalar.Is(b, true) || scalar.Is(b, false)) {
			return in.Undecided(pipeline.Const(EqualToday(a, b)), "is", x, b.(*pipeline.Expr))
		}
		for _, v := range []Value{a, b} {
			if IsTable(v) {
				in.Escape(v, "a test of identity")
			}
		}
		return in.Fresh(pipeline.PyBool)
	}
	switch v := a.(type) {
	case *pipeline.Expr:
		if v.Form == pipeline.Constant || v.PyTypes.Within(^(pipeline.PyNone | pipeline.PyOther)) {
			return in.Undecided(pipeline.Const(scalar.Is(v, nil)), "is None", v)
		}
		return pipeline.Py("is None", pipeline.PyBool, v)
	case *maybeTuple:
		return v.absent
	case Table:
		if !v.MayBeNone() {
			return pipeline.False
		}
	case *List, *Dict, *Function, FilePath, *Connection:
		return pipeline.False
	}
	return in.Fresh(pipeline.PyBool)
}

func (in *Interpreter) contains(item Value, container Argument) *pipeline.Expr {
	if empty := in.EmptyWhen(container.Value); empty != nil {
		in.Consume(item)
		in.Consume(container.Value)
		return pipeline.If(empty, pipeline.False, in.Unmodelled(pipeline.PyBool))
	}
	switch v := container.Value.(type) {
	case Object:
		if found, ok := in.host.Operator("in", container, Argument{Value: item}).(*pipeline.Expr); ok {
			return found
		}
	case *Dict:
		if content := in.Entries(v); !content.Open {
			keys := in.NewList("tuple", in.KeysOf(v)...)
			keys.Named = v.Named
			container = Argument{Value: keys}
		} else {
			container = Argument{Value: in.NewData("", 0)}
		}
	}
	a, b := in.ToExpr(item), in.Spelt(container)
	if a == nil || b == nil {
		in.Consume(item)
		in.Consume(container.Value)
		return in.Unmodelled(pipeline.PyBool)
	}
	if needle, ok := a.Text(); ok && b.Form == pipeline.Constant {
		text, _ := b.Text()
		return in.Undecided(pipeline.Const(strings.Contains(text, needle)), "in", a, b)
	}
	if a.Form == pipeline.Constant && !a.IsNull() && b.Literal() {
		if folded := pipeline.Membership(a.Today(), b.Today()); folded != nil {
			return in.Undecided(folded, "in", a, b)
		}
	}
	return in.Compute("in", pipeline.PyBool, a, b)
}

func (in *Interpreter) scalarItem(e *pipeline.Expr, index Value) Value {
	part, isSlice := index.(*SliceValue)
	in.Consume(index)
	if text, ok := e.Text(); ok && isSlice && len(text) == len([]rune(text)) {
		if from, to, ok := part.bounds(len(text)); ok {
			return pipeline.Const(text[from:to])
		}
	}
	if e.PyTypes.Within(pipeline.PyText | pipeline.PyMissing) {
		return in.Unmodelled(pipeline.PyText)
	}
	if e.PyTypes == pipeline.PyList || e.PyTypes&pipeline.PyOther != 0 {
		in.MayFail(in.Fresh(pipeline.PyOther))
	}
	if e.IsPy(".isocalendar") && !isSlice {
		return in.Unmodelled(pipeline.PyInt)
	}
	return &Data{Born: -1}
}
