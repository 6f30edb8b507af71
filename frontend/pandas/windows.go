package pandas

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// windowed is a Series with one value for each row of the grouped table.
func (g *groups) windowed(in *interpreter, name string, c *call) *pipeline.Expr {
	if g.KeepsNulls || g.Flat || g.node.Schema.Series || c.keyword("freq") != nil || !in.scalarArguments(c) {
		return nil
	}
	column := g.Keys[0]
	if g.single {
		column = g.selected[0]
	} else if name != "cumcount" {
		return nil
	}
	e := in.application(pipeline.Window, name, 0, pipeline.Col(column), c)
	if e == nil || !pipeline.ListOf(e.Args[1:]...).Literal() {
		return nil
	}
	e.Keys, e.Observed = g.Keys, g.Observed
	return pipeline.New(*e)
}

// window is transform, or a method such as cumsum. It returns nil if that is not modelled.
func (g *groups) window(in *interpreter, name string, c *call) value {
	var e *pipeline.Expr
	function, isText := constantText(asOption(append(c.values(), nil)[0]))
	switch {
	case name != "transform":
		e = g.windowed(in, name, c)
	case isText && len(c.values()) == 1 && (pipeline.OfGroups.Takes(function) || slices.Contains(pipeline.Windows, function)):
		e = g.windowed(in, "transform."+function, &call{})
	case g.single && len(c.keywords) == 0:
		if e = g.windowed(in, name, &call{}); e == nil {
			return nil
		}
		if e.Func = g.functionOf(in, c); e.Func == nil {
			return nil
		}
		if !e.Func.Pure || e.Func.Result == nil && (e.Func.Table == nil || !e.Func.Table.Schema.Series) {
			in.keepBodies(e.Func)
			return g.unmodelled(in, name, g.reads(), &call{})
		}
		e = pipeline.New(*e)
	}
	if e == nil {
		return nil
	}
	result := view{kind: seriesView, node: g.node, expr: e, name: new(pipeline.Name)}
	if name != "cumcount" {
		result.name = g.seriesName()
	}
	return in.newTable(result)
}

// window is the result of rolling, expanding or ewm on a Series, or of rolling on grouped Series.
type window struct {
	of     *table
	groups *groups
	kind   string
	call   *call
}

func (w *window) held() []value {
	if w.groups != nil {
		return []value{w.groups}
	}
	return []value{w.of}
}

func (in *interpreter) windowOver(t *table, kind string, c *call) value {
	if !in.scalarArguments(c) {
		return nil
	}
	return &window{of: t, kind: kind, call: c}
}

func (in *interpreter) callWindow(w *window, name string, c *call) value {
	_, counts := scalar.Int(append(w.call.values(), pipeline.Const(int64(1)))[0])
	plain := pipeline.OfRolling.Takes(name) && len(c.values()) == 0 && (counts || w.kind == "ewm" && w.call.keyword("times") == nil)
	if g := w.groups; g != nil {
		if e := g.windowed(in, "rolling."+name, w.call); e != nil && plain && g.current(in) {
			result := &table{state: in.newCell(view{kind: otherView, node: g.node}), rolled: &rolled{groups: g, expr: e}}
			in.statement.series = append(in.statement.series, result)
			return result
		}
		return g.unmodelled(in, name, everything(), c)
	}
	v := in.refreshView(w.of)
	if plain && v.kind == seriesView {
		spans := in.application(pipeline.Whole, w.kind, 0, in.consumeView(w.of).expr, w.call)
		return in.newTable(v.with(pipeline.New(pipeline.Expr{Form: pipeline.Whole, Name: name, Args: []*pipeline.Expr{spans}})))
	}
	in.gap("this window is not part of a plan")
	return in.opaqueResult(name, in.nodeOf(w.of), everything(), c)
}

// rolled is a grouped rolling result. It is in the order of the groups and, until dropped, has their keys
// in its labels, so it is a column of its table only once it is assigned to that.
type rolled struct {
	groups  *groups
	expr    *pipeline.Expr
	dropped bool
}

func (r *rolled) unmodelled(in *interpreter) view {
	return in.cachedView(r.groups.unmodelled(in, "rolling", r.groups.reads(), &call{}))
}

// dropKeys is reset_index(level=0, drop=True) or droplevel(0), or nil.
func (r *rolled) dropKeys(in *interpreter, method string, c *call) *table {
	o := c.options("level * drop")
	levels, isList := in.known(o.value("level"))
	if !isList {
		levels = []value{o.value("level")}
	}
	if o.flag("drop", false) != (method == "reset_index") || !o.ok || r.dropped || len(levels) != len(r.groups.Keys) {
		return nil
	}
	for i, level := range levels {
		if !scalar.Is(level, int64(i)) {
			return nil
		}
	}
	result := &table{state: in.newCell(view{kind: otherView, node: r.groups.node}), rolled: &rolled{r.groups, r.expr, true}}
	in.statement.series = append(in.statement.series, result)
	return result
}

func (r *rolled) alignedWith(in *interpreter, n *pipeline.Node) *pipeline.Expr {
	if !r.dropped || !n.Schema.UniqueLabels {
		return nil
	}
	e, _ := in.rebase(view{kind: seriesView, node: r.groups.node, expr: r.expr}, n)
	return e
}
