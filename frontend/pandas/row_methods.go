package pandas

import (
	"slices"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (tc *tableCall) dropNulls() *tables.Table {
	o := tc.options("* axis how subset ignore_index")
	needsAll, onColumns := o.choice("how", "any all") == "all", o.onColumns()
	names, renumber := o.labels(tc.analyzer, "subset"), o.flag("ignore_index", false)
	if !o.ok || onColumns || o.Given("subset") && len(names) == 0 {
		return nil
	}
	if !tc.isFrame() {
		names = []pipeline.Name{pipeline.Values}
	}
	if names == nil {
		return tc.renumbered(tc.Add(&ops.DropNulls{All: needsAll}, tc.input()), renumber)
	}
	var tests []*pipeline.Expr
	for _, name := range names {
		tests = append(tests, pipeline.Fn("notna", pipeline.Col(name)))
	}
	mask := pipeline.And(tests...)
	if needsAll {
		mask = pipeline.Or(tests...)
	}
	n := tc.Add(ops.NewFilter(mask), tc.input())
	result := tc.renumbered(n, renumber)
	if !renumber {
		tc.removable(n, result)
	}
	return result
}

// renumbered applies ignore_index.
func (an *analyzer) renumbered(n *pipeline.Node, renumber bool) *tables.Table {
	if renumber {
		n = an.Add(&ops.ResetIndex{}, n)
	}
	return an.NewTable(tables.ViewOf(n))
}

func (tc *tableCall) sort() *tables.Table {
	signature := "* axis ascending kind na_position ignore_index"
	if tc.isFrame() && tc.name == "sort_values" {
		signature = "by " + signature
	}
	o := tc.options(signature)
	if tc.name == "sort_index" && tc.isFrame() && o.onColumns() && !o.Given("ignore_index") && o.ok && !tc.CopiesConstants &&
		tc.scalarArguments(tc.Call) {
		return tc.inAnyOrder(tc.input())
	}
	names := []pipeline.Name{pipeline.Values}
	switch {
	case tc.name == "sort_index":
		names = nil
		for i := range tc.schema().Index {
			names = append(names, pipeline.Level(i))
		}
	case tc.isFrame():
		names = o.keys(tc.analyzer, "by", tc.schema())
	}
	kind := o.choice("kind", "quicksort heapsort stable mergesort")
	nullsFirst, renumber := o.choice("na_position", "last first") == "first", o.flag("ignore_index", false)
	directions, isList := tc.Py.KnownItems(o.value("ascending"))
	if !isList {
		directions = slices.Repeat([]interp.Value{pipeline.Const(o.flag("ascending", true))}, len(names))
	}
	sort := &ops.Sort{Stable: kind == "stable" || kind == "mergesort"}
	for i, name := range names {
		if len(directions) != len(names) || !scalar.Is(interp.AsOption(directions[i]), true) && !scalar.Is(interp.AsOption(directions[i]), false) {
			return tc.rowsByKeys("by")
		}
		sort.Keys = append(sort.Keys, pipeline.SortKey{Column: name, Descending: scalar.Is(directions[i], false), NullsFirst: nullsFirst})
	}
	if o.onColumns() || !o.ok || len(names) == 0 {
		return tc.rowsByKeys("by")
	}
	return tc.renumbered(tc.Add(sort, tc.slot()), renumber)
}

// rowsByKeys is a method that picks or orders rows by the labels and the columns that one argument names.
func (tc *tableCall) rowsByKeys(parameter string) *tables.Table {
	named := tc.Keyword(parameter)
	if position := map[string]int{"nlargest": 1, "nsmallest": 1}[tc.name]; named == nil && position < len(tc.Positional) && tc.name != "sort_index" {
		named = tc.Positional[position].Value
	}
	names, ok := tc.Labels(named)
	switch {
	case !tc.isFrame():
		names = []pipeline.Name{pipeline.Values}
	case tc.Keyword("axis") != nil || !ok && tc.name != "sort_index":
		return nil
	}
	return tc.SomeRows(tc.name, tc.input(), tables.ReadingKeys(tc.schema(), names...), tc.Call)
}

func (tc *tableCall) head() *tables.Table {
	o := tc.options("n")
	if count := o.count(tc.analyzer); o.ok {
		return tc.TableOf(&ops.Head{Count: count}, tc.input()).Sharing(tc.t)
	}
	return nil
}

// pickRows is tail or sample.
func (tc *tableCall) pickRows() *tables.Table {
	if _, ok := tc.Bind("n frac replace * random_state"); !ok {
		return nil
	}
	result := tc.SomeRows(tc.name, tc.input(), tables.Reading(), tc.Call)
	if tc.name == "sample" {
		tc.Py.NoteEffect()
		return result
	}
	return result.Sharing(tc.t)
}

func (tc *tableCall) top() *tables.Table {
	o, names := tc.options("n keep"), []pipeline.Name{pipeline.Values}
	if tc.isFrame() {
		o = tc.options("n columns keep")
		names = o.labels(tc.analyzer, "columns")
	}
	count := o.count(tc.analyzer)
	if o.choice("keep", "first"); !o.ok || len(names) != 1 {
		return tc.rowsByKeys("columns")
	}
	return tc.TableOf(&ops.TopK{Count: count, Key: pipeline.SortKey{Column: names[0], Descending: tc.name == "nlargest"}}, tc.slot())
}

func (tc *tableCall) dedupe() *tables.Table {
	o, names := tc.options("* keep ignore_index"), []pipeline.Name{pipeline.Values}
	if tc.isFrame() {
		o = tc.options("subset * keep ignore_index")
		names = o.labels(tc.analyzer, "subset")
	}
	keep, renumber := "none", o.flag("ignore_index", false)
	if !scalar.Is(interp.AsOption(o.value("keep")), false) {
		keep = o.choice("keep", "first last")
	}
	if !o.ok || names != nil && len(names) == 0 {
		return nil
	}
	return tc.renumbered(tc.Add(&ops.Dedupe{Subset: names, Keep: keep}, tc.slot()), renumber)
}

func (tc *tableCall) duplicated() *tables.Table {
	o := tc.options("subset keep")
	names := o.labels(tc.analyzer, "subset")
	if !o.ok || !tc.isFrame() || !tc.Py.PlainArguments(tc.Call) {
		return nil
	}
	n := tc.input()
	if len(names) == 0 {
		tc.ShowView(tables.ViewOf(n), "duplicated")
	}
	e := pipeline.Expr{Form: pipeline.Whole, Name: "duplicated", Args: pipeline.Cols(names)}
	if len(names) != 1 || o.Given("keep") {
		tc.Py.Gap("duplicated is not part of a plan")
		e.ID, e.Args = tc.Py.NextID(), append(e.Args, scalar.None)
	}
	return tc.NewTable(tables.View{Kind: tables.Series, Node: n, Expr: pipeline.New(e), Name: new(pipeline.Name)})
}

// countRows is value_counts of a frame.
func (tc *tableCall) countRows() *tables.Table {
	o := tc.options("subset normalize sort ascending dropna")
	names, fixed := o.labels(tc.analyzer, "subset"), grouped.IsLiteral(o.Arguments["subset"].Node)
	if !o.ok || !tc.isFrame() {
		return nil
	}
	if selection, ok := tc.CachedView(tc.t).Node.Source().Op.(*ops.Select); ok && !o.Given("subset") && !tc.CopiesConstants {
		names, fixed = selection.Names, !selection.Named
	}
	if len(names) == 0 {
		return nil
	}
	if len(names) > 1 && fixed && onlyOrdersCounts(tc.Call, "subset") && (len(tc.Values()) == 1 || !tc.CopiesConstants) {
		if counts := tc.countsOf(names, tc.slot, tc.schema()); counts != nil {
			if n := tc.NodeOf(counts.(*tables.Table)); !o.flag("sort", true) {
				n.Op = &ops.Copy{} // the keys alone decide the order
			}
			return counts.(*tables.Table)
		}
	}
	if !o.Given("subset") {
		return nil
	}
	return tc.OpaqueResult(tc.name, tc.input(), tables.ReadingKeys(tc.schema(), names...), tc.Call)
}
