package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pandas/outputs"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// grouper is pandas.Grouper on a column.
type grouper struct{ key pipeline.Name }

func (*grouper) Parts() []interp.Value { return nil }

// groups is the result of groupby, or of resample or rolling on a frame.
type groups struct {
	of *tables.Table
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
	// direct is set for groupby itself, as against a window or resample on it, and keyList when it lists its keys.
	direct, keyList bool
	// namesKeys and namesColumn are set when a variable gives those, and so may come to give others.
	namesKeys, namesColumn bool
	// keyNames is set when a key is computed, and so is a spare column of node. It then names the result's levels,
	// and given is the table without those columns.
	keyNames []pipeline.Name
	given    *pipeline.Node
	// receiver is the code of the table, in the run that frame is.
	receiver python.Expr
	frame    *interp.Frame
}

func (g *groups) Parts() []interp.Value { return []interp.Value{g.of} }

func (an *analyzer) group(t *tables.Table, m *interp.Method, c *interp.Call) interp.Value {
	g := &groups{of: t, node: an.NodeOf(t), receiver: m.Site, frame: an.Py.Frame(), keys: tables.Reading(pipeline.Level(0))}
	schema := g.node.Schema
	if schema.Series {
		g.selected, g.single = []pipeline.Name{pipeline.Values}, true
	}
	o := readOptions(c, "by * level as_index sort group_keys observed dropna")
	if m.Name != "groupby" {
		o = readOptions(c, "window * on rule min_periods center span alpha closed label adjust")
	}
	if !o.ok {
		return an.unmodelledMethod(t, m.Name, c)
	}
	if m.Name != "groupby" {
		o.Arguments["by"] = o.Arguments["on"]
	}
	g.Unsorted, g.KeepsNulls, g.Flat, g.labelled = !o.flag("sort", true), !o.flag("dropna", true), !o.flag("as_index", true), o.flag("group_keys", true)
	if o.Given("observed") {
		g.Observed = new(o.flag("observed", false))
	}
	keys, isList := an.Py.KnownItems(o.value("by"))
	g.direct, g.keyList = m.Name == "groupby", isList
	g.namesKeys = !grouped.IsLiteral(o.Arguments["by"].Node)
	keys = an.Py.SettingsIn(o.value("by"), keys)
	if !isList && o.value("by") != nil && o.Given("by") {
		keys = []interp.Value{o.value("by")}
	}
	g.given = g.node
	computes := o.ok && m.Name == "groupby" && !g.Flat && !o.Given("level") && (!isList || o.value("by").(*interp.List).Kind == "list") &&
		g.computeKeys(an, keys)
	if !computes {
		for _, key := range keys {
			o.ok = g.addKey(an, key) && o.ok
		}
	}
	if level, ok := scalar.Int(o.value("level")); ok && level >= 0 && level < len(schema.Index) && keys == nil {
		g.Keys = []pipeline.Name{pipeline.Level(level)}
	} else if o.Given("level") {
		o.ok = false
	}
	plainKeys := len(g.Keys) > 0 && !hasRepeats(g.Keys) && (!isList || o.value("by").(*interp.List).Kind == "list")
	dropsLevel := g.Flat && slices.ContainsFunc(g.Keys, pipeline.Name.IsLevel)
	g.modelled = o.ok && m.Name == "groupby" && plainKeys && !dropsLevel && !computes
	if !g.modelled {
		for name, arg := range o.Arguments {
			if name != "by" && arg.Value != nil {
				an.Py.Consume(arg.Value)
			}
		}
	}
	// Even if nothing comes of the groups, their keys must exist.
	an.Add(&ops.Touch{Present: slices.DeleteFunc(g.keys.Names(), func(name pipeline.Name) bool { return !schema.MayHave(name) })}, g.node)
	return g
}

