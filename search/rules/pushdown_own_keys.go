package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/search/demand"
)

// ownKeys stands in for a proposed set that no variable holds yet, because it is made further down from the very
// table that is to be filtered. That is so where a table is grouped, and the result joined to some of its own rows.
// It returns nil if that would not pay.
func (pl *placer) ownKeys(slot *pipeline.Node, c demand.Conjunct, test *pipeline.Expr,
	knows func(*pipeline.Expr) bool) *pipeline.Expr {
	key, bare := test.Args[0].Column()
	// Keys of another kind tend to name a few large groups, each of which would have a match.
	kind := slot.Schema.Type(key).Kind
	if !pl.EditsText || !bare || !slot.Is(pipeline.HoldsFilter) || kind != pipeline.Int && kind != pipeline.Number ||
		!slices.ContainsFunc(c.Spared, groups) || pl.testsAlready(pipeline.ColumnAt{Node: slot, Name: key}, testsOwnKeys) {
		return nil
	}
	var best *pipeline.Expr
	limit := maxKeyShare
	for _, match := range pl.rows.Matches(pl.columnOf(test.Args[1]), pipeline.ColumnAt{Node: slot.Inputs[0], Name: key}) {
		named := pl.nameable(slot, demand.Conjunct{Mask: match}, knows)
		if share := pl.selectivity(named); share < limit {
			best, limit = named, share
		}
	}
	if best == nil {
		return nil
	}
	return pipeline.New(pipeline.Expr{
		Form: pipeline.Window, Name: pipeline.SharesKey, Keys: []pipeline.Name{key}, Args: []*pipeline.Expr{best},
	})
}

func groups(n *pipeline.Node) bool {
	_, ok := n.Op.Class(n).(pipeline.PerGroup)
	return ok
}

// testsOwnKeys reports whether a mask has that test for a column, also in the form in which a script is read back.
func testsOwnKeys(name pipeline.Name, mask *pipeline.Expr) bool {
	return mask.Any(func(part *pipeline.Expr) bool {
		return part.SharesKey() || part.Form == pipeline.Members && part.Name == string(name) &&
			part.Node.Is(pipeline.Filters) && pipeline.ListOf(part.Node.Op.Exprs()...).Has(pipeline.Members)
	})
}
