package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/outputs"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// properties are the attributes of tables that are not methods.
var properties = words.Of(`T values array axes attrs flags dtypes dtype ndim size nbytes style sparse name names hasnans is_unique
	is_monotonic_increasing is_monotonic_decreasing list struct index columns shape empty loc iloc at iat str dt cat`)

func (an *analyzer) tableAttribute(t *tables.Table, name string, site python.Expr) interp.Value {
	if t.Pending != nil && (name == "reset_index" || name == "droplevel") {
		return &interp.Method{Receiver: t, Name: name, Site: site}
	}
	v := an.RefreshView(t)
	switch {
	case words.In(name, "loc iloc at iat"):
		return &indexer{of: t, kind: name, site: site}
	case v.Kind == tables.Other && name == "columns" && an.twoLevels[v.Node] != nil:
		return &pairs{t, an.twoLevels[v.Node]}
	case v.Kind == tables.Other:
		return an.otherAttribute(t, name, site)
	case name == "shape":
		return &shape{of: &tables.Table{State: an.Py.NewCell(an.ConsumeView(t)), Epoch: an.Py.Epoch()}, site: site}
	case name == "empty":
		return an.isEmpty(t, site)
	case v.Kind == tables.Array:
		if name == "str" && v.Expr.Form == pipeline.ColumnRef {
			return an.OpaqueResult("@str", an.NodeOf(t), tables.Everything(), &interp.Call{})
		}
		return an.otherAttribute(t, name, site)
	case name == "index":
		return an.indexOf(t)
	case name == "plot":
		return &plotter{of: t}
	case v.Kind == tables.Series && words.In(name, "str dt cat"):
		return &accessor{of: t, name: name}
	case v.Kind == tables.Series && !seriesAPI[name] && name != "progress_apply":
		an.Py.Escape(t, "an attribute that pandas does not have")
		return &interp.Unknown{Name: name}
	case v.Kind == tables.Frame && name == "columns":
		return an.headerOf(t)
	case v.Kind == tables.Frame && !frameAPI[name] && name != "progress_apply":
		return an.columnByAttribute(t, name)
	case properties[name]:
		if name == "values" {
			if array := an.arrayOf(t); array != nil {
				return array
			}
		}
		return an.property(t, name)
	}
	return &interp.Method{Receiver: t, Name: name, Site: site}
}

func (an *analyzer) property(t *tables.Table, name string) *tables.Table {
	seen := tables.Everything()
	if kind := an.CachedView(t).Kind; (kind == tables.Frame || kind == tables.Series) &&
		words.In(name, "columns dtype dtypes ndim") {
		seen.Labels = pipeline.Seen{}
	}
	result := an.OpaqueResult("@"+name, an.NodeOf(t), seen, &interp.Call{})
	if viewing[name] || an.CachedView(t).Kind == tables.Other {
		result.Base = t
	}
	return result
}

// otherAttribute cannot tell a method from a property, so its result can serve as both.
func (an *analyzer) otherAttribute(t *tables.Table, name string, site python.Expr) interp.Value {
	if !properties[name] && name != "plot" && (frameAPI[name] || seriesAPI[name] || changing[name]) {
		return &interp.Method{Receiver: t, Name: name, Site: site}
	}
	result := an.property(t, name)
	result.Sharing(t).Attribute = name
	return result
}

// callOther calls what otherAttribute gave.
func (an *analyzer) callOther(callee *tables.Table, c *interp.Call) interp.Value {
	if callee.Attribute == "plot" || outputs.Drawing[callee.Attribute] || !frameAPI[callee.Attribute] && !pureAttributes[callee.Attribute] {
		an.Py.NoteEffect()
	}
	return an.unmodelledMethod(callee, "__call__", c)
}

var pureAttributes = words.Of("reshape flatten ravel astype item lower upper strip split get_level_values")

func (an *analyzer) columnByAttribute(t *tables.Table, name string) interp.Value {
	schema := an.CachedView(t).Node.Schema
	switch {
	case name == "name" && an.Py.InGroupCallback() && an.CachedView(t).Node == an.groupParam:
		// It is the group's key, or else a column.
		an.Py.Reveal(t, "the name of a group")
		return &interp.Data{Born: an.Py.Now()}
	case !schema.MayHave(pipeline.Name(name)) && schema.Columns != nil, isAttribute(name) && !schema.Has(pipeline.Name(name)),
		strings.HasPrefix(name, "__"), removedAPI[name]:
		an.Py.Escape(t, "an attribute that pandas does not have")
		return &interp.Unknown{Name: name}
	}
	an.byAttribute++
	column := an.ColumnOf(t, pipeline.Name(name))
	column.ByAttribute = true
	return column
}

var removedAPI = words.Of("append ix as_matrix iteritems")

func (an *analyzer) indexOf(t *tables.Table) *tables.Table {
	v := an.ConsumeView(t)
	if v.Expr != nil && !v.Whole() {
		an.Add(&ops.Touch{Values: []*pipeline.Expr{v.Expr}}, v.Node)
	}
	if index := v.Node.Schema.Index; len(index) == 1 {
		labels := an.NewTable(tables.View{Kind: tables.Array, Node: v.Node, Expr: pipeline.Col(pipeline.Level(0)), Name: &index[0].Name})
		labels.LabelsOf = t
		return labels
	}
	labels := an.OpaqueResult("@index", v.Node, tables.Reading(pipeline.Level(0)), &interp.Call{})
	labels.LabelsOf = t
	return labels
}