// computeKeys takes keys of which some are Series that line up with the table, and reports whether they are that.
func (g *groups) computeKeys(an *analyzer, keys []interp.Value) bool {
	if an.CopiesConstants || g.node.Schema.Series || !slices.ContainsFunc(keys, interp.IsTable) {
		return false
	}
	var names []pipeline.Name
	exprs := make([]*pipeline.Expr, len(keys))
	for i, key := range keys {
		name, isLabel := tables.Label(key)
		if t, ok := key.(*tables.Table); ok && an.RefreshView(t).Kind == tables.Series && an.CachedView(t).Name != nil {
			name = *an.CachedView(t).Name
			exprs[i], _ = an.Rebase(an.CachedView(t), g.node)
		}
		isColumn := isLabel && g.node.Schema.Has(name) && interp.SettingOf(key) == nil
		if exprs[i] == nil && !isColumn || exprs[i] != nil && exprs[i].Any((*pipeline.Expr).OfRows) || slices.Contains(names, name) {
			return false
		}
		names = append(names, name)
	}
	an.Py.Gap("a computed key is not part of a plan")
	for i, name := range names {
		if exprs[i] != nil {
			name, keys[i].(*tables.Table).Used = tables.Spare(i), true
			g.node = an.Add(&ops.Compute{Name: name, Expr: exprs[i]}, g.node)
		}
		g.Keys, g.keys = append(g.Keys, name), g.keys.Union(tables.Reading(name))
	}
	g.keyNames = names
	return true
}

// summarizeByComputedKeys is an aggregate that names its columns, or nil. Any other would be given the spare ones.
func (g *groups) summarizeByComputedKeys(an *analyzer, name string, c *interp.Call) interp.Value {
	known := *g
	known.modelled = true
	byName := g.selected != nil || name == "size"
	switch first := c.First(); {
	case name == "agg" || name == "aggregate":
		if _, isDict := first.(*interp.Dict); byName || isDict || len(c.Positional) == 0 {
			result, _ := known.aggregate(an, c)
			return result
		}
	case byName && pipeline.OfGroups.Takes(name) && first == nil:
		return known.builtin(an, name, c)
	}
	return nil
}

// addKey notes what a key reads, and reports whether it is a column or a level.
func (g *groups) addKey(an *analyzer, key interp.Value) bool {
	name, isLabel := tables.Label(key)
	by, isGrouper := key.(*grouper)
	if isGrouper {
		name = by.key
	}
	t, isTable := key.(*tables.Table)
	switch {
	case isLabel || isGrouper:
		an.NoteLabels(key, name)
		g.keys = g.keys.Union(tables.ReadingKeys(g.node.Schema, name))
		resolved, ok := g.node.Schema.Resolve(name)
		g.Keys = append(g.Keys, resolved)
		// A key that may be a column or a level is modelled where it may be a category too, so that no filter passes.
		schema := g.node.Schema
		blind := schema.Open && schema.Find(name) == nil && schema.Rest == pipeline.Type{} && name.IsText()
		return isLabel && (ok || blind && g.Observed == nil && !g.Flat && !an.CopiesConstants)
	case isTable && an.RefreshView(t).Expr != nil:
		an.Py.Reveal(t, "a key of groupby")
	default:
		an.Py.Reveal(key, "a key of groupby")
		if an.Py.MayRun(key, 0) {
			an.Py.RunUnknown("a key of groupby")
		}
		g.keys = tables.Everything()
	}
	return false
}

var groupMethods = words.Of(`agg aggregate all any apply bfill boxplot corr corrwith count cov cumcount cummax cummin cumprod cumsum describe diff
	ewm expanding ffill fillna filter first get_group head hist idxmax idxmin last max mean median min ngroup nlargest nsmallest nth nunique ohlc
	pct_change pipe prod quantile rank resample rolling sample sem shift size skew kurt std sum tail take transform unique value_counts var
	asfreq interpolate nearest`)

var groupProperties = words.Of("groups indices ngroups dtypes dtype plot obj keys grouper ndim is_monotonic_increasing is_monotonic_decreasing level as_index sort")

func (g *groups) attribute(an *analyzer, name string) interp.Value {
	switch {
	case groupMethods[name]:
		return &interp.Method{Receiver: g, Name: name}
	case groupProperties[name] || g.single || strings.HasPrefix(name, "_") || name == "progress_apply":
		an.readGroups(g, "."+name)
		return &interp.Unknown{Holds: []interp.Value{g.of}, Name: name}
	}
	return g.subscript(an, interp.Argument{Value: pipeline.Const(name)}, nil)
}

