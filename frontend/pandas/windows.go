package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// windowed is a Series with one value for each row of the grouped table.
func (g *groups) windowed(an *analyzer, name string, c *interp.Call) *pipeline.Expr {
	if g.KeepsNulls || g.Flat || g.node.Schema.Series || c.Keyword("freq") != nil || !an.scalarArguments(c) {
		return nil
	}
	column := g.Keys[0]
	if g.single {
		column = g.selected[0]
	} else if name != "cumcount" {
		return nil
	}
	e := an.Py.Application(pipeline.Window, name, 0, pipeline.Col(column), c)
	if e == nil || !pipeline.ListOf(e.Args[1:]...).Literal() {
		return nil
	}
	e.Keys, e.Observed = g.Keys, g.Observed
	return pipeline.New(*e)
}

// window is transform, or a method such as cumsum. It returns nil if that is not modelled.
func (g *groups) window(an *analyzer, name string, c *interp.Call) interp.Value {
	var e *pipeline.Expr
	function, isText := interp.ConstantText(interp.AsOption(c.First()))
	switch {
	case name != "transform":
		e = g.windowed(an, name, c)
	case isText && len(c.Values()) == 1 && (pipeline.OfGroups.Takes(function) || slices.Contains(pipeline.Windows, function)):
		e = g.windowed(an, "transform."+function, &interp.Call{})
	case g.single && len(c.Keywords) == 0:
		if e = g.windowed(an, name, &interp.Call{}); e == nil {
			return nil
		}
		if e.Func = g.functionOf(an, c); e.Func == nil {
			return nil
		}
		if !e.Func.Pure || givesList(e.Func) || e.Func.Result == nil && (e.Func.Table == nil || !e.Func.Table.Schema.Series) {
			an.keepBodies(e.Func)
			return g.unmodelled(an, name, g.reads(), &interp.Call{})
		}
		e = pipeline.New(*e)
	}
	if e == nil {
		return nil
	}
	result := tables.View{Kind: tables.Series, Node: g.node, Expr: e, Name: new(pipeline.Name)}
	if name != "cumcount" {
		result.Name = g.seriesName()
	}
	return an.NewTable(result)
}

// window is the result of rolling, expanding or ewm on a Series, or of rolling on grouped Series.
type window struct {
	of     *tables.Table
	groups *groups
	kind   string
	call   *interp.Call
}

func (w *window) Parts() []interp.Value {
	if w.groups != nil {
		return []interp.Value{w.groups}
	}
	return []interp.Value{w.of}
}

func (an *analyzer) windowOver(t *tables.Table, kind string, c *interp.Call) interp.Value {
	if !an.scalarArguments(c) {
		return nil
	}
	return &window{of: t, kind: kind, call: c}
}

func (an *analyzer) callWindow(w *window, name string, c *interp.Call) interp.Value {
	_, counts := scalar.Int(append(w.call.Values(), pipeline.Const(int64(1)))[0])
	plain := pipeline.OfRolling.Takes(name) && len(c.Values()) == 0 && (counts || w.kind == "ewm" && w.call.Keyword("times") == nil)
	if g := w.groups; g != nil {
		if e := g.windowed(an, "rolling."+name, w.call); e != nil && plain && g.current(an) {
			result := &tables.Table{State: an.Py.NewCell(tables.View{Kind: tables.Other, Node: g.node}), Pending: &rolled{analyzer: an, groups: g, expr: e}}
			an.Py.AddTemporary(result)
			return result
		}
		return g.unmodelled(an, name, tables.Everything(), c)
	}
	v := an.RefreshView(w.of)
	if plain && v.Kind == tables.Series {
		spans := an.Py.Application(pipeline.Whole, w.kind, 0, an.ConsumeView(w.of).Expr, w.call)
		return an.NewTable(v.With(pipeline.New(pipeline.Expr{Form: pipeline.Whole, Name: name, Args: []*pipeline.Expr{spans}})))
	}
	an.Py.Gap("this window is not part of a plan")
	return an.OpaqueResult(name, an.NodeOf(w.of), tables.Everything(), c)
}

// rolled is a grouped rolling result. It is in the order of the groups and, until dropped, has their keys
// in its labels, so it is a column of its table only once it is assigned to that.
type rolled struct {
	analyzer *analyzer
	groups   *groups
	expr     *pipeline.Expr
	dropped  bool
}

func (r *rolled) Unmodelled() tables.View {
	return r.analyzer.CachedView(r.groups.unmodelled(r.analyzer, "rolling", r.groups.reads(), &interp.Call{}))
}

// dropKeys is reset_index(level=0, drop=True) or droplevel(0), or nil.
func (r *rolled) dropKeys(an *analyzer, method string, c *interp.Call) *tables.Table {
	o := readOptions(c, "level * drop")
	levels, isList := an.Py.KnownItems(o.value("level"))
	if !isList {
		levels = []interp.Value{o.value("level")}
	}
	if o.flag("drop", false) != (method == "reset_index") || !o.ok || r.dropped || len(levels) != len(r.groups.Keys) {
		return nil
	}
	for i, level := range levels {
		if !scalar.Is(level, int64(i)) {
			return nil
		}
	}
	result := &tables.Table{State: an.Py.NewCell(tables.View{Kind: tables.Other, Node: r.groups.node}), Pending: &rolled{an, r.groups, r.expr, true}}
	an.Py.AddTemporary(result)
	return result
}

func (r *rolled) alignedWith(an *analyzer, n *pipeline.Node) *pipeline.Expr {
	if !r.dropped || !n.Schema.UniqueLabels {
		return nil
	}
	e, _ := an.Rebase(tables.View{Kind: tables.Series, Node: r.groups.node, Expr: r.expr}, n)
	return e
}

func givesList(f *pipeline.Func) bool { return f.Result != nil && f.Result.PyTypes == pipeline.PyList }
