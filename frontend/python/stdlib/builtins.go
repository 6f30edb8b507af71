package stdlib

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

func callBuiltin(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	args := c.Values()
	switch {
	case name == "open":
		if len(args) > 1 && strings.ContainsAny(interp.OptionalText(args[1]), "wax+") {
			in.NoteWritten(args[0])
		}
		return nil
	case name == "dict" && len(c.Positional)+len(c.Spread) == 0:
		content := &interp.Entries{}
		for _, arg := range c.Keywords {
			content = in.WithEntry(content, pipeline.Const(arg.Name), arg.Value)
		}
		return in.NewDict(content)
	case len(c.Spread) > 0:
		return nil
	case name == "dict.fromkeys" && len(c.Positional) == 2:
		keys, known := in.KnownItems(args[0])
		if !known || args[0].(*interp.List).Kind == "set" {
			return nil
		}
		content := &interp.Entries{}
		for _, key := range keys {
			content = in.WithEntry(content, key, args[1])
		}
		return in.NewDict(content)
	case len(args) == 0:
		if name == "list" || name == "set" || name == "tuple" {
			return in.NewList(name)
		}
		return nil
	case strings.HasPrefix(name, "str.") && name != "str.maketrans":
		return plainMethodOf(in, args[0], name[len("str."):], &interp.Call{Positional: c.Positional[1:], Keywords: c.Keywords})
	}
	if result := sequenceBuiltin(in, name, c); result != nil {
		return result
	}
	if name == "str" || name == "repr" {
		if len(args) == 1 {
			return in.Text(args[0], name)
		}
		return nil
	}
	picksContainer := words.In(name, "min max") && len(args) > 1 && slices.ContainsFunc(args, interp.IsContainer)
	if !in.PlainArguments(c) || len(c.Keywords) > 0 || picksContainer {
		return nil
	}
	return scalarBuiltin(in, name, args)
}

func plainMethodOf(in *interp.Interpreter, receiver interp.Value, name string, c *interp.Call) interp.Value {
	switch receiver.(type) {
	case *pipeline.Expr, *interp.Data:
		return plainMethod(in, receiver, name, c)
	}
	return nil
}

func scalarBuiltin(in *interp.Interpreter, name string, args []interp.Value) interp.Value {
	pyTypes, ok := map[string]pipeline.PyTypes{"float": pipeline.PyFloat, "int": pipeline.PyInt, "len": pipeline.PyInt, "isinstance": pipeline.PyBool, "bool": pipeline.PyBool, "abs": 0, "round": 0, "min": 0, "max": 0}[name]
	if !ok {
		return nil
	}
	if name == "bool" {
		return in.Truth(args[0])
	}
	exprs := make([]*pipeline.Expr, len(args))
	for i, arg := range args {
		if exprs[i] = in.ToExpr(arg); exprs[i] == nil && name == "int" {
			exprs[i] = in.Unmodelled(pipeline.PyOther)
		} else if exprs[i] == nil {
			return in.Unmodelled(pyTypes.Union(pyTypes))
		}
	}
	first := exprs[0]
	number, isNumber := first.Number()
	special, isSpecial := map[any]float64{"inf": math.Inf(1), "-inf": math.Inf(-1), "nan": math.NaN(), "NaN": math.NaN()}[first.Value]
	switch present := first.PyTypes &^ pipeline.PyNone; {
	case name == "float" && isSpecial:
		return pipeline.Const(special)
	case name == "float" && isNumber:
		return pipeline.Const(number)
	case name == "int" && first.Form == pipeline.Constant && first.PyTypes == pipeline.PyInt:
		return first
	case name == "round" && len(args) == 1:
		pyTypes = pipeline.PyInt
	case name == "abs" || name == "round":
		if pyTypes = pipeline.PyOther; present.Within(pipeline.PyNumeric) {
			pyTypes = present
		}
	case name == "min" || name == "max":
		for _, other := range exprs[1:] {
			first = in.Compute(name, pipeline.EitherPyTypes(first, other)&^pipeline.PyNone, first, other)
		}
		return first
	}
	return in.Compute(name, pyTypes, exprs...)
}

