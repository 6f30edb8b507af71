package report

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/rules"
)

// ImpactOf is high for a change that spares a user's function, a merge, a grouping or a reshape,
// filters in a reader, or drops at least half of a reader's columns.
func ImpactOf(d *rules.Decision) Impact {
	if d.Kind == rules.ReaderFilter || d.Total > 0 && 2*d.Dropped >= d.Total || slices.ContainsFunc(d.Spares, heavy) ||
		slices.ContainsFunc(d.Places, rules.IsReader) || ops.GroupCallOf(d.Node) != nil {
		return High
	}
	return Low
}

func heavy(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Sort, *ops.TopK:
		return false
	case *ops.Once:
		return true
	}
	if n.Is(pipeline.Evaluates) {
		return len(n.Funcs()) > 0 || pipeline.ListOf(n.Op.Exprs()...).Has(pipeline.Window)
	}
	return n.Op.Cost() >= pipeline.CostReshape
}
