package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/outputs"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/fold"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

var operatorMethods = map[string]string{
	"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "&": "and", "|": "or", "^": "xor", "@": "matmul",
	"<<": "lshift", ">>": "rshift", "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}

// binaryOperator applies an operator to a table or to the names of its columns, or returns nil.
func (an *analyzer) binaryOperator(operator string, left, right interp.Argument) interp.Value {
	var views []tables.View
	for _, side := range []interp.Argument{left, right} {
		if t, ok := side.Value.(*tables.Table); ok {
			views = append(views, an.RefreshView(t))
		}
	}
	if views == nil {
		if h, ok := right.Value.(*header); ok && operator == "-" && an.asksFor(h, left.Value) {
			return an.Py.NewData("list", pipeline.PyOther)
		}
		return nil
	}
	if text, ok := left.Value.(*pipeline.Expr); ok && operator == "%" && text.PyTypes == pipeline.PyText {
		return nil
	}
	if result := an.columnOperator(operator, left, right, views); result != nil {
		return result
	}
	name := "__" + operatorMethods[operator] + "__"
	t, isTable := left.Value.(*tables.Table)
	other := right.Value
	if !isTable {
		t, other, name = right.Value.(*tables.Table), left.Value, "__r"+name[2:]
		if mirrored := pipeline.Mirrored[operator]; mirrored != "" {
			name = "__" + operatorMethods[mirrored] + "__"
		}
	}
	if _, isScalar := other.(*pipeline.Expr); isScalar && views[0].Kind == tables.Frame {
		return an.EachColumn(name, an.NodeOf(t), interp.CallWith(other))
	}
	result := an.OpaqueResult(name, an.NodeOf(t), tables.Everything(), interp.CallWith(other))
	if views[0].Kind == tables.Series && views[len(views)-1].Kind == tables.Series && an.isPlainOperand(other) {
		n := an.CachedView(result).Node
		n.Op.(*ops.Method).Result = pipeline.SeriesOf(tables.OperatorType(operator, views))
		n.Derive()
		an.Py.Set(result.State, tables.ViewOf(n))
	}
	return result
}

func (an *analyzer) isPlainOperand(v interp.Value) bool {
	_, isTable := v.(*tables.Table)
	return isTable || an.Py.PlainArguments(interp.CallWith(v))
}

// columnOperator applies an operator to columns with the same rows, or returns nil.
func (an *analyzer) columnOperator(operator string, left, right interp.Argument, views []tables.View) interp.Value {
	compares := pipeline.Mirrored[operator] != ""
	if pipeline.Functions[operator] == nil {
		return nil
	}
	result := views[0]
	if last := views[len(views)-1]; last.Expr != nil && (result.Expr == nil || last.Node.ID > result.Node.ID && an.LinesUp(last.Node, result)) {
		result = last
	}
	if result.Expr == nil || slices.ContainsFunc(views, func(v tables.View) bool { return v.Kind == tables.Frame }) {
		return nil
	}
	if slices.ContainsFunc(views, func(v tables.View) bool { return v.Kind == tables.Series }) {
		result.Kind = tables.Series
	} else if !compares && operator != "&" && operator != "|" {
		return nil // numpy has its own rules
	}
	if len(views) == 2 && !tables.SameName(views[0].Name, views[1].Name) {
		result.Name = nil
		if views[0].Name != nil && views[1].Name != nil && views[0].Kind == views[1].Kind {
			result.Name = new(pipeline.Name)
		}
	}
	sides := []interp.Argument{left, right}
	args := make([]*pipeline.Expr, 2)
	for i, side := range sides {
		if t, ok := side.Value.(*tables.Table); ok {
			args[i], _ = an.Rebase(an.CachedView(t), result.Node)
		} else if d, ok := side.Value.(*interp.Data); ok && compares && d.Fields != nil && d.Expr != nil &&
			an.Py.Callback() == nil {
			args[i] = d.SpeltAs(d.Expr, side) // an entry of a file of settings counts as a single value
		} else {
			args[i] = an.Single(side)
		}
	}
	for i, side := range sides {
		t, isTable := side.Value.(*tables.Table)
		switch {
		case args[i] != nil:
		case (compares || operator == "&" || operator == "|") && result.Kind == tables.Series, !isTable && an.Py.PlainArguments(interp.CallWith(side.Value)):
			// pandas compares only what has the same labels or length, and a mask is aligned where it is used.
			args[i], result.Name = an.Operand(side, result.Node), nil
		default:
			return nil
		}
		if isTable {
			defer func() { t.Used = t.Used || !slices.Contains(args, nil) }()
		}
	}
	e := pipeline.Fn(operator, args...)
	if (operator == "&" || operator == "|") && slices.ContainsFunc(args, func(arg *pipeline.Expr) bool { return arg.TypeIn(result.Node.Schema).Kind.Numeric() }) {
		e = an.OpaqueColumn(args...) // on ints they are bitwise
	} else if an.Py.InDialect() && e.DiffersInQuery(result.Node.Schema, python.IsName(right.Node)) {
		e = an.OpaqueColumn(args...)
	}
	return an.NewTable(result.With(e))
}

func (an *analyzer) tableUnary(operator string, t *tables.Table) interp.Value {
	v := an.RefreshView(t)
	switch {
	case v.Expr != nil && operator == "~" && !v.ColumnType().Kind.Numeric():
		return an.NewTable(an.ConsumeView(t).With(pipeline.Fn("~", v.Expr)))
	case v.Kind == tables.Series && operator == "-":
		return an.NewTable(an.ConsumeView(t).With(pipeline.Fn("neg", v.Expr)))
	}
	return an.unmodelledMethod(t, map[string]string{"~": "__invert__", "-": "__neg__", "+": "__pos__"}[operator], &interp.Call{})
}

// builtinOfObject calls a builtin whose first argument is one of pandas' objects, or returns nil.
func (an *analyzer) builtinOfObject(name string, c *interp.Call) interp.Value {
	if len(c.Positional) == 0 || len(c.Spread) > 0 {
		return nil
	}
	switch first := c.Positional[0].Value.(type) {
	case *tables.Table:
		return an.builtinOfTable(name, first, c)
	case *header:
		if words.In(name, "list set tuple") {
			return first
		} else if name == "sorted" && len(c.Values()) == 1 && first.names == nil && !first.stale && !an.CopiesConstants {
			return &header{of: first.of, node: first.node, sorted: true}
		} else if name == "len" {
			an.readHeader(first)
			return an.Py.Fresh(pipeline.PyInt)
		}
	case *groups:
		if name == "len" {
			first.unmodelled(an, "__len__", first.keys, &interp.Call{})
			return an.Py.Fresh(pipeline.PyInt)
		}
	}
	return nil
}

// builtinOfTable calls a builtin whose first argument is a table, or returns nil.
func (an *analyzer) builtinOfTable(name string, t *tables.Table, c *interp.Call) interp.Value {
	v, alone := an.RefreshView(t), len(c.Values()) == 1
	switch {
	case v.Kind == tables.Frame && words.In(name, "list set tuple frozenset"):
		return an.Py.ListFrom(strings.TrimPrefix(name, "frozen"), t)
	case name == "len" && alone:
		if c.Node == nil {
			return an.length(t, nil)
		}
		return an.length(t, c.Node)
	case (name == "str" || name == "repr") && alone:
		return an.tableText(t, name)
	case name == "isinstance" || name == "type":
		if name == "isinstance" && len(c.Positional) == 2 && v.Kind == tables.Frame && !t.Optional && c.Positional[1].Value == interp.Value(interp.Library("pandas.DataFrame")) {
			return pipeline.True
		}
		return nil
	case v.Kind == tables.Series && (name == "abs" || name == "round"):
		return an.seriesCall(t, name, &interp.Call{Positional: c.Positional[1:]})
	case v.Expr != nil && alone && (name == "list" || name == "tuple") && an.onlyLoopedOver(c):
		return an.snapshot(t)
	case v.Expr != nil && alone && words.In(name, "list set tuple frozenset sorted"):
		return an.valuesOf(t, name)
	case v.Expr != nil && alone && words.In(name, "sum min max any all"):
		if result := fold.Values(an.Py, name, t); result != nil {
			return result
		}
		values := an.valuesOf(t, "list")
		return pipeline.Py(name, pipeline.PyOther, values.Expr)
	case alone && v.Kind == tables.Other && (name == "int" || name == "float"):
		return pipeline.Py(name, map[string]pipeline.PyTypes{"int": pipeline.PyInt, "float": pipeline.PyFloat}[name], tables.ResultOf(an.opaqueValue(t), pipeline.PyOther))
	}
	return nil
}

// opaqueValue is a node whose value is that of a table, all of which is seen.
func (an *analyzer) opaqueValue(t *tables.Table) *pipeline.Node {
	n := an.NodeOf(t)
	an.Add(&ops.Method{Name: "__str__", Callable: true, Reads: []pipeline.Required{tables.Everything()}, Result: pipeline.Unmodelled()}, n)
	return n
}

// valuesOf is list(series) and its like, which do not see the labels.
func (an *analyzer) valuesOf(t *tables.Table, container string) *interp.Data {
	v := an.ConsumeView(t)
	v.Kind = tables.Series
	kind := v.ColumnType()
	reads := pipeline.Required{Order: ops.Ordered}
	reads.Require(pipeline.UseShown, nil, pipeline.Values)
	if container == "sorted" && (kind.Kind == pipeline.Text || kind.Kind == pipeline.Int) && kind.NotNull {
		reads.Order = nil
	}
	e := tables.ResultOf(an.AddMethod(ops.Method{Name: "tolist", Reads: []pipeline.Required{reads}}, an.Materialize(v), &interp.Call{}), pipeline.PyList)
	if container != "list" {
		e = pipeline.Py(container, pipeline.PyOther, e)
	}
	values := an.Py.NewData("list", pipeline.PyTypesOf(kind))
	if values.Item&(pipeline.PyOther|pipeline.PyList) != 0 {
		values.Item = 0
	}
	values.Expr = e
	return values
}

// tableText is str(t), repr(t) or ascii(t).
func (an *analyzer) tableText(t *tables.Table, function string) *pipeline.Expr {
	n := an.NodeOf(t)
	step := &ops.Method{Name: "__" + function + "__", Callable: function != "ascii", Reads: []pipeline.Required{outputs.Printed(n)}, Result: pipeline.Unmodelled()}
	return tables.ResultOf(an.Add(step, n), pipeline.PyText)
}

// hasItem is `item in container` for a frame or the names of its columns, or nil.
func (an *analyzer) hasItem(container, item interp.Value) interp.Value {
	if t, ok := container.(*tables.Table); ok && an.RefreshView(t).Kind == tables.Frame {
		container = an.headerOf(t)
	}
	if h, ok := container.(*header); ok {
		return an.hasColumn(h, item)
	}
	return nil
}

// Update is `t op= x`, which changes t itself unless t is just a column on its way back into its frame.
func (an *analyzer) Update(target interp.Table, container, result interp.Value) interp.Value {
	t := target.(*tables.Table)
	switch container.(type) {
	case *tables.Table, *indexer:
		if t.Base != nil {
			an.DisturbSharers(t.Base, t.Column)
		}
		return result
	}
	if computed, ok := result.(*tables.Table); ok {
		an.Change(t, an.ConsumeView(computed), true)
		an.Py.AddTemporary(t)
		t.Used = false
	} else {
		an.Py.Escape(t, "an operator")
	}
	return t
}