// sequenceBuiltin covers the builtins that take or give sequences, or returns nil.
func sequenceBuiltin(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	args := c.Values()
	first := args[0]
	switch name {
	case "zip", "enumerate":
		return zip(in, name, c)
	case "dict":
		switch first.(type) {
		case *interp.Sequence, *interp.List:
			if len(args) == 1 {
				return in.DictFrom(in.Iterate(first))
			}
		}
	case "range":
		return rangeOf(in, args)
	case "list", "set", "tuple", "frozenset":
		if interp.IsTable(first) {
			return nil
		}
		if d, ok := first.(*interp.Data); ok {
			copied := &interp.Data{Kind: "list", Item: cmp.Or(d.Item, d.Each), Inner: d.Inner, Born: in.CopyBorn(d)}
			if d.Kind == "dict" {
				copied.Item, copied.Inner = 0, nil
			} else if d.Expr != nil {
				copied.Expr = pipeline.Py(name, pipeline.PyOther, d.Expr)
			}
			return copied.ListingOf(d)
		}
		return in.ListFrom(strings.TrimPrefix(name, "frozen"), first)
	case "len":
		if values, ok := in.KnownItems(first); ok && (first.(*interp.List).Kind != "set" || in.ListsDistinct(first.(*interp.List))) {
			return in.Length(first, len(values))
		}
		if interp.IsContainer(first) {
			if in.Callback() == nil {
				in.Gap("only the running script knows this length")
			}
			return in.Fresh(pipeline.PyInt)
		}
		if _, ok := first.(*interp.Data); ok && in.Callback() != nil {
			return in.Compute("len", pipeline.PyInt, in.Fresh(pipeline.PyOther))
		}
	case "sorted", "reversed", "sum", "any", "all", "min", "max", "next", "map", "filter":
		return summarize(in, name, c)
	}
	return nil
}

// summarize covers builtins that read all items of a plain container, or returns nil.
func summarize(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	args := c.Values()
	source := args[0]
	if name == "map" || name == "filter" {
		return lazily(in, name, c)
	}
	if values, known := in.KnownItems(source); known && (name == "any" || name == "all") && in.InGroupCallback() &&
		interp.All[*pipeline.Expr](values) {
		result := pipeline.Const(name == "all")
		for _, v := range slices.Backward(values) {
			if name == "all" {
				result = scalar.And(in.Truth(v), result)
			} else {
				result = pipeline.If(in.Truth(v), pipeline.True, result)
			}
		}
		return result
	}
	d := in.AsData(source)
	if d == nil || (name == "min" || name == "max") && len(c.Positional) > 1 {
		return nil
	}
	if slices.ContainsFunc(args[1:], func(v interp.Value) bool { return !in.ConsumeKey(v, source) }) {
		return nil
	}
	if l, ok := source.(*interp.List); ok && name == "sorted" && len(args) == 1 && in.LiteralList(l) && d.Item == pipeline.PyText {
		values := slices.Clone(in.Items(l).Values)
		slices.SortFunc(values, func(a, b interp.Value) int { return strings.Compare(interp.OptionalText(a), interp.OptionalText(b)) })
		return in.NewList("list", values...)
	}
	if l, isList := source.(*interp.List); in.Callback() != nil && name == "next" && (d.Born < in.Callback().Born || isList && l.Content.Born < in.Callback().Born) {
		in.NoteEffect() // it moves an iterator on
	}
	if d.Kind == "dict" {
		d = &interp.Data{Born: in.Now()} // its keys cannot change
	}
	born := in.CopyBorn(d)
	for _, v := range args[1:] {
		born = min(born, in.Lend(v))
	}
	var expr *pipeline.Expr
	if e := in.ToExpr(source); e != nil && len(args) == 1 {
		expr = pipeline.Py(name, pipeline.PyOther, e)
	}
	in.MayFail(in.Fresh(pipeline.PyOther))
	switch {
	case name == "sorted" || name == "reversed":
		ordered := &interp.Data{Kind: "list", Item: cmp.Or(d.Item, d.Each), Inner: d.Inner,
			Born: in.CopyBorn(d), Expr: expr, Once: name == "reversed"}
		return ordered.ListingOf(d)
	case name == "any" || name == "all":
		return in.Fresh(pipeline.PyBool)
	case name == "sum" && d.Item.Within(pipeline.PyInt|pipeline.PyBool) && len(args) == 1:
		return in.Fresh(pipeline.PyInt)
	case name == "sum" && d.Item.Within(pipeline.PyNumeric):
		return in.Fresh(pipeline.PyInt | pipeline.PyFloat)
	case name == "sum" || len(args) > 1 && c.Keyword("key") == nil || len(args) > 2:
		return &interp.Data{Born: born}
	}
	return in.ItemOf(d)
}

// converted is map(f, values) within a function of cells, where f converts a single value and the values cannot
// change before they are read. It is nil for any other.
func converted(in *interp.Interpreter, function interp.Library, source interp.Value) interp.Value {
	_, isPure := pureFunctions[string(function)]
	if in.Callback() == nil || !isPure && !words.In(string(function), "builtins.int builtins.float builtins.str") {
		return nil
	}
	convert := func(item interp.Value) interp.Value { return in.Invoke(function, interp.CallWith(item)) }
	if values, ok := in.KnownItems(source); ok && interp.IsTuple(source) && interp.All[*pipeline.Expr](values) {
		var results []interp.Value
		for _, v := range values {
			converted := convert(in.Fresh(v.(*pipeline.Expr).PyTypes)).(*pipeline.Expr)
			results = append(results, in.Unmodelled(converted.PyTypes))
		}
		items := lazyList(in, results)
		items.Once = true
		return items
	}
	if d, ok := source.(*interp.Data); ok && d.Kind == "list" && d.Item != 0 && d.Born >= in.Callback().Born {
		items := in.NewData("list", convert(in.Fresh(d.Item)).(*pipeline.Expr).PyTypes)
		items.Once = true
		return items
	}
	return nil
}