func (g *groups) subscript(an *analyzer, index interp.Argument, _ *python.Subscript) interp.Value {
	names, ok := an.Labels(index.Value)
	if !ok || g.selected != nil || len(names) == 0 {
		an.Py.Consume(index.Value)
		if g.selected == nil {
			an.Show(g.of, "a selection of grouped columns")
		}
		further := *g
		further.modelled, further.direct = false, false
		return &further
	}
	selection := *g
	selection.selected, selection.single = names, !interp.IsContainer(index.Value)
	selection.namesColumn = index.Node != nil && !grouped.IsLiteral(index.Node)
	an.Add(&ops.Touch{Present: names}, g.node)
	return &selection
}

// reads is what any use of the groups can see.
func (g *groups) reads() pipeline.Required {
	if g.selected == nil {
		return tables.Everything()
	}
	return g.keys.Union(tables.Reading(g.selected...))
}

// current reports whether the table is still as it was when it was grouped.
func (g *groups) current(an *analyzer) bool {
	v := an.RefreshView(g.of)
	return v.Expr != nil && !v.Whole() || v.Node.Source() == g.given.Source()
}

func (an *analyzer) readGroups(g *groups, by string) {
	an.ShowView(tables.ViewOf(g.node), by)
	an.Py.Escape(g.of, by)
}

// unmodelled is a step that needs every row of the columns that it reads.
func (g *groups) unmodelled(an *analyzer, name string, reads pipeline.Required, c *interp.Call) *tables.Table {
	if !g.current(an) {
		an.Show(g.of, "groups of a table that has changed")
		reads = tables.Everything()
	}
	result := an.OpaqueResult("groupby."+name, g.node, reads, c)
	an.CachedView(result).Node.Op.(*ops.Method).Callable = false
	an.Py.Gap("this use of groupby is not part of a plan")
	result.ListsLabels = g.single && !g.Flat && (name == "idxmax" || name == "idxmin")
	if name == "sample" || outputs.Drawing[name] {
		an.Py.NoteEffect()
	}
	if name == "pipe" {
		an.readGroups(g, name)
	}
	return result
}

// eachColumn is an aggregate of every column by itself, where the groups are not modelled.
func (g *groups) eachColumn(an *analyzer, name string, c *interp.Call) *tables.Table {
	step := ops.Method{Name: "groupby." + name, Reads: []pipeline.Required{g.keys}, Passes: true, Result: pipeline.Unmodelled()}
	n := an.AddMethod(step, g.node, c)
	n.Op.(*ops.Method).Callable = false
	an.Py.Gap("this use of groupby is not part of a plan")
	return an.NewTable(tables.ViewOf(n))
}

// slot is the input of a step that makes other rows than the table's own.
func (g *groups) slot(an *analyzer, c *interp.Call) *pipeline.Node {
	if g.frame != an.Py.Frame() {
		return g.node
	}
	return an.Slotted(g.node, g.receiver, c.Node)
}

func (an *analyzer) callGroups(g *groups, name string, c *interp.Call) interp.Value {
	if name == "pipe" && g.current(an) && len(c.Spread) == 0 {
		if result := g.pipe(an, c); result != nil {
			return result
		}
	}
	current := g.current(an)
	an.lastGroupFunc = nil
	result := an.groupMethod(g, name, c)
	if current {
		g.describeCall(an, name, c, result)
	}
	return result
}

