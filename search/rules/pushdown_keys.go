package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
)

// The cost model of a key set. Testing membership costs about as much as the merge's own lookup,
// so it pays only if few keys are left, and more so the more work it spares.
const (
	maxKeyShare        = 0.25
	maxKeyShareForUDFs = 0.6
	// fewRows is the share of a file's rows for which a reader takes no second key set.
	fewRows = 0.1
)

// resolveKeys replaces the proposed set in a test by the smallest one that the script can name at a place,
// or returns nil if none is worth testing.
func (pl *placer) resolveKeys(at *pipeline.Node, c demand.Conjunct, test *pipeline.Expr, knows func(*pipeline.Expr) bool) *pipeline.Expr {
	set := test.Args[1]
	key, bare := test.Args[0].Column()
	if !bare || knows == nil {
		return nil
	}
	sources := pl.columnOf(set).Lineage()
	if pl.testsAlready(pipeline.ColumnAt{Node: at, Name: key}, demand.TestsKeys) {
		return nil
	}
	limit := maxKeyShare
	if c.Saving >= pipeline.CostUDF && slices.ContainsFunc(c.Spared, func(n *pipeline.Node) bool { return len(n.Funcs()) > 0 }) {
		limit = maxKeyShareForUDFs
	}
	if at.Is(pipeline.Remote) {
		// A table that is here is taken to look up a few rows of one that is on a server.
		if limit = maxKeyShareForUDFs; !pl.rows.IsRemote(set.Node) {
			limit = 1
		}
	}
	var best *pipeline.Expr
	for _, source := range sources {
		share := pl.share[source.Node.ID]
		members := pipeline.MembersOf(source.Node, source.Name)

		if share > 0 && share <= limit && source.Name.IsText() && !pl.descends(at, source.Node) && !pl.echoes(source, pipeline.ColumnAt{Node: at, Name: key}) && knows(members) {
			best, limit = members, share*0.99
		}
	}
	if best == nil || pl.looksUpNext(at, key, best) {
		return nil
	}
	return test.WithArgs(test.Args[0], best)
}

// looksUpNext reports whether the filter right below a slot is that of an earlier round, with one key set for each of
// several merges. The solver cannot tell, since it takes a written set and a proposed one for two.
func (pl *placer) looksUpNext(slot *pipeline.Node, key pipeline.Name, set *pipeline.Expr) bool {
	n := slot
	for n.Is(pipeline.HoldsFilter) && len(pl.next[n.ID]) == 1 {
		n = pl.next[n.ID][0]
	}
	filter, filters := n.Op.(*ops.Filter)
	return filters && filter.Mask().Is("|") && filter.Mask().Any(func(test *pipeline.Expr) bool {
		return demand.TestsKeys(key, test) && test.Is("isin") && test.Args[1].Name == set.Name &&
			test.Args[1].Node.Source().ID == set.Node.Source().ID
	})
}

// columnOf is the column of this plan whose values make a set.
func (a *Analysis) columnOf(set *pipeline.Expr) pipeline.ColumnAt {
	return pipeline.ColumnAt{Node: a.Node(set.Node.ID), Name: pipeline.Name(set.Name)}
}

// credited lists the origins of a conjunct to which a placed mask is due. Of what several consumers test, only a key
// set may be left, and the filters and the other merges have then not moved.
func (pl *placer) credited(c demand.Conjunct, mask *pipeline.Expr) []*pipeline.Node {
	isOwnTest := func(literal *pipeline.Expr) bool { return !literal.Any(demand.Proposed) }
	if !c.Derived || slices.ContainsFunc(pipeline.Literals(mask), isOwnTest) {
		return c.Origins
	}
	isPlaced := func(source pipeline.ColumnAt) bool {
		return mask.Any(func(set *pipeline.Expr) bool { return demand.Proposed(set) && pl.columnOf(set) == source })
	}
	merges := slices.DeleteFunc(slices.Clone(c.Origins), func(origin *pipeline.Node) bool {
		return !c.Mask.Any(func(set *pipeline.Expr) bool {
			return demand.Proposed(set) && len(origin.Inputs) == 2 && slices.Contains(origin.Inputs, pl.columnOf(set).Node) &&
				slices.ContainsFunc(pl.columnOf(set).Lineage(), isPlaced)
		})
	})
	if len(merges) == 0 {
		return c.Origins
	}
	return merges
}

// selectivity guesses the share of rows that pass a mask. A key set keeps as many as its own table has kept.
func (pl *placer) selectivity(mask *pipeline.Expr) float64 {
	return pipeline.SelectivityWith(mask, func(set *pipeline.Expr) float64 {
		if share := pl.share[set.Node.ID]; share > 0 {
			return share
		}
		return 1
	})
}

// echoes reports whether a table was itself narrowed by the keys of the one at a place.
func (pl *placer) echoes(source, at pipeline.ColumnAt) bool {
	own := at.Lineage()
	return pl.testsAlready(source, func(_ pipeline.Name, mask *pipeline.Expr) bool {
		return mask.Any(func(set *pipeline.Expr) bool {
			return set.Form == pipeline.Members && slices.ContainsFunc(own, func(column pipeline.ColumnAt) bool { return column.Node.ID == set.Node.ID })
		})
	})
}

// descends reports whether n is source, or a filtered form of it, whose keys are all in the set.
func (pl *placer) descends(n, source *pipeline.Node) bool {
	for n != source && len(n.Inputs) == 1 {
		n = n.Inputs[0]
	}
	return n == source
}

// testsAlready reports whether a filter on the way to a column has a test that matches.
func (pl *placer) testsAlready(k pipeline.ColumnAt, matches func(pipeline.Name, *pipeline.Expr) bool) bool {
	return slices.ContainsFunc(k.Lineage(), func(column pipeline.ColumnAt) bool {
		var masks []*pipeline.Expr
		n := column.Node
		if _, ok := n.Op.(*ops.Choice); ok {
			return slices.ContainsFunc(n.Inputs, func(arm *pipeline.Node) bool {
				return pl.testsAlready(pipeline.ColumnAt{Node: arm, Name: column.Name}, matches) && len(n.Inputs) == 2
			})
		}
		switch op := n.Op.(type) {
		case *ops.Filter:
			masks = op.Exprs()
		case *ops.Slot:
			masks = append(masks, op.Filter)
		case *ops.Read:
			masks = append(masks, op.Filter, op.Applies)
		}
		return slices.ContainsFunc(masks, func(mask *pipeline.Expr) bool { return mask != nil && matches(column.Name, mask) })
	})
}
