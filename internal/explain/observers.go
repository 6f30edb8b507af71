package explain

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
)

// observer names a step that sees a table. That of a variable which is an output stands on no line of the script.
func (x *explainer) observer(n *pipeline.Node) string {
	name, isKept := strings.CutPrefix(n.Op.Title(), "the kept name ")
	if !isKept || n.Pos.File != "" {
		return rules.Step(x.makerOf(n))
	} else if files := x.Importers(name); files != "" {
		return "the code in " + files + " that can read " + name
	}
	return n.Op.Title()
}

// makerOf is the apply whose result a Series is, or else the step itself. The Series may stand on a later line.
func (x *explainer) makerOf(n *pipeline.Node) *pipeline.Node {
	if _, isSeries := n.Op.(*ops.ToSeries); !isSeries || len(n.Funcs()) != 1 {
		return n
	}
	for _, r := range x.rounds {
		for _, other := range r.original.Spots {
			if spot, ok := other.Op.(*ops.Spot); ok && slices.ContainsFunc(spot.Runs, func(run ops.SpotRun) bool {
				return slices.Contains(run.Funcs, n.Funcs()[0])
			}) {
				return other
			}
		}
	}
	return n
}

// unreadResult is the step whose table is an output just because nothing reads it, if that is what n stands for.
func (r *round) unreadResult(n *pipeline.Node) *pipeline.Node {
	if n == nil || n.Op == nil {
		return nil
	}
	switch n.Op.(type) {
	case *ops.Output:
		if n.Op.Title() == "a result that nothing reads" && len(n.Inputs) > 0 {
			return n.Inputs[0].Source()
		}
		return nil
	case *ops.Method, *ops.Sink, *ops.Touch, *ops.Reduce, *ops.Rows:
		return nil // these look at their input themselves
	}
	isIt := func(other *pipeline.Node) bool { return other != nil && other.ID == n.ID }
	usesIt := func(e *pipeline.Expr) bool { return e.Any(func(part *pipeline.Expr) bool { return isIt(part.Node) }) }
	if slices.ContainsFunc(r.original.Nodes, func(user *pipeline.Node) bool {
		return slices.ContainsFunc(user.Inputs, isIt) || slices.ContainsFunc(user.Op.Exprs(), usesIt)
	}) {
		return nil
	}
	return n
}

func whyAnOutput(unread *pipeline.Node) string {
	return "nothing reads the result of " + rules.Step(unread) + ", which therefore counts as an output"
}
