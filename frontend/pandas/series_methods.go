package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (an *analyzer) callSite(c *interp.Call) any {
	if c.Node == nil || !an.Py.Editable() {
		return nil
	}
	return &edit.Call{Node: c.Node, At: an.Here()}
}

// rowCall writes a call of one of pipeline.Functions, or returns nil if an argument is not modelled.
func (an *analyzer) rowCall(name string, first *pipeline.Expr, over *pipeline.Node, c *interp.Call) *pipeline.Expr {
	function := pipeline.Functions[name]
	if function == nil {
		return nil
	}
	if _, ok := c.Bind(strings.Join(function.Params, " ")); !ok {
		return nil
	}
	if dtype, _ := c.First().(*pipeline.Expr); name == "astype" && dtype != nil && dtype.Form == pipeline.Scalar && dtype.Name == categoryDtype {
		an.Py.Gap("CategoricalDtype is not part of a plan")
		args := append([]*pipeline.Expr{first}, dtype.Args...)
		return pipeline.New(pipeline.Expr{Form: pipeline.Call, Name: "pandas.Categorical", Args: args, Keywords: dtype.Keywords})
	}
	e := pipeline.Expr{Form: pipeline.Call, Name: name, Args: []*pipeline.Expr{first}, Origin: an.callSite(c)}
	var taken []*tables.Table
	for _, arg := range slices.Concat(c.Positional, c.Keywords) {
		var written *pipeline.Expr
		t, isTable := arg.Value.(*tables.Table)
		switch {
		case isTable && over != nil && function.ColumnArgs && an.RefreshView(t).Kind == tables.Series:
			written, _ = an.Rebase(an.CachedView(t), over)
			taken = append(taken, t)
		case function.ObjectArgs:
			written = an.OutsideRows(an.Py.Spelt(arg))
		default:
			written = an.Single(arg)
		}
		if written == nil {
			return nil
		}
		if e.Args = append(e.Args, written); arg.Name != "" && !function.ColumnArgs {
			e.Keywords = append(e.Keywords, arg.Name)
		} else if arg.Name != "" && function.Params[len(e.Args)-2] != arg.Name {
			return nil
		}
	}
	if function.Default != nil && len(e.Args) == len(function.Params) {
		e.Args = append(e.Args, function.Default)
	}
	if !function.Covers(pipeline.New(e)) {
		return nil
	}
	for _, t := range taken {
		t.Used = true
	}
	return pipeline.New(e)
}

// inPlaceOrder lists the methods of a Series that read other rows, keep the labels and do not look at them.
var inPlaceOrder = words.Of("cumsum cumprod cummin cummax rank shift diff pct_change ffill bfill duplicated")

// keepingLabels lists the other methods of a Series that keep its labels.
var keepingLabels = words.Of("abs astype between clip convert_dtypes fillna infer_objects interpolate isin map mask replace round where case_when pad backfill")

// seriesCall calls a method of a Series that no frame has in the same form, or returns nil.
func (an *analyzer) seriesCall(t *tables.Table, name string, c *interp.Call) interp.Value {
	v := an.RefreshView(t)
	if alias, ok := pipeline.Aliases[name]; ok {
		name = alias
	}
	if e := an.seriesExpr(t, name, c); e != nil {
		v = an.ConsumeView(t).With(e)
		if function := pipeline.Functions[name]; function != nil && function.ColumnArgs && operatorMethods[name] != "" && !e.Args[1].Fixed() {
			v.Name = nil
		}
		return an.NewTable(v)
	}
	// An array of tests counts as a Series does.
	isMask := v.Kind == tables.Array && an.Py.InGroupCallback() && v.ColumnType().Kind == pipeline.Bool && v.ColumnType().NotNull
	if v.Kind != tables.Series && (!isMask || !words.In(name, "any all sum") || len(c.Values()) > 0) {
		return nil
	}
	switch {
	case name == "apply" || name == "map":
		if result := an.applyToCells(t, name, c); result != nil {
			return result
		}
	case pipeline.OfSeries.Takes(name) && len(c.Values()) == 0:
		pyTypes := tables.ReducedTypes(name, v.ColumnType(), v.Node == an.groupParam)
		return tables.ResultOf(an.Add(&ops.Reduce{Function: name, Expr: an.ConsumeView(t).Expr}, v.Node), pyTypes)
	case name == "mode" && len(c.Values()) == 0 && v.ColumnType().Plain && an.Py.InGroupCallback():
		return an.commonest(t, c)
	case (pipeline.OfSeries.Takes(name) || name == "quantile") && !slices.ContainsFunc(c.Values(), func(v interp.Value) bool { return an.Single(interp.Argument{Value: v}) == nil }):
		step := ops.Method{Name: name, Reads: []pipeline.Required{tables.Reading(pipeline.Values)}}
		if isStatistic(name, c) && isNumbers(v.ColumnType()) {
			return tables.ResultOf(an.AddMethod(step, an.NodeOf(t), c), pipeline.PyFloat)
		}
		return tables.ResultOf(an.AddMethod(step, an.NodeOf(t), c), pipeline.PyOther)
	case (name == "idxmax" || name == "idxmin") && len(c.Values()) == 0 && an.Py.InGroupCallback():
		labels := v.Node.Schema.Type(pipeline.Level(0))
		if _, counts := v.Node.Op.(*ops.ValueCounts); counts {
			labels = v.Node.In().Type(pipeline.Values)
			labels.NotNull = true
		} else if len(v.Node.Schema.Index) != 1 {
			return nil
		}
		pyTypes := pipeline.PyTypesOf(labels)
		if !v.ColumnType().NotNull {
			pyTypes |= pipeline.PyNaN // pandas 2 gives that where all values are missing
		}
		step := ops.Method{Name: name, Reads: []pipeline.Required{tables.Reading(pipeline.Values, pipeline.Level(0))}}
		return tables.ResultOf(an.AddMethod(step, an.NodeOf(t), c), pyTypes)
	case name == "value_counts" && len(c.Values()) > 0 && !an.CopiesConstants && onlyOrdersCounts(c, ""):
		an.Py.Gap("this value_counts is not part of a plan")
		return an.TableOf(&ops.ValueCounts{}, an.NodeOf(t))
	case name == "unique" && len(c.Values()) == 0:
		values := an.Py.NewData("", 0)
		if t := v.ColumnType(); t.Plain && t.Kind != pipeline.List && !t.MayBeObjects {
			values.Each = pipeline.PyTypesOf(t)
		}
		values.Expr = tables.ResultOf(an.AddMethod(ops.Method{Name: name, Reads: []pipeline.Required{tables.Reading(pipeline.Values)}}, an.NodeOf(t), c), pipeline.PyOther)
		return values
	case name == "to_numpy" || name == "describe" || name == "mode" || name == "value_counts" && len(c.Values()) > 0:
		if name == "to_numpy" && len(c.Values()) == 0 {
			if array := an.arrayOf(t); array != nil {
				return array
			}
		}
		result := an.OpaqueResult(name, an.NodeOf(t), tables.Reading(pipeline.Values), c)
		if name == "to_numpy" {
			result.Base = t
		}
		return result
	case name == "value_counts":
		return an.TableOf(&ops.ValueCounts{}, an.NodeOf(t))
	case words.In(name, "rolling expanding ewm"):
		return an.windowOver(t, name, c)
	case name == "items" && len(c.Values()) == 0:
		return an.iterateItems(t)
	}
	if keepingLabels[name] && (name != "map" || !an.Py.RunsCode(c)) {
		return an.sameLabels(t, name, c)
	}
	return nil
}

