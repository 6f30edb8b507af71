package pandas

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// insertColumn is frame.insert, or nil. Its position counts the columns, so all must stay.
func (an *analyzer) insertColumn(t *tables.Table, c *interp.Call) interp.Value {
	args, ok := c.Bind("loc column value")
	name, named := tables.Label(args["column"].Value)
	position, isConstant := scalar.Int(args["loc"].Value)
	if !ok || !named || !isConstant || len(args) != 3 {
		return nil
	}
	n := an.RefreshView(t).Node
	if position != 0 {
		an.readHeader(an.headerOf(t))
	}
	an.Add(&ops.Touch{Present: []pipeline.Name{name}}, n) // it raises if the name is taken
	an.Py.Gap("insert is not part of a plan")
	an.unordered = true
	an.Change(t, tables.ViewOf(an.Add(&ops.Compute{Name: name, Expr: an.Operand(args["value"], n)}, n)), false)
	return scalar.None
}

func (tc *tableCall) assignColumns() *tables.Table {
	if len(tc.Positional) > 0 || !tc.isFrame() {
		return nil
	}
	result := tc.TableOf(&ops.Copy{}, tc.slot())
	defer tc.Py.KeepAlive(result)()
	early, spare := tc.computedEarly(result)
	var sites []*edit.Keyword
	for i, arg := range tc.Keywords {
		_, isTable := arg.Value.(*tables.Table)
		_, isUnknown := arg.Value.(*interp.Unknown)
		if isUnknown || !isTable && !interp.IsCallable(arg.Value) && tc.Py.MayRun(arg.Value, 0) {
			tc.Py.Escape(result, "assign")
			tc.Py.RunUnknown("assign")
		}
		tc.offerSplit(result, i)
		arg = tc.resolved(arg, result)
		n := tc.RefreshView(result).Node
		if early[i] == nil {
			early[i] = tc.stored(arg, n)
		}
		n = tc.Add(&ops.Compute{Name: pipeline.Name(tc.Keywords[i].Name), Expr: early[i]}, n)
		tc.Py.Set(result.State, tables.ViewOf(n))
		if spare == nil && tc.Node != nil && tc.receiver != nil && len(tc.Node.Keywords) == len(tc.Keywords) && tc.Node.Keywords[i].Name != "" {
			at := &edit.Keyword{At: tc.Here(), Call: tc.Node, Index: i, Receiver: tc.receiver, Removal: tc.Removal(tc.t, result)}
			n.Origin, sites = at, append(sites, at)
			at.Node = n
		}
	}
	for _, at := range sites {
		at.Siblings = sites
		at.Node.Frozen = at.Node.Frozen || !tc.Py.IsQuiet()
	}
	if spare != nil {
		tc.Py.Set(result.State, tables.ViewOf(tc.Add(&ops.Drop{Names: spare}, tc.RefreshView(result).Node)))
	}
	return result
}

// computedEarly sets aside, in spare columns, the Series among assign's arguments that read what an earlier argument
// then sets. They were all computed before the call.
func (tc *tableCall) computedEarly(result *tables.Table) (values []*pipeline.Expr, spare []pipeline.Name) {
	values = make([]*pipeline.Expr, len(tc.Keywords))
	if tc.CopiesConstants || slices.ContainsFunc(tc.Values(), interp.IsCallable) {
		return values, nil // a function would be given the spare columns
	}
	base, n := tc.CachedView(result).Node, tc.CachedView(result).Node
	var set []pipeline.Name
	for i, arg := range tc.Keywords {
		t, ok := arg.Value.(*tables.Table)
		if ok && t.Pending == nil && tc.RefreshView(t).Kind == tables.Series {
			v := tc.CachedView(t)
			if ofRows := v.Expr.Any((*pipeline.Expr).OfRows); i > 0 && ofRows || tables.Overlap(set, v.Expr.Columns()) {
				if e := tc.OfWholeRows(v, base, tc.ofValues); e != nil {
					spare, t.Used = append(spare, tables.Spare(i)), true
					values[i], n = pipeline.Col(tables.Spare(i)), tc.Add(&ops.Compute{Name: tables.Spare(i), Expr: e}, n)
				}
			}
		}
		set = append(set, pipeline.Name(arg.Name))
	}
	if spare != nil {
		// The first argument is stored after the spare columns, so a row function of it must not depend on those.
		if t, ok := tc.Keywords[0].Value.(*tables.Table); ok && t.Pending == nil && tc.CachedView(t).Kind == tables.Series {
			values[0] = tc.OfWholeRows(tc.CachedView(t), base, tc.ofValues)
			t.Used = t.Used || values[0] != nil
		}
		tc.Py.Gap("these arguments of assign are not part of a plan")
		tc.Py.Set(result.State, tables.ViewOf(n))
	}
	return values, spare
}

