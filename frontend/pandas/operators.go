package pandas

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var operatorMethods = map[string]string{
	"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "&": "and", "|": "or", "^": "xor", "@": "matmul",
	"<<": "lshift", ">>": "rshift", "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}

// tableOperator applies a binary operator if either side is a table.
func (in *interpreter) tableOperator(operator string, left, right argument) (value, bool) {
	var views []view
	for _, side := range []argument{left, right} {
		if t, ok := side.value.(*table); ok {
			views = append(views, in.refreshView(t))
		}
	}
	if views == nil {
		return nil, false
	}
	if text, ok := left.value.(*pipeline.Expr); ok && operator == "%" && text.PyTypes == pipeline.PyText {
		return nil, false
	}
	if result := in.columnOperator(operator, left, right, views); result != nil {
		return result, true
	}
	name := "__" + operatorMethods[operator] + "__"
	t, isTable := left.value.(*table)
	other := right.value
	if !isTable {
		t, other, name = right.value.(*table), left.value, "__r"+name[2:]
		if mirrored := pipeline.Mirrored[operator]; mirrored != "" {
			name = "__" + operatorMethods[mirrored] + "__"
		}
	}
	if _, isScalar := other.(*pipeline.Expr); isScalar && views[0].kind == frameView {
		return in.eachColumn(name, in.nodeOf(t), callWith(other)), true
	}
	result := in.opaqueResult(name, in.nodeOf(t), everything(), callWith(other))
	if views[0].kind == seriesView && views[len(views)-1].kind == seriesView && in.isPlainOperand(other) {
		n := in.cachedView(result).node
		n.Op.(*ops.Method).Result = pipeline.SeriesOf(operatorType(operator, views))
		n.Derive()
		in.set(result.state, viewOf(n))
	}
	return result, true
}

func (in *interpreter) isPlainOperand(v value) bool {
	_, isTable := v.(*table)
	return isTable || in.plainArguments(callWith(v))
}

// operatorType is the type of an operator's result on Series that pandas aligns.
func operatorType(operator string, views []view) pipeline.Type {
	masks := !slices.ContainsFunc(views, func(v view) bool { return v.columnType().Kind != pipeline.Bool })
	if pipeline.Mirrored[operator] != "" || masks && (operator == "&" || operator == "|") {
		return pipeline.Type{Kind: pipeline.Bool, Plain: true}
	}
	return pipeline.Type{}
}

// columnOperator applies an operator to columns with the same rows, or returns nil.
func (in *interpreter) columnOperator(operator string, left, right argument, views []view) value {
	compares := pipeline.Mirrored[operator] != ""
	if pipeline.Functions[operator] == nil {
		return nil
	}
	result := views[0]
	if last := views[len(views)-1]; last.expr != nil && (result.expr == nil || last.node.ID > result.node.ID && in.linesUp(last.node, result)) {
		result = last
	}
	if result.expr == nil || slices.ContainsFunc(views, func(v view) bool { return v.kind == frameView }) {
		return nil
	}
	if slices.ContainsFunc(views, func(v view) bool { return v.kind == seriesView }) {
		result.kind = seriesView
	} else if !compares && operator != "&" && operator != "|" {
		return nil // numpy has its own rules
	}
	if len(views) == 2 && !sameName(views[0].name, views[1].name) {
		result.name = nil
		if views[0].name != nil && views[1].name != nil && views[0].kind == views[1].kind {
			result.name = new(pipeline.Name)
		}
	}
	sides := []argument{left, right}
	args := make([]*pipeline.Expr, 2)
	for i, side := range sides {
		if t, ok := side.value.(*table); ok {
			args[i], _ = in.rebase(in.cachedView(t), result.node)
		} else {
			args[i] = in.single(side)
		}
	}
	for i, side := range sides {
		t, isTable := side.value.(*table)
		switch {
		case args[i] != nil:
		case (compares || operator == "&" || operator == "|") && result.kind == seriesView, !isTable && in.plainArguments(callWith(side.value)):
			// pandas compares only what has the same labels or length, and a mask is aligned where it is used.
			args[i], result.name = in.operand(side, result.node), nil
		default:
			return nil
		}
		if isTable {
			defer func() { t.used = t.used || !slices.Contains(args, nil) }()
		}
	}
	e := pipeline.Fn(operator, args...)
	if (operator == "&" || operator == "|") && slices.ContainsFunc(args, func(arg *pipeline.Expr) bool { return arg.TypeIn(result.node.Schema).Kind.Numeric() }) {
		e = in.opaqueColumn(args...) // on ints they are bitwise
	} else if in.query != nil && e.DiffersInQuery(result.node.Schema, python.IsName(right.node)) {
		e = in.opaqueColumn(args...)
	}
	return in.newTable(result.with(e))
}

func (in *interpreter) tableUnary(operator string, t *table) value {
	v := in.refreshView(t)
	switch {
	case v.expr != nil && operator == "~" && !v.columnType().Kind.Numeric():
		return in.newTable(in.consumeView(t).with(pipeline.Fn("~", v.expr)))
	case v.kind == seriesView && operator == "-":
		return in.newTable(in.consumeView(t).with(pipeline.Fn("neg", v.expr)))
	}
	return in.unmodelledMethod(t, map[string]string{"~": "__invert__", "-": "__neg__", "+": "__pos__"}[operator], &call{})
}

// builtinOfTable calls a builtin whose first argument is a table, or returns nil.
func (in *interpreter) builtinOfTable(name string, t *table, c *call) value {
	v, alone := in.refreshView(t), len(c.values()) == 1
	switch {
	case name == "len" && alone:
		return in.length(t)
	case (name == "str" || name == "repr") && alone:
		return in.text(t, name)
	case name == "isinstance" || name == "type":
		if name == "isinstance" && len(c.positional) == 2 && v.kind == frameView && !t.optional && c.positional[1].value == value(library("pandas.DataFrame")) {
			return pipeline.True
		}
		return nil
	case v.kind == seriesView && (name == "abs" || name == "round"):
		return in.seriesCall(t, name, &call{positional: c.positional[1:]})
	case v.expr != nil && alone && words.In(name, "list set tuple frozenset sorted"):
		return in.valuesOf(t, name)
	case v.expr != nil && alone && words.In(name, "sum min max any all"):
		if result := in.foldValues(name, t); result != nil {
			return result
		}
		values := in.valuesOf(t, "list")
		return pipeline.Py(name, pipeline.PyOther, values.expr)
	case alone && v.kind == otherView && (name == "int" || name == "float"):
		return pipeline.Py(name, map[string]pipeline.PyTypes{"int": pipeline.PyInt, "float": pipeline.PyFloat}[name], resultOf(in.opaqueValue(t), pipeline.PyOther))
	}
	return nil
}

// opaqueValue is a node whose value is that of a table, all of which is seen.
func (in *interpreter) opaqueValue(t *table) *pipeline.Node {
	n := in.nodeOf(t)
	in.add(&ops.Method{Name: "__str__", Callable: true, Reads: []pipeline.Required{everything()}, Result: pipeline.Unmodelled()}, n)
	return n
}

// valuesOf is list(series) and its like, which do not see the labels.
func (in *interpreter) valuesOf(t *table, container string) *data {
	v := in.consumeView(t)
	v.kind = seriesView
	kind := v.columnType()
	reads := pipeline.Required{Order: ops.Ordered}
	reads.Require(pipeline.UseShown, nil, pipeline.Values)
	if container == "sorted" && (kind.Kind == pipeline.Text || kind.Kind == pipeline.Int) && kind.NotNull {
		reads.Order = nil
	}
	e := resultOf(in.method(ops.Method{Name: "tolist", Reads: []pipeline.Required{reads}}, in.materialize(v), &call{}), pipeline.PyList)
	if container != "list" {
		e = pipeline.Py(container, pipeline.PyOther, e)
	}
	values := in.newData("list", pipeline.PyTypesOf(kind))
	if values.item&(pipeline.PyOther|pipeline.PyList) != 0 {
		values.item = 0
	}
	values.expr = e
	return values
}
