package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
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
			condition = scalar.And(condition, frame.condition())
			for _, earlier := range frame.returns {
				condition = scalar.And(condition, scalar.Not(earlier.condition))
			}
		}
		run.steps = append(run.steps, pipeline.If(condition, e, scalar.None))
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
		return in.newData("list", pipeline.PyOther)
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
	if aIsScalar && operator == "%" && a.PyTypes == pipeline.PyText {
		return in.percentFormat(a, right.value)
	}
	if leftPlain, rightPlain := in.consume(left.value), in.consume(right.value); !leftPlain || !rightPlain {
		return in.unknownResult("an operator", left.value, right.value)
	}
	if _, isPath := left.value.(filePath); isPath {
		return in.fresh(pipeline.PyOther)
	}
	if operator == "/" && (aIsScalar || bIsScalar) || aIsScalar && a.PyTypes == pipeline.PyFloat || bIsScalar && b.PyTypes == pipeline.PyFloat {
		if in.udf != nil {
			return in.unmodelled(pipeline.PyFloat)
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
	return in.unmodelled(pipeline.PyText)
}

func (in *interpreter) arithmetic(operator string, a, b *pipeline.Expr) *pipeline.Expr {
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
		return in.unmodelled(pyTypes)
	}
	return in.compute(operator, pyTypes, a, b)
}

// text is str(v), repr(v) or ascii(v).
func (in *interpreter) text(v value, function string) *pipeline.Expr {
	if t, ok := v.(*table); ok {
		n := in.materialize(in.consumeView(t))
		shown := in.add(&ops.Method{Name: "__" + function + "__", Callable: function != "ascii", Reads: []pipeline.Required{printed(n)}, Result: pipeline.Unmodelled()}, n)
		return resultOf(shown, pipeline.PyText)
	}
	e := in.toExpr(v)
	if e == nil {
		if !in.consume(v) {
			in.gap("this text is not part of a plan")
		}
		return in.unmodelled(pipeline.PyText)
	}
	if text, ok := scalar.Str(e); ok && function == "str" {
		return pipeline.Const(text)
	}
	return in.compute(function, pipeline.PyText, e)
}

func (in *interpreter) unary(operator string, v value) value {
	if t, ok := v.(*table); ok && (operator != "not" || in.query != nil) {
		return in.tableUnary(strings.Replace(operator, "not", "~", 1), t)
	}
	if operator == "not" {
		return scalar.Not(in.truth(v))
	}
	e, isScalar := v.(*pipeline.Expr)
	switch {
	case !isScalar && in.consume(v):
		return in.newData("", 0)
	case !isScalar:
		return in.unknownResult("an operator", v)
	case operator == "~" || !e.PyTypes.Within(pipeline.PyNumeric):
		return in.unmodelled(pipeline.PyOther)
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
		return scalar.Not(in.identical(left.value, right.value))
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
			return in.unmodelled(pipeline.PyBool)
		}
		return in.unknownResult("a comparison", left.value, right.value)
	}
	if folded := pipeline.CompareConstants(operator, a.Today(), b.Today()); folded != nil && !a.IsNull() && !b.IsNull() {
		return in.undecided(folded, operator, a, b)
	}
	if slices.ContainsFunc([]*pipeline.Expr{a, b}, func(e *pipeline.Expr) bool { return e.PyTypes&pipeline.PyOther != 0 && !e.Fixed() }) {
		return in.compute(operator, pipeline.PyOther, a, b) // pd.NA compares as pd.NA
	}
	return in.compute(operator, pipeline.PyBool, a, b)
}

func mayBeArray(v value) bool {
	d, ok := v.(*data)
	return ok && d.kind == ""
}

func (in *interpreter) identical(a, b value) *pipeline.Expr {
	if scalar.Is(a, nil) {
		a, b = b, a
	}
	if !scalar.Is(b, nil) {
		if x, ok := a.(*pipeline.Expr); ok && x.Form == pipeline.Constant && (scalar.Is(b, true) || scalar.Is(b, false)) {
			return in.undecided(pipeline.Const(equalToday(a, b)), "is", x, b.(*pipeline.Expr))
		}
		for _, v := range []value{a, b} {
			if t, ok := v.(*table); ok {
				in.escape(t, "a test of identity")
			}
		}
		return in.fresh(pipeline.PyBool)
	}
	switch v := a.(type) {
	case *pipeline.Expr:
		if v.Form == pipeline.Constant || v.PyTypes.Within(^(pipeline.PyNone | pipeline.PyOther)) {
			return in.undecided(pipeline.Const(scalar.Is(v, nil)), "is None", v)
		}
		return pipeline.Py("is None", pipeline.PyBool, v)
	case *maybeTuple:
		return v.absent
	case *table:
		if !v.optional {
			return pipeline.False
		}
	case *list, *dict, *function, filePath, *connection:
		return pipeline.False
	}
	return in.fresh(pipeline.PyBool)
}

func (in *interpreter) membership(negated bool, item, container argument) value {
	if t, ok := item.value.(*table); ok && in.query != nil {
		var found value
		if c := (&call{positional: []argument{container}}); in.refreshView(t).expr == nil {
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
		return scalar.Not(found)
	}
	return found
}

func (in *interpreter) contains(item value, container argument) *pipeline.Expr {
	switch v := container.value.(type) {
	case *table:
		if in.refreshView(v).kind == frameView {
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
		return in.unmodelled(pipeline.PyBool)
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
	return in.compute("in", pipeline.PyBool, a, b)
}

func (in *interpreter) scalarItem(e *pipeline.Expr, index value) value {
	part, isSlice := index.(*sliceValue)
	in.consume(index)
	if text, ok := e.Text(); ok && isSlice && len(text) == len([]rune(text)) {
		if from, to, ok := part.bounds(len(text)); ok {
			return pipeline.Const(text[from:to])
		}
	}
	if e.PyTypes.Within(pipeline.PyText | pipeline.PyMissing) {
		return in.unmodelled(pipeline.PyText)
	}
	if e.PyTypes == pipeline.PyList || e.PyTypes&pipeline.PyOther != 0 {
		in.mayFail(in.fresh(pipeline.PyOther))
	}
	return &data{born: -1}
}