// offerSplit adds a slot before an argument of assign from which on all are functions, so that the call can be cut there.
func (tc *tableCall) offerSplit(result *tables.Table, i int) {
	computed := func(arg interp.Argument) bool { return !interp.IsCallable(arg.Value) && tc.Single(arg) == nil }
	if i == 0 || tc.CopiesConstants || tc.Node == nil || len(tc.Node.Keywords) != len(tc.Keywords) ||
		!interp.IsCallable(tc.Keywords[i].Value) || slices.ContainsFunc(tc.Keywords[i:], computed) {
		return
	}
	input := tc.RefreshView(result).Node
	if slot := tc.Slotted(input, tc.Node, tc.Node); slot != input {
		slot.Origin = &edit.AssignSlot{InlineSlot: *slot.Origin.(*edit.InlineSlot), Index: i}
		tc.Py.Set(result.State, tables.ViewOf(slot))
	}
}

func (tc *tableCall) drop() *tables.Table {
	o := tc.options("labels * axis index columns errors")
	lenient := o.choice("errors", "raise ignore") == "ignore"
	which := "columns"
	if o.onColumns() && o.Given("labels") {
		which = "labels"
	}
	if !o.ok {
		return nil
	}
	if !o.Given(which) || !tc.isFrame() {
		return tc.SomeRows("drop", tc.input(), tables.Reading(pipeline.Level(0)), tc.Call)
	}
	names := o.labels(tc.analyzer, which)
	if !o.ok || o.Given("index") {
		return nil
	}
	n := tc.Add(&ops.Drop{Names: names, Lenient: lenient, Named: tables.IsNamedList(o.value(which))}, tc.input())
	if tc.Node != nil && !o.Given("errors") {
		n.Origin = &edit.Drop{Call: tc.Node}
	}
	return tc.NewTable(tables.ViewOf(n))
}

func (tc *tableCall) rename() *tables.Table {
	if !tc.isFrame() {
		args, ok := tc.Bind("index")
		name, isLabel := tables.Label(args["index"].Value)
		if !ok || !isLabel {
			return nil
		}
		v := tc.ConsumeView(tc.t)
		v.Name = &name
		return tc.NewTable(v)
	}
	o := tc.options("mapper * axis columns")
	which := "columns"
	if o.onColumns() {
		which = "mapper"
	}
	if !o.ok || !o.Given(which) || which == "columns" && o.Given("mapper") {
		return nil
	}
	mapping, isDict := o.value(which).(*interp.Dict)
	if !isDict {
		change := o.value(which)
		if _, isLibrary := change.(interp.Library); !isLibrary && !interp.IsCallable(change) {
			return nil
		}
		h := tc.headerOf(tc.t).mapped(tc.analyzer, func(name *pipeline.Expr) interp.Value { return tc.Py.Invoke(change, interp.CallWith(name)) })
		if h == nil {
			return tc.renameBlindly(change)
		}
		return tc.NewTable(tables.ViewOf(tc.renamed(tc.input(), h.names)))
	}
	content, to := tc.Py.Entries(mapping), map[pipeline.Name]pipeline.Name{}
	for i, key := range content.Keys {
		from, fromOK := tables.Label(key)
		name, toOK := tables.Label(content.Values[i])
		if content.Open || !fromOK || !toOK {
			return nil
		}
		to[from] = name
	}
	rename := &ops.Rename{To: to}
	if names := rename.Derive([]*pipeline.Schema{tc.schema()}).Names(); hasRepeats(names) {
		return nil // two columns of one name
	}
	return tc.TableOf(rename, tc.input())
}

// renameBlindly is rename with a function that gives texts which are not known, or nil.
func (tc *tableCall) renameBlindly(change interp.Value) *tables.Table {
	if tc.CopiesConstants {
		return nil
	}
	trial, label := tc.Py.Checkpoint(), pipeline.TypeOf(pipeline.Text)
	label.NotNull = true
	if f, _ := tc.cellFunction(change, &interp.Call{}, label); !f.Pure || len(f.Body) > 0 || f.Result == nil ||
		f.Result.PyTypes != pipeline.PyText {
		tc.Py.Restore(trial)
		return nil
	}
	step := ops.Method{Name: tc.name, Result: tables.UnderOtherNames(tc.schema())}
	return tc.NewTable(tables.ViewOf(tc.AddMethod(step, tc.input(), &interp.Call{})))
}

