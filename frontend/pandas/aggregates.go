package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// seriesName is the name of the Series that a single selected column gives.
func (g *groups) seriesName() *pipeline.Name {
	if g.selected[0] == pipeline.Values {
		return g.node.Schema.SeriesName
	}
	return &g.selected[0]
}

// summary adds an aggregate. With series set its one output is a Series, unless as_index=False makes it a column.
func (g *groups) summary(an *analyzer, step *ops.Aggregate, series *pipeline.Name, c *interp.Call) interp.Value {
	step.Grouping = g.Grouping
	if !g.single {
		step.Selected = g.selected
	}
	switch {
	case series != nil && !g.Flat:
		step.Outputs[0].Name, step.SeriesName = pipeline.Values, series
	case g.Flat && slices.ContainsFunc(step.Outputs, func(output pipeline.Aggregation) bool {
		return slices.Contains(g.Keys, output.Name) || output.Name == pipeline.Values || output.Name == ""
	}):
		return nil
	}
	return an.TableOf(step, g.slot(an, c))
}

func (g *groups) size(an *analyzer, c *interp.Call) interp.Value {
	name := new(pipeline.Name)
	if g.single {
		name = g.seriesName()
	}
	if !g.modelled || name == nil {
		return nil
	}
	return g.summary(an, &ops.Aggregate{Outputs: []pipeline.Aggregation{{Name: "size", Function: "size"}}}, name, c)
}

func (g *groups) builtin(an *analyzer, function string, c *interp.Call) interp.Value {
	step := &ops.Aggregate{}
	if g.selected == nil {
		step.Rest = function
	}
	for _, name := range g.selected {
		step.Outputs = append(step.Outputs, pipeline.Aggregation{Name: name, Function: function, Input: name})
	}
	switch {
	case function == "size":
		return g.size(an, c)
	case !g.single:
		return g.summary(an, step, nil, c)
	case g.seriesName() == nil:
		return nil
	}
	return g.summary(an, step, g.seriesName(), c)
}

// wanted is one column that agg is asked for.
type wanted struct {
	name, input pipeline.Name
	function    interp.Value
}

// wantedBy reads agg's arguments, or returns nil.
func (g *groups) wantedBy(an *analyzer, c *interp.Call) (outputs []wanted) {
	first := c.First()
	mapping, isDict := first.(*interp.Dict)
	functions, isList := an.Py.KnownItems(first)
	switch {
	case len(c.Positional) == 0:
		for _, arg := range c.Keywords {
			pair, _ := an.Py.KnownItems(arg.Value)
			if g.single {
				outputs = append(outputs, wanted{pipeline.Name(arg.Name), g.selected[0], arg.Value})
			} else if input, ok := tables.Label(append(pair, nil)[0]); ok && len(pair) == 2 {
				outputs = append(outputs, wanted{pipeline.Name(arg.Name), input, pair[1]})
			} else {
				return nil
			}
		}
	case len(c.Values()) > 1:
	case isDict && !g.single && !an.Py.Entries(mapping).Open:
		for i, key := range an.Py.Entries(mapping).Keys {
			input, ok := tables.Label(key)
			if !ok {
				return nil
			}
			outputs = append(outputs, wanted{input, input, an.Py.Entries(mapping).Values[i]})
		}
	case isList && g.single && first.(*interp.List).Kind == "list":
		for _, given := range functions {
			name, ok := tables.Label(given)
			if f, isFunction := given.(*interp.Function); isFunction && f.Body != nil {
				name, ok = pipeline.Name(f.Name), true
			}
			if !ok {
				return nil
			}
			outputs = append(outputs, wanted{name, g.selected[0], given})
		}
	case g.single && interp.IsCallable(first):
		outputs = []wanted{{g.selected[0], g.selected[0], first}}
	}
	return outputs
}

