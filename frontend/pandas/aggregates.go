package pandas

import (
	"slices"

	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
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
	if g.keyNames != nil {
		return an.TableOf(&ops.RenameAxis{Names: g.keyNames}, an.Add(step, g.node))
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
	case g.single && (interp.IsCallable(first) || an.aggregator(first, g.node.Schema.Type(g.selected[0])) != nil):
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
	outputs, labels := g.wantedInPairs(an, c)
	if outputs == nil {
		outputs = g.wantedBy(an, c)
	}
	if outputs == nil {
		return nil, g.reads()
	}
	reads, step, modelled := g.keys.Union(tables.Reading(g.selected...)), &ops.Aggregate{Method: "agg"}, g.modelled
	functions := make([]interp.Value, len(outputs))
	for i, output := range outputs {
		reads = reads.Union(tables.Reading(output.input))
		step.Outputs = append(step.Outputs, pipeline.Aggregation{Name: output.name, Input: output.input})
		if name := interp.OptionalText(interp.AsOption(output.function)); pipeline.OfGroups.Takes(name) {
			step.Outputs[i].Function = name
		} else if functions[i] = output.function; !interp.IsCallable(output.function) {
			functions[i] = an.aggregator(output.function, g.node.Schema.Type(output.input))
			modelled = modelled && functions[i] != nil
		}
	}
	givesSeries := g.single && len(c.Positional) == 1 && !interp.IsContainer(c.First())
	if !modelled {
		if !g.modelled || givesSeries || labels != nil || !g.namesOutputs(c, outputs) {
			return nil, reads
		}
		return g.framed(an, g.unmodelled(an, "agg", reads, c), outputs), reads
	}
	for i, function := range functions {
		if output := &step.Outputs[i]; function != nil {
			output.Func = an.groupFunction(function, &interp.Call{}, g.node.Schema, []pipeline.Name{output.Input}, true)
			output.Value = output.Func.Result
			modelled = modelled && output.Func.Pure && output.Value != nil
		}
	}
	var series *pipeline.Name
	if givesSeries {
		series = g.seriesName()
		modelled = modelled && series != nil
	}
	if modelled {
		if result := g.summary(an, step, series, c); result != nil && labels != nil {
			return an.ofTwoLevels(an.NodeOf(result.(*tables.Table)), labels), reads
		} else if result != nil {
			return result, reads
		}
	}
	an.keepBodies(step.Funcs()...)
	result := g.unmodelled(an, "agg", reads, &interp.Call{})
	if givesSeries || labels != nil {
		return result, reads
	}
	return g.framed(an, result, outputs), reads
}

// namesOutputs reports whether agg gives just the wanted columns, whatever its functions are.
func (g *groups) namesOutputs(c *interp.Call, outputs []wanted) bool {
	return len(c.Positional) == 0 || !slices.ContainsFunc(outputs, func(output wanted) bool {
		_, isLibrary := output.function.(interp.Library)
		return !isLibrary && !interp.IsCallable(output.function) && scalar.AsConstant(output.function) == nil
	})
}

// framed says what the columns of an agg that is not modelled are, so that the steps below it still are.
func (g *groups) framed(an *analyzer, result *tables.Table, outputs []wanted) *tables.Table {
	schema := (&ops.Aggregate{Grouping: g.Grouping}).Derive([]*pipeline.Schema{g.node.Schema})
	for _, output := range outputs {
		// A name such as "cumsum" gives other rows, and "ohlc" other columns.
		name := interp.OptionalText(output.function)
		if schema.Has(output.name) || g.keyNames != nil || name != "" && !pipeline.OfGroups.Takes(name) && !picksOne[name] {
			return result
		}
		schema = schema.With(output.name, pipeline.Type{MayBeObjects: true})
	}
	n := an.CachedView(result).Node
	n.Op.(*ops.Method).Result = schema
	n.Derive()
	an.Py.Set(result.State, tables.ViewOf(n))
	return result
}

// picksOne lists the other names under which agg gives one value for each group.
var picksOne = words.Of("idxmax idxmin quantile unique")

// aggregator is a function of a group's Series that gives what agg does with a name or a library's function, or nil.
func (an *analyzer) aggregator(v interp.Value, input pipeline.Type) interp.Value {
	if an.CopiesConstants {
		return nil
	}
	library, _ := v.(interp.Library)
	module, name := interp.SplitDotted(string(library))
	switch text := interp.OptionalText(interp.AsOption(v)); {
	case isJoin(v), module == "builtins" && words.In(name, "list set tuple sorted len"):
		return &interp.BoundFunction{Function: v}
	case module == "builtins" && words.In(name, "min max sum"):
		// pandas 2 takes them for its own methods, which differ for missing values.
		return asFunction(func(group *interp.Call) interp.Value {
			an.valuesOf(group.First().(*tables.Table), "list")
			return an.Py.Unmodelled(tables.ReducedTypes(name, input, true))
		})
	case picksOne[text]:
		name = text
	case module != "numpy" && module != "pandas.Series" || !pipeline.OfSeries.Takes(name),
		module == "numpy" && !words.In(name, "sum mean min max"):
		return nil
	}
	return asFunction(func(group *interp.Call) interp.Value {
		result := an.Py.Invoke(an.Attribute(group.First(), name, nil), &interp.Call{})
		if name == "unique" {
			return an.Py.NewData("list", 0)
		}
		return result
	})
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
	if first := plain.First(); g.single && len(plain.Values()) == 1 && !an.CopiesConstants &&
		(isJoin(first) || slices.Contains([]interp.Value{interp.Library("builtins.list"), interp.Library("builtins.set")}, first)) {
		plain = &interp.Call{Node: c.Node, Positional: []interp.Argument{{Value: &interp.BoundFunction{Function: first}}}}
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
	case f.Pure && g.Flat && !g.single && f.Result != nil && !givesList(f):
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
