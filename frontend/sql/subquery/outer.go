package subquery

import (
	"slices"

	"magicpush/frontend/sql/rel"
)

// leftJoin gives a LeftJoin whose tests each compare a column of the left side with one of the right.
func leftJoin(left, right *rel.Node, tests []*rel.Expr) *rel.Node {
	reads := func(e *rel.Expr, side *rel.Node) bool { return len(rel.Among(rel.Reads(e), side.Output())) > 0 }
	var ofRight, ofLeft, keys []*rel.Expr
	general := len(rel.Among(right.Free(), left.Output())) > 0
	for _, test := range tests {
		equates := test.Op == "==" || test.Op == rel.NotDistinct
		if equates && reads(test.Args[0], right) {
			test = test.WithArgs(test.Args[1], test.Args[0])
		}
		switch {
		case !reads(test, left):
			ofRight = append(ofRight, test)
		case test.Has((*rel.Expr).IsSubquery):
			general = true
		case equates && reads(test.Args[1], right) && !reads(test.Args[1], left) && !reads(test.Args[0], right):
			keys = append(keys, test)
		case !reads(test, right) && !test.Has((*rel.Expr).MayFail):
			ofLeft = append(ofLeft, test)
		default:
			general = true
		}
	}
	if general {
		return joinBack(rel.LeftJoin, left, filter(right, tests...))
	}
	// A left row that fails its own tests has a key that matches nothing.
	if ofLeft != nil || keys == nil {
		keys = append(keys, rel.Test("==", rel.Only(rel.All(ofLeft...), rel.Integer(1)), rel.Integer(1)))
	}
	right = filter(right, ofRight...)
	for i, key := range keys {
		var ours, theirs *rel.Column
		left, ours = left.Compute("key", key.Args[0])
		right, theirs = right.Compute("key", key.Args[1])
		keys[i] = key.WithArgs(rel.Ref(ours), rel.Ref(theirs))
	}
	return left.Joined(rel.LeftJoin, right, keys...)
}

// fullJoin is the left join, and the rows of the right side that have no match.
func fullJoin(left, right *rel.Node, tests []*rel.Expr) *rel.Node {
	columns := slices.Concat(left.Output(), right.Output())
	alone := filter(right, rel.Negate(exists(filter(left, tests...))))
	nulls := rel.Map(left.Output(), func(c *rel.Column) *rel.Expr { return rel.Null(c.Type) })
	return &rel.Node{Operator: rel.Union, At: right.At, Columns: columns, Inputs: []*rel.Node{
		leftJoin(left, right, tests).Copy(columns),
		alone.Then(rel.Project, rel.Fresh(columns), append(nulls, rel.Refs(right.Output())...)),
	}}
}
