package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// properties are the attributes of tables that are not methods.
var properties = words.Of(`T values array axes attrs flags dtypes dtype ndim size nbytes style sparse name names hasnans is_unique
	is_monotonic_increasing is_monotonic_decreasing list struct index columns shape empty loc iloc at iat str dt cat`)

func (in *interpreter) tableAttribute(t *table, name string, site python.Expr) value {
	if t.rolled != nil && (name == "reset_index" || name == "droplevel") {
		return &method{receiver: t, name: name, site: site}
	}
	v := in.refreshView(t)
	switch {
	case name == "loc" || name == "iloc" || name == "at" || name == "iat":
		return &indexer{of: t, kind: name, site: site}
	case v.kind == otherView:
		return in.otherAttribute(t, name, site)
	case name == "shape":
		return &shape{of: &table{state: in.newCell(in.consumeView(t)), epoch: in.epoch}}
	case name == "empty":
		return in.isEmpty(t)
	case v.kind == arrayView:
		if name == "str" && v.expr.Form == pipeline.ColumnRef {
			return in.opaqueResult("@str", in.nodeOf(t), everything(), &call{})
		}
		return in.otherAttribute(t, name, site)
	case name == "index":
		return in.indexOf(t)
	case name == "plot":
		return &plotter{of: t}
	case v.kind == seriesView && (name == "str" || name == "dt" || name == "cat"):
		return &accessor{of: t, name: name}
	case v.kind == seriesView && !seriesAPI[name] && name != "progress_apply":
		in.escape(t, "an attribute that pandas does not have")
		return &unknown{name: name}
	case v.kind == frameView && name == "columns":
		return in.headerOf(t)
	case v.kind == frameView && !frameAPI[name] && name != "progress_apply":
		return in.columnByAttribute(t, name)
	case properties[name]:
		return in.property(t, name)
	}
	return &method{receiver: t, name: name, site: site}
}

func (in *interpreter) property(t *table, name string) *table {
	result := in.opaqueResult("@"+name, in.nodeOf(t), everything(), &call{})
	if viewing[name] || in.cachedView(t).kind == otherView {
		result.base = t
	}
	return result
}

// otherAttribute cannot tell a method from a property, so its result can serve as both.
func (in *interpreter) otherAttribute(t *table, name string, site python.Expr) value {
	if !properties[name] && name != "plot" && (frameAPI[name] || seriesAPI[name] || changing[name]) {
		return &method{receiver: t, name: name, site: site}
	}
	result := in.property(t, name)
	result.sharing(t).attribute = name
	return result
}

// callOther calls what otherAttribute gave.
func (in *interpreter) callOther(callee *table, c *call) value {
	if callee.attribute == "plot" || drawing[callee.attribute] || !frameAPI[callee.attribute] && !pureAttributes[callee.attribute] {
		in.effects++
	}
	return in.unmodelledMethod(callee, "__call__", c)
}

var pureAttributes = words.Of("reshape flatten ravel astype item lower upper strip split get_level_values")

func (in *interpreter) columnByAttribute(t *table, name string) value {
	schema := in.cachedView(t).node.Schema
	switch {
	case name == "name" && in.udf != nil && in.udf.group != nil && in.cachedView(t).node == in.udf.group:
		// It is the group's key, or else a column.
		in.reveal(t, "the name of a group")
		return &data{born: in.now()}
	case !schema.MayHave(pipeline.Name(name)) && schema.Columns != nil, isAttribute(name) && !schema.Has(pipeline.Name(name)),
		strings.HasPrefix(name, "__"), removedAPI[name]:
		in.escape(t, "an attribute that pandas does not have")
		return &unknown{name: name}
	}
	in.facts.byAttribute++
	column := in.columnOf(t, pipeline.Name(name))
	column.byAttribute = true
	return column
}

var removedAPI = words.Of("append ix as_matrix iteritems")

func (in *interpreter) indexOf(t *table) *table {
	v := in.consumeView(t)
	if v.expr != nil && !v.whole() {
		in.add(&ops.Touch{Values: []*pipeline.Expr{v.expr}}, v.node)
	}
	if index := v.node.Schema.Index; len(index) == 1 {
		labels := in.newTable(view{kind: arrayView, node: v.node, expr: pipeline.Col(pipeline.Level(0)), name: &index[0].Name})
		labels.labelsOf = t
		return labels
	}
	labels := in.opaqueResult("@index", v.node, reading(pipeline.Level(0)), &call{})
	labels.labelsOf = t
	return labels
}

