package search

import (
	"slices"

	"magicpush/pipeline"
)

// exposure is the accidents that a merge must avoid once a test that crossed it is placed.
type exposure struct {
	accidents pipeline.Accidents
	// origins lists, for each side, where those tests come from.
	origins [2][]*pipeline.Node
}

// avoidable sums up the accidents of a merge that a repair of the merge itself avoids. It fails if there is another.
func avoidable(hazards []pipeline.Hazard) (accidents pipeline.Accidents, all bool) {
	all = true
	for _, hazard := range hazards {
		if hazard.Repair != nil && hazard.Repair.Kind == pipeline.AvoidAccidents {
			accidents |= hazard.Repair.Accidents
		} else {
			all = false
		}
	}
	return accidents, all
}

func (p *pass) noteExposure(n *pipeline.Node, accidents pipeline.Accidents, inputs []*demand) {
	found := exposure{accidents: accidents}
	for side, in := range inputs {
		for _, c := range in.rows {
			found.origins[side] = union(found.origins[side], c.origins...)
		}
	}
	p.exposures[n.ID] = found
}

// avoidAccidents repairs a merge that now gets fewer rows.
func (pl *placer) avoidAccidents(n *pipeline.Node, join *pipeline.Join) {
	found, repaired := pl.exposures[n.ID], *join
	for side, input := range n.Inputs {
		thinned := pl.thinned[input.ID]
		for _, origin := range found.origins[side] {
			if len(thinned) < maxThinned && !slices.Contains(thinned, origin) {
				continue
			}
			accidents := found.accidents
			// The merge's own key set drops only right rows without a match, which changes neither length.
			if side == pipeline.Right && origin == n || pl.allMatch(n, join) {
				accidents &^= pipeline.Reordering
			}
			repaired.Avoids |= accidents
		}
	}
	if repaired.Avoids != join.Avoids {
		n.Op = &repaired
	}
}

// allMatch reports whether a key set leaves only left rows that have a match.
func (pl *placer) allMatch(n *pipeline.Node, join *pipeline.Join) bool {
	if len(join.Keys[pipeline.Left]) != 1 {
		return false
	}
	right, member := n.Inputs[pipeline.Right], join.Keys[pipeline.Right][0]
	isRight := func(set *pipeline.Expr) bool {
		return set.Form == pipeline.Members && pipeline.Name(set.Name) == member && pl.nodes[set.Node.ID] != nil &&
			pl.nodes[set.Node.ID].Source() == right.Source()
	}
	for _, column := range (keyColumn{n.Inputs[pipeline.Left], join.Keys[pipeline.Left][0]}).lineage() {
		var mask *pipeline.Expr
		switch op := column.node.Op.(type) {
		case *pipeline.Slot:
			if op.Strict() {
				mask = op.Filter
			}
		case *pipeline.Read:
			mask = op.Filter
		}
		if mask != nil && slices.ContainsFunc(pipeline.Conjuncts(mask), func(test *pipeline.Expr) bool {
			return test.Is("isin") && test.Args[0].Equal(pipeline.Col(column.name)) && isRight(test.Args[1])
		}) {
			return true
		}
	}
	return false
}
