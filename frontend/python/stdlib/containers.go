package stdlib

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
)

// This file has the methods of the lists, sets and dicts whose content is followed. Each returns nil for another call.

func listMethod(in *interp.Interpreter, l *interp.List, name string, c *interp.Call) interp.Value {
	if len(c.Keywords)+len(c.Spread) > 0 && name != "sort" {
		return nil
	}
	content, args := in.Items(l), c.Values()
	switch {
	case (name == "append" || name == "add") && len(args) == 1:
		in.Append(l, args[0])
	case (name == "extend" || name == "update") && len(args) == 1:
		in.Extend(l, args[0])
	case name == "copy":
		return in.ListFrom(l.Kind, l)
	case name == "remove" && len(args) == 1 && in.LiteralList(l) && in.LiteralList(in.NewList("tuple", args[0])):
		if i := slices.IndexFunc(content.Values, func(v interp.Value) bool { return interp.EqualToday(v, args[0]) }); i >= 0 {
			in.Set(l.Content, &interp.Items{Values: slices.Delete(slices.Clone(content.Values), i, i+1)})
			break
		}
		return nil
	case in.AsData(l) == nil || slices.ContainsFunc(args, func(v interp.Value) bool { return !in.ConsumeKey(v, l) }):
		return nil
	case name == "index" || name == "count":
		return in.Fresh(pipeline.PyInt)
	case interp.Mutators[name]:
		in.Set(l.Content, &interp.Items{Values: slices.Concat(content.Values, slices.DeleteFunc(args, interp.IsCallable)), Open: true})
		if name == "pop" {
			return in.AnyOf(content.Values)
		}
	default:
		return in.NewData("", 0)
	}
	return scalar.None
}

func dictMethod(in *interp.Interpreter, d *interp.Dict, name string, c *interp.Call) interp.Value {
	content, args := in.Entries(d), c.Values()
	sequenceOf := func(values []interp.Value) interp.Value {
		view := in.NewList("list")
		view.Content.Amend(&interp.Items{Values: values, Open: content.Open})
		view.Shows = d
		return view
	}
	keys := in.KeysOf(d)
	if content.Open {
		keys = slices.Repeat([]interp.Value{in.Fresh(pipeline.PyOther)}, len(keys))
	}
	switch {
	case len(c.Keywords)+len(c.Spread) > 0:
	case name == "get" && len(args) > 0:
		return in.DictItem(d, args[0], append(args, scalar.None)[1])
	case name == "keys":
		return sequenceOf(keys)
	case name == "values":
		return sequenceOf(in.ValuesOf(d))
	case name == "items":
		pairs := make([]interp.Value, len(keys))
		for i, value := range in.ValuesOf(d) {
			pairs[i] = in.NewList("tuple", keys[i], value)
		}
		return sequenceOf(pairs)
	case name == "copy":
		return in.NewDict(content)
	case name == "update" && len(args) == 1 && !d.Escaped:
		if other, ok := args[0].(*interp.Dict); ok && !in.Entries(other).Open {
			for i, key := range in.Entries(other).Keys {
				content = in.WithEntry(content, key, in.Entries(other).Values[i])
			}
			in.Set(d.Content, content)
			return scalar.None
		}
	case name == "setdefault" && len(args) == 2 && !d.Escaped:
		changed := in.WithEntry(&interp.Entries{Keys: content.Keys, Values: content.Values, Open: true}, args[0], args[1])
		in.Set(d.Content, changed)
		return in.AnyOf(changed.Values)
	}
	return nil
}
