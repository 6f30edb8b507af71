package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// methodForms are the functions of pandas that do what a method of their first argument does.
var methodForms = map[string]string{"merge": "left", "melt": "frame", "pivot": "data", "pivot_table": "data", "get_dummies": "data"}

// callPandas calls a function of pandas, or returns nil.
func (an *analyzer) callPandas(name string, c *interp.Call) interp.Value {
	switch {
	case name == "read_pickle":
		if result := an.unpickled("pandas."+name, c.First(), c); result != nil {
			return result
		}
		return an.read(name, c)
	case name == "merge_asof":
		if result := an.mergeAsOf(c); result != nil {
			return result
		}
	case strings.HasPrefix(name, "read_") && !strings.Contains(name, "."):
		return an.read(name, c)
	case name == "set_option":
		an.outputs().CheckOptions(c)
		return an.outputs().CallSetter("pandas."+name, c)
	case name == "option_context":
		an.outputs().CheckOptions(c)
	case name == "concat":
		if result := an.concat(c); result != nil {
			return result
		}
	case strings.HasSuffix(name, "CategoricalDtype") && !an.CopiesConstants && an.Py.PlainArguments(c):
		if args, ok := c.Bind("categories ordered"); ok && args.Given("categories") {
			if e := an.Py.Application(pipeline.Scalar, categoryDtype, pipeline.PyOther, nil, c); e != nil {
				return e
			}
		}
	case name == "NamedAgg":
		if args, ok := c.Bind("column aggfunc"); ok && len(args) == 2 {
			return an.Py.NewList("tuple", args["column"].Value, args["aggfunc"].Value)
		}
	case name == "Grouper":
		key, ok := tables.Label(c.Keyword("key"))
		if c.Keyword("key") == nil {
			key, ok = pipeline.Level(0), true
		}
		if ok && an.scalarArguments(c) && len(c.Positional) == 0 {
			return &grouper{key}
		}
	case name == "Series":
		if result := an.Record(c); result != nil {
			return result
		}
	case name == "eval":
		an.Py.ExposeVariables("pandas.eval")
		return nil
	}
	first, rest := c.FirstArgument(methodForms[name])
	t, isTable := first.Value.(*tables.Table)
	switch {
	case isTable && methodForms[name] != "" && an.RefreshView(t).Kind == tables.Frame && len(c.Spread) == 0:
		model := tableMethods[name]
		if name == "get_dummies" {
			model = (*tableCall).dummies
		}
		if result := model(&tableCall{analyzer: an, Call: rest, t: t, name: name, receiver: first.Node}); result != nil {
			return result
		}
	case words.In(name, "isna isnull notna notnull") && len(c.Values()) == 1:
		return an.nullTest(first.Value, strings.HasPrefix(name, "not"))
	case isTable && an.RefreshView(t).Kind == tables.Series && isOfEachRow(name) && c.Keyword("retbins") == nil:
		return an.columnFunction("pandas."+name, t, rest)
	}
	if !constructors[name] && (an.Py.PlainArguments(c) || !tableFunctions[name]) {
		return nil
	}
	return an.unmodelledFunction(name, c)
}

// isOfEachRow reports whether a function of pandas gives one value for each row of a Series.
func isOfEachRow(name string) bool {
	return pipeline.Functions["pandas."+name] != nil || words.In(name, "to_timedelta qcut")
}

var constructors = words.Of("DataFrame Series DataFrame.from_dict DataFrame.from_records json_normalize")

var tableFunctions = words.Of("concat merge merge_asof merge_ordered melt pivot pivot_table crosstab get_dummies wide_to_long unique factorize to_datetime to_numeric cut qcut")

func (an *analyzer) nullTest(v interp.Value, negated bool) interp.Value {
	switch v := v.(type) {
	case *tables.Table:
		method := &interp.Method{Name: "isna"}
		if negated {
			method.Name = "notna"
		}
		return an.callTable(v, method, &interp.Call{})
	case *pipeline.Expr:
		test := pipeline.Py("isna", pipeline.PyBool, v)
		if v.Form == pipeline.Constant {
			test = an.Py.Undecided(pipeline.Const(v.IsNull()), "isna", v)
		}
		if negated {
			return scalar.Not(test)
		}
		return test
	}
	if an.Py.Consume(v) {
		return an.Py.NewData("", 0)
	}
	return nil
}

