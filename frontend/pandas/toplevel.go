package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// methodForms are the functions of pandas that do what a method of their first argument does.
var methodForms = map[string]string{"merge": "left", "melt": "frame", "pivot": "data", "pivot_table": "data", "get_dummies": "data"}

// firstArgument splits off the argument that comes first, or has the given name.
func (c *call) firstArgument(name string) (argument, *call) {
	if len(c.positional) > 0 {
		rest := *c
		rest.positional = c.positional[1:]
		return c.positional[0], &rest
	}
	if i := slices.IndexFunc(c.keywords, func(arg argument) bool { return arg.name == name }); i >= 0 {
		return c.keywords[i], c.without(name)
	}
	return argument{}, c
}

// callPandas calls a function of pandas, or returns nil.
func (in *interpreter) callPandas(name string, c *call) value {
	switch {
	case strings.HasPrefix(name, "read_") && !strings.Contains(name, "."):
		return in.read(name, c)
	case name == "set_option":
		in.checkOptions(c)
		return in.setting("pandas."+name, c)
	case name == "option_context":
		in.checkOptions(c)
	case name == "concat":
		if result := in.concat(c); result != nil {
			return result
		}
	case name == "NamedAgg":
		if args, ok := c.bind("column aggfunc"); ok && len(args) == 2 {
			return in.newList("tuple", args["column"].value, args["aggfunc"].value)
		}
	case name == "Grouper":
		if key, ok := label(c.keyword("key")); (ok || c.keyword("key") == nil) && in.scalarArguments(c) && len(c.positional) == 0 {
			return &grouper{map[bool]pipeline.Name{true: key, false: pipeline.Level(0)}[ok]}
		}
	case name == "Series":
		if result := in.record(c); result != nil {
			return result
		}
	case name == "eval":
		in.exposeAll(in.frame.scope, "pandas.eval")
		return nil
	}
	first, rest := c.firstArgument(methodForms[name])
	t, isTable := first.value.(*table)
	switch {
	case isTable && methodForms[name] != "" && in.refreshView(t).kind == frameView && len(c.spread) == 0:
		model := tableMethods[name]
		if name == "get_dummies" {
			model = (*tableCall).dummies
		}
		if result := model(&tableCall{interpreter: in, call: rest, t: t, name: name, receiver: first.node}); result != nil {
			return result
		}
	case words.In(name, "isna isnull notna notnull") && len(c.values()) == 1:
		return in.nullTest(first.value, strings.HasPrefix(name, "not"))
	case isTable && in.refreshView(t).kind == seriesView && sameLength[name] && c.keyword("retbins") == nil:
		return in.columnFunction("pandas."+name, t, rest)
	}
	if !constructors[name] && (in.plainArguments(c) || !tableFunctions[name]) {
		return nil
	}
	return in.unmodelledFunction(name, c)
}

var sameLength = words.Of("to_datetime to_numeric to_timedelta cut qcut Categorical")

var constructors = words.Of("DataFrame Series DataFrame.from_dict DataFrame.from_records json_normalize")

var tableFunctions = words.Of("concat merge merge_asof merge_ordered melt pivot pivot_table crosstab get_dummies wide_to_long unique factorize to_datetime to_numeric cut qcut")

func (in *interpreter) nullTest(v value, negated bool) value {
	switch v := v.(type) {
	case *table:
		return in.callTable(v, &method{name: map[bool]string{true: "notna", false: "isna"}[negated]}, &call{})
	case *pipeline.Expr:
		test := pipeline.Py("isna", pipeline.PyBool, v)
		if v.Form == pipeline.Constant {
			test = in.undecided(pipeline.Const(v.IsNull()), "isna", v)
		}
		if negated {
			return scalar.Not(test)
		}
		return test
	}
	if in.consume(v) {
		return in.newData("", 0)
	}
	return nil
}

// columnFunction applies a library function that gives one value for each row of a Series.
func (in *interpreter) columnFunction(name string, t *table, c *call) value {
	v := in.cachedView(t)
	var result *table
	if e := in.rowCall(name, v.expr, v.node, c); e != nil {
		result = in.newTable(in.consumeView(t).with(e))
	} else {
		result = in.sameLabels(t, name, c)
	}
	if name == "pandas.Categorical" {
		v = in.cachedView(result)
		v.kind = arrayView
		in.set(result.state, v)
	}
	return result
}

