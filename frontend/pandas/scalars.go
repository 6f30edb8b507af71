package pandas

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

const (
	pyInt    = pipeline.PyInt
	pyFloat  = pipeline.PyFloat
	pyBool   = pipeline.PyBool
	pyText   = pipeline.PyText
	pyOther  = pipeline.PyOther
	pyNumber = pipeline.PyNumber
)

// compute applies one of Python's own operations.
func (in *interpreter) compute(name string, pyTypes pipeline.PyTypes, args ...*pipeline.Expr) *pipeline.Expr {
	e := pipeline.Py(name, pyTypes, args...)
	in.mayFail(e)
	return e
}

// mayFail records a value that a function of a group computes, whether or not it is used.
func (in *interpreter) mayFail(e *pipeline.Expr) {
	if run := in.udf; run != nil && run.group != nil {
		condition := pipeline.True
		for frame := in.frame; frame != nil && frame != run.caller; frame = frame.caller {
			condition = both(condition, frame.condition())
			for _, earlier := range frame.returns {
				condition = both(condition, negation(earlier.condition))
			}
		}
		run.steps = append(run.steps, pipeline.If(condition, e, none))
	}
}

// unmodelled is the result of a pure operation on plain values that is not modelled.
func (in *interpreter) unmodelled(pyTypes pipeline.PyTypes) *pipeline.Expr {
	e := in.fresh(pyTypes)
	in.mayFail(e)
	return e
}

func (in *interpreter) binary(operator string, left, right argument) value {
	if result, ok := in.tableOperator(operator, left, right); ok {
		return result
	}
	a, aIsScalar := left.value.(*pipeline.Expr)
	b, bIsScalar := right.value.(*pipeline.Expr)
	if aIsScalar && bIsScalar {
		return in.arithmetic(operator, a, b)
	}
	if folder, ok := left.value.(filePath); ok && operator == "/" {
		if name, ok := constantText(right.value); ok {
			return joinPath(string(folder), name)
		}
	}
	if h, ok := right.value.(*header); ok && operator == "-" && in.asksFor(h, left.value) {
		return in.newData("list", pyOther)
	}
	if folder, ok := left.value.(workingPath); ok {
		if name, ok := constantText(right.value); ok && (operator == "/" && !strings.HasPrefix(name, "/") || operator == "+" && strings.HasPrefix(name, "/")) {
			return workingPath(joinPath(string(folder), strings.TrimPrefix(name, "/")))
		}
	}
	if l, ok := left.value.(*list); ok && (operator == "+" || operator == "|" && l.kind == "set") {
		if _, isList := right.value.(*list); isList || in.asData(right.value) != nil {
			joined := in.listFrom(l.kind, l)
			in.extend(joined, right.value)
			return joined
		}
	}
	if aIsScalar && operator == "%" && a.PyTypes == pyText {
		return in.percentFormat(a, right.value)
	}
	if leftPlain, rightPlain := in.consume(left.value), in.consume(right.value); !leftPlain || !rightPlain {
		return in.unknownResult("an operator", left.value, right.value)
	}
	if _, isPath := left.value.(filePath); isPath {
		return in.fresh(pyOther)
	}
	if operator == "/" && (aIsScalar || bIsScalar) || aIsScalar && a.PyTypes == pyFloat || bIsScalar && b.PyTypes == pyFloat {
		if in.udf != nil {
			return in.unmodelled(pyFloat)
		}
	}
	result := in.newData("", 0)
	for _, operand := range []value{left.value, right.value} {
		if d := in.asData(operand); d != nil && (operator == "+" || operator == "*" || operator == "|") {
			result.born = min(result.born, in.copyBorn(d))
		}
	}
	return result
}

// unknownResult is what an operator gives for objects that are not modelled.
func (in *interpreter) unknownResult(what string, operands ...value) value {
	if slices.ContainsFunc(operands, func(v value) bool { _, ok := v.(*instance); return ok }) {
		return in.callUnknown(what, &call{spread: operands})
	}
	result := &unknown{tame: true}
	for _, v := range operands {
		if u, ok := v.(*unknown); ok {
			result.tame, result.holds = result.tame && u.tame, append(result.holds, u.holds...)
		} else if isContainer(v) {
			result.holds = append(result.holds, v)
		}
	}
	return result
}

func (in *interpreter) percentFormat(format *pipeline.Expr, v value) value {
	if e := in.toExpr(v); e != nil {
		return in.arithmetic("%", format, e)
	}
	in.text(v, "str")
	return in.unmodelled(pyText)
}

