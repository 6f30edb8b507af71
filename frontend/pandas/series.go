package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func (in *interpreter) callSite(c *call) any {
	if c.node == nil || !in.editable() {
		return nil
	}
	return &edit.Call{Node: c.node, At: in.here()}
}

// rowCall writes a call of one of pipeline.Functions, or returns nil if an argument is not modelled.
func (in *interpreter) rowCall(name string, first *pipeline.Expr, over *pipeline.Node, c *call) *pipeline.Expr {
	function := pipeline.Functions[name]
	if function == nil {
		return nil
	}
	if _, ok := c.bind(strings.Join(function.Params, " ")); !ok {
		return nil
	}
	e := pipeline.Expr{Form: pipeline.Call, Name: name, Args: []*pipeline.Expr{first}, Origin: in.callSite(c)}
	var taken []*table
	for _, arg := range slices.Concat(c.positional, c.keywords) {
		var written *pipeline.Expr
		t, isTable := arg.value.(*table)
		switch {
		case isTable && over != nil && function.ColumnArgs && in.refreshView(t).kind == seriesView:
			written, _ = in.rebase(in.cachedView(t), over)
			taken = append(taken, t)
		case function.ColumnArgs || name == "clip" || name == "round":
			written = in.single(arg)
		default:
			written = in.outsideRows(in.spelt(arg))
		}
		if written == nil {
			return nil
		}
		if e.Args = append(e.Args, written); arg.name != "" && !function.ColumnArgs {
			e.Keywords = append(e.Keywords, arg.name)
		} else if arg.name != "" && function.Params[len(e.Args)-2] != arg.name {
			return nil
		}
	}
	if name == "where" || name == "mask" {
		if len(e.Args) == 2 {
			e.Args = append(e.Args, pipeline.Missing)
		}
	}
	if !complete(pipeline.New(e), function) {
		return nil
	}
	for _, t := range taken {
		t.used = true
	}
	return pipeline.New(e)
}

// complete reports whether a call has the arguments that its model reads.
func complete(e *pipeline.Expr, function *pipeline.Function) bool {
	switch {
	case function.ColumnArgs:
		return len(e.Args) == len(function.Params)+1 && (e.Name != "fillna" || !e.Args[1].IsNull())
	case e.Name == "astype":
		return pipeline.DtypeOf(e.Arg("dtype")) != ""
	case e.Name == "map":
		return len(e.Args) == 2 && e.Args[1].Form == pipeline.Collection && e.Args[1].Name == "dict"
	case e.Name == "replace":
		return e.Arg("to_replace") != nil && (e.Arg("value") != nil || e.Arg("to_replace").Name == "dict")
	case e.Name == "str.get":
		return e.Arg("i") != nil
	case e.IsTextTest():
		return e.Arg("pat") != nil
	}
	return true
}

var methodAliases = map[string]string{
	"isnull": "isna", "notnull": "notna", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "add": "+", "sub": "-", "subtract": "-",
	"mul": "*", "multiply": "*", "div": "/", "divide": "/", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
}

// inPlaceOrder lists the methods of a Series that read other rows, keep the labels and do not look at them.
var inPlaceOrder = words.Of("cumsum cumprod cummin cummax rank shift diff pct_change ffill bfill duplicated")

// keepingLabels lists the other methods of a Series that keep its labels.
var keepingLabels = words.Of("abs astype between clip convert_dtypes fillna infer_objects interpolate isin map mask replace round where case_when pad backfill")

