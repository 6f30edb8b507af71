package joins

import (
	"cmp"
	"strings"

	"magicpush/frontend/sql/rel"
)

// estimates holds the guessed size of each relation. Only the rows of a source are known.
type estimates map[*rel.Node]estimate

// estimate has the rows of a result and, for a join, the pairs whose keys match.
type estimate struct{ rows, pairs float64 }

// Guesses for what only the data can tell.
const (
	unknownRows  = 1e6
	rowsPerGroup = 4
	rowsPerCall  = 3
)

func (e estimates) pairs(n *rel.Node) float64 { return e[n].pairs }

func (e estimates) rows(n *rel.Node) float64 {
	if _, known := e[n]; !known {
		e[n] = estimate{rows: max(e.guess(n), 1)}
	}
	return e[n].rows
}

func (e estimates) guess(n *rel.Node) (rows float64) {
	switch n.Operator {
	case rel.Scan:
		if n.Table.Scan.InDatabase() {
			return cmp.Or(float64(n.Table.Scan.Rows), unknownRows)
		}
		return float64(n.Table.Scan.Rows)
	case rel.Values:
		return float64(n.Count)
	case rel.Union:
		for _, input := range n.Inputs {
			rows += e.rows(input)
		}
		return rows
	}
	switch rows = e.rows(n.Inputs[0]); {
	case n.Operator == rel.Join:
		return rows * selectivity(rel.All(n.Exprs...))
	case n.Operator == rel.Aggregate && len(n.Exprs) > 0:
		return rows / rowsPerGroup
	case n.Operator == rel.Expand:
		return rows * rowsPerCall
	case n.Operator == rel.Sort && n.Count != rel.Unlimited:
		return min(rows, float64(n.Count))
	}
	return rows
}

// ofMaker is the size of the relation that makes a column.
func (e estimates) ofMaker(n *rel.Node, column *rel.Column) float64 {
	maker, _, _ := n.Origin(column)
	return e.rows(cmp.Or(maker, n))
}

// note estimates a join of two inputs, taking each key for one that refers to a table with distinct values of it.
func (e estimates) note(join *rel.Node, distinct func(key *rel.Expr) float64) {
	// Several keys together have no more values than the smaller table has rows.
	combinations, widest, share := 1.0, 1.0, 1.0
	tables := [2]float64{1, 1}
	for _, test := range join.Exprs {
		if !isEquality(test) {
			share *= selectivity(test)
			continue
		}
		values := max(min(distinct(test.Args[0]), distinct(test.Args[1])), 1)
		combinations, widest = combinations*values, max(widest, values)
		for side, input := range join.Inputs {
			for _, column := range rel.Among(rel.Reads(test), input.Output()) {
				tables[side] = max(tables[side], e.ofMaker(input, column))
			}
		}
	}
	pairs := e.rows(join.Inputs[0]) * e.rows(join.Inputs[1]) / min(combinations, max(widest, min(tables[0], tables[1])))
	e[join] = estimate{max(pairs*share, 1), pairs}
}

// selectivity guesses the share of rows that pass a test.
func selectivity(test *rel.Expr) float64 {
	switch test.Op {
	case rel.And:
		share := 1.0
		for _, part := range test.Args {
			share *= selectivity(part)
		}
		return share
	case rel.Or:
		share := 0.0
		for _, part := range test.Args {
			share += selectivity(part)
		}
		return min(share, 1)
	case rel.Not:
		return 1 - selectivity(test.Args[0])
	case rel.In:
		return min(0.1*float64(len(test.Args)-1), 0.5)
	case "==", rel.NotDistinct, rel.IsNull, rel.Member, "sql.like", "sql.matches":
		return 0.1
	case "!=":
		return 0.9
	}
	if strings.HasPrefix(test.Op, "str.") {
		return 0.1
	}
	return 0.4
}
