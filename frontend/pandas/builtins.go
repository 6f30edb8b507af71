package pandas

import (
	"math"
	"slices"
	"strings"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

func (in *interpreter) callBuiltin(name string, c *call) value {
	args := c.values()
	switch {
	case reflective[name] && (name != "vars" && name != "dir" || len(args) == 0):
		in.exposeAll(in.frame.scope, name+"()")
		in.facts.listsNames = in.facts.listsNames || words.In(name, "dir vars globals locals")
		return in.callUnknown(name, c)
	case name == "print" || name == "display":
		return in.print(name, c)
	case name == "super":
		return in.super(c)
	case name == "open":
		if len(args) > 1 && strings.ContainsAny(optionalText(args[1]), "wax+") {
			in.noteWritten(args[0])
		}
		return nil
	case name == "dict" && len(c.positional)+len(c.spread) == 0:
		content := &entries{}
		for _, arg := range c.keywords {
			content = in.withEntry(content, pipeline.Const(arg.name), arg.value)
		}
		return in.newDict(content)
	case len(c.spread) > 0:
		return nil
	case name == "dict.fromkeys" && len(c.positional) == 2:
		keys, known := in.known(args[0])
		if !known || args[0].(*list).kind == "set" {
			return nil
		}
		content := &entries{}
		for _, key := range keys {
			content = in.withEntry(content, key, args[1])
		}
		return in.newDict(content)
	case len(args) == 0:
		if name == "list" || name == "set" || name == "tuple" {
			return in.newList(name)
		}
		return nil
	case strings.HasPrefix(name, "str."):
		return in.plainMethodOf(args[0], name[len("str."):], &call{positional: c.positional[1:], keywords: c.keywords})
	}
	if result := in.sequenceBuiltin(name, c); result != nil {
		return result
	}
	if t, ok := args[0].(*table); ok {
		return in.builtinOfTable(name, t, c)
	}
	if name == "str" || name == "repr" {
		if len(args) == 1 {
			return in.text(args[0], name)
		}
		return nil
	}
	if !in.plainArguments(c) || len(c.keywords) > 0 || (name == "min" || name == "max") && len(args) > 1 && slices.ContainsFunc(args, isContainer) {
		return nil
	}
	return in.scalarBuiltin(name, args)
}

func optionalText(v value) string {
	text, _ := constantText(v)
	return text
}

func (in *interpreter) plainMethodOf(receiver value, name string, c *call) value {
	switch receiver.(type) {
	case *pipeline.Expr, *data:
		return in.plainMethod(receiver, name, c)
	}
	return nil
}

func (in *interpreter) scalarBuiltin(name string, args []value) value {
	pyTypes, ok := map[string]pipeline.PyTypes{"float": pipeline.PyFloat, "int": pipeline.PyInt, "len": pipeline.PyInt, "isinstance": pipeline.PyBool, "bool": pipeline.PyBool, "abs": 0, "round": 0, "min": 0, "max": 0}[name]
	if !ok {
		return nil
	}
	if name == "bool" {
		return in.truth(args[0])
	}
	exprs := make([]*pipeline.Expr, len(args))
	for i, arg := range args {
		if exprs[i] = in.toExpr(arg); exprs[i] == nil && name == "int" {
			exprs[i] = in.unmodelled(pipeline.PyOther)
		} else if exprs[i] == nil {
			return in.unmodelled(pyTypes.Union(pyTypes))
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
			first = in.compute(name, pipeline.EitherPyTypes(first, other)&^pipeline.PyNone, first, other)
		}
		return first
	}
	return in.compute(name, pyTypes, exprs...)
}

// sequenceBuiltin covers the builtins that take or give sequences, or returns nil.
func (in *interpreter) sequenceBuiltin(name string, c *call) value {
	args := c.values()
	first := args[0]
	if h, ok := first.(*header); ok && (name == "list" || name == "set" || name == "tuple") {
		return h
	}
	t, isTable := first.(*table)
	switch name {
	case "zip", "enumerate":
		return in.zip(name, c)
	case "range":
		return in.rangeOf(args)
	case "list", "set", "tuple", "frozenset":
		if isTable && in.refreshView(t).kind != frameView {
			return nil
		}
		if d, ok := first.(*data); ok {
			copied := &data{kind: "list", item: d.item, inner: d.inner, born: in.copyBorn(d)}
			if d.kind == "dict" {
				copied.item, copied.inner = 0, nil
			} else if d.expr != nil {
				copied.expr = pipeline.Py(name, pipeline.PyOther, d.expr)
			}
			return copied
		}
		return in.listFrom(strings.TrimPrefix(name, "frozen"), first)
	case "len":
		if values, ok := in.known(first); ok && (first.(*list).kind != "set" || in.listsDistinct(first.(*list))) {
			return pipeline.Const(int64(len(values)))
		}
		if isContainer(first) {
			if in.udf == nil {
				in.gap("only the running script knows this length")
			}
			return in.fresh(pipeline.PyInt)
		}
		if g, ok := first.(*groups); ok {
			g.unmodelled(in, "__len__", g.keys, &call{})
			return in.fresh(pipeline.PyInt)
		}
		if _, ok := first.(*data); ok && in.udf != nil {
			return in.compute("len", pipeline.PyInt, in.fresh(pipeline.PyOther))
		}
		if h, ok := first.(*header); ok {
			in.readHeader(h)
			return in.fresh(pipeline.PyInt)
		}
	case "sorted", "reversed", "sum", "any", "all", "min", "max", "next", "map", "filter":
		return in.summarize(name, c)
	}
	return nil
}

// summarize covers builtins that read all items of a plain container, or returns nil.
func (in *interpreter) summarize(name string, c *call) value {
	args := c.values()
	source := args[0]
	if name == "map" || name == "filter" {
		return nil // they run later, whenever their result is read
	}
	d := in.asData(source)
	if d == nil || (name == "min" || name == "max") && len(c.positional) > 1 {
		return nil
	}
	if slices.ContainsFunc(args[1:], func(v value) bool { return !in.consumeKey(v, source) }) {
		return nil
	}
	if l, ok := source.(*list); ok && name == "sorted" && len(args) == 1 && in.literalList(l) && d.item == pipeline.PyText {
		values := slices.Clone(in.items(l).values)
		slices.SortFunc(values, func(a, b value) int { return strings.Compare(optionalText(a), optionalText(b)) })
		return in.newList("list", values...)
	}
	if l, isList := source.(*list); in.udf != nil && name == "next" && (d.born < in.udf.born || isList && l.content.born < in.udf.born) {
		in.effects++ // it moves an iterator on
	}
	if d.kind == "dict" {
		d = &data{born: in.now()} // its keys cannot change
	}
	born := in.copyBorn(d)
	for _, v := range args[1:] {
		born = min(born, in.lend(v))
	}
	var expr *pipeline.Expr
	if e := in.toExpr(source); e != nil && len(args) == 1 {
		expr = pipeline.Py(name, pipeline.PyOther, e)
	}
	in.mayFail(in.fresh(pipeline.PyOther))
	switch {
	case name == "sorted" || name == "reversed":
		return &data{kind: "list", item: d.item, inner: d.inner, born: in.copyBorn(d), expr: expr, once: name == "reversed"}
	case name == "any" || name == "all":
		return in.fresh(pipeline.PyBool)
	case name == "sum" && d.item.Within(pipeline.PyInt|pipeline.PyBool) && len(args) == 1:
		return in.fresh(pipeline.PyInt)
	case name == "sum" && d.item.Within(pipeline.PyNumeric):
		return in.fresh(pipeline.PyInt | pipeline.PyFloat)
	case name == "sum" || len(args) > 1 && c.keyword("key") == nil || len(args) > 2:
		return &data{born: born}
	}
	return in.itemOf(d)
}

func (in *interpreter) rangeOf(args []value) value {
	bounds := []int{0, 0, 1}
	for i, arg := range args[:min(len(args), 3)] {
		n, ok := scalar.Int(arg)
		if !ok || n > 1<<31 || n < -1<<31 {
			in.consume(in.newList("tuple", args...))
			return in.newData("list", pipeline.PyInt)
		}
		bounds[i] = n
	}
	if len(args) == 1 {
		bounds[0], bounds[1] = 0, bounds[0]
	}
	if bounds[2] <= 0 || (bounds[1]-bounds[0])/bounds[2] > MaxUnrolled {
		return in.newData("list", pipeline.PyInt)
	}
	var values []value
	for n := bounds[0]; n < bounds[1]; n += bounds[2] {
		values = append(values, pipeline.Const(int64(n)))
	}
	return in.lazyList(values)
}

func (in *interpreter) lazyList(values []value) *list {
	l := in.newList("tuple", values...)
	l.lazy = true
	return l
}

func (in *interpreter) zip(name string, c *call) value {
	if name == "enumerate" && len(c.values()) > 1 || len(c.keywords) > 0 && c.keyword("strict") == nil {
		return nil
	}
	var parts []*sequence
	zipped := &sequence{known: true}
	length := MaxUnrolled
	for _, arg := range c.positional {
		part := in.iterate(arg.value)
		parts, zipped.rows = append(parts, part), append(zipped.rows, part.rows...)
		zipped.known, length = zipped.known && part.known, min(length, len(part.values))
		zipped.mixed = zipped.mixed || part.mixed || part.rows == nil || name == "enumerate"
	}
	tuple := func(position value, item func(*sequence) value) value {
		var values []value
		if name == "enumerate" {
			values = append(values, position)
		}
		for _, part := range parts {
			values = append(values, item(part))
		}
		return in.newList("tuple", values...)
	}
	for i := 0; zipped.known && i < length; i++ {
		zipped.values = append(zipped.values, tuple(pipeline.Const(int64(i)), func(part *sequence) value { return part.values[i] }))
	}
	if zipped.known {
		pairs := in.lazyList(zipped.values)
		pairs.once = true
		return pairs
	}
	zipped.next = func() value {
		return tuple(in.fresh(pipeline.PyInt), func(part *sequence) value { return part.any(in) })
	}
	return zipped
}
