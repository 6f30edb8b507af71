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

// grouper is pandas.Grouper on a column.
type grouper struct{ key pipeline.Name }

// groups is the result of groupby, or of resample or rolling on a frame.
type groups struct {
	of *table
	// node is the table when it was grouped.
	node *pipeline.Node
	pipeline.Grouping
	// modelled is set when Grouping is the whole call, and keys is what the call itself reads.
	modelled bool
	keys     pipeline.Required
	// selected is nil for all columns. With single set, its one column is a Series.
	selected []pipeline.Name
	single   bool
	// labelled is cleared by group_keys=False.
	labelled bool
	// receiver is the code of the table, in the run that frame is.
	receiver python.Expr
	frame    *activation
}

func (g *groups) held() []value { return []value{g.of} }

func (in *interpreter) group(t *table, m *method, c *call) value {
	g := &groups{of: t, node: in.nodeOf(t), receiver: m.site, frame: in.frame, keys: reading(pipeline.Level(0))}
	schema := g.node.Schema
	if schema.Series {
		g.selected, g.single = []pipeline.Name{pipeline.Values}, true
	}
	o := c.options("by * level as_index sort group_keys observed dropna")
	if m.name != "groupby" {
		o = c.options("window * on rule min_periods center span alpha closed label adjust")
	}
	if !o.ok {
		return in.unmodelledMethod(t, m.name, c)
	}
	if m.name != "groupby" {
		o.arguments["by"] = o.arguments["on"]
	}
	g.Unsorted, g.KeepsNulls, g.Flat, g.labelled = !o.flag("sort", true), !o.flag("dropna", true), !o.flag("as_index", true), o.flag("group_keys", true)
	if o.given("observed") {
		g.Observed = new(o.flag("observed", false))
	}
	keys, isList := in.known(o.value("by"))
	keys = in.settingsIn(o.value("by"), keys)
	if !isList && o.value("by") != nil && o.given("by") {
		keys = []value{o.value("by")}
	}
	for _, key := range keys {
		o.ok = g.addKey(in, key) && o.ok
	}
	if level, ok := scalar.Int(o.value("level")); ok && level >= 0 && level < len(schema.Index) && keys == nil {
		g.Keys = []pipeline.Name{pipeline.Level(level)}
	} else if o.given("level") {
		o.ok = false
	}
	g.modelled = o.ok && m.name == "groupby" && len(g.Keys) > 0 && len(slices.Compact(slices.Sorted(slices.Values(g.Keys)))) == len(g.Keys) &&
		(!isList || o.value("by").(*list).kind == "list") && (!g.Flat || !slices.ContainsFunc(g.Keys, pipeline.Name.IsLevel))
	if !g.modelled {
		for name, arg := range o.arguments {
			if name != "by" && arg.value != nil {
				in.consume(arg.value)
			}
		}
	}
	// Even if nothing comes of the groups, their keys must exist.
	in.add(&ops.Touch{Present: slices.DeleteFunc(g.keys.Names(), func(name pipeline.Name) bool { return !schema.MayHave(name) })}, g.node)
	return g
}

// addKey notes what a key reads, and reports whether it is a column or a level.
func (g *groups) addKey(in *interpreter, key value) bool {
	name, isLabel := label(key)
	by, isGrouper := key.(*grouper)
	if isGrouper {
		name = by.key
	}
	t, isTable := key.(*table)
	switch {
	case isLabel || isGrouper:
		in.noteLabels(key, name)
		g.keys = g.keys.Union(readingKeys(g.node.Schema, name))
		resolved, ok := g.node.Schema.Resolve(name)
		g.Keys = append(g.Keys, resolved)
		return ok && isLabel
	case isTable && in.refreshView(t).expr != nil:
		in.reveal(t, "a key of groupby")
	default:
		in.reveal(key, "a key of groupby")
		if in.mayRun(key, 0) {
			in.runUnknown("a key of groupby")
		}
		g.keys = everything()
	}
	return false
}

var groupMethods = words.Of(`agg aggregate all any apply bfill boxplot corr corrwith count cov cumcount cummax cummin cumprod cumsum describe diff
	ewm expanding ffill fillna filter first get_group head hist idxmax idxmin last max mean median min ngroup nlargest nsmallest nth nunique ohlc
	pct_change pipe prod quantile rank resample rolling sample sem shift size skew kurt std sum tail take transform unique value_counts var
	asfreq interpolate nearest`)

var groupProperties = words.Of("groups indices ngroups dtypes dtype plot obj keys grouper ndim is_monotonic_increasing is_monotonic_decreasing level as_index sort")