// length is len(t).
func (in *interpreter) length(t *table) *pipeline.Expr {
	v := in.consumeView(t)
	if v.kind == otherView {
		return resultOf(in.method(ops.Method{Name: "__len__", Reads: []pipeline.Required{everything()}}, v.node, &call{}), pipeline.PyInt)
	}
	if v.expr != nil && !v.whole() {
		in.add(&ops.Touch{Values: []*pipeline.Expr{v.expr}}, v.node)
	}
	return resultOf(in.add(&ops.Reduce{Function: "len"}, v.node), pipeline.PyInt)
}

// keepColumn keeps a frame from losing all its columns. It returns the place of the one that stays, or -1 if all must.
func (in *interpreter) keepColumn(n *pipeline.Node) int {
	i := slices.IndexFunc(n.Schema.Columns, func(c *pipeline.Column) bool { return !c.Unsure })
	in.add(&ops.Touch{Present: n.Schema.Names()[max(i, 0) : i+1], Header: i < 0}, n)
	return i
}

// isEmpty also holds for a frame with rows and no columns, so one column must stay.
func (in *interpreter) isEmpty(t *table) value {
	if v := in.refreshView(t); v.kind == frameView {
		if in.keepColumn(v.node) < 0 {
			reads := pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UsePresence}}
			return resultOf(in.method(ops.Method{Name: "@empty", Reads: []pipeline.Required{reads}}, v.node, &call{}), pipeline.PyBool)
		}
	}
	return pipeline.Py("==", pipeline.PyBool, in.length(t), pipeline.Const(int64(0)))
}

func (in *interpreter) readShape(s *shape) value {
	if v := in.cachedView(s.of); v.kind != frameView {
		return in.newList("tuple", in.length(s.of))
	}
	return in.newList("tuple", in.length(s.of), in.width(s.of))
}

func (in *interpreter) width(t *table) *pipeline.Expr {
	in.readHeader(in.headerOf(t))
	return in.fresh(pipeline.PyInt)
}

func (s *shape) subscript(in *interpreter, index argument, _ *python.Subscript) value {
	switch {
	case scalar.Is(index.value, int64(0)):
		return in.length(s.of)
	case scalar.Is(index.value, int64(1)) && in.cachedView(s.of).kind == frameView:
		return in.width(s.of)
	}
	return in.subscript(in.readShape(s), index, nil)
}

// readsColumn reports whether a value was computed from a column of a frame, which therefore exists.
func (in *interpreter) readsColumn(v value, name pipeline.Name, frame *pipeline.Node) bool {
	t, ok := v.(*table)
	if !ok {
		return false
	}
	series := in.refreshView(t)
	mayNotRead := func(part *pipeline.Expr) bool { return part.OfRows() }
	return series.expr != nil && series.node == frame && !series.expr.Any(mayNotRead) && slices.Contains(series.expr.Columns(), name)
}

func (in *interpreter) setTableAttribute(t *table, name string, arg argument) {
	v := in.refreshView(t)
	switch {
	case t.labelsOf != nil:
		in.forgetContent(t.labelsOf)
	case v.kind == frameView && name == "columns":
		in.setHeader(t, arg)
		return
	case v.kind == frameView && !isAttribute(name) && (v.node.Schema.Has(pipeline.Name(name)) || in.readsColumn(arg.value, pipeline.Name(name), v.node)):
		in.setColumn(t, pipeline.Name(name), arg, nil)
		in.add(&ops.Touch{Present: []pipeline.Name{pipeline.Name(name)}}, v.node)
		return
	case v.kind == frameView && name == "index":
		result := v.node.Schema.Clone()
		result.Index, result.UniqueLabels, result.SortedBy = nil, false, nil
		step := ops.Method{Name: "set_axis", Reads: []pipeline.Required{reading()}, Passes: true, Result: result}
		in.change(t, viewOf(in.method(step, v.node, callWith(arg.value))), false)
		return
	case !properties[name]:
		in.escape(arg.value, "an attribute of a table")
		in.escape(t, "an attribute that pandas does not have")
	}
	in.reveal(arg.value, "an assignment to ."+name)
	in.forgetContent(t)
}