// affix is add_prefix or add_suffix.
func (tc *tableCall) affix() *tables.Table {
	text, known := interp.ConstantText(tc.First())
	schema := tc.schema()
	if !known || len(tc.Values()) != 1 || !tc.isFrame() || schema.Open || tc.CopiesConstants {
		return nil
	}
	interp.Pin(tc.First())
	names := schema.Names()
	for i, name := range names {
		if !name.IsText() {
			return nil
		}
		if names[i] = name + pipeline.Name(text); tc.name == "add_prefix" {
			names[i] = pipeline.Name(text) + name
		}
	}
	return tc.NewTable(tables.ViewOf(tc.renamed(tc.input(), names)))
}

// perColumn is fillna, astype, replace or round, with one value for all columns or a dict of them.
func (tc *tableCall) perColumn() *tables.Table {
	if !tc.isFrame() || len(tc.Values()) == 0 && tc.name != "round" {
		return nil
	}
	columns, isDict := tc.First().(*interp.Dict)
	if isDict && tc.name == "replace" {
		isDict = len(tc.Values()) == 1 && interp.All[*interp.Dict](tc.Py.Parts(columns))
		if !isDict && (len(tc.Values()) > 1 || !interp.All[*pipeline.Expr](tc.Py.Parts(columns))) {
			return nil
		}
	}
	if !isDict {
		if e := tc.rowCall(tc.name, tables.ValuesColumn, nil, tc.Call); e != nil && len(e.Columns()) == 1 && !slices.ContainsFunc(tc.Values(), interp.IsTable) {
			return tc.TableOf(&ops.Each{Expr: e}, tc.slot())
		}
		return nil
	}
	content := tc.Py.Entries(columns)
	if content.Open || len(tc.Values()) > 1 || slices.ContainsFunc(content.Values, interp.IsTable) {
		return nil
	}
	var steps []pipeline.Op
	values := tc.Py.ValuesOf(columns)
	for i, key := range content.Keys {
		name, ok := tables.Label(key)
		// Only astype insists on the columns that it names.
		if !ok || tc.name != "astype" && (!tc.schema().Has(name) || ops.MayLackColumns(tc.CachedView(tc.t).Node)) {
			return tc.EachColumn(tc.name, tc.input(), tc.Call)
		}
		e := tc.rowCall(tc.name, pipeline.Col(name), nil, interp.CallWith(values[i]))
		if e == nil {
			if tc.Py.MayRun(values[i], 0) {
				return nil
			}
			e = tc.OpaqueAlignedColumn(pipeline.Col(name))
		}
		steps = append(steps, &ops.Compute{Name: name, Expr: e})
	}
	n := tc.Add(&ops.Copy{}, tc.slot())
	for _, step := range steps {
		n = tc.Add(step, n)
	}
	return tc.NewTable(tables.ViewOf(n))
}

func (tc *tableCall) filterColumns() *tables.Table {
	o := tc.options("items")
	names, schema := o.labels(tc.analyzer, "items"), tc.schema()
	if !o.ok || !tc.isFrame() || !interp.IsContainer(o.value("items")) {
		return nil
	}
	if !slices.ContainsFunc(names, func(name pipeline.Name) bool { return !schema.Has(name) }) {
		return tc.TableOf(tables.Selection(names, o.value("items")), tc.input())
	}
	result := schema.Without(schema.Names()...)
	result.Open = true
	for _, name := range names {
		if column := schema.Find(name); column != nil {
			result.Columns = append(result.Columns, column)
		}
	}
	step := ops.Method{Name: tc.name, Reads: []pipeline.Required{{}}, Passes: true, Result: result}
	return tc.NewTable(tables.ViewOf(tc.AddMethod(step, tc.input(), tc.Call)))
}

func (tc *tableCall) reindex() *tables.Table {
	o, which := tc.options("labels * columns axis fill_value"), "columns"
	if o.onColumns() && !o.Given("columns") {
		which = "labels"
	}
	if o.ok && tc.isFrame() && o.Given("labels") == (which == "labels") {
		if result := tc.reordered(tc.t, o.value(which)); result != nil {
			return result
		}
		names, fill := o.labels(tc.analyzer, which), o.fill(tc.analyzer)
		if o.ok && interp.IsContainer(o.value(which)) && (fill == nil || fill.Form == pipeline.Constant && !tc.CopiesConstants) {
			if fill != nil {
				tc.Py.Gap("this reindex is not part of a plan")
			}
			return tc.TableOf(&ops.Reindex{Names: names, Fill: fill}, tc.input())
		}
	}
	if _, ok := tc.Bind("labels * index fill_value method"); ok {
		return tc.EachColumn("reindex", tc.input(), tc.Call)
	}
	return nil
}

func hasRepeats(names []pipeline.Name) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}
