package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// LateLimit is a head that comes after work on the rows that it leaves out.
const LateLimit Kind = "late-limit"

// limits repeats a head above the steps that make each row from one row, in order. No reader gets it,
// since a later row can decide a dtype.
var limits = Rule{Propose: func(a *Analysis) {
	for _, n := range slices.Clone(a.Plan.Nodes) {
		if count, ok := limitOf(n); ok && count > 0 && a.EditsText {
			limitEarly(a, n, count)
		}
	}
}, Reports: []*Info{{
	Kind: LateLimit, Short: "head runs after work that it could spare",
	Full:    "The steps above this head work on rows that it then leaves out. They can be given just the first rows.",
	Summary: [3]string{"moved", "limit", " earlier"},
	Finding: func(d *Decision) string { return "this head could run before " + Steps(d.Spares) },
	Outcome: func(d *Decision) string { return "now also runs before " + Steps(d.Spares) },
}}}

// limitOf is how many of its first rows a step keeps. A named count may come to be negative, and so is none.
func limitOf(n *pipeline.Node) (int64, bool) {
	head, ok := n.Op.(*ops.Head)
	if !ok || len(head.Keys) > 0 || head.Count.IsNamed() {
		return 0, false
	}
	count, ok := head.Count.Value.(int64)
	return count, ok && count >= 0
}

func limitEarly(a *Analysis, head *pipeline.Node, count int64) {
	var slot *pipeline.Node
	var costly, spared []*pipeline.Node
	consumers := a.Plan.Consumers()
	for n := head.Inputs[0]; len(consumers[n.ID]) == 1 && takesPrefix(a, n); n = n.Inputs[0] {
		if n.Op.Cost() >= pipeline.CostText {
			costly = append(costly, n)
		}
		if _, ok := n.Origin.(statementSource); ok && !n.Frozen && len(costly) > len(spared) {
			slot, spared = n, costly
		}
	}
	if slot == nil || isLimited(slot, count) {
		return
	}
	a.Offer(Change{
		Decisions: []*Decision{{Kind: LateLimit, Node: head, Spares: spared}},
		Insert:    []Insertion{{Op: head.Op, Above: slot, Like: head}},
	})
}

// takesPrefix reports whether a step gives the first rows of its result when it gets the first rows of its input.
func takesPrefix(a *Analysis, n *pipeline.Node) bool {
	_, rowLocal := n.Op.Class(n).(pipeline.RowLocal)
	if !rowLocal || !givesEachRowOnce(n) || !n.Is(pipeline.KeepsOrder) || n.Guarded || a.context.Fixed(n) {
		return false
	}
	required := a.Rows().Of(n).Required
	hazards := a.Columns().Heeded(slices.Concat(n.Op.Hazards(n, required), a.context.Hazards(n, required)))
	// A prefix has a row whenever the table has one.
	return !slices.ContainsFunc(hazards, func(h pipeline.Hazard) bool {
		r := h.Repair
		return r == nil || r.Kind != pipeline.KeepAny && r.Kind != pipeline.Flatten || len(r.Exprs) > 0 || r.Sums != nil
	})
}

// isLimited reports whether a head above a step leaves it few rows already.
func isLimited(n *pipeline.Node, count int64) bool {
	const few = 1000
	for ; len(n.Inputs) == 1 && n.Is(pipeline.NoRepeats); n = n.Inputs[0] {
		if _, top := n.Op.(*ops.TopK); top {
			return true
		}
		if earlier, ok := limitOf(n); ok && earlier <= max(count, few) {
			return true
		}
	}
	return false
}