func (g *groups) attribute(in *interpreter, name string) value {
	switch {
	case groupMethods[name]:
		return &method{receiver: g, name: name}
	case groupProperties[name] || g.single || strings.HasPrefix(name, "_") || name == "progress_apply":
		in.readGroups(g, "."+name)
		return &unknown{holds: []value{g.of}, name: name}
	}
	return g.subscript(in, argument{value: pipeline.Const(name)}, nil)
}

func (g *groups) subscript(in *interpreter, index argument, _ *python.Subscript) value {
	names, ok := in.labels(index.value)
	if !ok || g.selected != nil || len(names) == 0 {
		in.consume(index.value)
		if g.selected == nil {
			in.show(g.of, "a selection of grouped columns")
		}
		blurred := *g
		blurred.modelled = false
		return &blurred
	}
	selection := *g
	selection.selected, selection.single = names, !isContainer(index.value)
	in.add(&ops.Touch{Present: names}, g.node)
	return &selection
}

// reads is what any use of the groups can see.
func (g *groups) reads() pipeline.Required {
	if g.selected == nil {
		return everything()
	}
	return g.keys.Union(reading(g.selected...))
}

// current reports whether the table is still as it was when it was grouped.
func (g *groups) current(in *interpreter) bool {
	v := in.refreshView(g.of)
	return v.expr != nil && !v.whole() || v.node.Source() == g.node.Source()
}

func (in *interpreter) readGroups(g *groups, by string) {
	in.showView(viewOf(g.node), by)
	in.escape(g.of, by)
}

// unmodelled is a step that needs every row of the columns that it reads.
func (g *groups) unmodelled(in *interpreter, name string, reads pipeline.Required, c *call) *table {
	if !g.current(in) {
		in.show(g.of, "groups of a table that has changed")
		reads = everything()
	}
	result := in.opaqueResult("groupby."+name, g.node, reads, c)
	in.cachedView(result).node.Op.(*ops.Method).Callable = false
	in.gap("this use of groupby is not part of a plan")
	result.listsLabels = g.single && !g.Flat && (name == "idxmax" || name == "idxmin")
	if name == "sample" || drawing[name] {
		in.effects++
	}
	if name == "pipe" {
		in.readGroups(g, name)
	}
	return result
}

// eachColumn is an aggregate of every column by itself, where the groups are not modelled.
func (g *groups) eachColumn(in *interpreter, name string, c *call) *table {
	step := ops.Method{Name: "groupby." + name, Reads: []pipeline.Required{g.keys}, Passes: true, Result: pipeline.Unmodelled()}
	n := in.method(step, g.node, c)
	n.Op.(*ops.Method).Callable = false
	in.gap("this use of groupby is not part of a plan")
	return in.newTable(viewOf(n))
}

// slot is the input of a step that makes other rows than the table's own.
func (g *groups) slot(in *interpreter, c *call) *pipeline.Node {
	if g.frame != in.frame {
		return g.node
	}
	return in.slotted(g.node, g.receiver, c.node)
}

func (in *interpreter) callGroups(g *groups, name string, c *call) value {
	var result value
	reads := g.reads()
	switch {
	case !g.current(in) || len(c.spread) > 0:
	case name == "size" && len(c.values()) == 0:
		result, reads = g.size(in, c), g.keys
	case name == "agg" || name == "aggregate":
		result, reads = g.aggregate(in, c)
	case name == "ngroup" || name == "cumcount" && !g.modelled:
		reads = g.keys
	case name == "rolling" && g.single && g.modelled:
		return &window{groups: g, kind: name, call: c}
	case (name == "rolling" || name == "resample" || name == "expanding" || name == "ewm") && c.keyword("on") == nil && in.scalarArguments(c):
		further := *g
		further.modelled = false
		return &further
	case !g.modelled:
	case pipeline.OfGroups.Takes(name) && len(c.values()) == 0:
		result = g.builtin(in, name, c)
	case name == "apply":
		result = g.apply(in, c)
	case name == "filter":
		result = g.filter(in, c)
	case name == "head" && g.selected == nil && !g.KeepsNulls:
		result = g.head(in, c)
	case name == "transform" || slices.Contains(pipeline.Windows, name):
		result = g.window(in, name, c)
	}
	if result != nil {
		return result
	}
	if name == "resample" || name == "rolling" {
		reads = everything()
	}
	if pipeline.OfGroups.Takes(name) && name != "size" && !pipeline.Rounds(name, pipeline.Type{}) && g.selected == nil && g.current(in) && len(c.positional) == 0 && in.scalarArguments(c) && c.keyword("method") == nil {
		return g.eachColumn(in, name, c)
	}
	return g.unmodelled(in, name, reads, c)
}

