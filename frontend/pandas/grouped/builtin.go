// Package grouped reads the source of functions that groupby calls for each group: which built-in one spells out,
// and which parts of one can run for all groups at once. It goes by syntax and an allow-list. Whether a faster
// spelling is exact for a column is for the rules, or for the helper that the running script calls.
package grouped

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Group is what is known of the argument of a function.
type Group struct {
	Doc *python.Document
	// Series is the type of its one column, or nil for a frame.
	Series *pipeline.Type
	// Selected is set when the script lists its columns, so that no version of pandas adds or drops the keys.
	Selected bool
	// Column finds the type of the column that a subscript or an attribute of a frame names.
	Column func(code python.Expr) (pipeline.Type, bool)
	// IsScalar reports whether a name from outside the function holds a single value, and IsNumber whether a number.
	IsScalar, IsNumber func(name string) bool
	// Len and NewSeries are how the function would write len and pandas.Series, or "".
	Len, NewSeries string
}

var (
	aggregates = words.Of("count nunique min max median sum mean std var sem prod")
	windows    = words.Of("cumsum cumprod cummin cummax rank shift diff ffill bfill")
)

// parameter names the one parameter of a function, or is "".
func parameter(params []*python.Param) string {
	if len(params) != 1 || params[0].Kind != python.PositionalOrKeyword || params[0].Default != nil {
		return ""
	}
	return params[0].Name
}

func isNamed(code python.Expr, id string) bool {
	name, ok := code.(*python.Name)
	return ok && name.ID == id
}

// method splits receiver.name(...).
func method(code python.Expr) (receiver python.Expr, name string, call *python.Call) {
	if call, ok := code.(*python.Call); ok {
		if attribute, ok := call.Func.(*python.Attribute); ok {
			return attribute.Value, attribute.Attr, call
		}
	}
	return nil, "", nil
}

// bareMethod is method for a call without arguments.
func bareMethod(code python.Expr) (receiver python.Expr, name string) {
	if receiver, name, call := method(code); call != nil && len(call.Args)+len(call.Keywords) == 0 {
		return receiver, name
	}
	return nil, ""
}

// counted finds x in len(x) and x.shape[0], or is nil.
func (g *Group) counted(code python.Expr) python.Expr {
	switch code := code.(type) {
	case *python.Call:
		if isNamed(code.Func, g.Len) && len(code.Args) == 1 && len(code.Keywords) == 0 {
			return code.Args[0]
		}
	case *python.Subscript:
		if shape, ok := code.Value.(*python.Attribute); ok && shape.Attr == "shape" &&
			g.Doc.Slice(code.Index.Range()) == "0" {
			return shape.Value
		}
	}
	return nil
}

// Builtin names the method of groups that a function of a Series spells out, or is "".
// With transforms set, that may also be one which gives a value for each row.
func (g *Group) Builtin(function python.Expr, transforms bool) string {
	if isNamed(function, g.Len) {
		return "size"
	}
	if unbound, ok := function.(*python.Attribute); ok && aggregates[unbound.Attr] &&
		g.Doc.Slice(unbound.Value.Range()) == g.NewSeries {
		return unbound.Attr
	}
	lambda, ok := function.(*python.Lambda)
	if !ok || parameter(lambda.Params) == g.Len {
		return ""
	}
	param := parameter(lambda.Params)
	size, isAttribute := lambda.Body.(*python.Attribute)
	if isNamed(g.counted(lambda.Body), param) || isAttribute && size.Attr == "size" && isNamed(size.Value, param) {
		return "size"
	}
	if receiver, name := bareMethod(g.counted(lambda.Body)); name == "dropna" && isNamed(receiver, param) {
		return "count"
	}
	receiver, name := bareMethod(lambda.Body)
	if inner, test := bareMethod(receiver); name == "sum" && words.In(test, "notna notnull") && isNamed(inner, param) {
		return "count"
	}
	if isNamed(receiver, param) && (aggregates[name] || transforms && windows[name]) {
		return name
	}
	return ""
}

// Test is the lambda of a filter that compares one aggregate with a bound.
type Test struct {
	Builtin string
	// Column is the subscript or attribute that is aggregated, or nil for the size.
	Column   python.Expr
	Input    pipeline.Type
	Operator string
	Bound    python.Expr
}

// mirrored holds the comparisons that NaN fails, as a row without a group must.
var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}

