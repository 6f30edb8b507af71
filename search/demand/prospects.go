package demand

import (
	"slices"

	"magicpush/pipeline"
)

// prospect is what a filter could gain by moving above a node's result.
type prospect struct {
	// slot is set when there is a place for a filter at or above the node, and gain when
	// there is also work in between, or a reader that filters.
	slot, gain bool
	// filtered is set when the script already drops rows on the way here.
	filtered bool
	// guardStops is set when a filter could go further up than a guard can.
	guardStops bool
	// blocked is set when a step above lets no filter pass.
	blocked bool
	// remote is set when some of the rows come from a Remote source.
	remote bool
	// declared is set when they come from the source of a SQL query.
	declared bool
	// asked is set at and below the steps of Setting.Asked.
	asked bool
}

func (p *Pass) survey(nodes []*pipeline.Node) {
	for _, n := range nodes {
		for _, f := range n.Funcs() {
			p.survey(f.Body)
		}
		here := prospect{remote: n.Is(pipeline.Remote), declared: n.Is(pipeline.Declares)}
		here.asked = p.Asked[n.ID] || p.Asked != nil && n.Is(pipeline.FromCaller)
		class := n.Op.Class(n)
		_, barrier := class.(pipeline.Barrier)
		for _, input := range n.Inputs {
			above := p.prospects[input.ID]
			here.filtered, here.asked = here.filtered || above.filtered, here.asked || above.asked
			here.remote, here.declared = here.remote || above.remote, here.declared || above.declared
			here.blocked = here.blocked || above.blocked || barrier
			if !barrier {
				here.slot, here.guardStops = here.slot || above.slot, here.guardStops || above.guardStops
				here.gain = here.gain || above.gain || above.slot && (n.Op.Cost() > 0 || n.Repeated && !input.Repeated)
			}
		}
		rows, _ := class.(pipeline.RowLocal)
		switch source, reads := n.Op.(pipeline.FilteringSource); {
		case reads:
			here.gain = source.CanFilter() && !n.Frozen && !n.Guarded
			here.guardStops, here.filtered = here.gain, source.Filtered()
		case n.Is(pipeline.HoldsFilter):
			here.slot = here.slot || !n.Frozen
		case n.Is(pipeline.Filters):
			here.filtered = true
		case n.Is(pipeline.StopsGuards):
			here.guardStops = here.slot
		case n.Is(pipeline.FromCaller):
			here.slot, here.gain = n.Repeated, n.Repeated
		case rows.Selector != "":
			here.gain = true
		}
		here.gain, here.filtered = here.gain || here.asked, here.filtered || p.Asked != nil
		p.prospects[n.ID] = here
	}
}

// worthwhile reports whether carrying c up to an input could end in a change, or in a reason that is asked for.
func (p *Pass) worthwhile(c Conjunct, input *pipeline.Node) bool {
	if p.Asked != nil && isDeeperThan(c.Mask, maxFollowedDepth) {
		return false
	}
	above := p.prospects[input.ID]
	return above.gain || above.slot && c.Saving > 0 || p.Explain && above.blocked
}

// maxFollowedDepth ends a test that grows at every step, and would take cubic time.
const maxFollowedDepth = 64

func isDeeperThan(e *pipeline.Expr, depth int) bool {
	return depth < 0 || slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return isDeeperThan(arg, depth-1) })
}

// IsRemote reports whether some of a step's rows come from a Remote source.
func (p *Pass) IsRemote(n *pipeline.Node) bool { return p.prospects[n.ID].remote }