// seriesExpr writes a method that keeps the rows of a Series as a column, or returns nil.
func (an *analyzer) seriesExpr(t *tables.Table, name string, c *interp.Call) *pipeline.Expr {
	v := an.CachedView(t)
	switch {
	case name == "isin":
		if args, ok := c.Bind("values"); ok && len(args) == 1 && (v.Kind == tables.Series || v.Expr.Form == pipeline.ColumnRef) {
			return pipeline.Fn("isin", v.Expr, an.Members(args["values"]))
		}
		return nil
	case v.Kind == tables.Array && (v.Expr.Form != pipeline.ColumnRef || name != "isna" && name != "notna"):
		return nil
	case name == "between":
		o := readOptions(c, "left right inclusive")
		inclusive := o.choice("inclusive", "both neither left right")
		if !o.ok || !o.Given("left") || !o.Given("right") {
			return nil
		}
		above, below := ">", "<"
		if inclusive == "both" || inclusive == "left" {
			above = ">="
		}
		if inclusive == "both" || inclusive == "right" {
			below = "<="
		}
		return pipeline.Fn("&", pipeline.Fn(above, v.Expr, an.Operand(o.Arguments["left"], v.Node)), pipeline.Fn(below, v.Expr, an.Operand(o.Arguments["right"], v.Node)))
	case name == "copy" && len(c.Values()) == 0:
		return v.Expr
	case inPlaceOrder[name] && len(c.Positional) <= 1 && c.Keyword("freq") == nil && !interp.IsContainer(c.First()):
		return an.Py.Application(pipeline.Whole, name, 0, v.Expr, c)
	case !seriesAPI[name] && operatorMethods[name] == "":
		return nil
	}
	return an.rowCall(name, v.Expr, v.Node, c)
}

// sameLabels is a method that is not modelled, and whose result lines up with its Series.
func (an *analyzer) sameLabels(t *tables.Table, name string, c *interp.Call) *tables.Table {
	v := an.ConsumeView(t)
	for _, arg := range c.Values() {
		an.Py.Reveal(arg, name)
	}
	if an.Py.RunsCode(c) {
		an.Py.RunUnknown(name)
	}
	e := an.OpaqueAlignedColumn(v.Expr)
	if name == "isin" || name == "between" {
		e = pipeline.Fn("==", e, pipeline.True)
	} else if name == "map" && !an.CopiesConstants && an.IsLookup(c) && v.ColumnType().Plain {
		e = pipeline.LookUp(an.Py.NextID(), v.Expr)
	}
	return an.NewTable(v.With(e))
}

// categoryDtype is the name under which the Scalar of that dtype is known.
const categoryDtype = "pandas.CategoricalDtype"

// isStatistic reports whether a call is quantile with one share, or std, var or sem with a ddof.
func isStatistic(name string, c *interp.Call) bool {
	parameter := map[string]string{"quantile": "q", "std": "* ddof", "var": "* ddof", "sem": "* ddof"}[name]
	_, ok := c.Bind(parameter)
	value := scalar.AsConstant(c.First())
	return ok && parameter != "" && (c.First() == nil || value != nil && value.PyTypes.Within(pipeline.PyNumeric))
}

func isNumbers(t pipeline.Type) bool {
	return t.Kind.Numeric() && t.Plain && t.Logic == pipeline.NaNLogic && !t.MayBeNones
}

// onlyOrdersCounts reports whether the arguments of value_counts, but for the given ones, at most change its order.
func onlyOrdersCounts(c *interp.Call, parameters string) bool {
	o := readOptions(c, parameters+" * normalize sort ascending dropna")
	o.flag("sort", true)
	o.flag("ascending", false)
	return !o.flag("normalize", false) && o.flag("dropna", true) && o.ok
}