// length is len(t), which some code asks for.
func (an *analyzer) length(t *tables.Table, code python.Expr) *pipeline.Expr {
	v := an.ConsumeView(t)
	if v.Kind == tables.Other {
		return tables.ResultOf(an.AddMethod(ops.Method{Name: "__len__", Reads: []pipeline.Required{tables.Everything()}}, v.Node, &interp.Call{}), pipeline.PyInt)
	}
	if v.Expr != nil && !v.Whole() {
		an.Add(&ops.Touch{Values: []*pipeline.Expr{v.Expr}}, v.Node)
	}
	n := an.Add(&ops.Reduce{Function: "len"}, v.Node)
	if an.Py.File() == an.Doc && an.Py.Callback() == nil && !an.Py.InDialect() {
		if site := edit.NewCount(an.Doc, an.Here(), an.Py.Statement().Node, code, v.Kind == tables.Frame); site != nil {
			n.Origin, n.Frozen = site, false // a name needs no quotes, so it may stand in an f-string
		}
	}
	return tables.ResultOf(n, pipeline.PyInt)
}

// isEmpty also holds for a frame with rows and no columns, so one column must stay.
func (an *analyzer) isEmpty(t *tables.Table, site python.Expr) interp.Value {
	if v := an.RefreshView(t); v.Kind == tables.Frame {
		if an.KeepColumn(v.Node) < 0 {
			reads := pipeline.Required{Rest: pipeline.Seen{Use: pipeline.UsePresence}}
			return tables.ResultOf(an.AddMethod(ops.Method{Name: "@empty", Reads: []pipeline.Required{reads}}, v.Node, &interp.Call{}), pipeline.PyBool)
		}
	}
	return pipeline.Py("==", pipeline.PyBool, an.length(t, site), pipeline.Const(int64(0)))
}

func (an *analyzer) readShape(s *shape) interp.Value {
	if v := an.CachedView(s.of); v.Kind != tables.Frame {
		return an.Py.NewList("tuple", an.length(s.of, s.site))
	}
	return an.Py.NewList("tuple", an.length(s.of, s.site), an.width(s.of))
}

func (an *analyzer) width(t *tables.Table) *pipeline.Expr {
	an.readHeader(an.headerOf(t))
	an.Plan.Nodes[len(an.Plan.Nodes)-1].Origin = edit.Width{}
	return an.Py.Fresh(pipeline.PyInt)
}

func (s *shape) subscript(an *analyzer, index interp.Argument, code *python.Subscript) interp.Value {
	switch {
	case scalar.Is(index.Value, int64(0)):
		if code == nil || s.site == nil || !code.Contains(s.site.Range()) {
			return an.length(s.of, nil)
		}
		return an.length(s.of, code)
	case scalar.Is(index.Value, int64(1)) && an.CachedView(s.of).Kind == tables.Frame:
		return an.width(s.of)
	}
	return an.Py.Subscript(an.readShape(s), index, nil)
}

// readsColumn reports whether a value was computed from a column of a frame, which therefore exists.
func (an *analyzer) readsColumn(v interp.Value, name pipeline.Name, frame *pipeline.Node) bool {
	t, ok := v.(*tables.Table)
	if !ok {
		return false
	}
	series := an.RefreshView(t)
	mayNotRead := func(part *pipeline.Expr) bool { return part.OfRows() }
	return series.Expr != nil && series.Node == frame && !series.Expr.Any(mayNotRead) && slices.Contains(series.Expr.Columns(), name)
}

func (an *analyzer) setTableAttribute(t *tables.Table, name string, arg interp.Argument) {
	v := an.RefreshView(t)
	switch {
	case t.LabelsOf != nil:
		an.ForgetContent(t.LabelsOf)
	case v.Kind == tables.Other && name == "columns" && an.flatten(t, arg):
		return
	case v.Kind == tables.Frame && name == "columns":
		an.setHeader(t, arg)
		return
	case v.Kind == tables.Frame && !isAttribute(name) && (v.Node.Schema.Has(pipeline.Name(name)) || an.readsColumn(arg.Value, pipeline.Name(name), v.Node)):
		an.setColumn(t, pipeline.Name(name), arg, nil)
		an.Add(&ops.Touch{Present: []pipeline.Name{pipeline.Name(name)}}, v.Node)
		return
	case v.Kind == tables.Frame && name == "index":
		result := v.Node.Schema.Clone()
		result.Index, result.UniqueLabels, result.SortedBy = nil, false, nil
		step := ops.Method{Name: "set_axis", Reads: []pipeline.Required{tables.Reading()}, Passes: true, Result: result}
		an.Change(t, tables.ViewOf(an.AddMethod(step, v.Node, interp.CallWith(arg.Value))), false)
		return
	case !properties[name]:
		an.Py.Escape(arg.Value, "an attribute of a table")
		an.Py.Escape(t, "an attribute that pandas does not have")
	}
	an.Py.Reveal(arg.Value, "an assignment to ."+name)
	an.ForgetContent(t)
}

// shape is a table's shape, of which only the part that is taken counts as read.
type shape struct {
	of   *tables.Table
	site python.Expr
}

func (s *shape) Parts() []interp.Value { return []interp.Value{s.of} }

// plotter is table.plot, or one of its kinds.
type plotter struct {
	of   *tables.Table
	kind string
}

func (p *plotter) Parts() []interp.Value { return []interp.Value{p.of} }

func (p *plotter) attribute(_ *analyzer, name string) interp.Value { return &plotter{p.of, "." + name} }

func (p *plotter) call(an *analyzer, c *interp.Call) interp.Value {
	return an.outputs().Draw(p.of, "plot"+p.kind, c)
}