func (in *interpreter) arithmetic(operator string, a, b *pipeline.Expr) *pipeline.Expr {
	if folded := foldConstants(operator, a, b); folded != nil {
		return folded
	}
	pyTypes := arithmeticSorts(operator, a, b)
	if pyTypes == pyBool && operator == "&" {
		return pipeline.If(a, b, pipeline.False)
	}
	if pyTypes == pyBool && operator == "|" {
		return pipeline.If(a, pipeline.True, b)
	}
	if !slices.Contains([]string{"+", "-", "*", "/", "//", "%", "**"}, operator) {
		return in.unmodelled(pyTypes)
	}
	return in.compute(operator, pyTypes, a, b)
}

func arithmeticSorts(operator string, left, right *pipeline.Expr) pipeline.PyTypes {
	// An operator on None raises, so None never reaches its result.
	a, b := left.PyTypes&^pipeline.PyNone, right.PyTypes&^pipeline.PyNone
	numbers := pipeline.PyNumeric | pyBool
	only := func(pyTypes, want pipeline.PyTypes) bool { return pyTypes&^pipeline.PyNaN == want }
	switch {
	case a == pyBool && b == pyBool:
		if strings.Contains("&|^", operator) {
			return pyBool
		}
		return pyOther // numpy's bools add in another way than Python's
	case operator == "%" && a == pyText, operator == "+" && (a == pyText && b != 0 || b == pyText), operator == "*" && a == pyText:
		return pyText
	case operator == "+" && only(a, pyText) && only(b, pyText):
		return pyText | pipeline.PyNaN
	case operator == "-" && only(a, pipeline.PyTime) && only(b, pipeline.PyTime), operator == "-" && only(a, pipeline.PyDate) && only(b, pipeline.PyDate):
		return pipeline.PyDuration | (a|b)&pipeline.PyNaN
	case (operator == "+" || operator == "-") && (only(a, pipeline.PyTime) || only(a, pipeline.PyDate)) && only(b, pipeline.PyDuration):
		return a | b&pipeline.PyNaN
	case !strings.Contains(" + - * / // % ** ", " "+operator+" "):
		return pyOther
	case !a.Within(numbers) || !b.Within(numbers):
		return pyOther
	case operator == "**":
		if exponent, ok := right.Value.(int64); ok && exponent >= 0 || a == pyFloat && b == pyInt {
			if a&pyBool != 0 {
				return pyOther
			}
			return a
		}
		if base, ok := left.Number(); ok && base > 0 && (b == pyFloat || left.PyTypes == pyFloat) || left.IsPy("abs") && b == pyFloat {
			return pyFloat
		}
		return pyOther // a negative base may give a complex number
	case operator == "/", a.Within(pyFloat | pipeline.PyNaN), b.Within(pyFloat | pipeline.PyNaN):
		return pyFloat
	case (a|b)&(pyFloat|pipeline.PyNaN) != 0:
		return pyInt | pyFloat
	case (a|b)&pyNumber == 0:
		return pyInt
	case a&pyNumber != 0 && a != pyNumber || b&pyNumber != 0 && b != pyNumber:
		return pyInt | pyFloat
	}
	return pyNumber
}

// text is str(v), repr(v) or ascii(v).
func (in *interpreter) text(v value, function string) *pipeline.Expr {
	if t, ok := v.(*table); ok {
		n := in.materialize(in.take(t))
		shown := in.add(&ops.Method{Name: "__" + function + "__", Callable: function != "ascii", Reads: []pipeline.Required{printed(n)}, Result: pipeline.Unmodelled()}, n)
		return resultOf(shown, pyText)
	}
	e := in.toExpr(v)
	if e == nil {
		if !in.consume(v) {
			in.gap("this text is not part of a plan")
		}
		return in.unmodelled(pyText)
	}
	if text, ok := spelling(e); ok && function == "str" {
		return pipeline.Const(text)
	}
	return in.compute(function, pyText, e)
}

func (in *interpreter) unary(operator string, v value) value {
	if t, ok := v.(*table); ok && (operator != "not" || in.query != nil) {
		return in.tableUnary(strings.Replace(operator, "not", "~", 1), t)
	}
	if operator == "not" {
		return negation(in.truth(v))
	}
	e, isScalar := v.(*pipeline.Expr)
	switch {
	case !isScalar && in.consume(v):
		return in.newData("", 0)
	case !isScalar:
		return in.unknownResult("an operator", v)
	case operator == "~" || !e.PyTypes.Within(pipeline.PyNumeric):
		return in.unmodelled(pyOther)
	case operator == "+":
		return e
	}
	switch number := e.Value.(type) {
	case int64:
		return pipeline.Const(-number)
	case float64:
		return pipeline.Const(-number)
	}
	return in.compute("neg", e.PyTypes, e)
}

