package pandas

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// tableCall is one call of a method of a frame or a Series.
type tableCall struct {
	*interpreter
	*call
	t    *table
	name string
	// receiver is the code of the table, or nil.
	receiver python.Expr
	inPlace  bool
	// helper is set for a merge that goes through one.
	helper *edit.MergeHelper
}

// tableMethods gives the result of each modelled method, or nil where its arguments are not modelled.
var tableMethods map[string]func(*tableCall) *table

func init() {
	tableMethods = map[string]func(*tableCall) *table{
		"copy": (*tableCall).copy, "assign": (*tableCall).assignColumns, "drop": (*tableCall).drop, "rename": (*tableCall).rename,
		"fillna": (*tableCall).perColumn, "astype": (*tableCall).perColumn, "replace": (*tableCall).perColumn, "round": (*tableCall).perColumn,
		"dropna": (*tableCall).dropNulls, "query": (*tableCall).queryRows, "eval": (*tableCall).evalColumn, "filter": (*tableCall).filterColumns,
		"set_index": (*tableCall).setIndex, "reset_index": (*tableCall).resetIndex, "rename_axis": (*tableCall).renameAxis,
		"reindex": (*tableCall).reindex, "to_frame": (*tableCall).toFrame,
		"sort_values": (*tableCall).sort, "sort_index": (*tableCall).sort, "head": (*tableCall).head, "tail": (*tableCall).pickRows,
		"sample": (*tableCall).pickRows, "nlargest": (*tableCall).top, "nsmallest": (*tableCall).top,
		"drop_duplicates": (*tableCall).dedupe, "duplicated": (*tableCall).duplicated, "value_counts": (*tableCall).countRows,
		"merge": (*tableCall).merge, "join": (*tableCall).joinOnIndex, "apply": (*tableCall).applyToRows,
		"melt": (*tableCall).melt, "explode": (*tableCall).explode, "stack": (*tableCall).stack, "unstack": (*tableCall).unstack,
		"pivot": (*tableCall).pivot, "pivot_table": (*tableCall).pivot,
	}
}

// columnwise lists the methods of a frame that treat each column by itself, unless they are given an axis.
var columnwise = words.Of("ffill bfill pad backfill cumsum cumprod cummin cummax diff shift pct_change abs isna isnull notna notnull convert_dtypes infer_objects asfreq")

var takesPeriods = words.Of("diff shift pct_change asfreq")

// writingValues lists the methods that, in place, write into the memory that views share.
var writingValues = words.Of("fillna replace clip where mask ffill bfill interpolate pad backfill")

func (in *interpreter) callTable(t *table, m *method, c *call) value {
	if t.rolled != nil {
		if result := t.rolled.dropKeys(in, m.name, c); result != nil {
			t.used = true
			return result
		}
	}
	v, name := in.refreshView(t), m.name
	if name == "progress_apply" {
		in.effects++
		return in.unmodelledMethod(t, "apply", c)
	}
	if result := in.outputMethod(t, name, c); result != nil {
		return result
	}
	if result := in.helperMethod(t, m, c); result != nil {
		return result
	}
	inPlace := scalar.Is(c.keyword("inplace"), true)
	rest := c
	if inPlace || scalar.Is(c.keyword("inplace"), false) {
		rest = c.without("inplace")
	}
	if v.kind == otherView || rest.keyword("inplace") != nil || c.keyword("copy") != nil || len(c.spread) > 0 {
		return in.unmodelledMethod(t, name, c)
	}
	var result value
	if v.expr != nil {
		result = in.seriesCall(t, name, rest)
	}
	if model := tableMethods[name]; result == nil && model != nil && v.kind != arrayView {
		tc := &tableCall{interpreter: in, call: rest, t: t, name: name, receiver: m.site, inPlace: inPlace}
		if modelled := model(tc); modelled != nil {
			result = modelled
		}
	}
	if result == nil && v.kind == frameView && columnwise[name] && len(rest.positional) <= map[bool]int{true: 1}[takesPeriods[name]] && rest.keyword("axis") == nil && in.scalarArguments(rest) {
		result = in.eachColumn(name, in.nodeOf(t), rest)
	}
	if changed, ok := result.(*table); ok {
		if result = in.finishCall(t, changed, inPlace, writingValues[name]); inPlace && name == "drop_duplicates" {
			return changedInPlace(t) // with no rows it gives a copy
		}
		return result
	}
	if result == nil {
		return in.unmodelledMethod(t, name, c)
	}
	return result
}

