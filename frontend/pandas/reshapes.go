package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (tc *tableCall) melt() *table {
	o := tc.options("id_vars value_vars var_name value_name")
	melt := &ops.Melt{
		IDs: o.labels(tc.interpreter, "id_vars"), Values: o.labels(tc.interpreter, "value_vars"),
		Variable: o.label("var_name", "variable"), ValueLabel: o.label("value_name", "value"),
	}
	if !o.ok || !tc.isFrame() || melt.Values != nil && len(melt.Values) == 0 || overlap(melt.IDs, melt.Values) || melt.Variable == melt.ValueLabel ||
		overlap(melt.IDs, []pipeline.Name{melt.Variable, melt.ValueLabel}) || !o.given("var_name") && !plainHeader(tc.cachedView(tc.t).node) {
		return nil
	}
	n := tc.add(melt, tc.slot())
	if tc.node != nil && tc.quiet() {
		n.Origin = &edit.Melt{At: tc.here(), Call: tc.node, IDs: o.arguments["id_vars"].node, Values: o.arguments["value_vars"].node}
	}
	return tc.newTable(viewOf(n))
}

// plainHeader reports whether the columns of a table are sure to have no name of their own, as a pivot's do.
func plainHeader(n *pipeline.Node) bool {
	for range maxAlignment {
		switch op := n.Op.(type) {
		case *ops.Read, *ops.Melt:
			return true
		case *ops.Pivot, *ops.Unstack, *ops.Param, *ops.Choice, *ops.Concat, *ops.GroupApply:
			return false
		case *ops.Method:
			if !op.Passes {
				return false
			}
		case *ops.Join:
			if !plainHeader(n.Inputs[pipeline.Right]) {
				return false
			}
		}
		n = n.Inputs[0]
	}
	return false
}

func (tc *tableCall) explode() *table {
	o, names := tc.options("ignore_index"), []pipeline.Name{pipeline.Values}
	if tc.isFrame() {
		o = tc.options("column ignore_index")
		names = o.labels(tc.interpreter, "column")
	}
	if renumber := o.flag("ignore_index", false); o.ok && len(names) == 1 {
		return tc.renumbered(tc.add(&ops.Explode{Column: names[0]}, tc.slot()), renumber)
	}
	return nil
}

func (tc *tableCall) stack() *table {
	schema := tc.schema()
	if len(tc.values()) > 0 || !tc.isFrame() || schema.Open || schema.Index == nil || len(schema.Columns) == 0 || !plainHeader(tc.cachedView(tc.t).node) {
		return nil
	}
	return tc.tableOf(&ops.Stack{}, tc.slot())
}

func (o *options) fill(in *interpreter) *pipeline.Expr {
	if !o.given("fill_value") {
		return nil
	}
	fill := in.single(o.arguments["fill_value"])
	o.ok = o.ok && fill != nil
	return fill
}

func (tc *tableCall) unstack() *table {
	o := tc.options("* fill_value")
	if fill := o.fill(tc.interpreter); o.ok && !tc.isFrame() && len(tc.schema().Index) > 1 {
		return tc.tableOf(&ops.Unstack{Fill: fill}, tc.slot())
	}
	return nil
}

func (tc *tableCall) pivot() *table {
	o := tc.options("* columns index values")
	if tc.name == "pivot_table" {
		o = tc.options("values index columns aggfunc fill_value margins dropna margins_name observed sort")
	}
	index, columns, values := o.labels(tc.interpreter, "index"), o.labels(tc.interpreter, "columns"), o.labels(tc.interpreter, "values")
	if !o.ok || !tc.isFrame() || len(values) == 0 {
		return nil
	}
	named := slices.Concat(index, columns, values)
	pivot := &ops.Pivot{Index: index, Fill: o.fill(tc.interpreter)}
	if tc.name == "pivot_table" {
		pivot.Function = o.choice("aggfunc", "mean "+strings.Join(pipeline.OfPivot.Names(), " "))
	}
	if !o.ok || len(index) == 0 || len(columns) != 1 || isContainer(o.value("values")) || o.given("margins") || o.given("dropna") || o.given("sort") || o.given("observed") ||
		len(slices.Compact(slices.Sorted(slices.Values(named)))) < len(named) ||
		slices.ContainsFunc(named, func(name pipeline.Name) bool {
			resolved, ok := tc.schema().Resolve(name)
			return !ok || resolved != name
		}) {
		return tc.opaqueResult(tc.name, tc.input(), readingKeys(tc.schema(), named...), tc.call)
	}
	pivot.Columns, pivot.Values = columns[0], values[0]
	return tc.tableOf(pivot, tc.slot())
}

func (tc *tableCall) dummies() *table {
	o := tc.options("* columns dtype drop_first dummy_na")
	dummies := &ops.Dummies{Columns: o.labels(tc.interpreter, "columns"), DropFirst: o.flag("drop_first", false), NullsToo: o.flag("dummy_na", false)}
	if o.given("dtype") {
		dummies.Dtype = tc.toExpr(o.value("dtype"))
		kind := pipeline.TypeOfDtype(pipeline.DtypeOf(dummies.Dtype))
		o.ok = o.ok && kind.Kind.Numeric() && kind.Logic == pipeline.NaNLogic
	}
	if !o.ok || !tc.isFrame() || len(dummies.Columns) == 0 || slices.ContainsFunc(dummies.Columns, func(name pipeline.Name) bool { return !name.IsText() }) {
		return nil
	}
	return tc.tableOf(dummies, tc.slot())
}
