package stdlib

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// plainMethod calls a method of a scalar or of a plain container.
func plainMethod(in *interp.Interpreter, receiver interp.Value, name string, c *interp.Call) interp.Value {
	single, isScalar := receiver.(*pipeline.Expr)
	d, _ := receiver.(*interp.Data)
	if name == "get" && d != nil && len(c.Keywords) == 0 {
		if field := d.Field(c.Values()...); field != nil {
			return field
		}
	}
	if name == "format" || name == "join" {
		for i, arg := range c.Positional {
			if interp.IsTable(arg.Value) && name == "format" {
				c.Positional[i].Value = in.Text(arg.Value, "str")
			}
		}
	}
	pyTypes, isKnown := scalar.MethodTypes[name]
	if interp.Mutators[name] && !isScalar && name != "partition" {
		for _, v := range c.Values() {
			in.ChangeData(d, v)
		}
		in.ChangeData(d, nil)
		return in.ItemOf(d)
	}
	mayBeAnything := isScalar && single.PyTypes&pipeline.PyOther != 0 && in.Callback() == nil
	if !isKnown && (!containerMethods[name] || mayBeAnything && name != "split") {
		c.Positional = append(c.Positional, interp.Argument{Value: receiver})
		return in.CallUnknown("."+name, c)
	}
	if slices.ContainsFunc(c.Values(), func(v interp.Value) bool { return !in.ConsumeKey(v, in.NewData("list", 0)) }) {
		in.RunUnknown("." + name)
	}
	if !isKnown {
		in.MayFail(in.Fresh(pipeline.PyOther))
		return containerMethod(in, receiver, d, name, c)
	}
	if name == "replace" && (isScalar && single.PyTypes.Within(pipeline.PyText|pipeline.PyMissing) || len(c.Positional) >= 2) {
		pyTypes = pipeline.PyText
	}
	if isScalar && single.PyTypes&pipeline.PyTime != 0 && single.PyTypes&pipeline.PyNaN != 0 && pyTypes != pipeline.PyBool {
		pyTypes |= pipeline.PyNaN
	}
	e := in.Application(pipeline.Python, "."+name, pyTypes, receiver, c)
	if e == nil {
		return in.Unmodelled(pyTypes)
	}
	if text, ok := e.Args[0].Text(); ok {
		if folded := scalar.FoldMethod(text, name, e); folded != nil {
			return folded
		}
	}
	in.MayFail(e)
	return e
}

var containerMethods = words.Of(`split rsplit splitlines partition rpartition get keys values items copy union intersection difference
	issubset issuperset isdisjoint search match fullmatch findall finditer group groups groupdict span tolist most_common`)

func containerMethod(in *interp.Interpreter, receiver interp.Value, d *interp.Data, name string, c *interp.Call) interp.Value {
	if d == nil {
		d = &interp.Data{Born: -1}
	}
	switch name {
	case "split", "rsplit", "splitlines", "partition", "rpartition":
		if e := in.Application(pipeline.Python, "."+name, pipeline.PyList, receiver, c); e != nil {
			if text, ok := e.Args[0].Text(); ok && scalar.FoldMethod(text, name, e) != nil {
				return in.NewList("list", interp.AsValues(scalar.FoldMethod(text, name, e).Args)...)
			}
		}
		if d.Kind != "pattern" {
			return in.NewData("list", pipeline.PyText)
		}
	case "search", "match", "fullmatch":
		return &interp.Data{Kind: "match", Born: in.Now(), Item: d.Item}
	case "findall":
		if d.Kind == "pattern" && d.Item&pipeline.PyOther == 0 {
			return in.NewData("list", pipeline.PyText)
		}
		return in.NewData("list", 0)
	case "group":
		takesPart := len(c.Positional) == 1 && (scalar.Is(c.Positional[0].Value, int64(0)) || d.Item&^pipeline.PyOther == pipeline.PyText)
		if d.Kind == "match" && (len(c.Positional) == 0 || takesPart) {
			return in.Fresh(pipeline.PyText)
		}
		if len(c.Positional) == 1 {
			return in.Fresh(pipeline.PyText | pipeline.PyNone)
		}
	case "get":
		if d.Kind == "dict" && len(c.Positional) > 0 {
			return in.Resolve(in.Join(in.Now(), []interp.Path{
				{Time: in.Now(), Condition: in.Fresh(pipeline.PyBool), Result: in.ItemOf(d)}, {Time: in.Now(), Result: append(c.Values(), scalar.None)[1]},
			}))
		}
	case "issubset", "issuperset", "isdisjoint":
		return in.Fresh(pipeline.PyBool)
	case "copy", "tolist":
		if name == "tolist" && d.Each.Within(pipeline.PyText|pipeline.PyMissing|pipeline.PyNumeric) {
			return in.NewData("list", d.Each)
		}
		return &interp.Data{Kind: d.Kind, Item: d.Item, Inner: d.Inner, Born: d.Born}
	}
	result := &interp.Data{Born: d.Born, Whole: d}
	for _, v := range c.Values() {
		result.Born = min(result.Born, in.Lend(v)) // a default may come back
	}
	return result
}
