package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Pruning is a way for a reader to leave out columns.
type Pruning uint8

const (
	// Listing tells the reader which columns to load. A CSV reader then no longer counts the fields of a line.
	Listing Pruning = iota
	// Skipping reads one byte of each other cell, by SkipDtype, and drops those columns.
	Skipping
	// Dropping loads all columns, and drops the others at once.
	Dropping
)

// SkipDtype is the dtype that costs a CSV reader the least.
const SkipDtype = "S1"

// Pruning is how the reader leaves out what is not in Columns.
func (r *Read) Pruning() Pruning {
	switch {
	case !r.ChecksLines || r.Unchecked:
		return Listing
	// One dtype for all becomes one for each known column, which would not hold for a column that is added later.
	case r.CanSkip && (!r.Loads.Open || r.Glimpsed && r.Except) && (!r.Except || !r.OneDtype):
		return Skipping
	}
	return Dropping
}

// Unused lists the columns that a pruned reader is known to leave out.
func (r *Read) Unused() []pipeline.Name {
	if r.Except {
		return r.Columns
	}
	return slices.DeleteFunc(r.Loads.Names(), func(name pipeline.Name) bool { return slices.Contains(r.Columns, name) })
}

// CopiesWholeRows reports whether a step does costly work for each column of its input, used or not.
func CopiesWholeRows(n *pipeline.Node) bool {
	switch op := n.Op.(type) {
	case *Join, *AsOf, *Sort, *Concat, *Dedupe, *Explode, *Each, *GroupFilter:
		return true
	case *Compute, *Filter, *ToSeries, *Reduce, *Touch:
		return slices.ContainsFunc(op.Exprs(), func(e *pipeline.Expr) bool {
			return e.Any(func(part *pipeline.Expr) bool { return part.OfRows() })
		})
	}
	return false
}
