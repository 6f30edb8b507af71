package ops

import (
	"slices"

	"magicpush/pipeline"
)

// keepColumnAxis keeps a column of the right table beside its keys. Without one, the result would take the name of the
// left table's column axis, which a print shows.
func (j *Join) keepColumnAxis(n *pipeline.Node, right *pipeline.Required) {
	others := slices.DeleteFunc(n.Inputs[pipeline.Right].Schema.Names(), j.Shared)
	isKept := func(name pipeline.Name) bool { return right.Of(name).Use != 0 }
	if len(others) > 0 && !slices.ContainsFunc(others, isKept) &&
		mayNameColumnAxis(n.Inputs[pipeline.Left], map[*pipeline.Node]bool{}) {
		right.Add(others[0], pipeline.Seen{Use: pipeline.UsePresence, By: n})
	}
}

func mayNameColumnAxis(n *pipeline.Node, visited map[*pipeline.Node]bool) bool {
	if visited[n] {
		return false
	}
	visited[n] = true
	switch op := n.Op.(type) {
	case *Pivot, *Unstack:
		return true
	case *Method:
		if !op.Passes {
			return true
		}
	}
	return slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return mayNameColumnAxis(input, visited) })
}
