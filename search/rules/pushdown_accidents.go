package rules

import (
	"slices"
	"sync"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// avoidAccidents repairs a merge that now gets fewer rows.
func (pl *placer) avoidAccidents(n *pipeline.Node, join *ops.Join) {
	found, repaired := pl.rows.Exposures[n.ID], *join
	allMatch := sync.OnceValue(func() bool { return pl.allMatch(n, join) })
	for side, input := range n.Inputs {
		thinned := pl.thinned[input.ID]
		for _, origin := range found.Origins[side] {
			if len(thinned) < maxThinned && !slices.Contains(thinned, origin) {
				continue
			}
			accidents := found.Accidents
			// The merge's own key set drops only right rows without a match, which changes neither length.
			if side == pipeline.Right && origin == n || accidents&pipeline.Reordering != 0 && allMatch() {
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
func (pl *placer) allMatch(n *pipeline.Node, join *ops.Join) bool {
	if len(join.Keys[pipeline.Left]) != 1 {
		return false
	}
	right, member := n.Inputs[pipeline.Right], join.Keys[pipeline.Right][0]
	isRight := func(set *pipeline.Expr) bool {
		return set.Form == pipeline.Members && pipeline.Name(set.Name) == member && pl.Node(set.Node.ID) != nil &&
			pl.Node(set.Node.ID).Source() == right.Source()
	}
	for _, column := range (pipeline.ColumnAt{Node: n.Inputs[pipeline.Left], Name: join.Keys[pipeline.Left][0]}).Lineage() {
		var mask *pipeline.Expr
		switch op := column.Node.Op.(type) {
		case *ops.Slot:
			if op.Strict() {
				mask = op.Filter
			}
		case *ops.Read:
			mask = op.Filter
		}
		if mask != nil && slices.ContainsFunc(pipeline.Conjuncts(mask), func(test *pipeline.Expr) bool {
			return test.Is("isin") && test.Args[0].Equal(pipeline.Col(column.Name)) && isRight(test.Args[1])
		}) {
			return true
		}
	}
	return false
}
