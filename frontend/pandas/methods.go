package pandas

import (
	"slices"

	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

var urlParts = words.Of("scheme netloc path params query fragment")

// plainMethod calls a method of a scalar or of a plain container.
func (in *interpreter) plainMethod(receiver value, name string, c *call) value {
	single, isScalar := receiver.(*pipeline.Expr)
	d, _ := receiver.(*data)
	if name == "format" || name == "join" {
		for i, arg := range c.positional {
			if _, isTable := arg.value.(*table); isTable && name == "format" {
				c.positional[i].value = in.text(arg.value, "str")
			}
		}
	}
	pyTypes, isKnown := scalar.MethodTypes[name]
	if mutators[name] && !isScalar && name != "partition" {
		for _, v := range c.values() {
			in.changeData(d, v)
		}
		in.changeData(d, nil)
		return in.itemOf(d)
	}
	if !isKnown && !containerMethods[name] || isScalar && single.PyTypes&pipeline.PyOther != 0 && in.udf == nil && !isKnown && name != "split" {
		c.positional = append(c.positional, argument{value: receiver})
		return in.callUnknown("."+name, c)
	}
	if slices.ContainsFunc(c.values(), func(v value) bool { return !in.consumeKey(v, in.newData("list", 0)) }) {
		in.runUnknown("." + name)
	}
	if !isKnown {
		in.mayFail(in.fresh(pipeline.PyOther))
		return in.containerMethod(receiver, d, name, c)
	}
	if name == "replace" && (isScalar && single.PyTypes.Within(pipeline.PyText|pipeline.PyMissing) || len(c.positional) >= 2) {
		pyTypes = pipeline.PyText
	}
	if isScalar && single.PyTypes&pipeline.PyTime != 0 && single.PyTypes&pipeline.PyNaN != 0 && pyTypes != pipeline.PyBool {
		pyTypes |= pipeline.PyNaN
	}
	e := in.application(pipeline.Python, "."+name, pyTypes, receiver, c)
	if e == nil {
		return in.unmodelled(pyTypes)
	}
	if text, ok := e.Args[0].Text(); ok {
		if folded := scalar.FoldMethod(text, name, e); folded != nil {
			return folded
		}
	}
	in.mayFail(e)
	return e
}

// application is a call as an expression, or nil if an argument cannot be one.
func (in *interpreter) application(form pipeline.Form, name string, pyTypes pipeline.PyTypes, receiver value, c *call) *pipeline.Expr {
	e := pipeline.Expr{Form: form, Name: name, PyTypes: pyTypes}
	if receiver != nil {
		e.Args = append(e.Args, in.toExpr(receiver))
	}
	for _, arg := range slices.Concat(c.positional, c.keywords) {
		e.Args = append(e.Args, in.spelt(arg))
	}
	for _, arg := range c.keywords {
		e.Keywords = append(e.Keywords, arg.name)
	}
	if slices.Contains(e.Args, nil) || len(c.spread) > 0 {
		return nil
	}
	return pipeline.New(e)
}

var containerMethods = words.Of(`split rsplit splitlines partition rpartition get keys values items copy union intersection difference
	issubset issuperset isdisjoint search match fullmatch findall finditer group groups groupdict span tolist most_common`)

func (in *interpreter) containerMethod(receiver value, d *data, name string, c *call) value {
	if d == nil {
		d = &data{born: -1}
	}
	switch name {
	case "split", "rsplit", "splitlines", "partition", "rpartition":
		if e := in.application(pipeline.Python, "."+name, pipeline.PyList, receiver, c); e != nil {
			if text, ok := e.Args[0].Text(); ok && scalar.FoldMethod(text, name, e) != nil {
				return in.newList("list", asValues(scalar.FoldMethod(text, name, e).Args)...)
			}
		}
		if d.kind != "pattern" {
			return in.newData("list", pipeline.PyText)
		}
	case "search", "match", "fullmatch":
		return &data{kind: "match", born: in.now(), item: d.item}
	case "findall":
		if d.kind == "pattern" && d.item&pipeline.PyOther == 0 {
			return in.newData("list", pipeline.PyText)
		}
		return in.newData("list", 0)
	case "group":
		if d.kind == "match" && len(c.positional) == 0 || d.kind == "match" && len(c.positional) == 1 && (scalar.Is(c.positional[0].value, int64(0)) || d.item&^pipeline.PyOther == pipeline.PyText) {
			return in.fresh(pipeline.PyText)
		}
		if len(c.positional) == 1 {
			return in.fresh(pipeline.PyText | pipeline.PyNone)
		}
	case "get":
		if d.kind == "dict" && len(c.positional) > 0 {
			return in.decided(in.join(in.now(), []outcome{
				{time: in.now(), condition: in.fresh(pipeline.PyBool), result: in.itemOf(d)}, {time: in.now(), result: append(c.values(), scalar.None)[1]},
			}))
		}
	case "issubset", "issuperset", "isdisjoint":
		return in.fresh(pipeline.PyBool)
	case "copy", "tolist":
		return &data{kind: d.kind, item: d.item, inner: d.inner, born: d.born}
	}
	result := &data{born: d.born, whole: d}
	for _, v := range c.values() {
		result.born = min(result.born, in.lend(v)) // a default may come back
	}
	return result
}