// columnFunction applies a library function that gives one value for each row of a Series.
func (an *analyzer) columnFunction(name string, t *tables.Table, c *interp.Call) interp.Value {
	v := an.CachedView(t)
	var result *tables.Table
	if e := an.rowCall(name, v.Expr, v.Node, c); e != nil {
		if v = an.ConsumeView(t).With(e); len(e.Args) > 1 && !e.Args[1].Fixed() {
			v.Name = nil
		}
		result = an.NewTable(v)
	} else {
		result = an.sameLabels(t, name, c)
	}
	if name == "pandas.Categorical" {
		v = an.CachedView(result)
		v.Kind = tables.Array
		an.Py.Set(result.State, v)
	}
	return result
}

func (an *analyzer) unmodelledFunction(name string, c *interp.Call) interp.Value {
	result := an.OpaqueResult("pandas."+name, nil, pipeline.Required{}, c)
	n := an.CachedView(result).Node
	source := c.First()
	if len(c.Positional) == 0 {
		source = c.Keyword("data")
	}
	switch {
	case name == "DataFrame" && len(c.Values()) == 1 && an.LiteralSchema(source) != nil:
		n.Op.(*ops.Method).Result = an.LiteralSchema(source)
		n.Derive()
		an.Py.Set(result.State, tables.ViewOf(n))
	case name == "DataFrame" && an.plainColumns(source, c), name == "json_normalize", name == "merge_asof":
		an.Py.Set(result.State, tables.ViewOf(n))
	case name == "Series":
		n.Op.(*ops.Method).Result = pipeline.SeriesOf(pipeline.Type{})
		n.Derive()
		an.Py.Set(result.State, tables.ViewOf(n))
	}
	if t, ok := source.(*tables.Table); ok && constructors[name] {
		result.Base = t
	} else if u, ok := source.(*interp.Unknown); ok && constructors[name] && len(u.Holds) > 0 {
		an.Py.Escape(u, name)
	}
	return result
}

// plainColumns reports whether pandas.DataFrame(source, ...) is sure to have columns of one level.
func (an *analyzer) plainColumns(source interp.Value, c *interp.Call) bool {
	if columns := c.Keyword("columns"); columns != nil {
		_, ok := an.Labels(columns)
		return ok
	}
	switch source := source.(type) {
	case *interp.Dict:
		return !an.Py.Entries(source).Open
	case *interp.List:
		return len(c.Positional) <= 1 && !slices.ContainsFunc(an.Py.Parts(source), interp.IsTable)
	}
	return source == nil && len(c.Spread) == 0
}

// callNumpy calls a function of numpy on columns, or returns nil.
func (an *analyzer) callNumpy(name string, c *interp.Call) interp.Value {
	if len(c.Positional) == 0 || len(c.Spread) > 0 {
		return nil
	}
	first, rest := c.FirstArgument("")
	t, isTable := first.Value.(*tables.Table)
	switch {
	case name == "where" && len(c.Values()) == 3 && len(c.Keywords) == 0:
		return an.chooseByMasks([]interp.Value{first.Value}, []interp.Value{c.Positional[1].Value}, c.Positional[2].Value)
	case name == "select":
		args, ok := c.Bind("condlist choicelist default")
		masks, masksKnown := an.Py.KnownItems(args["condlist"].Value)
		choices, choicesKnown := an.Py.KnownItems(args["choicelist"].Value)
		paired := masksKnown && choicesKnown && len(masks) == len(choices)
		if ok && paired && len(masks) > 0 && args.Given("default") {
			return an.chooseByMasks(masks, choices, args["default"].Value)
		}
	case isTable && an.Py.InGroupCallback() && an.RefreshView(t).Expr != nil && words.In(name, ofGroupValues):
		return an.numpyOfGroup(name, t, rest)
	case !isTable || an.RefreshView(t).Kind != tables.Series || c.Keyword("out") != nil:
	case pipeline.Functions["numpy."+name] != nil:
		return an.columnFunction("numpy."+name, t, rest)
	case name == "isnan" && an.CachedView(t).ColumnType().Kind.Numeric() && an.CachedView(t).ColumnType().Logic == pipeline.NaNLogic && len(rest.Values()) == 0:
		return an.seriesCall(t, "isna", rest)
	case words.In(name, "sum mean min max any all") && len(rest.Values()) == 0:
		return an.seriesCall(t, name, rest)
	}
	return nil
}