// seriesName is the name of the Series that a single selected column gives.
func (g *groups) seriesName() *pipeline.Name {
	if g.selected[0] == pipeline.Values {
		return g.node.Schema.SeriesName
	}
	return &g.selected[0]
}

// summary adds an aggregate. With series set its one output is a Series, unless as_index=False makes it a column.
func (g *groups) summary(in *interpreter, step *ops.Aggregate, series *pipeline.Name, c *call) value {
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
	return in.tableOf(step, g.slot(in, c))
}

func (g *groups) size(in *interpreter, c *call) value {
	name := new(pipeline.Name)
	if g.single {
		name = g.seriesName()
	}
	if !g.modelled || name == nil {
		return nil
	}
	return g.summary(in, &ops.Aggregate{Outputs: []pipeline.Aggregation{{Name: "size", Function: "size"}}}, name, c)
}

func (g *groups) builtin(in *interpreter, function string, c *call) value {
	step := &ops.Aggregate{}
	if g.selected == nil {
		step.Rest = function
	}
	for _, name := range g.selected {
		step.Outputs = append(step.Outputs, pipeline.Aggregation{Name: name, Function: function, Input: name})
	}
	switch {
	case function == "size":
		return g.size(in, c)
	case !g.single:
		return g.summary(in, step, nil, c)
	case g.seriesName() == nil:
		return nil
	}
	return g.summary(in, step, g.seriesName(), c)
}

// wanted is one column that agg is asked for.
type wanted struct {
	name, input pipeline.Name
	function    value
}

// wantedBy reads agg's arguments, or returns nil.
func (g *groups) wantedBy(in *interpreter, c *call) (outputs []wanted) {
	first := append(c.values(), nil)[0]
	mapping, isDict := first.(*dict)
	functions, isList := in.known(first)
	switch {
	case len(c.positional) == 0:
		for _, arg := range c.keywords {
			pair, _ := in.known(arg.value)
			if g.single {
				outputs = append(outputs, wanted{pipeline.Name(arg.name), g.selected[0], arg.value})
			} else if input, ok := label(append(pair, nil)[0]); ok && len(pair) == 2 {
				outputs = append(outputs, wanted{pipeline.Name(arg.name), input, pair[1]})
			} else {
				return nil
			}
		}
	case len(c.values()) > 1:
	case isDict && !g.single && !in.entries(mapping).open:
		for i, key := range in.entries(mapping).keys {
			input, ok := label(key)
			if !ok {
				return nil
			}
			outputs = append(outputs, wanted{input, input, in.entries(mapping).values[i]})
		}
	case isList && g.single && first.(*list).kind == "list":
		for _, given := range functions {
			name, ok := label(given)
			if f, isFunction := given.(*function); isFunction && f.body != nil {
				name, ok = pipeline.Name(f.name), true
			}
			if !ok {
				return nil
			}
			outputs = append(outputs, wanted{name, g.selected[0], given})
		}
	case g.single && isCallable(first):
		outputs = []wanted{{g.selected[0], g.selected[0], first}}
	}
	return outputs
}

// aggregate is agg, or else nil and what it reads.
func (g *groups) aggregate(in *interpreter, c *call) (value, pipeline.Required) {
	if function, ok := constantText(asOption(append(c.values(), nil)[0])); ok && len(c.positional) == 1 && len(c.keywords) == 0 && pipeline.OfGroups.Takes(function) && g.modelled {
		return g.builtin(in, function, c), g.reads()
	}
	if len(c.positional) > 0 && namesColumnsBySetting(c.positional[0]) {
		return nil, g.reads()
	}
	outputs := g.wantedBy(in, c)
	if outputs == nil {
		return nil, g.reads()
	}
	reads, step, modelled := g.keys.Union(reading(g.selected...)), &ops.Aggregate{Method: "agg"}, g.modelled
	for _, output := range outputs {
		reads = reads.Union(reading(output.input))
		function, isText := constantText(asOption(output.function))
		modelled = modelled && (isText && pipeline.OfGroups.Takes(function) || isCallable(output.function))
	}
	if !modelled {
		return nil, reads
	}
	for _, output := range outputs {
		aggregation := pipeline.Aggregation{Name: output.name, Input: output.input}
		if aggregation.Function = optionalText(output.function); aggregation.Function == "" {
			aggregation.Func = in.groupFunction(output.function, &call{}, g.node.Schema, []pipeline.Name{output.input}, true)
			aggregation.Value = aggregation.Func.Result
			modelled = modelled && aggregation.Func.Pure && aggregation.Value != nil
		}
		step.Outputs = append(step.Outputs, aggregation)
	}
	var series *pipeline.Name
	if g.single && len(c.positional) == 1 && isCallable(c.positional[0].value) {
		series = g.seriesName()
		modelled = modelled && series != nil
	}
	if modelled {
		if result := g.summary(in, step, series, c); result != nil {
			return result, reads
		}
	}
	in.keepBodies(step.Funcs()...)
	return g.unmodelled(in, "agg", reads, &call{}), reads
}

