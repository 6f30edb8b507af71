package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
	"magicpush/search/demand"
)

// mergeHelperShare is the least part of a script's work that pays for the merge helper. It is low, since the rest may
// yet become much faster.
const mergeHelperShare = 0.01

// isNotWorthHelper reports whether a test would spare only one slight merge, which would then need its helper.
// The work on the other side counts too, since a key set may come to spare it.
func (pl *placer) isNotWorthHelper(c demand.Conjunct) bool {
	if len(c.Spared) != 1 {
		return false
	}
	merge := c.Spared[0]
	join, ok := merge.Op.(*ops.Join)
	if !ok || join.How != "left" || pl.rows.Exposures[merge.ID].Accidents&^join.Avoids == 0 ||
		slices.Contains(c.Origins, merge) {
		return false
	}
	// Loading is left out of the whole, since a small workbook is estimated at the size of any other table.
	spared, work := pl.Cost().Seconds(merge)+pl.secondsToMake(merge.Inputs[pipeline.Right]), 0.0
	for _, n := range pl.Plan.Nodes {
		if !cost.Loads(n) {
			work += pl.Cost().Seconds(n)
		}
	}
	if spared >= mergeHelperShare*work {
		return false
	}
	for _, origin := range c.Origins {
		if !slices.ContainsFunc(pl.Blocks, func(b Block) bool { return b.Node == origin && b.At == merge }) {
			pl.Stop(LateFilter, demand.Stop{Node: origin, At: merge, Test: c.Mask,
				Why: "that merge would need a helper, and takes too little of the time to be worth one"})
		}
	}
	return true
}

// secondsToMake is the time of a step and of all those above it, as far as fewer rows could spare it.
func (pl *placer) secondsToMake(last *pipeline.Node) (seconds float64) {
	above := map[int]bool{last.ID: true}
	for _, n := range slices.Backward(pl.Plan.Nodes) {
		if !above[n.ID] {
			continue
		}
		for _, input := range n.Inputs {
			above[input.ID] = true
		}
		// A reader that takes no filter loads the same either way.
		if read, reads := n.Op.(*ops.Read); !reads || read.NoFiltering == "" {
			seconds += pl.Cost().Seconds(n)
		}
	}
	return seconds
}
