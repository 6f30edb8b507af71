package explain

import (
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
	"magicpush/search/rules"
)

// costlyShare is the part of the estimated time from which a step of any kind has an item.
const costlyShare = 0.05

// isCostly is true of a step that runs Python for each row or group, merges, groups, sorts or reshapes, or is slow.
func (r *round) isCostly(n *pipeline.Node) bool {
	if _, isSlot := n.Op.(*ops.Slot); isSlot {
		return false
	}
	_, repeats := n.Op.(*ops.Repeat)
	isHeavy := !n.Is(pipeline.Evaluates) && n.Op.Cost() >= pipeline.CostReshape
	return repeats || isHeavy || len(n.Funcs()) > 0 || r.scale.Seconds(n) > costlyShare*r.scale.Total
}

// addSpared tells each costly step of the change by which it gets fewer rows.
func (x *explainer) addSpared(r *round, d *rules.Decision) {
	for _, n := range d.Spares {
		if item := x.byKey[keyOfStep(n)]; item != nil && keyOfStep(n) != keyOfStep(d.Node) && item.Subject != filter {
			text := "gets fewer rows, for " + rules.Step(d.Node)
			if d.Kind == rules.EngineRegion {
				text = d.Kind.Info().Outcome(d)
			} else if _, isAdded := r.added[d.Node]; isAdded {
				text = "gets fewer rows, for a filter of an earlier round"
			}
			if !slices.ContainsFunc(item.Changes, func(c Change) bool { return c.Text == text }) {
				item.change(Change{Code: d.Kind, Impact: r.scale.Of(d).Impact, Text: text, Round: r.number})
			}
		}
	}
}

// explainCostly says why a costly step is not made faster, and why it gets no fewer rows.
func (x *explainer) explainCostly(item *Item) {
	first := x.rounds[0]
	steps := slices.DeleteFunc(slices.Concat(first.original.Spots, first.original.Nodes), func(n *pipeline.Node) bool {
		return keyOfStep(n) != keyOfStep(item.node)
	})
	if len(item.Blocks) == 0 {
		item.why(x.whyNoFaster(steps))
	}
	below := descendants(first.original, steps)
	for _, stop := range slices.SortedStableFunc(slices.Values(first.Stops), func(a, b rules.Block) int {
		return a.At.ID - b.At.ID // the filter that comes nearest
	}) {
		if stop.Kind != rules.UnusedColumns && stop.At.ID < len(below) && below[stop.At.ID] && !reachesSource(stop) &&
			!slices.ContainsFunc(steps, func(n *pipeline.Node) bool { return n.ID == stop.Node.ID }) {
			why := ": it stops " + stopPlace(stop)
			if keyOfStep(stop.At) == keyOfStep(item.node) || keyOfStep(stop.At.Source()) == keyOfStep(item.node) {
				why = "; its own entry says why"
			}
			item.why(rules.Step(stop.Node) + " cannot run before it" + why)
			return
		}
	}
}

// descendants marks, by ID, some steps and all that take their rows.
func descendants(plan *pipeline.Plan, steps []*pipeline.Node) []bool {
	below := make([]bool, plan.Size)
	for _, n := range steps {
		below[n.ID] = !n.Is(pipeline.HoldsFilter)
	}
	for _, n := range plan.Nodes {
		below[n.ID] = below[n.ID] || slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool {
			return below[input.ID]
		})
	}
	return below
}

// whyNoFaster is the reason for the steps of one line.
func (x *explainer) whyNoFaster(steps []*pipeline.Node) string {
	const cannot = "it cannot be rewritten, since "
	callsPython, unmodelled := false, ""
	for _, n := range steps {
		if slices.ContainsFunc(rules.Kinds(), func(info *rules.Info) bool { return x.Ignores(info.Kind, n) }) {
			return "stays, and a `# magicpush: ignore` comment or an option rules out changes to it"
		}
		switch op := n.Op.(type) {
		case *ops.RowLoop:
			if op.Why != "" {
				return cannot + op.Why
			}
			callsPython = true
		case *ops.Spot:
			if op.Obstacle != "" && !op.OfRows {
				return "it must run once for each row, since " + op.Obstacle
			}
			callsPython = callsPython || op.Steps[0] == "apply"
		case *ops.Output:
			if cost.IsWriter(op.Name) {
				return "it writes an output, which must stay the same byte for byte"
			}
		case *ops.Method:
			if !strings.Contains(op.Name, " ") {
				unmodelled = rules.Step(n)
			}
		}
		if call := ops.GroupCallOf(n); call != nil {
			for _, f := range call.Functions {
				if !f.Fast && f.Stays != "" {
					return "it calls " + f.Name + " for each group; " + cannot + f.Stays
				}
			}
		}
		callsPython = callsPython || len(n.Funcs()) > 0
	}
	switch {
	case callsPython:
		return "it runs Python for each row or group, and no faster form is both exact and worth its edit here"
	case unmodelled != "":
		return "magicpush knows no faster form of " + unmodelled + ", which is taken to need every row"
	}
	return "pandas does this on whole columns already, so only fewer rows or columns would make it faster"
}
