package pandas

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// describeCall leaves a site for the rules that respell a call on groups, which has just given result.
func (g *groups) describeCall(an *analyzer, name string, c *interp.Call, result interp.Value) {
	t, isTable := result.(*tables.Table)
	if an.CopiesConstants {
		return // a plan keeps its functions
	}
	if !isTable || c.Node == nil || len(c.Spread) > 0 || !an.Py.Editable() || an.Py.InClassBody() || an.Py.InDialect() {
		return
	}
	if method, ok := c.Node.Func.(*python.Attribute); !ok || method.Attr != name || !g.direct {
		return
	}
	site := &edit.GroupCall{Call: c.Node, Narrowed: g.selected != nil && !g.single, KeyList: g.keyList}
	if site.Method = name; name == "aggregate" {
		site.Method = "agg"
	}
	made := an.CachedView(t)
	if _, ok := made.Node.Op.(*ops.Aggregate); ok && name != "transform" && made.Kind != tables.Other {
		site.Result = made.Node
	}
	call := grouped.Call{
		Py: an.Py, Code: c.Node, Grouping: g.Grouping, Modelled: g.modelled, Labelled: g.labelled,
		Schema: g.node.Schema, Selected: g.selected, Single: g.single, IsAttribute: isAttribute,
		NamesKeys: g.namesKeys, NamesColumn: g.namesColumn,
	}
	site.ListsUnobserved = call.MayListUnobserved()
	switch site.Method {
	case "agg":
		for i, output := range g.wantedBy(an, c) {
			call.Given = append(call.Given, grouped.Given{Function: output.function, Input: output.input})
			if site.Result != nil && site.Result.Op.(*ops.Aggregate).Method == "agg" {
				call.Given[i].Func = site.Result.Op.(*ops.Aggregate).Outputs[i].Func
			}
		}
	case "apply", "transform", "filter":
		if len(c.Positional) > 0 {
			call.Given = []grouped.Given{{Function: c.Positional[0].Value, Func: an.lastGroupFunc}}
		}
	}
	if slot := made.Node.Inputs; len(slot) > 0 && slot[0] != g.node && g.keyNames == nil {
		site.Slot = slot[0]
	}
	found := call.Describe(site.Method)
	site.Functions, site.Arguments, site.Test, site.Split = found.Functions, found.Arguments, found.Test, found.Split
	site.Transform = found.Transform
	an.WhenChangesAreKnown(t, func(changed bool) { site.Changed = changed })
	if len(site.Functions) > 0 {
		an.Add(&ops.Touch{}, g.node).Origin = site
	}
	if aggregate := call.OfEveryColumn(site.Method); aggregate != "" {
		whole := *site
		whole.Method, whole.Functions = aggregate, nil
		an.ofEveryColumn = &wholeAggregate{t, g, &whole}
	}
}

// wholeAggregate is the latest call that has aggregated every column of some groups.
type wholeAggregate struct {
	result *tables.Table
	groups *groups
	site   *edit.GroupCall
}

// describeSelection leaves a site where a column is taken straight from such a call.
func (an *analyzer) describeSelection(t *tables.Table, index interp.Argument, code *python.Subscript) {
	whole := an.ofEveryColumn
	name, isLabel := tables.Label(index.Value)
	if whole == nil || whole.result != t || code == nil || code.Value != python.Expr(whole.site.Call) || !isLabel {
		return
	}
	_, isLiteral := code.Index.(*python.Constant)
	if g := whole.groups; (isLiteral || python.IsDotted(code.Index)) && !slices.Contains(g.keys.Names(), name) {
		whole.site.Selection, whole.site.Selected = code, &pipeline.Type{}
		if isLiteral {
			*whole.site.Selected = g.node.Schema.Type(name)
		}
		an.Add(&ops.Touch{}, g.node).Origin = whole.site
	}
}

// pipe hands the groups to a function that can be followed, or returns nil.
func (g *groups) pipe(an *analyzer, c *interp.Call) interp.Value {
	function, rest := c.FirstArgument("")
	if _, isHelper := function.Value.(*helperFunction); !isHelper && !interp.IsCallable(function.Value) {
		return nil
	}
	piped := &interp.Call{Positional: slices.Insert(slices.Clone(rest.Positional), 0, interp.Argument{Value: g})}
	piped.Keywords = rest.Keywords
	if helper, ok := function.Value.(*helperFunction); ok {
		piped.Node = c.Node
		return helper.call(an, piped)
	}
	return an.Py.Invoke(function.Value, piped)
}

