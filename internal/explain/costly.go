package explain

import (
	"cmp"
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
	return repeats || isHeavy || len(n.Funcs()) > 0 || n.Op.Title() == loopsOverGroups ||
		r.scale.Seconds(n) > costlyShare*r.scale.Total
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
		item.why(x.whyNoFaster(item, steps))
	}
	below := descendants(first.original, steps)
	for _, stop := range slices.SortedStableFunc(slices.Values(first.Stops), func(a, b rules.Block) int {
		return a.At.ID - b.At.ID // the filter that comes nearest
	}) {
		if stop.Kind != rules.UnusedColumns && stop.At.ID < len(below) && below[stop.At.ID] && !reachesSource(stop) &&
			!slices.ContainsFunc(steps, func(n *pipeline.Node) bool { return n.ID == stop.Node.ID }) {
			why := ": it stops " + stopPlace(stop)
			if keyOfStep(stop.At) == keyOfStep(item.node) || keyOfStep(stop.At.Source()) == keyOfStep(item.node) {
				why = ": " + x.blockOf(first, stop).Text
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
func (x *explainer) whyNoFaster(item *Item, steps []*pipeline.Node) string {
	const cannot = "it cannot be rewritten, since "
	if slices.ContainsFunc(steps, func(n *pipeline.Node) bool {
		return slices.ContainsFunc(rules.Kinds(), func(info *rules.Info) bool { return x.Ignores(info.Kind, n) })
	}) {
		return "stays, and a `# magicpush: ignore` comment or an option rules out changes to it"
	}
	if isRowLoop(item.Subject) {
		if loop, ok := item.node.Op.(*ops.RowLoop); ok && loop.Why != "" {
			return cannot + loop.Why
		}
		return "it runs Python for each row, " + noFasterForm
	}
	if item.Subject == loopsOverGroups {
		return "it runs Python for each group, " + noFasterForm
	}
	callsPython, repeated := false, ""
	for _, n := range steps {
		switch op := n.Op.(type) {
		case *ops.Repeat:
			repeated = "it repeats its work"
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
			repeated = cmp.Or(repeated, "it works value by value")
		case *ops.Output:
			if cost.IsWriter(op.Name) {
				return "it writes an output, which must stay the same byte for byte"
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
	switch own := ownStep(item, steps); {
	case callsPython:
		return "it runs Python for each row or group, " + noFasterForm
	case repeated != "":
		return repeated + ", " + noFasterForm
	case own != nil && isUnmodelled(own):
		return "magicpush knows no faster form of " + rules.Step(own) + ", which is taken to need every row"
	case own != nil && worksOnColumns(own):
		return "pandas does this on whole columns already, so only fewer rows or columns would make it faster"
	}
	return "magicpush knows no faster form of it that gives exactly the same"
}

const noFasterForm = "and no faster form is both exact and worth its edit here"

// ownStep is the step of a line that its item is named after, or else the first that does work. It may be nil.
func ownStep(item *Item, steps []*pipeline.Node) *pipeline.Node {
	for _, fits := range []func(*pipeline.Node) bool{
		func(n *pipeline.Node) bool { return subjectOf(n) == item.Subject },
		func(n *pipeline.Node) bool { return slices.Contains(strings.Split(subjectOf(n), "."), item.Subject) },
		func(n *pipeline.Node) bool { return isUnmodelled(n) && !strings.Contains(n.Op.Title(), " ") },
		func(n *pipeline.Node) bool { return worksOnColumns(n) && n.Op.Cost() > 0 },
	} {
		if i := slices.IndexFunc(steps, fits); i >= 0 {
			return steps[i]
		}
	}
	return nil
}

// worksOnColumns is true of a modelled step of pandas that calls none of the script's functions.
func worksOnColumns(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Method, *ops.Output, *ops.Sink, *ops.Touch, *ops.Slot, *ops.Rows:
		return false
	}
	return len(n.Funcs()) == 0
}
