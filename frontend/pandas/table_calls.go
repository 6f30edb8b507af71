package pandas

import (
	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// tableCall is one call of a method of a frame or a Series.
type tableCall struct {
	*analyzer
	*interp.Call
	t    *tables.Table
	name string
	// receiver is the code of the table, or nil.
	receiver python.Expr
	inPlace  bool
	// helper is set for a merge that goes through one.
	helper *edit.MergeHelper
}

// tableMethods gives the result of each modelled method, or nil where its arguments are not modelled.
var tableMethods map[string]func(*tableCall) *tables.Table

func init() {
	tableMethods = map[string]func(*tableCall) *tables.Table{
		"copy": (*tableCall).copy, "assign": (*tableCall).assignColumns, "drop": (*tableCall).drop, "rename": (*tableCall).rename,
		"fillna": (*tableCall).perColumn, "astype": (*tableCall).perColumn, "replace": (*tableCall).perColumn, "round": (*tableCall).perColumn,
		"dropna": (*tableCall).dropNulls, "query": (*tableCall).queryRows, "eval": (*tableCall).evalColumn, "filter": (*tableCall).filterColumns,
		"set_index": (*tableCall).setIndex, "reset_index": (*tableCall).resetIndex, "rename_axis": (*tableCall).renameAxis,
		"add_prefix": (*tableCall).affix, "add_suffix": (*tableCall).affix,
		"reindex": (*tableCall).reindex, "to_frame": (*tableCall).toFrame,
		"sort_values": (*tableCall).sort, "sort_index": (*tableCall).sort, "head": (*tableCall).head, "tail": (*tableCall).pickRows,
		"sample": (*tableCall).pickRows, "nlargest": (*tableCall).top, "nsmallest": (*tableCall).top,
		"drop_duplicates": (*tableCall).dedupe, "duplicated": (*tableCall).duplicated, "value_counts": (*tableCall).countRows,
		"merge": (*tableCall).merge, "join": (*tableCall).joinOnIndex, "apply": (*tableCall).applyToRows,
		"agg": (*tableCall).applyToRows, "aggregate": (*tableCall).applyToRows,
		"melt": (*tableCall).melt, "explode": (*tableCall).explode, "stack": (*tableCall).stack, "unstack": (*tableCall).unstack,
		"pivot": (*tableCall).pivot, "pivot_table": (*tableCall).pivot,
	}
	for name := range words.Of("sum mean min max count any all") {
		tableMethods[name] = (*tableCall).summarizeRows
	}
}

// columnwise lists the methods of a frame that treat each column by itself, unless they are given an axis.
var columnwise = words.Of("ffill bfill pad backfill cumsum cumprod cummin cummax diff shift pct_change abs isna isnull notna notnull convert_dtypes infer_objects asfreq")

var takesPeriods = words.Of("diff shift pct_change asfreq")

// writingValues lists the methods that, in place, write into the memory that views share.
var writingValues = words.Of("fillna replace clip where mask ffill bfill interpolate pad backfill")

func (an *analyzer) callTable(t *tables.Table, m *interp.Method, c *interp.Call) interp.Value {
	if t.Pending != nil {
		if result := t.Pending.(*rolled).dropKeys(an, m.Name, c); result != nil {
			t.Used = true
			return result
		}
	}
	v, name := an.RefreshView(t), m.Name
	if c.Node != nil {
		an.noteReceiver(c.Node, t)
	}
	if name == "progress_apply" {
		an.Py.NoteEffect()
		return an.unmodelledMethod(t, "apply", c)
	}
	if name == "to_dict" && v.Kind == tables.Frame {
		if records := an.iterateRecords(t, c); records != nil {
			return records
		}
	}
	if result := an.withTwoLevels(t, name, c); result != nil {
		return result
	}
	if result := an.outputs().Method(t, name, c); result != nil {
		return result
	}
	if result := an.helperMethod(t, m, c); result != nil {
		return result
	}
	inPlace := scalar.Is(c.Keyword("inplace"), true)
	rest := c
	if inPlace || scalar.Is(c.Keyword("inplace"), false) {
		rest = c.Without("inplace")
	}
	if v.Kind == tables.Other || rest.Keyword("inplace") != nil || c.Keyword("copy") != nil || len(c.Spread) > 0 {
		return an.unmodelledMethod(t, name, c)
	}
	var result interp.Value
	if v.Expr != nil {
		result = an.seriesCall(t, name, rest)
	}
	if model := tableMethods[name]; result == nil && model != nil && v.Kind != tables.Array {
		tc := &tableCall{analyzer: an, Call: rest, t: t, name: name, receiver: m.Site, inPlace: inPlace}
		if modelled := model(tc); modelled != nil {
			result = modelled
		}
	}
	if result == nil && v.Kind == tables.Frame && an.isColumnwise(name, rest) {
		result = an.EachColumn(name, an.NodeOf(t), rest)
	}
	if changed, ok := result.(*tables.Table); ok {
		if result = an.finishCall(t, changed, inPlace, writingValues[name]); inPlace && name == "drop_duplicates" {
			return changedInPlace(t) // with no rows it gives a copy
		}
		return result
	}
	if result == nil {
		return an.unmodelledMethod(t, name, c)
	}
	return result
}

// isColumnwise reports whether a call of a frame's method is sure to treat each column by itself.
func (an *analyzer) isColumnwise(name string, c *interp.Call) bool {
	mayGiveAxis := c.Keyword("axis") != nil || len(c.Positional) > 1 || len(c.Positional) == 1 && !takesPeriods[name]
	return columnwise[name] && !mayGiveAxis && an.scalarArguments(c)
}

func (an *analyzer) scalarArguments(c *interp.Call) bool {
	return interp.All[*pipeline.Expr](c.Values())
}

// helperMethod calls the methods that give something other than a table, or returns nil.
func (an *analyzer) helperMethod(t *tables.Table, m *interp.Method, c *interp.Call) interp.Value {
	v := an.CachedView(t)
	switch name := m.Name; {
	case name == "pipe" && len(c.Positional) > 0 && !interp.IsContainer(c.Positional[0].Value):
		if helper, ok := c.Positional[0].Value.(*mergeFunction); ok && len(c.Spread) == 0 {
			_, rest := c.FirstArgument("")
			return helper.merge(an, t, m.Site, rest)
		}
		piped := &interp.Call{Positional: append([]interp.Argument{{Value: t}}, c.Positional[1:]...), Keywords: c.Keywords, Spread: c.Spread}
		return an.pipe(t, c.Positional[0].Value, piped)
	case (name == "tolist" || name == "to_list") && v.Expr != nil && len(c.Values()) == 0:
		if an.onlyLoopedOver(c) {
			return an.snapshot(t)
		}
		return an.valuesOf(t, "list")
	case v.Kind > tables.Series:
	case name == "groupby" || name == "resample" || v.Kind == tables.Frame && words.In(name, "rolling expanding ewm"):
		return an.group(t, m, c)
	case v.Kind != tables.Frame:
	case name == "iterrows" || name == "itertuples":
		return an.iterateRows(t, name, c)
	case name == "pop" && len(c.Positional) == 1:
		if column, ok := tables.Label(c.Positional[0].Value); ok {
			popped := an.NewTable(an.ConsumeView(an.ColumnOf(t, column)))
			an.Change(t, tables.ViewOf(an.Add(&ops.Drop{Names: []pipeline.Name{column}}, v.Node)), false)
			return popped
		}
	case name == "insert":
		return an.insertColumn(t, c)
	}
	return nil
}

// pipe hands on the table itself in pandas 2 and a copy in pandas 3, so a name for it may or may not see a change.
func (an *analyzer) pipe(t *tables.Table, function interp.Value, c *interp.Call) interp.Value {
	if an.Holders(t) == 0 {
		return an.Py.Invoke(function, c)
	}
	given := an.NewTable(an.ConsumeView(t))
	given.Base, given.Column, given.TakenAt, given.TakenFrom = t.Base, t.Column, t.TakenAt, []*tables.Table{t}
	given.Twins = []*tables.Table{t}
	c.Positional[0].Value = given
	result := an.Py.Invoke(function, c)
	if result == interp.Value(given) || an.Holders(given) > 0 {
		t.Twins = append(t.Twins, given)
	}
	return result
}

func (tc *tableCall) options(signature string) *options { return readOptions(tc.Call, signature) }

func (tc *tableCall) isFrame() bool { return tc.CachedView(tc.t).Kind == tables.Frame }

func (tc *tableCall) schema() *pipeline.Schema {
	v := tc.CachedView(tc.t)
	if v.Expr == nil || v.Whole() {
		return v.Node.Schema
	}
	return (&ops.ToSeries{Expr: v.Expr, Name: v.Name}).Derive([]*pipeline.Schema{v.Node.Schema})
}

func (tc *tableCall) input() *pipeline.Node { return tc.NodeOf(tc.t) }

// slot is the input of a costly step, with a place for a filter.
func (tc *tableCall) slot() *pipeline.Node {
	if tc.inPlace {
		return tc.input()
	}
	return tc.Slotted(tc.input(), tc.receiver, tc.Node)
}

func (tc *tableCall) copy() *tables.Table {
	if o := tc.options("deep"); !o.flag("deep", true) || !o.ok {
		return nil
	}
	return tc.TableOf(&ops.Copy{}, tc.input())
}

func (tc *tableCall) summarizeRows() *tables.Table {
	if o := tc.options("axis"); !tc.isFrame() || !o.onColumns() || !o.ok || len(tc.Positional) > 0 || tc.CopiesConstants {
		return nil
	}
	return tc.OfEachRow(tc.t, tc.name)
}

// finishCall gives the result of a modelled method, or puts it in place of the receiver.
func (an *analyzer) finishCall(t *tables.Table, result *tables.Table, inPlace, values bool) interp.Value {
	if !inPlace {
		return result
	}
	an.Change(t, an.ConsumeView(result), values)
	if v := an.CachedView(t); v.Expr != nil && !v.Whole() {
		t.Used = false
		an.Py.AddTemporary(t)
	}
	if values {
		return changedInPlace(t)
	}
	return scalar.None
}

// changedInPlace is what one of writingValues gives with inplace=True: None in pandas 2, and its table in pandas 3.
func changedInPlace(t *tables.Table) interp.Value {
	return &interp.Either{Values: []interp.Value{scalar.None, t}}
}

// removable lets a rewrite remove a call that only filters.
func (tc *tableCall) removable(filter *pipeline.Node, result *tables.Table) {
	if tc.Node != nil && tc.receiver != nil && !tc.inPlace && tc.Py.IsQuiet() && !tc.Py.ReadsHelperParameter(filter.Op.(*ops.Filter).Mask()) {
		filter.Origin = &edit.Filter{Whole: tc.Node, Receiver: tc.receiver, Removal: tc.Removal(tc.t, result)}
	}
}