// seriesCall calls a method of a Series that no frame has in the same form, or returns nil.
func (in *interpreter) seriesCall(t *table, name string, c *call) value {
	v := in.refreshView(t)
	if alias, ok := methodAliases[name]; ok {
		name = alias
	}
	if e := in.seriesExpr(t, name, c); e != nil {
		v = in.consumeView(t).with(e)
		if function := pipeline.Functions[name]; function != nil && function.ColumnArgs && operatorMethods[name] != "" && !e.Args[1].Fixed() {
			v.name = nil
		}
		return in.newTable(v)
	}
	if v.kind != seriesView {
		return nil
	}
	switch {
	case name == "apply" || name == "map":
		if result := in.applyToCells(t, name, c); result != nil {
			return result
		}
	case pipeline.OfSeries.Takes(name) && len(c.values()) == 0:
		return resultOf(in.add(&ops.Reduce{Function: name, Expr: in.consumeView(t).expr}, v.node), reducedTypes(name, v.columnType()))
	case (pipeline.OfSeries.Takes(name) || name == "quantile") && !slices.ContainsFunc(c.values(), func(v value) bool { return in.single(argument{value: v}) == nil }):
		step := ops.Method{Name: name, Reads: []pipeline.Required{reading(pipeline.Values)}}
		return resultOf(in.method(step, in.nodeOf(t), c), pipeline.PyOther)
	case name == "unique" && len(c.values()) == 0:
		values := in.newData("", 0)
		values.expr = resultOf(in.method(ops.Method{Name: name, Reads: []pipeline.Required{reading(pipeline.Values)}}, in.nodeOf(t), c), pipeline.PyOther)
		return values
	case name == "to_numpy" || name == "describe" || name == "mode" || name == "value_counts" && len(c.values()) > 0:
		result := in.opaqueResult(name, in.nodeOf(t), reading(pipeline.Values), c)
		if name == "to_numpy" {
			result.base = t
		}
		return result
	case name == "value_counts":
		return in.tableOf(&ops.ValueCounts{}, in.nodeOf(t))
	case name == "rolling" || name == "expanding" || name == "ewm":
		return in.windowOver(t, name, c)
	case name == "items" && len(c.values()) == 0:
		return in.iterateItems(t)
	}
	if keepingLabels[name] && (name != "map" || !in.runsCode(c)) {
		return in.sameLabels(t, name, c)
	}
	return nil
}

// seriesExpr writes a method that keeps the rows of a Series as a column, or returns nil.
func (in *interpreter) seriesExpr(t *table, name string, c *call) *pipeline.Expr {
	v := in.cachedView(t)
	switch {
	case name == "isin":
		if args, ok := c.bind("values"); ok && len(args) == 1 && (v.kind == seriesView || v.expr.Form == pipeline.ColumnRef) {
			return pipeline.Fn("isin", v.expr, in.members(args["values"]))
		}
		return nil
	case v.kind == arrayView && (v.expr.Form != pipeline.ColumnRef || name != "isna" && name != "notna"):
		return nil
	case name == "between":
		o := c.options("left right inclusive")
		inclusive := o.choice("inclusive", "both neither left right")
		if !o.ok || !o.given("left") || !o.given("right") {
			return nil
		}
		above, below := ">", "<"
		if inclusive == "both" || inclusive == "left" {
			above = ">="
		}
		if inclusive == "both" || inclusive == "right" {
			below = "<="
		}
		return pipeline.Fn("&", pipeline.Fn(above, v.expr, in.operand(o.arguments["left"], v.node)), pipeline.Fn(below, v.expr, in.operand(o.arguments["right"], v.node)))
	case name == "copy" && len(c.values()) == 0:
		return v.expr
	case inPlaceOrder[name] && len(c.positional) <= 1 && c.keyword("freq") == nil && !isContainer(append(c.values(), nil)[0]):
		return in.application(pipeline.Whole, name, 0, v.expr, c)
	case !seriesAPI[name] && operatorMethods[name] == "":
		return nil
	}
	return in.rowCall(name, v.expr, v.node, c)
}

// sameLabels is a method that is not modelled, and whose result lines up with its Series.
func (in *interpreter) sameLabels(t *table, name string, c *call) *table {
	v := in.consumeView(t)
	for _, arg := range c.values() {
		in.reveal(arg, name)
	}
	if in.runsCode(c) {
		in.runUnknown(name)
	}
	e := in.opaqueAlignedColumn(v.expr)
	if name == "isin" || name == "between" {
		e = pipeline.Fn("==", e, pipeline.True)
	}
	return in.newTable(v.with(e))
}

func reducedTypes(function string, input pipeline.Type) pipeline.PyTypes {
	t, _ := pipeline.AggregateType(function, input)
	switch {
	case pipeline.Aggregates[function].Counts:
		return pipeline.PyInt
	case function == "any" || function == "all":
		return pipeline.PyBool
	case !t.Plain:
		return pipeline.PyOther
	case (function == "min" || function == "max") && t.Kind != pipeline.Float:
		return pipeline.PyTypesOf(t) | pipeline.PyNaN // of no rows
	}
	return pipeline.PyTypesOf(t)
}

// accessor is series.str, .dt or .cat.
type accessor struct {
	of   *table
	name string
}

func (a *accessor) held() []value { return []value{a.of} }