// Test reads the function of a filter, or returns nil.
func (g *Group) Test(function python.Expr) *Test {
	lambda, ok := function.(*python.Lambda)
	if !ok || parameter(lambda.Params) == "" || parameter(lambda.Params) == g.Len {
		return nil
	}
	compare, ok := lambda.Body.(*python.Compare)
	if !ok || len(compare.Ops) != 1 || mirrored[compare.Ops[0]] == "" {
		return nil
	}
	param, value := parameter(lambda.Params), compare.Left
	test := &Test{Builtin: "size", Operator: compare.Ops[0], Bound: compare.Comparators[0]}
	if !mentions(value, param) {
		value, test.Bound, test.Operator = test.Bound, value, mirrored[test.Operator]
	}
	if mentions(test.Bound, param) || !isLookup(test.Bound) {
		return nil
	}
	if isNamed(g.counted(value), param) {
		return test
	}
	test.Column, test.Builtin = bareMethod(value)
	if !aggregates[test.Builtin] || !isNamed(container(test.Column), param) {
		return nil
	}
	if test.Input, ok = g.Column(test.Column); !ok {
		return nil
	}
	return test
}

// container finds x in x[...] and x.name, or is nil.
func container(code python.Expr) python.Expr {
	switch code := code.(type) {
	case *python.Subscript:
		return code.Value
	case *python.Attribute:
		return code.Value
	}
	return nil
}

func contains(code python.Node, test func(python.Node) bool) (found bool) {
	python.Walk(code, func(n python.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

func mentions(code python.Node, id string) bool {
	return contains(code, func(n python.Node) bool {
		name, ok := n.(*python.Name)
		return ok && name.ID == id
	})
}

// isLookup reports whether code calls nothing, so that it can run once in place of many times.
func isLookup(code python.Expr) bool {
	return python.Repeatable(code) && !contains(code, func(n python.Node) bool {
		_, isCall := n.(*python.Call)
		return isCall
	})
}

var readingMethods = words.Of(`abs all any count dropna fillna idxmax idxmin isna isnull max mean median min mode notna
	notnull nunique prod quantile sem skew std sum unique value_counts var diff round tolist sort_values astype`)

// OnlyReads reports whether a function is a lambda that calls nothing but methods which leave its Series alone.
func (g *Group) OnlyReads(function python.Expr) bool {
	lambda, ok := function.(*python.Lambda)
	return ok && parameter(lambda.Params) != "" && python.Repeatable(lambda.Body) &&
		!contains(lambda.Body, func(n python.Node) bool {
			call, ok := n.(*python.Call)
			if !ok {
				return false
			}
			receiver, name, _ := method(call)
			ofGroup := readingMethods[name] && mentions(receiver, parameter(lambda.Params))
			return changesInPlace(call) || !ofGroup && g.counted(call) == nil
		})
}

func changesInPlace(call *python.Call) bool {
	return slices.ContainsFunc(call.Keywords, func(k *python.Keyword) bool {
		return words.In(k.Name, "inplace out") || k.Name == ""
	})
}

// Argument is one function that a call is given. Column is nil where the groups have one column.
type Argument struct{ Column, Function python.Expr }

// Arguments lists the functions of an agg that spells them out as one function, a dict or keywords, or is nil.
func Arguments(call *python.Call, single bool) (args []Argument) {
	if len(call.Args) == 1 && len(call.Keywords) == 0 {
		mapping, ok := call.Args[0].(*python.Dict)
		if !ok {
			return []Argument{{Function: call.Args[0]}}
		}
		for i, key := range mapping.Keys {
			if key == nil {
				return nil
			}
			args = append(args, Argument{key, mapping.Values[i]})
		}
		return args
	}
	for _, keyword := range call.Keywords {
		arg := Argument{Function: keyword.Value}
		if !single {
			arg = pairOf(keyword.Value)
		}
		if len(call.Args) > 0 || keyword.Name == "" || arg.Function == nil {
			return nil
		}
		args = append(args, arg)
	}
	return args
}

// pairOf reads (column, function), or the same as a NamedAgg.
func pairOf(code python.Expr) (arg Argument) {
	var items []python.Expr
	if tuple, ok := code.(*python.Tuple); ok {
		items = tuple.Elts
	} else if _, name, call := method(code); name == "NamedAgg" {
		items = slices.Clone(call.Args)
		for _, keyword := range call.Keywords {
			if len(items) < 2 && keyword.Name == []string{"column", "aggfunc"}[len(items)] {
				items = append(items, keyword.Value)
			}
		}
	}
	if len(items) != 2 || slices.ContainsFunc(items, python.IsStarred) {
		return arg
	}
	return Argument{items[0], items[1]}
}
