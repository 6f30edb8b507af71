package pandas

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (tc *tableCall) sort() *table {
	signature := "* axis ascending kind na_position ignore_index"
	if tc.isFrame() && tc.name == "sort_values" {
		signature = "by " + signature
	}
	o := tc.options(signature)
	names := []pipeline.Name{pipeline.Values}
	switch {
	case tc.name == "sort_index":
		names = nil
		for i := range tc.schema().Index {
			names = append(names, pipeline.Level(i))
		}
	case tc.isFrame():
		names = o.keys(tc.interpreter, "by", tc.schema())
	}
	kind := o.choice("kind", "quicksort heapsort stable mergesort")
	nullsFirst, renumber := o.choice("na_position", "last first") == "first", o.flag("ignore_index", false)
	directions, isList := tc.known(o.value("ascending"))
	if !isList {
		directions = slices.Repeat([]value{pipeline.Const(o.flag("ascending", true))}, len(names))
	}
	sort := &ops.Sort{Stable: kind == "stable" || kind == "mergesort"}
	for i, name := range names {
		if len(directions) != len(names) || !scalar.Is(asOption(directions[i]), true) && !scalar.Is(asOption(directions[i]), false) {
			return tc.rowsByKeys("by")
		}
		sort.Keys = append(sort.Keys, pipeline.SortKey{Column: name, Descending: scalar.Is(directions[i], false), NullsFirst: nullsFirst})
	}
	if o.onColumns() || !o.ok || len(names) == 0 {
		return tc.rowsByKeys("by")
	}
	return tc.renumbered(tc.add(sort, tc.slot()), renumber)
}

// rowsByKeys is a method that picks or orders rows by the labels and the columns that one argument names.
func (tc *tableCall) rowsByKeys(parameter string) *table {
	named := tc.keyword(parameter)
	if position := map[string]int{"nlargest": 1, "nsmallest": 1}[tc.name]; named == nil && position < len(tc.positional) && tc.name != "sort_index" {
		named = tc.positional[position].value
	}
	names, ok := tc.labels(named)
	switch {
	case !tc.isFrame():
		names = []pipeline.Name{pipeline.Values}
	case tc.keyword("axis") != nil || !ok && tc.name != "sort_index":
		return nil
	}
	return tc.someRows(tc.name, tc.input(), readingKeys(tc.schema(), names...), tc.call)
}

// count reads how many rows to keep.
func (o *options) count(in *interpreter) *pipeline.Expr {
	if !o.given("n") {
		return pipeline.Const(int64(5))
	}
	count := in.single(o.arguments["n"])
	o.ok = o.ok && count != nil
	return count
}

func (tc *tableCall) head() *table {
	o := tc.options("n")
	if count := o.count(tc.interpreter); o.ok {
		return tc.tableOf(&ops.Head{Count: count}, tc.input()).sharing(tc.t)
	}
	return nil
}

// pickRows is tail or sample.
func (tc *tableCall) pickRows() *table {
	if _, ok := tc.bind("n frac replace * random_state"); !ok {
		return nil
	}
	result := tc.someRows(tc.name, tc.input(), reading(), tc.call)
	if tc.name == "sample" {
		tc.effects++
		return result
	}
	return result.sharing(tc.t)
}

func (tc *tableCall) top() *table {
	o, names := tc.options("n keep"), []pipeline.Name{pipeline.Values}
	if tc.isFrame() {
		o = tc.options("n columns keep")
		names = o.labels(tc.interpreter, "columns")
	}
	count := o.count(tc.interpreter)
	if o.choice("keep", "first"); !o.ok || len(names) != 1 {
		return tc.rowsByKeys("columns")
	}
	return tc.tableOf(&ops.TopK{Count: count, Key: pipeline.SortKey{Column: names[0], Descending: tc.name == "nlargest"}}, tc.slot())
}

func (tc *tableCall) dedupe() *table {
	o, names := tc.options("* keep ignore_index"), []pipeline.Name{pipeline.Values}
	if tc.isFrame() {
		o = tc.options("subset * keep ignore_index")
		names = o.labels(tc.interpreter, "subset")
	}
	keep, renumber := "none", o.flag("ignore_index", false)
	if !scalar.Is(asOption(o.value("keep")), false) {
		keep = o.choice("keep", "first last")
	}
	if !o.ok || names != nil && len(names) == 0 {
		return nil
	}
	return tc.renumbered(tc.add(&ops.Dedupe{Subset: names, Keep: keep}, tc.slot()), renumber)
}

func (tc *tableCall) duplicated() *table {
	o := tc.options("subset keep")
	names := o.labels(tc.interpreter, "subset")
	if !o.ok || !tc.isFrame() || !tc.plainArguments(tc.call) {
		return nil
	}
	n := tc.input()
	if len(names) == 0 {
		tc.showView(viewOf(n), "duplicated")
	}
	e := pipeline.Expr{Form: pipeline.Whole, Name: "duplicated", Args: pipeline.Cols(names)}
	if len(names) != 1 || o.given("keep") {
		tc.gap("duplicated is not part of a plan")
		e.ID, e.Args = tc.nextID(), append(e.Args, scalar.None)
	}
	return tc.newTable(view{kind: seriesView, node: n, expr: pipeline.New(e), name: new(pipeline.Name)})
}

// countRows is value_counts of a frame.
func (tc *tableCall) countRows() *table {
	o := tc.options("subset normalize sort ascending dropna")
	if names := o.labels(tc.interpreter, "subset"); o.ok && len(names) > 0 && tc.isFrame() {
		return tc.opaqueResult(tc.name, tc.input(), readingKeys(tc.schema(), names...), tc.call)
	}
	return nil
}