const ofGroupValues = "any all sum count_nonzero isin percentile quantile median std var average nanmean nanmedian nanstd"

// numpyOfGroup calls one of ofGroupValues on a column in a function of groups, or returns nil.
func (an *analyzer) numpyOfGroup(name string, t *tables.Table, rest *interp.Call) interp.Value {
	v, kind := an.CachedView(t), an.CachedView(t).ColumnType()
	switch items, isList := an.Py.KnownItems(rest.First()); name {
	case "count_nonzero":
		if kind.Kind != pipeline.Bool || !kind.NotNull || len(rest.Values()) > 0 {
			return nil
		}
		return an.seriesCall(t, "sum", rest)
	case "any", "all", "sum":
		if len(rest.Values()) > 0 {
			return nil
		}
		return an.seriesCall(t, name, rest)
	case "isin":
		// numpy takes a set for one item, and may convert a list's items to a common type.
		if !isList || len(rest.Positional) != 1 || len(rest.Values()) > 1 || rest.First().(*interp.List).Kind == "set" ||
			!kind.Plain || kind.Logic != pipeline.NaNLogic || slices.ContainsFunc(items, func(item interp.Value) bool {
			return scalar.AsConstant(item) == nil || !grouped.ComparesAlike(scalar.AsConstant(item), kind)
		}) {
			return nil
		}
		v = an.ConsumeView(t).With(pipeline.Fn("isin", v.Expr, an.Members(rest.Positional[0])))
		v.Kind = tables.Array
		return an.NewTable(v)
	}
	shares := len(rest.Positional) == 1 && (name == "percentile" || name == "quantile") && scalar.AsConstant(rest.First()) != nil
	if !isNumbers(kind) || len(rest.Values()) > 0 && (!shares || len(rest.Keywords) > 0) {
		return nil
	}
	step := ops.Method{Name: "numpy." + name, Reads: []pipeline.Required{tables.Reading(pipeline.Values)}}
	return tables.ResultOf(an.AddMethod(step, an.NodeOf(t), rest), pipeline.PyFloat)
}

// chooseByMasks is numpy.where or numpy.select, or nil.
func (an *analyzer) chooseByMasks(masks, choices []interp.Value, fallback interp.Value) interp.Value {
	var over *pipeline.Node
	operands := slices.Concat(masks, choices, []interp.Value{fallback})
	for i, v := range operands {
		t, isTable := v.(*tables.Table)
		switch _, isScalar := v.(*pipeline.Expr); {
		case isTable && an.RefreshView(t).Expr != nil && (i >= len(masks) || an.isMask(t)):
			if over == nil || an.CachedView(t).Node.ID > over.ID {
				over = an.CachedView(t).Node
			}
		case !isScalar || i < len(masks):
			return nil
		}
	}
	for _, v := range operands {
		if t, ok := v.(*tables.Table); ok {
			if _, aligned := an.Rebase(an.CachedView(t), over); !aligned {
				return nil
			}
		}
	}
	e := an.Aligned(interp.Argument{Value: fallback}, over)
	for i, mask := range slices.Backward(masks) {
		e = pipeline.Fn("numpy.where", an.Aligned(interp.Argument{Value: mask}, over), an.Aligned(interp.Argument{Value: choices[i]}, over), e)
	}
	return an.NewTable(tables.View{Kind: tables.Array, Node: over, Expr: e})
}
