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
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// loopHelpers holds the helpers for each form of loop, by the use that they allow for.
var loopHelpers = map[ops.LoopForm][]*pycode.Helper{
	ops.ApplyLoop: pycode.ApplyRows, ops.IterrowsLoop: pycode.IterRows, ops.IndexLoop: pycode.CellReaders,
	ops.SpreadLoop: {pycode.Spread},
}

func init() {
	for form, model := range map[ops.LoopForm]func(*analyzer, *interp.Call) interp.Value{
		ops.ApplyLoop: asMethod("apply", &interp.Call{Keywords: []interp.Argument{{Name: "axis",
			Value: pipeline.Const(int64(1))}}}),
		ops.IterrowsLoop: asMethod("iterrows", &interp.Call{}),
		ops.IndexLoop:    readsCells,
		ops.SpreadLoop:   asMethod("apply", interp.CallWith(interp.Library("pandas.Series"))),
	} {
		for _, helper := range loopHelpers[form] {
			helperCalls[helper] = model
		}
	}
}

// asMethod models a helper that gives what a method of its first argument does.
func asMethod(name string, implied *interp.Call) func(*analyzer, *interp.Call) interp.Value {
	return func(an *analyzer, c *interp.Call) interp.Value {
		t, ok := c.First().(*tables.Table)
		if !ok || len(c.Positional) == 0 {
			return nil
		}
		return an.Py.Invoke(an.tableAttribute(t, name, nil), &interp.Call{
			Node: c.Node, Positional: slices.Concat(c.Positional[1:], implied.Positional),
			Keywords: slices.Concat(implied.Keywords, c.Keywords),
		})
	}
}

// readsCells models cell_reader, which stands for a frame while that does not change.
func readsCells(an *analyzer, c *interp.Call) interp.Value {
	t, ok := c.First().(*tables.Table)
	if !ok || an.RefreshView(t).Kind != tables.Frame {
		return c.First()
	}
	return an.TableOf(&ops.Copy{}, an.NodeOf(t))
}

// noteReceiver records the table of a call or a subscript that may be part of a loop over rows.
func (an *analyzer) noteReceiver(code python.Node, of interp.Value) {
	if x, ok := of.(*indexer); ok {
		of = x.of
	}
	if t, ok := of.(*tables.Table); ok && an.CachedView(t).Node != nil {
		an.receivers[code] = append(an.receivers[code], an.CachedView(t))
	}
}

func (an *analyzer) rowFacts() rowloops.Facts {
	facts := rowloops.Facts{
		IsSeriesAttribute: func(name string) bool {
			return seriesAPI[name] || addedAPI[name] || strings.HasPrefix(name, "_")
		},
		IsFrameAttribute: isAttribute,
		IsKept:           func(name string) bool { return an.KeepAll || slices.Contains(an.Keep, name) },
		IsFrame: func(code python.Node) bool {
			views := an.receivers[code]
			return views != nil && !slices.ContainsFunc(views, func(v tables.View) bool {
				return v.Kind != tables.Frame
			})
		},
		Library: func(e python.Expr) string {
			if name, ok := an.Py.LibraryName(e); ok {
				return name
			}
			return ""
		},
		Imported: an.Py.DefinitionOf,
	}
	for _, definition := range an.helpers {
		facts.Skipped = append(facts.Skipped, definition)
	}
	return facts
}

// addRowLoops gives the plan a step for each piece of the script's source that loops over rows.
func (an *analyzer) addRowLoops() {
	loops, steps := rowloops.Find(an.Doc, an.rowFacts()), an.Plan.ByID()
	for _, loop := range loops {
		op := &ops.RowLoop{Form: loop.Form, Why: loop.Why}
		n, helper := an.Plan.Add(op), loopHelpers[loop.Form][loop.Use]
		at, code := loop.Node.Range().Start, loop.Node
		if call, ok := loop.Node.(*python.Call); ok {
			method := call.Func.(*python.Attribute)
			n.Origin, at = &edit.HelpedMethod{Call: call, Helper: helper, Implied: loop.Implied},
				method.End-len(method.Attr)
		} else {
			n.Origin, code = &edit.IndexLoop{Loop: loop.Node, Frames: loop.Frames, Helper: helper}, loop.LookUps[0]
		}
		n.Pos = pipeline.Position(an.Doc.Position(at))
		for _, v := range an.receivers[code] {
			if v.Node.ID < len(steps) && steps[v.Node.ID] == v.Node { // a trial run of a loop leaves none
				op.Over = pipeline.Union(op.Over, v.Node)
			}
		}
	}
}