// modelledFunction is a function that a helper makes, as a value of the script.
type modelledFunction struct {
	run func(*interp.Call) interp.Value
	// holds is what it calls.
	holds []interp.Value
}

func (f *modelledFunction) Parts() []interp.Value { return f.holds }

func (f *modelledFunction) call(_ *analyzer, c *interp.Call) interp.Value { return f.run(c) }

func asFunction(run func(*interp.Call) interp.Value, holds ...interp.Value) interp.Value {
	return &interp.BoundFunction{Function: &modelledFunction{run, holds}}
}

// each is what the helpers compute of one group. It takes the Series, how to aggregate it, and the options of that.
func (an *analyzer) each(c *interp.Call) interp.Value {
	if len(c.Positional) < 2 || len(c.Spread) > 0 {
		return an.Py.CallUnknown("each", c)
	}
	of, step := c.First(), c.Positional[1].Value
	switch how := interp.OptionalText(step); {
	case interp.IsCallable(step):
		return an.Py.Invoke(step, interp.CallWith(of))
	case how == "group":
		return of
	case how == "size":
		return an.Py.Invoke(interp.Library("builtins.len"), interp.CallWith(of))
	case !interp.IsTable(of):
	case how == "first" || how == "last":
		position := pipeline.Const(map[string]int64{"first": 0, "last": -1}[how])
		return an.Py.Subscript(an.Attribute(of, "iloc", nil), interp.Argument{Value: position}, nil)
	case how != "" && words.In(how, grouped.Methods):
		return an.Py.Invoke(an.Attribute(of, how, nil), &interp.Call{Positional: c.Positional[2:], Keywords: c.Keywords})
	}
	return an.Py.CallUnknown("each", c)
}

func (an *analyzer) builtinIfExact(c *interp.Call) interp.Value {
	args := c.Values()
	if _, ok := c.First().(*groups); !ok || len(args) != 2 || interp.OptionalText(args[1]) == "" {
		return nil
	}
	return asFunction(func(group *interp.Call) interp.Value { return an.each(interp.CallWith(group.First(), args[1])) })
}

// transformInParts is transform with a function that takes each.
func (an *analyzer) transformInParts(c *interp.Call) interp.Value {
	g, ok := c.First().(*groups)
	if !ok || len(c.Positional) != 2 || len(c.Keywords) > 0 {
		return nil
	}
	function := c.Positional[1].Value
	transform := interp.CallWith(asFunction(func(group *interp.Call) interp.Value {
		return an.Py.Invoke(function, interp.CallWith(group.First(), asFunction(an.each)))
	}, function))
	transform.Node = c.Node
	return an.callGroups(g, "transform", transform)
}

// applyInParts is apply with the function that the two stages make up.
func (an *analyzer) applyInParts(c *interp.Call) interp.Value {
	g, ok := c.First().(*groups)
	if !ok || len(c.Positional) != 2 {
		return nil
	}
	stages := c.Positional[1].Value
	whole := asFunction(func(group *interp.Call) interp.Value {
		returned := an.Py.Invoke(stages, interp.CallWith(group.First(), asFunction(an.each)))
		parts, _ := an.Py.KnownItems(returned)
		if len(parts) == 0 {
			return an.Py.CallUnknown("apply_in_parts", interp.CallWith(returned, group.First()))
		}
		result := an.Py.Invoke(parts[0], interp.CallWith(parts[1:]...))
		if _, isRecord := result.(*interp.Dict); isRecord {
			return an.Py.Invoke(interp.Library("pandas.Series"), interp.CallWith(result))
		}
		return result
	}, stages)
	apply := interp.CallWith(whole)
	apply.Node, apply.Keywords = c.Node, c.Keywords
	return an.callGroups(g, "apply", apply)
}

func init() {
	for _, helper := range pycode.BuiltinsIfExact[1:] {
		helperCalls[helper] = (*analyzer).builtinIfExact
	}
	for _, helper := range pycode.ApplyInParts[pycode.PartsToRecord:] {
		helperCalls[helper] = (*analyzer).applyInParts
	}
	helperCalls[pycode.TransformInParts] = (*analyzer).transformInParts
}