func (in *interpreter) unmodelledFunction(name string, c *call) value {
	result := in.opaqueResult("pandas."+name, nil, pipeline.Required{}, c)
	n := in.cachedView(result).node
	source := append(c.values(), nil)[0]
	if len(c.positional) == 0 {
		source = c.keyword("data")
	}
	switch {
	case name == "DataFrame" && in.plainColumns(source, c), name == "json_normalize", name == "merge_asof":
		in.set(result.state, viewOf(n))
	case name == "Series":
		n.Op.(*ops.Method).Result = pipeline.SeriesOf(pipeline.Type{})
		n.Derive()
		in.set(result.state, viewOf(n))
	}
	if t, ok := source.(*table); ok && constructors[name] {
		result.base = t
	} else if u, ok := source.(*unknown); ok && constructors[name] && len(u.holds) > 0 {
		in.escape(u, name)
	}
	return result
}

// plainColumns reports whether pandas.DataFrame(source, ...) is sure to have columns of one level.
func (in *interpreter) plainColumns(source value, c *call) bool {
	if columns := c.keyword("columns"); columns != nil {
		_, ok := in.labels(columns)
		return ok
	}
	switch source := source.(type) {
	case *dict:
		return !in.entries(source).open
	case *list:
		return len(c.positional) <= 1 && !slices.ContainsFunc(in.parts(source), isTable)
	}
	return source == nil && len(c.spread) == 0
}

// callNumpy calls a function of numpy on columns, or returns nil.
func (in *interpreter) callNumpy(name string, c *call) value {
	if len(c.positional) == 0 || len(c.spread) > 0 {
		return nil
	}
	first, rest := c.firstArgument("")
	t, isTable := first.value.(*table)
	switch {
	case name == "where" && len(c.values()) == 3 && len(c.keywords) == 0:
		return in.chooseByMasks([]value{first.value}, []value{c.positional[1].value}, c.positional[2].value)
	case name == "select":
		args, ok := c.bind("condlist choicelist default")
		masks, masksKnown := in.known(args["condlist"].value)
		choices, choicesKnown := in.known(args["choicelist"].value)
		if ok && masksKnown && choicesKnown && len(masks) == len(choices) && len(masks) > 0 && args.given("default") {
			return in.chooseByMasks(masks, choices, args["default"].value)
		}
	case !isTable || in.refreshView(t).kind != seriesView || c.keyword("out") != nil:
	case pipeline.Functions["numpy."+name] != nil:
		return in.columnFunction("numpy."+name, t, rest)
	case name == "isnan" && in.cachedView(t).columnType().Kind.Numeric() && in.cachedView(t).columnType().Logic == pipeline.NaNLogic && len(rest.values()) == 0:
		return in.seriesCall(t, "isna", rest)
	case words.In(name, "sum mean min max") && len(rest.values()) == 0:
		return in.seriesCall(t, name, rest)
	}
	return nil
}

// chooseByMasks is numpy.where or numpy.select, or nil.
func (in *interpreter) chooseByMasks(masks, choices []value, fallback value) value {
	var over *pipeline.Node
	operands := slices.Concat(masks, choices, []value{fallback})
	for i, v := range operands {
		t, isTable := v.(*table)
		switch _, isScalar := v.(*pipeline.Expr); {
		case isTable && in.refreshView(t).expr != nil && (i >= len(masks) || in.isMask(t)):
			if over == nil || in.cachedView(t).node.ID > over.ID {
				over = in.cachedView(t).node
			}
		case !isScalar || i < len(masks):
			return nil
		}
	}
	for _, v := range operands {
		if t, ok := v.(*table); ok {
			if _, aligned := in.rebase(in.cachedView(t), over); !aligned {
				return nil
			}
		}
	}
	e := in.aligned(argument{value: fallback}, over)
	for i, mask := range slices.Backward(masks) {
		e = pipeline.Fn("numpy.where", in.aligned(argument{value: mask}, over), in.aligned(argument{value: choices[i]}, over), e)
	}
	return in.newTable(view{kind: arrayView, node: over, expr: e})
}
