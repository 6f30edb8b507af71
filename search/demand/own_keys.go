package demand

import (
	"slices"

	"magicpush/pipeline"
)

// Matches lists tests on a table that a proposed set is copied from. For each value of the set, a row of the table
// with that key passes the test, since it has come through a join on another key. So the rows that pass give a set
// which holds the proposed one, and which can be made before that join has run.
func (p *Pass) Matches(set pipeline.ColumnAt, own pipeline.ColumnAt) (tests []*pipeline.Expr) {
	lineage := set.Lineage()
	for _, at := range lineage {
		n := at.Node
		j, joins := n.Op.Class(n).(*pipeline.Pairing)
		if !joins || n.KeysMayChange || p.Ignored != nil && p.Ignored(n) {
			continue
		}
		for side, input := range n.Inputs {
			cell := j.SideCell(n, side, false)(at.Name)
			if cell == nil || j.How != "inner" || slices.Contains(j.Keys[side], pipeline.Name(cell.Name)) {
				continue
			}
			if key := copiedFrom(cell, input, own.Node); key == nil || key.Name != string(own.Name) {
				continue
			}
			for i := range j.Keys[side] {
				if test := copiedFrom(p.keySet(n, j, side, i), input, own.Node); test != nil {
					tests = append(tests, test)
				}
			}
		}
	}
	return tests
}

// copiedFrom writes an expression of n over a table above it, or gives nil unless each row of n has copied those
// columns from one row of that table.
func copiedFrom(e *pipeline.Expr, n, table *pipeline.Node) *pipeline.Expr {
	for ; e != nil && n != table; n = n.Inputs[0] {
		if class, ok := n.Op.Class(n).(pipeline.RowLocal); len(n.Inputs) != 1 ||
			!n.Is(pipeline.HoldsFilter) && (!ok || len(class.Cases) != 1 || class.Stacks) {
			return nil
		}
		e = e.Substitute(func(name pipeline.Name) *pipeline.Expr {
			if cell, _ := n.CellOf(name); cell != nil && cell.Form == pipeline.ColumnRef {
				return cell
			}
			return nil
		})
	}
	return e
}

// WithKeysOfMatches uses that a row which passes a test shares its key with one that does.
func WithKeysOfMatches(mask *pipeline.Expr) *pipeline.Expr {
	for _, shares := range pipeline.Literals(mask) {
		if shares.SharesKey() {
			mask = pipeline.MapLiterals(mask, func(literal *pipeline.Expr) *pipeline.Expr {
				if slices.ContainsFunc(pipeline.Literals(shares.Args[0]), literal.Equal) {
					return shares
				}
				return literal
			})
		}
	}
	return mask
}
