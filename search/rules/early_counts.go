package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// EarlyCount is a count of rows that keeps a filter from moving.
const EarlyCount Kind = "early-count"

// earlyCounts takes a count of rows above the steps that leave it as it is, so that a filter can go above them too.
var earlyCounts = Rule{Propose: countEarly, Reports: []*Info{{
	Kind: EarlyCount, Short: "A count of rows keeps a filter from moving",
	Full:    "The steps above this count keep every row. It can be taken before them, and a later filter can then follow it.",
	Summary: [3]string{"took", "row count", " earlier"},
	Finding: always("these rows could be counted earlier, which would let a filter move"),
	Outcome: always("now counted before the filter"),
}}}

// countSource is the source of a count that can be replaced by a variable.
type countSource interface {
	// CanCountAt reports whether the variable can be set at a slot.
	CanCountAt(slot *pipeline.Node) bool
}

func countEarly(a *Analysis) {
	var counts []*pipeline.Node
	for _, n := range a.Plan.Nodes {
		if _, ok := n.Origin.(countSource); ok && !n.Frozen && !a.Skips(EarlyCount, n) &&
			len(countingSlots(n)) > 0 && !decidesRows(a.Plan, n) {
			counts = append(counts, n)
		}
	}
	if counts == nil || !a.EditsText {
		return
	}
	// A count moves only as far as a filter would follow it.
	trial := a.trial()
	for _, n := range counts {
		slots := countingSlots(n)
		trial.Node(n.ID).Inputs[0] = trial.Node(slots[len(slots)-1].ID).Inputs[0]
	}
	pushDown(trial)
	for _, n := range counts {
		if slot, spared := firstFilled(n, trial); slot != nil {
			a.Offer(Change{
				Decisions: []*Decision{{Kind: EarlyCount, Node: n, Spares: spared}},
				Reroute:   []Rerouting{{n, slot.Inputs[0]}},
			})
		}
	}
}

// withSameCount lists the steps above a count, from the nearest, that give one row for each that they get.
func withSameCount(count *pipeline.Node) (steps []*pipeline.Node) {
	for n := count.Inputs[0]; givesEachRowOnce(n); n = n.Inputs[0] {
		steps = append(steps, n)
	}
	return steps
}

func givesEachRowOnce(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Slot, *ops.Compute, *ops.Sort, *ops.Select, *ops.Drop, *ops.Rename, *ops.Copy, *ops.Each,
		*ops.ResetIndex, *ops.SetIndex, *ops.Identity:
		return n.KeepsRows()
	}
	return false
}

// countingSlots lists the slots at which a count could be taken, with costly work below them, from the nearest.
func countingSlots(count *pipeline.Node) (slots []*pipeline.Node) {
	costly := false
	for _, n := range withSameCount(count) {
		if costly = costly || n.Op.Cost() >= pipeline.CostText; costly && count.Origin.(countSource).CanCountAt(n) {
			slots = append(slots, n)
		}
	}
	return slots
}

// firstFilled finds the nearest slot for a count that lies above all the filters of a trial, and the work in between.
func firstFilled(count *pipeline.Node, trial *Analysis) (slot *pipeline.Node, spared []*pipeline.Node) {
	slots, wanted := countingSlots(count), false
	var costly []*pipeline.Node
	for _, n := range withSameCount(count) {
		if n.Op.Cost() >= pipeline.CostText {
			costly = append(costly, n)
		}
		if trial.Node(n.ID).Op != n.Op && n.Is(pipeline.HoldsFilter) && costly != nil {
			wanted, spared = true, costly
		}
		if wanted && slices.Contains(slots, n) {
			slot, wanted = n, false
		}
	}
	return slot, spared
}

// decidesRows reports whether a step other than an output uses a count. A moved test might count again.
func decidesRows(plan *pipeline.Plan, count *pipeline.Node) bool {
	return slices.ContainsFunc(plan.Nodes, func(n *pipeline.Node) bool {
		return n.Is(pipeline.Evaluates) && pipeline.ListOf(n.Op.Exprs()...).Any(func(part *pipeline.Expr) bool {
			return part.Node != nil && part.Node.ID == count.ID
		})
	})
}