func (in *interpreter) compare(operator string, left, right argument) value {
	switch operator {
	case "is not":
		return negation(in.identical(left.value, right.value))
	case "is":
		return in.identical(left.value, right.value)
	case "not in", "in":
		return in.membership(operator == "not in", left, right)
	}
	if in.query != nil {
		if result, ok := in.queryTime(left, right); ok {
			return result
		}
		if result, ok := in.queryEquality(operator, left, right); ok {
			return result
		}
	}
	if result, ok := in.tableOperator(operator, left, right); ok {
		return result
	}
	a, aIsScalar := left.value.(*pipeline.Expr)
	b, bIsScalar := right.value.(*pipeline.Expr)
	if !aIsScalar || !bIsScalar {
		if leftPlain, rightPlain := in.consume(left.value), in.consume(right.value); leftPlain && rightPlain {
			if in.udf == nil && (mayBeArray(left.value) || mayBeArray(right.value)) {
				return in.newData("", 0)
			}
			return in.unmodelled(pyBool)
		}
		return in.unknownResult("a comparison", left.value, right.value)
	}
	if folded := pipeline.CompareConstants(operator, a.Today(), b.Today()); folded != nil && !a.IsNull() && !b.IsNull() {
		return in.undecided(folded, operator, a, b)
	}
	if slices.ContainsFunc([]*pipeline.Expr{a, b}, func(e *pipeline.Expr) bool { return e.PyTypes&pyOther != 0 && !e.Fixed() }) {
		return in.compute(operator, pyOther, a, b) // pd.NA compares as pd.NA
	}
	return in.compute(operator, pyBool, a, b)
}

func mayBeArray(v value) bool {
	d, ok := v.(*data)
	return ok && d.kind == ""
}

func (in *interpreter) identical(a, b value) *pipeline.Expr {
	if isConstant(a, nil) {
		a, b = b, a
	}
	if !isConstant(b, nil) {
		if x, ok := a.(*pipeline.Expr); ok && x.Form == pipeline.Constant && (isConstant(b, true) || isConstant(b, false)) {
			return in.undecided(pipeline.Const(equalToday(a, b)), "is", x, b.(*pipeline.Expr))
		}
		for _, v := range []value{a, b} {
			if t, ok := v.(*table); ok {
				in.escape(t, "a test of identity")
			}
		}
		return in.fresh(pyBool)
	}
	switch v := a.(type) {
	case *pipeline.Expr:
		if v.Form == pipeline.Constant || v.PyTypes.Within(^(pipeline.PyNone | pyOther)) {
			return in.undecided(pipeline.Const(isConstant(v, nil)), "is None", v)
		}
		return pipeline.Py("is None", pyBool, v)
	case *maybeTuple:
		return v.absent
	case *table:
		if !v.optional {
			return pipeline.False
		}
	case *list, *dict, *function, filePath, *connection:
		return pipeline.False
	}
	return in.fresh(pyBool)
}

func (in *interpreter) membership(negated bool, item, container argument) value {
	if t, ok := item.value.(*table); ok && in.query != nil {
		var found value
		if c := (&call{positional: []argument{container}}); in.look(t).expr == nil {
			found = in.unmodelledMethod(t, "isin", c)
		} else {
			found = in.seriesCall(t, "isin", c)
		}
		if negated {
			return in.unary("~", found)
		}
		return found
	}
	found := in.contains(item.value, container)
	if negated {
		return negation(found)
	}
	return found
}

func (in *interpreter) contains(item value, container argument) *pipeline.Expr {
	switch v := container.value.(type) {
	case *table:
		if in.look(v).kind == frameView {
			return in.hasColumn(in.headerOf(v), item)
		}
	case *header:
		return in.hasColumn(v, item)
	case *dict:
		if content := in.entries(v); !content.open {
			container = argument{value: in.newList("tuple", in.keysOf(v)...)}
		} else {
			container = argument{value: in.newData("", 0)}
		}
	}
	a, b := in.toExpr(item), in.spelt(container)
	if a == nil || b == nil {
		in.consume(item)
		in.consume(container.value)
		return in.unmodelled(pyBool)
	}
	if needle, ok := a.Text(); ok && b.Form == pipeline.Constant {
		text, _ := b.Text()
		return in.undecided(pipeline.Const(strings.Contains(text, needle)), "in", a, b)
	}
	if a.Form == pipeline.Constant && !a.IsNull() && b.Literal() {
		if folded := pipeline.Membership(a.Today(), b.Today()); folded != nil {
			return in.undecided(folded, "in", a, b)
		}
	}
	return in.compute("in", pyBool, a, b)
}

func (in *interpreter) scalarItem(e *pipeline.Expr, index value) value {
	part, isSlice := index.(*sliceValue)
	in.consume(index)
	if text, ok := e.Text(); ok && isSlice && len(text) == len([]rune(text)) {
		if from, to, ok := part.bounds(len(text)); ok {
			return pipeline.Const(text[from:to])
		}
	}
	if e.PyTypes.Within(pyText | pipeline.PyMissing) {
		return in.unmodelled(pyText)
	}
	if e.PyTypes == pipeline.PyList || e.PyTypes&pyOther != 0 {
		in.mayFail(in.fresh(pyOther))
	}
	return &data{born: -1}
}
