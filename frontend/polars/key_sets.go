package polars

import (
	"cmp"
	"slices"

	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// A scan takes a key set in one of two ways. Polars hashes a list anew for each batch of rows, which suits few keys.
// A semi join hashes them once, but lets the scan skip rows only if the table of the keys is lazy too.

const (
	fewKeys = 10_000
	// maxLazySteps bounds the steps behind a table that stays lazy, since each use repeats them in Polars' plan.
	maxLazySteps = 24
)

// hasManyRows reports whether a table is picked from a file by a few steps, and guessed to have more than fewKeys rows.
func (w *writer) hasManyRows(n *pipeline.Node) bool {
	steps := 0
	var rows func(*pipeline.Node) float64
	rows = func(n *pipeline.Node) float64 {
		n = w.Passage.Source(n)
		if steps++; steps > maxLazySteps || !slices.Contains(w.Steps, n) {
			return 0
		}
		for _, set := range w.setsOf(n) {
			rows(set) // its steps count
		}
		switch op := n.Op.(type) {
		case *ops.Read:
			if table, described := op.Described.(*catalog.Table); described {
				return float64(table.Rows) * pipeline.Selectivity(cmp.Or(op.Applies, op.Filter, pipeline.True))
			}
		case *ops.Filter, *ops.Slot, *ops.Select, *ops.Drop:
			return rows(n.Inputs[0])
		}
		return 0
	}
	return rows(n) > fewKeys && steps <= maxLazySteps
}

// joinsKeys reports whether a reader looks its rows up in a table by a semi join.
func (w *writer) joinsKeys(reader, set *pipeline.Node) bool {
	read, reads := reader.Op.(*ops.Read)
	if !reads || read.Scan != nil {
		return false
	}
	// The rows that the scan itself gives decide the labels, and whether ints with a null become floats.
	table, described := read.Described.(*catalog.Table)
	return described && !w.need(reader).labels && w.hasManyRows(set) &&
		!slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Kind == pipeline.Int && !c.Required })
}

// splitLookups takes the tests out of a reader's filter that are made by joins.
func (w *writer) splitLookups(reader *pipeline.Node, where *pipeline.Expr) (rest, lookups *pipeline.Expr) {
	rest, lookups = pipeline.True, pipeline.True
	for _, test := range pipeline.Conjuncts(where) {
		if test.Is("isin") && test.Args[1].Form == pipeline.Members && w.joinsKeys(reader, w.SetOf(test.Args[1])) {
			lookups = pipeline.And(lookups, test)
		} else {
			rest = pipeline.And(rest, test)
		}
	}
	return rest, lookups
}

// staysLazy reports whether a table with several uses must not be collected. Polars then computes it once by itself.
func (w *writer) staysLazy(n *pipeline.Node) bool {
	return slices.ContainsFunc(w.need(n).users, func(user *pipeline.Node) bool {
		return user != nil && w.joinsKeys(user, n)
	})
}