func (an *analyzer) groupMethod(g *groups, name string, c *interp.Call) interp.Value {
	var result interp.Value
	reads := g.reads()
	switch {
	case !g.current(an) || len(c.Spread) > 0:
	case g.keyNames != nil && g.direct && (name == "agg" || name == "aggregate" || pipeline.OfGroups.Takes(name)):
		if result = g.summarizeByComputedKeys(an, name, c); result == nil && name != "size" {
			return g.unmodelled(an, name, reads, c)
		}
	case name == "size" && len(c.Values()) == 0:
		result, reads = g.size(an, c), g.keys
	case name == "agg" || name == "aggregate":
		result, reads = g.aggregate(an, c)
	case name == "ngroup" || name == "cumcount" && !g.modelled:
		reads = g.keys
	case name == "rolling" && g.single && g.modelled:
		return &window{groups: g, kind: name, call: c}
	case words.In(name, "rolling resample expanding ewm") && c.Keyword("on") == nil && an.scalarArguments(c):
		further := *g
		further.modelled, further.direct = false, false
		return &further
	case !g.modelled:
	case pipeline.OfGroups.Takes(name) && len(c.Values()) == 0:
		result = g.builtin(an, name, c)
	case g.selected != nil && !an.CopiesConstants && isStatistic(name, c):
		an.Py.Gap("this aggregate is not part of a plan")
		result = g.builtin(an, name, c)
	case (name == "tail" || name == "nth") && g.selected == nil && !g.KeepsNulls && !an.CopiesConstants:
		result = g.someRows(an, c)
	case name == "apply":
		result = g.apply(an, c)
	case name == "get_group":
		result = g.getGroup(an, c)
	case name == "value_counts" && onlyOrdersCounts(c, ""):
		result = g.valueCounts(an, c)
	case name == "filter":
		result = g.filter(an, c)
	case name == "head" && g.selected == nil && !g.KeepsNulls:
		result = g.head(an, c)
	case name == "transform" || slices.Contains(pipeline.Windows, name):
		result = g.window(an, name, c)
	}
	if result != nil {
		return result
	}
	if name == "resample" || name == "rolling" {
		reads = tables.Everything()
	}
	byColumn := pipeline.OfGroups.Takes(name) && name != "size" && !pipeline.Rounds(name, pipeline.Type{})
	plainOptions := len(c.Positional) == 0 && an.scalarArguments(c) && c.Keyword("method") == nil
	if byColumn && g.selected == nil && g.current(an) && plainOptions {
		return g.eachColumn(an, name, c)
	}
	return g.unmodelled(an, name, reads, c)
}

func (g *groups) filter(an *analyzer, c *interp.Call) interp.Value {
	if len(c.Keywords) > 0 || g.selected != nil {
		return nil
	}
	f := an.groupFunction(append(c.Values(), scalar.None)[0], &interp.Call{}, g.node.Schema, nil, false)
	if !f.Pure || f.Result == nil || givesList(f) || len(c.Positional) != 1 {
		an.keepBodies(f)
		return g.unmodelled(an, "filter", g.reads(), &interp.Call{})
	}
	return an.TableOf(&ops.GroupFilter{Grouping: g.Grouping, Func: f}, g.slot(an, c))
}

func (g *groups) head(an *analyzer, c *interp.Call) interp.Value {
	o := readOptions(c, "n")
	if count := o.count(an); o.ok {
		return an.TableOf(&ops.Head{Count: count, Keys: g.Keys, Observed: g.Observed}, g.slot(an, c))
	}
	return nil
}

// someRows is tail or nth. Like a head of unknown length, it picks rows by their places in each group.
func (g *groups) someRows(an *analyzer, c *interp.Call) interp.Value {
	o := readOptions(c, "n")
	if count := o.count(an); !o.ok || count.Form != pipeline.Constant || count.PyTypes != pipeline.PyInt {
		return nil
	}
	an.Py.Gap("these rows of each group are not part of a plan")
	return an.TableOf(&ops.Head{Count: an.Py.Fresh(pipeline.PyInt), Keys: g.Keys, Observed: g.Observed}, g.slot(an, c))
}

// iterateGroups is `for key, part in groups`.
func (an *analyzer) iterateGroups(g *groups) *interp.Sequence {
	if !g.current(an) || !g.modelled {
		an.readGroups(g, "a loop over groups")
		return &interp.Sequence{Next: func() interp.Value { return &interp.Unknown{} }}
	}
	an.Py.Gap("a loop over groups is not part of a plan")
	return &interp.Sequence{Next: func() interp.Value {
		part := an.Add(&ops.Method{Name: "a loop over groups", Reads: []pipeline.Required{g.keys}, Passes: true}, g.node)
		group := an.NewTable(tables.ViewOf(part))
		an.Add(&ops.Touch{Present: g.selected}, part)
		switch {
		case g.single && !part.Schema.Series:
			group = an.ColumnOf(group, g.selected[0])
		case g.selected != nil && !g.single:
			group = an.TableOf(&ops.Select{Names: g.selected}, part)
		}
		return an.Py.NewList("tuple", an.Py.NewData("", 0), group)
	}}
}