// lazily is map or filter. They run whenever their result is read, so only conversions of single values are known.
func lazily(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	function, _ := c.First().(interp.Library)
	if name == "map" && len(c.Positional) == 2 && len(c.Values()) == 2 {
		if items := converted(in, function, c.Positional[1].Value); items != nil {
			return items
		}
	}
	method, ofText := strings.CutPrefix(string(function), "builtins.str.")
	if name == "map" && function == "builtins.str" && len(c.Values()) == 2 && in.Callback() != nil {
		if _, isRow := c.Values()[1].(interp.Row); isRow || in.AsData(c.Values()[1]) != nil {
			in.Consume(c.Values()[1])
			return &interp.Data{Kind: "list", Item: pipeline.PyText, Born: in.Now(), Once: true}
		}
	}
	if len(c.Positional) != 2 || len(c.Values()) != 2 || !ofText || scalar.MethodTypes[method] == 0 {
		return nil
	}
	if _, isSingle := c.Positional[1].Value.(*pipeline.Expr); !isSingle {
		return nil
	}
	items := in.NewData("list", pipeline.PyText)
	if items.Once = true; name == "map" {
		items.Item = scalar.MethodTypes[method]
	}
	in.MayFail(in.Fresh(pipeline.PyOther))
	return items
}

func rangeOf(in *interp.Interpreter, args []interp.Value) interp.Value {
	bounds := []int{0, 0, 1}
	for i, arg := range args[:min(len(args), 3)] {
		n, ok := scalar.Int(arg)
		if !ok || n > 1<<31 || n < -1<<31 {
			in.Consume(in.NewList("tuple", args...))
			return in.NewData("list", pipeline.PyInt)
		}
		bounds[i] = n
	}
	if len(args) == 1 {
		bounds[0], bounds[1] = 0, bounds[0]
	}
	if bounds[2] <= 0 || (bounds[1]-bounds[0])/bounds[2] > interp.MaxUnrolled {
		return in.NewData("list", pipeline.PyInt)
	}
	var values []interp.Value
	for n := bounds[0]; n < bounds[1]; n += bounds[2] {
		values = append(values, pipeline.Const(int64(n)))
	}
	return lazyList(in, values)
}

func lazyList(in *interp.Interpreter, values []interp.Value) *interp.List {
	l := in.NewList("tuple", values...)
	l.Lazy = true
	return l
}

func zip(in *interp.Interpreter, name string, c *interp.Call) interp.Value {
	given, start := c.Positional, interp.Value(pipeline.Const(int64(0)))
	if name == "enumerate" {
		args, ok := c.Bind("iterable start")
		if args.Given("start") {
			start = args["start"].Value
		}
		if _, isScalar := start.(*pipeline.Expr); !ok || !isScalar || len(given) == 0 {
			return nil
		}
		given = given[:1]
	} else if len(c.Keywords) > 0 && c.Keyword("strict") == nil {
		return nil
	}
	var parts []*interp.Sequence
	zipped := &interp.Sequence{Known: true}
	length := interp.MaxUnrolled
	for _, arg := range given {
		part := in.Iterate(arg.Value)
		parts, zipped.Rows = append(parts, part), append(zipped.Rows, part.Rows...)
		zipped.Known, length = zipped.Known && part.Known, min(length, len(part.Values))
		zipped.Mixed = zipped.Mixed || part.Mixed || part.Rows == nil || name == "enumerate"
	}
	tuple := func(position interp.Value, item func(*interp.Sequence) interp.Value) interp.Value {
		var values []interp.Value
		if name == "enumerate" {
			values = append(values, position)
		}
		for _, part := range parts {
			values = append(values, item(part))
		}
		return in.NewList("tuple", values...)
	}
	for i := 0; zipped.Known && i < length; i++ {
		position := interp.Value(in.Fresh(pipeline.PyInt))
		if first, isInt := start.(*pipeline.Expr).Value.(int64); isInt && !start.(*pipeline.Expr).IsNamed() {
			position = pipeline.Const(first + int64(i))
		}
		item := func(part *interp.Sequence) interp.Value { return part.Values[i] }
		zipped.Values = append(zipped.Values, tuple(position, item))
	}
	if zipped.Known {
		pairs := lazyList(in, zipped.Values)
		pairs.Once = true
		return pairs
	}
	zipped.Next = func() interp.Value {
		return tuple(in.Fresh(pipeline.PyInt), func(part *interp.Sequence) interp.Value { return in.AnyItem(part) })
	}
	return zipped
}
