package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pandas/rowloops"
	"magicpush/frontend/pandas/tables"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/frontend/python/interp"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func init() {
	for _, helper := range pycode.ApplyRows {
		helperCalls[helper] = asMethod("apply", interp.Argument{Name: "axis", Value: pipeline.Const(int64(1))})
	}
	for _, helper := range pycode.IterRows {
		helperCalls[helper] = asMethod("iterrows")
	}
}

// asMethod models a helper that gives what a method of its first argument does.
func asMethod(name string, implied ...interp.Argument) func(*analyzer, *interp.Call) interp.Value {
	return func(an *analyzer, c *interp.Call) interp.Value {
		t, ok := c.First().(*tables.Table)
		if !ok || len(c.Positional) == 0 {
			return nil
		}
		rest := &interp.Call{Node: c.Node, Positional: c.Positional[1:], Keywords: slices.Concat(implied, c.Keywords)}
		return an.Py.Invoke(an.tableAttribute(t, name, nil), rest)
	}
}

// noteReceiver records the table on which a method that may loop over rows is called.
func (an *analyzer) noteReceiver(v tables.View, name string, c *interp.Call) {
	if c.Node != nil && words.In(name, "apply agg aggregate iterrows") {
		an.receivers[c.Node] = append(an.receivers[c.Node], v)
	}
}

// addRowLoops gives the plan a step for each piece of the script's source that loops over rows.
func (an *analyzer) addRowLoops() {
	facts := rowloops.Facts{
		IsSeriesAttribute: func(name string) bool { return seriesAPI[name] || addedAPI[name] || strings.HasPrefix(name, "_") },
		IsKept:            func(name string) bool { return an.KeepAll || slices.Contains(an.Keep, name) },
		IsFrame: func(call *python.Call) bool {
			return an.receivers[call] != nil && !slices.ContainsFunc(an.receivers[call], func(v tables.View) bool { return v.Kind != tables.Frame })
		},
		Library:  func(e python.Expr) string { name, _ := an.Py.LibraryName(e); return name },
		Imported: an.Py.DefinitionOf,
	}
	for _, definition := range an.helpers {
		facts.Skipped = append(facts.Skipped, definition)
	}
	loops := rowloops.Find(an.Doc, facts)
	uses := map[ops.LoopForm]pycode.RowUse{}
	for _, loop := range loops {
		if loop.Why == "" {
			uses[loop.Form] |= loop.Use
		}
	}
	for _, loop := range loops {
		op, call := &ops.RowLoop{Form: loop.Form, Why: loop.Why}, loop.Node.(*python.Call)
		for _, v := range an.receivers[call] {
			if slices.Contains(an.Plan.Nodes, v.Node) {
				op.Over = append(op.Over, v.Node)
			}
		}
		variants := map[ops.LoopForm][]*pycode.Helper{ops.ApplyLoop: pycode.ApplyRows, ops.IterrowsLoop: pycode.IterRows}[loop.Form]
		method := call.Func.(*python.Attribute)
		n := an.Plan.Add(op)
		n.Pos = pipeline.Position(an.Doc.Position(method.End - len(method.Attr)))
		n.Origin = &edit.HelpedMethod{Call: call, Helper: an.variant(variants, int(loop.Use), int(uses[loop.Form])), Implied: loop.Axis}
	}
}

// variant picks a helper that the script has and that allows for one loop's use, or else that for the use of all.
func (an *analyzer) variant(variants []*pycode.Helper, own, all int) *pycode.Helper {
	for use, helper := range variants {
		if an.helpers[helper] != nil && own&^use == 0 {
			return helper
		}
	}
	return variants[all]
}
