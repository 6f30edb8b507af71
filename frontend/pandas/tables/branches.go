package tables

import (
	"slices"

	"magicpush/frontend/python/interp"
	"magicpush/frontend/python/scalar"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Carry hands all of a table to the next turn of a loop.
func (tr *Tracker) Carry(content interp.Content) {
	tr.Add(&ops.Output{Name: "a loop", Reads: []pipeline.Required{Everything()}}, tr.Materialize(content.(View)))
}

// Widen stands for a table's content in any turn of a loop.
func (tr *Tracker) Widen(content interp.Content) interp.Content { return tr.OpaqueView(content.(View)) }

// JoinedViews is the content of a table after a branch, given that of each path.
func (tr *Tracker) JoinedViews(values []interp.Value) interp.Value {
	kind := values[0].(View).Kind
	var nodes []*pipeline.Node
	for _, v := range values {
		if v.(View).Kind != kind || kind == Array {
			kind = Other
		}
		nodes = append(nodes, tr.Materialize(v.(View)))
	}
	if kind == Other {
		return View{Kind: Other, Node: tr.OpaqueStep(branchName, nodes...)}
	}
	return ViewOf(tr.Add(&ops.Choice{}, nodes...))
}

// JoinedTables joins tables, some of which may be None, or returns nil.
func (tr *Tracker) JoinedTables(paths []interp.Path) interp.Value {
	joined := &Table{}
	var views []interp.Value
	for _, path := range paths {
		t, ok := path.Result.(*Table)
		switch {
		case scalar.Is(path.Result, nil):
			joined.Optional = true
		case !ok || t.Escaped || t.State.At(path.Time) == nil:
			return nil
		default:
			joined.Optional, t.Used = joined.Optional || t.Optional, true
			if !slices.Contains(joined.TakenFrom, t) {
				joined.TakenFrom = append(joined.TakenFrom, t)
			}
			if content := t.State.At(path.Time); !slices.Contains(views, content) {
				views = append(views, content)
			}
		}
	}
	if len(joined.TakenFrom) == 1 {
		joined.TakenFrom[0].Optional = true
		return joined.TakenFrom[0]
	}
	joined.State = tr.Py.NewCell(tr.JoinedViews(views))
	tr.joined = append(tr.joined, joined)
	return joined
}

// Joined connects each joined table to those that it may be, if anything else still holds them.
func (tr *Tracker) Joined() {
	defer func() { tr.joined = nil }()
	for _, joined := range tr.joined {
		for _, t := range joined.TakenFrom {
			shared := slices.ContainsFunc(tr.joined, func(other *Table) bool { return other != joined && slices.Contains(other.TakenFrom, t) })
			if shared || t.Base != nil || len(t.Twins) > 0 || tr.Holders(t) > 0 {
				joined.Twins, t.Twins = append(joined.Twins, t), append(t.Twins, joined)
			}
		}
	}
}

// branchName names the step that joins what the arms of a branch have made of a table, where no Choice can.
const branchName = "a branch"

// dropJoinsOfLocals removes the joins of a pure function's own tables, which a try around its call has made.
// Their steps have left the plan with the function.
func (tr *Tracker) dropJoinsOfLocals() {
	present := make([]bool, tr.Plan.Size)
	isAbsent := func(input *pipeline.Node) bool { return !present[input.ID] }
	tr.Plan.Nodes = slices.DeleteFunc(tr.Plan.Nodes, func(n *pipeline.Node) bool {
		method, ok := n.Op.(*ops.Method)
		present[n.ID] = !ok || method.Name != branchName || !slices.ContainsFunc(n.Inputs, isAbsent)
		return !present[n.ID]
	})
}
