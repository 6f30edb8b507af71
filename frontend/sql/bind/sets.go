package bind

import (
	"fmt"
	"slices"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
)

// unified casts the expressions at each position of some rows to one type.
func unified(at syntax.Node, rows [][]*rel.Expr) {
	defer located(at)
	for _, row := range rows {
		if len(row) != len(rows[0]) {
			at.Fail("each row of VALUES, and each query of a set operation, must have the same number of columns")
		}
	}
	for i := range rows[0] {
		for j, e := range builtin.Unify(rel.Map(rows, func(row []*rel.Expr) *rel.Expr { return row[i] })...) {
			rows[j][i] = builtin.Storable(e)
		}
	}
}

func union(inputs ...*rel.Node) *rel.Node {
	return &rel.Node{Operator: rel.Union, At: inputs[0].At, Inputs: inputs, Columns: rel.Fresh(inputs[0].Output())}
}

func (b *Binder) values(n syntax.Node, s *scope) *rel.Node {
	rows := rel.Map(n.List("valuesLists"), func(row syntax.Node) []*rel.Expr {
		return b.exprs(row.List("items"), s.with(nil))
	})
	at := n.List("valuesLists")[0].List("items")[0]
	unified(at, rows)
	all := slices.Concat(rows...)
	forbid(at, "VALUES", all...)
	names := make([]string, len(rows[0]))
	for i := range names {
		names[i] = fmt.Sprint("column", i+1)
	}
	if slices.ContainsFunc(all, func(e *rel.Expr) bool { return e.Op != rel.Constant }) {
		return union(rel.Map(rows, func(row []*rel.Expr) *rel.Node {
			return project(rel.Unit(at.Pos()), row, names)
		})...)
	}
	columns := project(rel.Unit(at.Pos()), rows[0], names).Columns
	return &rel.Node{Operator: rel.Values, At: at.Pos(), Columns: columns, Exprs: all, Count: int64(len(rows))}
}

// setOperation stacks both sides. For all but UNION it then counts, for each distinct row, the sides that have it.
func (b *Binder) setOperation(n syntax.Node, s *scope) *rel.Node {
	sides := []*rel.Node{b.untyped(n.Get("larg"), s), b.untyped(n.Get("rarg"), s)}
	rows := [][]*rel.Expr{slices.Clone(sides[0].Exprs), slices.Clone(sides[1].Exprs)}
	at, names := n, namesOf(sides[0].Columns)
	if targets := n.Get("rarg").List("targetList"); targets != nil {
		at = targets[0]
	}
	if unified(at, rows); len(names) == 0 {
		at.Refuse("a set operation without columns")
	}
	for i := range sides {
		sides[i] = project(sides[i].Inputs[0], rows[i], names)
	}
	operation := n.Text("op")
	if stacked := union(sides...); operation == "SETOP_UNION" && n.Flag("all") {
		return stacked
	} else if operation == "SETOP_UNION" {
		return stacked.Group(stacked.Columns)
	}
	for i, side := range sides {
		values := rel.Refs(side.Columns)
		if n.Flag("all") { // the second of two equal rows matches only a second one
			values = append(values, rel.Ranking("row_number", values, nil, nil))
		}
		sides[i] = project(windowed(side, values), append(values, rel.Integer(int64(i))), nil)
	}
	stacked := union(sides...)
	last := len(stacked.Columns) - 1
	side := rel.Ref(stacked.Columns[last])
	groups := stacked.Group(stacked.Columns[:last], rel.Aggregated("min", side.Type, side),
		rel.Aggregated("max", side.Type, side))
	inRight := map[string]int64{"SETOP_INTERSECT": 1, "SETOP_EXCEPT": 0}[operation]
	kept := groups.Where(builtin.Operator("=", rel.Ref(groups.Columns[0]), rel.Integer(0)),
		builtin.Operator("=", rel.Ref(groups.Columns[1]), rel.Integer(inRight)))
	return project(kept, rel.Refs(stacked.Columns[:len(names)]), names)
}