var accessorProperties = words.Of(`time timetz tz unit freq nanosecond microsecond microseconds nanoseconds week weekofyear daysinmonth is_leap_year
	is_month_start is_month_end is_quarter_start is_quarter_end is_year_start is_year_end start_time end_time qyear components codes categories ordered`)

func (a *accessor) attribute(in *interpreter, name string) value {
	if function := pipeline.Functions[a.name+"."+name]; function != nil && function.Property {
		v := in.consumeView(a.of)
		return in.newTable(v.with(pipeline.Fn(a.name+"."+name, v.expr)))
	}
	if a.name == "str" || !accessorProperties[name] {
		return &method{receiver: a, name: name}
	}
	if words.In(name, "tz unit freq components categories ordered") {
		return in.opaqueResult("@"+a.name+"."+name, in.nodeOf(a.of), everything(), &call{})
	}
	return in.sameLabels(a.of, name, &call{})
}

func (a *accessor) subscript(in *interpreter, index argument, _ *python.Subscript) value {
	if part, ok := index.value.(*sliceValue); ok {
		c := callWith(part.lower, part.upper, part.step)
		if scalar.Is(part.step, nil) {
			c.positional = c.positional[:2]
		}
		return in.callAccessor(a, "slice", c)
	}
	return in.callAccessor(a, "get", &call{positional: []argument{index}})
}

// framing lists the accessor methods that may give a frame, a single value or other labels.
var framing = words.Of("extract extractall get_dummies partition rpartition cat isocalendar to_pydatetime to_pytimedelta")

func (in *interpreter) callAccessor(a *accessor, name string, c *call) value {
	v := in.refreshView(a.of)
	qualified := a.name + "." + name
	if scalar.Is(c.keyword("expand"), false) && (name == "split" || name == "rsplit") {
		c = c.without("expand")
	}
	switch {
	case v.kind != seriesView:
	case qualified == "str.extract":
		if result := in.extract(a.of, c); result != nil {
			return result
		}
	case framing[name] || c.keyword("expand") != nil || len(c.spread) > 0:
	default:
		if e := in.rowCall(qualified, v.expr, v.node, c); e != nil {
			return in.newTable(in.consumeView(a.of).with(e))
		}
		return in.sameLabels(a.of, qualified, c)
	}
	return in.opaqueResult(qualified, in.nodeOf(a.of), everything(), c)
}

// extract is str.extract with a constant pattern, or nil.
func (in *interpreter) extract(t *table, c *call) value {
	o := c.options("pat * expand")
	expand := o.flag("expand", true)
	pattern, isText := constantText(o.value("pat"))
	names, known := groupNames(pattern)
	if !o.ok || !isText || !known || len(names) == 0 {
		return nil
	}
	v := in.consumeView(t)
	group := func(i int) *pipeline.Expr {
		return pipeline.Fn("str.extract", v.expr, pipeline.Const(pattern), pipeline.Const(int64(i)))
	}
	if !expand && len(names) == 1 {
		if names[0].IsText() {
			v.name = &names[0]
		}
		return in.newTable(v.with(group(0)))
	}
	if v.node.Schema.Series || overlap(names, v.expr.Columns()) || v.expr.Has(pipeline.Apply) {
		return in.opaqueResult("str.extract", in.materialize(v), everything(), c)
	}
	n := v.node
	for i, name := range names {
		n = in.add(&ops.Compute{Name: name, Expr: group(i)}, n)
	}
	return in.tableOf(&ops.Select{Names: names}, n)
}

// groupNames lists the columns that the groups of a pattern become.
func groupNames(pattern string) (names []pipeline.Name, ok bool) {
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch rest := pattern[i:]; {
		case rest[0] == '\\':
			i++
		case inClass:
			inClass = rest[0] != ']'
		case strings.HasPrefix(rest, "[]"), strings.HasPrefix(rest, "[^]"):
			return nil, false
		case rest[0] == '[':
			inClass = true
		case strings.HasPrefix(rest, "(?P<"):
			name, _, _ := strings.Cut(rest[len("(?P<"):], ">")
			names = append(names, pipeline.Name(name))
		case strings.HasPrefix(rest, "(?"):
			if len(rest) < 3 || !strings.Contains(":=!<", rest[2:3]) {
				return nil, false
			}
		case rest[0] == '(':
			names = append(names, pipeline.Numbered(len(names)))
		}
	}
	return names, true
}