func (in *interpreter) scalarArguments(c *call) bool { return all[*pipeline.Expr](c.values()) }

// helperMethod calls the methods that give something other than a table, or returns nil.
func (in *interpreter) helperMethod(t *table, m *method, c *call) value {
	v := in.cachedView(t)
	switch name := m.name; {
	case name == "pipe" && len(c.positional) > 0 && !isContainer(c.positional[0].value):
		if helper, ok := c.positional[0].value.(*mergeFunction); ok && len(c.spread) == 0 {
			_, rest := c.firstArgument("")
			return helper.merge(in, t, m.site, rest)
		}
		piped := &call{positional: append([]argument{{value: t}}, c.positional[1:]...), keywords: c.keywords, spread: c.spread}
		return in.pipe(t, c.positional[0].value, piped)
	case (name == "tolist" || name == "to_list") && v.expr != nil && len(c.values()) == 0:
		return in.valuesOf(t, "list")
	case v.kind > seriesView:
	case name == "groupby" || name == "resample" || v.kind == frameView && (name == "rolling" || name == "expanding" || name == "ewm"):
		return in.group(t, m, c)
	case v.kind != frameView:
	case name == "iterrows" || name == "itertuples":
		return in.iterateRows(t, name, c)
	case name == "pop" && len(c.positional) == 1:
		if column, ok := label(c.positional[0].value); ok {
			popped := in.newTable(in.consumeView(in.columnOf(t, column)))
			in.change(t, viewOf(in.add(&ops.Drop{Names: []pipeline.Name{column}}, v.node)), false)
			return popped
		}
	case name == "insert":
		return in.insertColumn(t, c)
	}
	return nil
}

// pipe hands on the table itself in pandas 2 and a copy in pandas 3, so a name for it may or may not see a change.
func (in *interpreter) pipe(t *table, function value, c *call) value {
	if in.holders(t) == 0 {
		return in.invoke(function, c)
	}
	given := in.newTable(in.consumeView(t))
	given.base, given.column, given.takenAt, given.takenFrom = t.base, t.column, t.takenAt, []*table{t}
	given.twins = []*table{t}
	c.positional[0].value = given
	result := in.invoke(function, c)
	if result == value(given) || in.holders(given) > 0 {
		t.twins = append(t.twins, given)
	}
	return result
}

// insertColumn is frame.insert, or nil. Its position counts the columns, so all must stay.
func (in *interpreter) insertColumn(t *table, c *call) value {
	args, ok := c.bind("loc column value")
	name, named := label(args["column"].value)
	position, isConstant := scalar.Int(args["loc"].value)
	if !ok || !named || !isConstant || len(args) != 3 {
		return nil
	}
	n := in.refreshView(t).node
	if position != 0 {
		in.readHeader(in.headerOf(t))
	}
	in.add(&ops.Touch{Present: []pipeline.Name{name}}, n) // it raises if the name is taken
	in.gap("insert is not part of a plan")
	in.facts.unordered = true
	in.change(t, viewOf(in.add(&ops.Compute{Name: name, Expr: in.operand(args["value"], n)}, n)), false)
	return scalar.None
}

func (tc *tableCall) isFrame() bool { return tc.cachedView(tc.t).kind == frameView }

func (tc *tableCall) schema() *pipeline.Schema {
	v := tc.cachedView(tc.t)
	if v.expr == nil || v.whole() {
		return v.node.Schema
	}
	return (&ops.ToSeries{Expr: v.expr, Name: v.name}).Derive([]*pipeline.Schema{v.node.Schema})
}

func (tc *tableCall) input() *pipeline.Node { return tc.nodeOf(tc.t) }

// slot is the input of a costly step, with a place for a filter.
func (tc *tableCall) slot() *pipeline.Node {
	if tc.inPlace {
		return tc.input()
	}
	return tc.slotted(tc.input(), tc.receiver, tc.node)
}

// keys reads names that may be columns or index levels.
func (o *options) keys(in *interpreter, name string, schema *pipeline.Schema) []pipeline.Name {
	names := o.labels(in, name)
	for i, key := range names {
		resolved, ok := schema.Resolve(key)
		names[i], o.ok = resolved, o.ok && ok
	}
	return names
}