// aggregate is agg, or else nil and what it reads.
func (g *groups) aggregate(an *analyzer, c *interp.Call) (interp.Value, pipeline.Required) {
	if function, ok := interp.ConstantText(interp.AsOption(c.First())); ok && len(c.Positional) == 1 && len(c.Keywords) == 0 && pipeline.OfGroups.Takes(function) && g.modelled {
		return g.builtin(an, function, c), g.reads()
	}
	if len(c.Positional) > 0 && tables.NamesColumnsBySetting(c.Positional[0]) {
		return nil, g.reads()
	}
	outputs := g.wantedBy(an, c)
	if outputs == nil {
		return nil, g.reads()
	}
	reads, step, modelled := g.keys.Union(tables.Reading(g.selected...)), &ops.Aggregate{Method: "agg"}, g.modelled
	for _, output := range outputs {
		reads = reads.Union(tables.Reading(output.input))
		function, isText := interp.ConstantText(interp.AsOption(output.function))
		modelled = modelled && (isText && pipeline.OfGroups.Takes(function) || interp.IsCallable(output.function))
	}
	if !modelled {
		return nil, reads
	}
	for _, output := range outputs {
		aggregation := pipeline.Aggregation{Name: output.name, Input: output.input}
		if aggregation.Function = interp.OptionalText(output.function); aggregation.Function == "" {
			aggregation.Func = an.groupFunction(output.function, &interp.Call{}, g.node.Schema, []pipeline.Name{output.input}, true)
			aggregation.Value = aggregation.Func.Result
			modelled = modelled && aggregation.Func.Pure && aggregation.Value != nil
		}
		step.Outputs = append(step.Outputs, aggregation)
	}
	var series *pipeline.Name
	if g.single && len(c.Positional) == 1 && interp.IsCallable(c.Positional[0].Value) {
		series = g.seriesName()
		modelled = modelled && series != nil
	}
	if modelled {
		if result := g.summary(an, step, series, c); result != nil {
			return result, reads
		}
	}
	an.keepBodies(step.Funcs()...)
	return g.unmodelled(an, "agg", reads, &interp.Call{}), reads
}

// functionOf runs the function that a method of the groups is given, or returns nil.
func (g *groups) functionOf(an *analyzer, c *interp.Call) *pipeline.Func {
	if len(c.Positional) == 0 || !interp.IsCallable(c.Positional[0].Value) {
		return nil
	}
	_, rest := c.FirstArgument("")
	schema := g.node.Schema
	if g.selected == nil {
		// pandas 2 gives the function the keys too, and pandas 3 does not.
		schema = schema.Clone()
		schema.Columns = slices.Clone(schema.Columns)
		for i, column := range schema.Columns {
			if slices.Contains(g.Keys, column.Name) {
				schema.Columns[i] = &pipeline.Column{Name: column.Name, Type: column.Type, Unsure: true}
			}
		}
	}
	return an.groupFunction(c.Positional[0].Value, rest, schema, g.selected, g.single)
}

func (g *groups) apply(an *analyzer, c *interp.Call) interp.Value {
	plain := c.Without("include_groups")
	if c.Keyword("include_groups") != nil && !scalar.Is(c.Keyword("include_groups"), false) {
		return nil
	}
	f := g.functionOf(an, plain)
	if f != nil && c.Keyword("include_groups") != nil && g.selected == nil {
		an.Py.Gap("include_groups is not part of a plan")
		if f.Table != nil && f.Pure && !g.node.Schema.Open {
			// A table that it returns has the other columns, in every version.
			selection := *g
			selection.selected = g.node.Schema.Without(g.Keys...).Names()
			if len(selection.selected) > 0 {
				return selection.apply(an, plain)
			}
		}
	}
	if f == nil {
		return nil
	}
	step := &ops.Aggregate{Method: "apply"}
	var input pipeline.Name
	name := new(pipeline.Name)
	if g.single {
		input, name = g.selected[0], g.seriesName()
	}
	var result interp.Value
	switch {
	case f.Pure && g.Flat && !g.single && f.Result != nil:
		step.Outputs = []pipeline.Aggregation{{Func: f, Value: f.Result}}
		result = g.flatApply(an, step, c)
	case !f.Pure || g.Flat || name == nil:
	case f.Result != nil:
		step.Outputs = []pipeline.Aggregation{{Input: input, Func: f, Value: f.Result}}
		result = g.summary(an, step, name, c)
	case f.Fields != nil && !g.single:
		for _, field := range f.Fields {
			step.Outputs = append(step.Outputs, pipeline.Aggregation{Name: field.Name, Func: f, Value: field.Value})
		}
		result = g.summary(an, step, nil, c)
	case f.Table != nil && g.labelled && g.selected != nil && f.Table.Schema.Series == g.single:
		result = an.TableOf(&ops.GroupApply{Grouping: g.Grouping, Func: f, Selected: g.selected, Series: g.single}, g.slot(an, c))
	}
	if result != nil {
		return result
	}
	an.keepBodies(f)
	return g.unmodelled(an, "apply", g.reads(), &interp.Call{})
}
