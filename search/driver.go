package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
	"magicpush/smt"
	"magicpush/symexec"
)

// driver runs the rules once, and is the only gate that their changes pass.
type driver struct {
	*rules.Analysis
	// original finds the steps as they were, by ID.
	original  []*pipeline.Node
	target    Target
	decisions []*rules.Decision
}

func (d *driver) run(all ...rules.Rule) *Result {
	d.Offer, d.EditsText = d.offer, d.target != nil
	for _, rule := range all {
		isWanted := func(info *rules.Info) bool { return slices.Contains(d.Only, info.Kind) }
		if d.Only != nil && rule.Reports != nil && !slices.ContainsFunc(rule.Reports, isWanted) {
			continue
		}
		rule.Propose(d.Analysis)
		d.Derive()
	}
	slices.SortStableFunc(d.decisions, func(a, b *rules.Decision) int { return a.Node.ID - b.Node.ID })
	for _, decision := range d.decisions {
		decision.Node = d.described(decision.Node)
		for i, spared := range decision.Spares {
			decision.Spares[i] = d.described(spared)
		}
	}
	for i := range d.Blocks {
		d.Blocks[i].At, d.Blocks[i].SeenBy = d.described(d.Blocks[i].At), d.described(d.Blocks[i].SeenBy)
	}
	return &Result{Plan: d.Plan, Decisions: d.decisions, Stops: d.Blocks, Advice: d.Advice}
}

// described is a step as a message should name it: one that is removed goes by what it was.
func (d *driver) described(n *pipeline.Node) *pipeline.Node {
	if n == nil {
		return nil
	}
	if _, removed := n.Op.(*ops.Identity); removed {
		return d.original[n.ID]
	}
	return n
}

func (d *driver) offer(change rules.Change) bool {
	if len(change.Replace)+len(change.Insert)+len(change.Reroute) == 0 && change.Region == nil ||
		!d.permitted(change) || !d.unseen(change.Disturbs) || !d.writable(change) {
		return false
	}
	if change.MinShare > 0 && d.Cost().Share(change.Disturbs.At) < change.MinShare {
		return false
	}
	if slices.ContainsFunc(change.Proofs, func(claim symexec.Obligation) bool { return claim(d.Prover) != smt.Proved }) {
		return false
	}
	d.Apply(change)
	for _, decision := range change.Decisions {
		if !slices.ContainsFunc(d.decisions, func(other *rules.Decision) bool { return other.Kind == decision.Kind && other.Node == decision.Node }) {
			d.decisions = append(d.decisions, decision)
		}
	}
	return true
}

// permitted reports whether the user allows a change, and its steps can be edited.
func (d *driver) permitted(change rules.Change) bool {
	return !slices.ContainsFunc(change.Decisions, func(decision *rules.Decision) bool { return d.Skips(decision.Kind, decision.Node) }) &&
		!slices.ContainsFunc(change.Replace, func(r rules.Replacement) bool { return r.Node.Frozen })
}

// unseen reports whether nothing can observe the effects of a change.
func (d *driver) unseen(effects rules.Effects) bool {
	switch n := effects.At; {
	case n == nil:
		return true
	case effects.Errors && n.Guarded, effects.Calls && !n.Pure():
		return false
	case effects.Result.Empty():
		return true
	default:
		return !d.Required(n).Overlaps(effects.Result)
	}
}

// writable asks the target about a change of one step, so that a refusal costs only that change.
// Larger ones are judged with the whole plan.
func (d *driver) writable(change rules.Change) bool {
	if d.target == nil || len(change.Replace) != 1 || change.Insert != nil || change.Indispensable {
		return true
	}
	n, op := change.Replace[0].Node, change.Replace[0].Op
	n.Op, op = op, n.Op
	defer func() { n.Op = op }()
	return d.target.Accepts(d.Plan, d.original[n.ID], n)
}