func (tc *tableCall) copy() *table {
	if o := tc.options("deep"); !o.flag("deep", true) || !o.ok {
		return nil
	}
	return tc.tableOf(&ops.Copy{}, tc.input())
}

func (tc *tableCall) assignColumns() *table {
	if len(tc.positional) > 0 || !tc.isFrame() {
		return nil
	}
	result := tc.tableOf(&ops.Copy{}, tc.slot())
	defer tc.hold(result)()
	// Values that are not functions were computed before any column was set.
	early := make([]*pipeline.Expr, len(tc.keywords))
	var sites []*edit.Keyword
	for i, arg := range tc.keywords {
		_, isTable := arg.value.(*table)
		_, isUnknown := arg.value.(*unknown)
		if isUnknown || !isTable && !isCallable(arg.value) && tc.mayRun(arg.value, 0) {
			tc.escape(result, "assign")
			tc.runUnknown("assign")
		}
		arg = tc.resolved(arg, result)
		n := tc.refreshView(result).node
		early[i] = tc.stored(arg, n)
		n = tc.add(&ops.Compute{Name: pipeline.Name(tc.keywords[i].name), Expr: early[i]}, n)
		tc.set(result.state, viewOf(n))
		if tc.node != nil && tc.receiver != nil && len(tc.node.Keywords) == len(tc.keywords) && tc.node.Keywords[i].Name != "" {
			at := &edit.Keyword{At: tc.here(), Call: tc.node, Index: i, Receiver: tc.receiver, Removal: tc.removal(tc.t, result)}
			n.Origin, sites = at, append(sites, at)
			at.Node = n
		}
	}
	for _, at := range sites {
		at.Siblings = sites
		at.Node.Frozen = at.Node.Frozen || !tc.quiet()
	}
	return result
}

func (tc *tableCall) drop() *table {
	o := tc.options("labels * axis index columns errors")
	lenient := o.choice("errors", "raise ignore") == "ignore"
	which := "columns"
	if o.onColumns() && o.given("labels") {
		which = "labels"
	}
	if !o.ok {
		return nil
	}
	if !o.given(which) || !tc.isFrame() {
		return tc.someRows("drop", tc.input(), reading(pipeline.Level(0)), tc.call)
	}
	names := o.labels(tc.interpreter, which)
	if !o.ok || o.given("index") {
		return nil
	}
	n := tc.add(&ops.Drop{Names: names, Lenient: lenient, Named: isNamedList(o.value(which))}, tc.input())
	if tc.node != nil && !o.given("errors") {
		n.Origin = &edit.Drop{Call: tc.node}
	}
	return tc.newTable(viewOf(n))
}

func (tc *tableCall) rename() *table {
	if !tc.isFrame() {
		args, ok := tc.bind("index")
		name, isLabel := label(args["index"].value)
		if !ok || !isLabel {
			return nil
		}
		v := tc.consumeView(tc.t)
		v.name = &name
		return tc.newTable(v)
	}
	o := tc.options("mapper * axis columns")
	which := "columns"
	if o.onColumns() {
		which = "mapper"
	}
	if !o.ok || !o.given(which) || which == "columns" && o.given("mapper") {
		return nil
	}
	mapping, isDict := o.value(which).(*dict)
	if !isDict {
		change := o.value(which)
		if _, isLibrary := change.(library); !isLibrary && !isCallable(change) {
			return nil
		}
		h := tc.headerOf(tc.t).mapped(tc.interpreter, func(name *pipeline.Expr) value { return tc.invoke(change, callWith(name)) })
		if h == nil {
			return nil
		}
		return tc.newTable(viewOf(tc.renamed(tc.input(), h.names)))
	}
	content, to := tc.entries(mapping), map[pipeline.Name]pipeline.Name{}
	for i, key := range content.keys {
		from, fromOK := label(key)
		name, toOK := label(content.values[i])
		if content.open || !fromOK || !toOK {
			return nil
		}
		to[from] = name
	}
	rename := &ops.Rename{To: to}
	if names := rename.Derive([]*pipeline.Schema{tc.schema()}).Names(); len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil // two columns of one name
	}
	return tc.tableOf(rename, tc.input())
}