// functionOf runs the function that a method of the groups is given, or returns nil.
func (g *groups) functionOf(in *interpreter, c *call) *pipeline.Func {
	if len(c.positional) == 0 || !isCallable(c.positional[0].value) {
		return nil
	}
	_, rest := c.firstArgument("")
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
	return in.groupFunction(c.positional[0].value, rest, schema, g.selected, g.single)
}

func (g *groups) apply(in *interpreter, c *call) value {
	plain := c.without("include_groups")
	if c.keyword("include_groups") != nil && !scalar.Is(c.keyword("include_groups"), false) {
		return nil
	}
	f := g.functionOf(in, plain)
	if f != nil && c.keyword("include_groups") != nil && g.selected == nil {
		in.gap("include_groups is not part of a plan")
		if f.Table != nil && f.Pure && !g.node.Schema.Open {
			// A table that it returns has the other columns, in every version.
			selection := *g
			selection.selected = g.node.Schema.Without(g.Keys...).Names()
			if len(selection.selected) > 0 {
				return selection.apply(in, plain)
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
	var result value
	switch {
	case !f.Pure || g.Flat || name == nil:
	case f.Result != nil:
		step.Outputs = []pipeline.Aggregation{{Input: input, Func: f, Value: f.Result}}
		result = g.summary(in, step, name, c)
	case f.Fields != nil && !g.single:
		for _, field := range f.Fields {
			step.Outputs = append(step.Outputs, pipeline.Aggregation{Name: field.Name, Func: f, Value: field.Value})
		}
		result = g.summary(in, step, nil, c)
	case f.Table != nil && g.labelled && g.selected != nil && f.Table.Schema.Series == g.single:
		result = in.tableOf(&ops.GroupApply{Grouping: g.Grouping, Func: f, Selected: g.selected, Series: g.single}, g.slot(in, c))
	}
	if result != nil {
		return result
	}
	in.keepBodies(f)
	return g.unmodelled(in, "apply", g.reads(), &call{})
}

func (g *groups) filter(in *interpreter, c *call) value {
	if len(c.keywords) > 0 || g.selected != nil {
		return nil
	}
	f := in.groupFunction(append(c.values(), scalar.None)[0], &call{}, g.node.Schema, nil, false)
	if !f.Pure || f.Result == nil || len(c.positional) != 1 {
		in.keepBodies(f)
		return g.unmodelled(in, "filter", g.reads(), &call{})
	}
	return in.tableOf(&ops.GroupFilter{Grouping: g.Grouping, Func: f}, g.slot(in, c))
}

func (g *groups) head(in *interpreter, c *call) value {
	o := c.options("n")
	if count := o.count(in); o.ok {
		return in.tableOf(&ops.Head{Count: count, Keys: g.Keys, Observed: g.Observed}, g.slot(in, c))
	}
	return nil
}

// iterateGroups is `for key, part in groups`.
func (in *interpreter) iterateGroups(g *groups) *sequence {
	if !g.current(in) || !g.modelled {
		in.readGroups(g, "a loop over groups")
		return &sequence{next: func() value { return &unknown{} }}
	}
	in.gap("a loop over groups is not part of a plan")
	return &sequence{next: func() value {
		part := in.add(&ops.Method{Name: "a loop over groups", Reads: []pipeline.Required{g.keys}, Passes: true}, g.node)
		group := in.newTable(viewOf(part))
		in.add(&ops.Touch{Present: g.selected}, part)
		switch {
		case g.single && !part.Schema.Series:
			group = in.columnOf(group, g.selected[0])
		case g.selected != nil && !g.single:
			group = in.tableOf(&ops.Select{Names: g.selected}, part)
		}
		return in.newList("tuple", in.newData("", 0), group)
	}}
}
