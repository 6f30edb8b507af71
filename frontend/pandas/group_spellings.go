package pandas

import (
	"slices"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// getGroup is a filter on the keys, or nil. It raises where that leaves no row, so no later filter may pass it.
func (g *groups) getGroup(an *analyzer, c *interp.Call) interp.Value {
	values := c.Values()
	if g.keyList && interp.IsTuple(c.First()) {
		values, _ = an.Py.KnownItems(c.First())
	}
	if len(c.Values()) != 1 || len(values) != len(g.Keys) || g.namesKeys || g.node.Schema.Series ||
		an.Py.Context().Guarded {
		return nil
	}
	var tests []*pipeline.Expr
	for i, key := range g.Keys {
		t, value := g.node.Schema.Type(key), an.Single(interp.Argument{Value: values[i]})
		if value == nil || key.IsLevel() || !t.Plain || !grouped.ComparesAlike(value, t) {
			return nil
		}
		tests = append(tests, pipeline.Fn("==", pipeline.Col(key), value))
	}
	an.Py.Gap("get_group is not part of a plan")
	found := &ops.Method{Name: "get_group", Reads: []pipeline.Required{{}}, Passes: true}
	group := an.TableOf(found, an.Add(ops.NewFilter(pipeline.And(tests...)), g.node))
	switch {
	case g.single:
		return an.ColumnOf(group, g.selected[0])
	case g.selected != nil:
		return an.TableOf(&ops.Select{Names: g.selected}, an.NodeOf(group))
	}
	return group
}

// valueCounts is value_counts of one grouped column, or nil.
func (g *groups) valueCounts(an *analyzer, c *interp.Call) interp.Value {
	if !g.single || g.Flat || g.KeepsNulls || g.namesColumn || g.node.Schema.Series ||
		slices.Contains(g.Keys, g.selected[0]) {
		return nil
	}
	return an.countsOf(slices.Concat(g.Keys, g.selected), func() *pipeline.Node { return g.slot(an, c) }, g.node.Schema)
}

// countsOf counts the rows that have each combination of some columns, the commonest first, or returns nil.
func (an *analyzer) countsOf(keys []pipeline.Name, input func() *pipeline.Node, schema *pipeline.Schema) interp.Value {
	if slices.ContainsFunc(keys, func(key pipeline.Name) bool {
		t := schema.Type(key)
		return !t.Plain || t.Logic != pipeline.NaNLogic || t.MayBeObjects || key.IsLevel()
	}) {
		return nil
	}
	an.Py.Gap("this value_counts is not part of a plan")
	sizes := &ops.Aggregate{
		Grouping: pipeline.Grouping{Keys: keys, Unsorted: true}, SeriesName: new(pipeline.Name("count")),
		Outputs: []pipeline.Aggregation{{Name: pipeline.Values, Function: "size"}}, Counts: true,
	}
	return an.TableOf(&ops.CommonestFirst{}, an.Add(sizes, input()))
}

// flatApply is apply with as_index=False and a function of single values: the same as without, in another shape.
func (g *groups) flatApply(an *analyzer, step *ops.Aggregate, c *interp.Call) interp.Value {
	indexed := *g
	indexed.Flat = false
	n := an.NodeOf(indexed.summary(an, step, new(pipeline.Name), c).(*tables.Table))
	return an.NewTable(tables.View{Kind: tables.Other, Node: an.OpaqueStep("apply with as_index=False", n)})
}

// commonest is Series.mode(): some of the values, none of them missing.
func (an *analyzer) commonest(t *tables.Table, c *interp.Call) *tables.Table {
	values := an.RefreshView(t).ColumnType()
	values.NotNull = values.NotNull || values.Kind == pipeline.Text
	step := ops.Method{Name: "mode", Reads: []pipeline.Required{tables.Reading(pipeline.Values)}}
	step.Result = pipeline.SeriesOf(values)
	step.Result.Index, step.Result.UniqueLabels = pipeline.Positions(), true
	return an.NewTable(tables.ViewOf(an.AddMethod(step, an.NodeOf(t), c)))
}

// firstMode is mode()[0], or nil.
func (an *analyzer) firstMode(t *tables.Table, index interp.Argument) interp.Value {
	v := an.CachedView(t)
	if step, ok := v.Node.Op.(*ops.Method); ok && step.Name == "mode" && v.Whole() && an.isPosition(index.Value) {
		return (&indexer{of: t, kind: "iloc"}).subscript(an, index, nil)
	}
	return nil
}