// perColumn is fillna, astype, replace or round, with one value for all columns or a dict of them.
func (tc *tableCall) perColumn() *table {
	if !tc.isFrame() || len(tc.values()) == 0 && tc.name != "round" {
		return nil
	}
	columns, isDict := append(tc.values(), nil)[0].(*dict)
	if isDict && tc.name == "replace" {
		isDict = len(tc.values()) == 1 && all[*dict](tc.parts(columns))
		if !isDict && (len(tc.values()) > 1 || !all[*pipeline.Expr](tc.parts(columns))) {
			return nil
		}
	}
	if !isDict {
		if e := tc.rowCall(tc.name, valuesColumn, nil, tc.call); e != nil && len(e.Columns()) == 1 && !slices.ContainsFunc(tc.values(), isTable) {
			return tc.tableOf(&ops.Each{Expr: e}, tc.slot())
		}
		return nil
	}
	content := tc.entries(columns)
	if content.open || len(tc.values()) > 1 || slices.ContainsFunc(content.values, isTable) {
		return nil
	}
	var steps []pipeline.Op
	for i, key := range content.keys {
		name, ok := label(key)
		// Only astype insists on the columns that it names.
		if !ok || tc.name != "astype" && !tc.schema().Has(name) {
			return tc.eachColumn(tc.name, tc.input(), tc.call)
		}
		e := tc.rowCall(tc.name, pipeline.Col(name), nil, callWith(content.values[i]))
		if e == nil {
			if tc.mayRun(content.values[i], 0) {
				return nil
			}
			e = tc.opaqueAlignedColumn(pipeline.Col(name))
		}
		steps = append(steps, &ops.Compute{Name: name, Expr: e})
	}
	n := tc.add(&ops.Copy{}, tc.slot())
	for _, step := range steps {
		n = tc.add(step, n)
	}
	return tc.newTable(viewOf(n))
}

func isTable(v value) bool {
	_, ok := v.(*table)
	return ok
}

func (tc *tableCall) dropNulls() *table {
	o := tc.options("* axis how subset ignore_index")
	needsAll, onColumns := o.choice("how", "any all") == "all", o.onColumns()
	names, renumber := o.labels(tc.interpreter, "subset"), o.flag("ignore_index", false)
	if !o.ok || onColumns || o.given("subset") && len(names) == 0 {
		return nil
	}
	if !tc.isFrame() {
		names = []pipeline.Name{pipeline.Values}
	}
	if names == nil {
		return tc.renumbered(tc.add(&ops.DropNulls{All: needsAll}, tc.input()), renumber)
	}
	var tests []*pipeline.Expr
	for _, name := range names {
		tests = append(tests, pipeline.Fn("notna", pipeline.Col(name)))
	}
	mask := pipeline.And(tests...)
	if needsAll {
		mask = pipeline.Or(tests...)
	}
	n := tc.add(ops.NewFilter(mask), tc.input())
	result := tc.renumbered(n, renumber)
	if !renumber {
		tc.removable(n, result)
	}
	return result
}

// renumbered applies ignore_index.
func (in *interpreter) renumbered(n *pipeline.Node, renumber bool) *table {
	if renumber {
		n = in.add(&ops.ResetIndex{}, n)
	}
	return in.newTable(viewOf(n))
}

func (tc *tableCall) filterColumns() *table {
	o := tc.options("items")
	names, schema := o.labels(tc.interpreter, "items"), tc.schema()
	if !o.ok || !tc.isFrame() || !isContainer(o.value("items")) {
		return nil
	}
	if !slices.ContainsFunc(names, func(name pipeline.Name) bool { return !schema.Has(name) }) {
		return tc.tableOf(selection(names, o.value("items")), tc.input())
	}
	result := schema.Without(schema.Names()...)
	result.Open = true
	for _, name := range names {
		if column := schema.Find(name); column != nil {
			result.Columns = append(result.Columns, column)
		}
	}
	step := ops.Method{Name: tc.name, Reads: []pipeline.Required{{}}, Passes: true, Result: result}
	return tc.newTable(viewOf(tc.method(step, tc.input(), tc.call)))
}

func (tc *tableCall) reindex() *table {
	o := tc.options("* columns")
	if names := o.labels(tc.interpreter, "columns"); o.ok && tc.isFrame() && isContainer(o.value("columns")) {
		return tc.tableOf(&ops.Reindex{Names: names}, tc.input())
	}
	if _, ok := tc.bind("labels * index fill_value method"); ok {
		return tc.eachColumn("reindex", tc.input(), tc.call)
	}
	return nil
}
