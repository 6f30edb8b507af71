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
	// Values that are not functions were computed before any column was set.
	early := make([]*pipeline.Expr, len(tc.Keywords))
	var sites []*edit.Keyword
	for i, arg := range tc.Keywords {
		_, isTable := arg.Value.(*tables.Table)
		_, isUnknown := arg.Value.(*interp.Unknown)
		if isUnknown || !isTable && !interp.IsCallable(arg.Value) && tc.Py.MayRun(arg.Value, 0) {
			tc.Py.Escape(result, "assign")
			tc.Py.RunUnknown("assign")
		}
		arg = tc.resolved(arg, result)
		n := tc.RefreshView(result).Node
		early[i] = tc.stored(arg, n)
		n = tc.Add(&ops.Compute{Name: pipeline.Name(tc.Keywords[i].Name), Expr: early[i]}, n)
		tc.Py.Set(result.State, tables.ViewOf(n))
		if tc.Node != nil && tc.receiver != nil && len(tc.Node.Keywords) == len(tc.Keywords) && tc.Node.Keywords[i].Name != "" {
			at := &edit.Keyword{At: tc.Here(), Call: tc.Node, Index: i, Receiver: tc.receiver, Removal: tc.Removal(tc.t, result)}
			n.Origin, sites = at, append(sites, at)
			at.Node = n
		}
	}
	for _, at := range sites {
		at.Siblings = sites
		at.Node.Frozen = at.Node.Frozen || !tc.Py.IsQuiet()
	}
	return result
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
			return nil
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
	for i, key := range content.Keys {
		name, ok := tables.Label(key)
		// Only astype insists on the columns that it names.
		if !ok || tc.name != "astype" && (!tc.schema().Has(name) || ops.MayLackColumns(tc.CachedView(tc.t).Node)) {
			return tc.EachColumn(tc.name, tc.input(), tc.Call)
		}
		e := tc.rowCall(tc.name, pipeline.Col(name), nil, interp.CallWith(content.Values[i]))
		if e == nil {
			if tc.Py.MayRun(content.Values[i], 0) {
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
	o := tc.options("* columns")
	if names := o.labels(tc.analyzer, "columns"); o.ok && tc.isFrame() && interp.IsContainer(o.value("columns")) {
		return tc.TableOf(&ops.Reindex{Names: names}, tc.input())
	}
	if _, ok := tc.Bind("labels * index fill_value method"); ok {
		return tc.EachColumn("reindex", tc.input(), tc.Call)
	}
	return nil
}

func hasRepeats(names []pipeline.Name) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}
