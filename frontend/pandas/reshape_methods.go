package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (tc *tableCall) melt() *tables.Table {
	o := tc.options("id_vars value_vars var_name value_name")
	melt := &ops.Melt{
		IDs: o.labels(tc.analyzer, "id_vars"), Values: o.labels(tc.analyzer, "value_vars"),
		Variable: o.label("var_name", "variable"), ValueLabel: o.label("value_name", "value"),
	}
	meltsNothing := melt.Values != nil && len(melt.Values) == 0
	namesClash := melt.Variable == melt.ValueLabel || tables.Overlap(melt.IDs, append([]pipeline.Name{melt.Variable, melt.ValueLabel}, melt.Values...))
	if !o.ok || !tc.isFrame() || meltsNothing || namesClash {
		return nil
	}
	if !o.Given("var_name") && !tables.PlainHeader(tc.CachedView(tc.t).Node) {
		return nil
	}
	n := tc.Add(melt, tc.slot())
	if tc.Node != nil && tc.Py.IsQuiet() {
		n.Origin = &edit.Melt{At: tc.Here(), Call: tc.Node, IDs: o.Arguments["id_vars"].Node, Values: o.Arguments["value_vars"].Node}
	}
	return tc.NewTable(tables.ViewOf(n))
}

func (tc *tableCall) explode() *tables.Table {
	o, names := tc.options("ignore_index"), []pipeline.Name{pipeline.Values}
	if tc.isFrame() {
		o = tc.options("column ignore_index")
		names = o.labels(tc.analyzer, "column")
	}
	if renumber := o.flag("ignore_index", false); o.ok && len(names) == 1 {
		return tc.renumbered(tc.Add(&ops.Explode{Column: names[0]}, tc.slot()), renumber)
	}
	return nil
}

func (tc *tableCall) stack() *tables.Table {
	schema := tc.schema()
	known := !schema.Open && schema.Index != nil && len(schema.Columns) > 0
	if len(tc.Values()) > 0 || !tc.isFrame() || !known || !tables.PlainHeader(tc.CachedView(tc.t).Node) {
		return nil
	}
	return tc.TableOf(&ops.Stack{}, tc.slot())
}

func (tc *tableCall) unstack() *tables.Table {
	o := tc.options("* fill_value")
	if fill := o.fill(tc.analyzer); o.ok && !tc.isFrame() && len(tc.schema().Index) > 1 {
		return tc.TableOf(&ops.Unstack{Fill: fill}, tc.slot())
	}
	return nil
}

func (tc *tableCall) pivot() *tables.Table {
	o := tc.options("* columns index values")
	if tc.name == "pivot_table" {
		o = tc.options("values index columns aggfunc fill_value margins dropna margins_name observed sort")
	}
	index, columns, values := o.labels(tc.analyzer, "index"), o.labels(tc.analyzer, "columns"), o.labels(tc.analyzer, "values")
	if !o.ok || !tc.isFrame() || len(values) == 0 {
		return nil
	}
	named := slices.Concat(index, columns, values)
	pivot := &ops.Pivot{Index: index, Fill: o.fill(tc.analyzer)}
	if tc.name == "pivot_table" {
		pivot.Function = o.choice("aggfunc", "mean "+strings.Join(pipeline.OfPivot.Names(), " "))
	}
	oneTable := len(index) > 0 && len(columns) == 1 && !interp.IsContainer(o.value("values"))
	plainNames := !hasRepeats(named) && !slices.ContainsFunc(named, func(name pipeline.Name) bool {
		resolved, ok := tc.schema().Resolve(name)
		return !ok || resolved != name
	})
	if !o.ok || !oneTable || slices.ContainsFunc([]string{"margins", "dropna", "sort", "observed"}, o.Given) || !plainNames {
		return tc.OpaqueResult(tc.name, tc.input(), tables.ReadingKeys(tc.schema(), named...), tc.Call)
	}
	pivot.Columns, pivot.Values = columns[0], values[0]
	return tc.TableOf(pivot, tc.slot())
}

func (tc *tableCall) dummies() *tables.Table {
	o := tc.options("* columns dtype drop_first dummy_na")
	dummies := &ops.Dummies{Columns: o.labels(tc.analyzer, "columns"), DropFirst: o.flag("drop_first", false), NullsToo: o.flag("dummy_na", false)}
	if o.Given("dtype") {
		dummies.Dtype = tc.Py.ToExpr(o.value("dtype"))
		kind := pipeline.TypeOfDtype(pipeline.DtypeOf(dummies.Dtype))
		o.ok = o.ok && kind.Kind.Numeric() && kind.Logic == pipeline.NaNLogic
	}
	if !o.ok || !tc.isFrame() || len(dummies.Columns) == 0 || slices.ContainsFunc(dummies.Columns, func(name pipeline.Name) bool { return !name.IsText() }) {
		return nil
	}
	return tc.TableOf(dummies, tc.slot())
}
