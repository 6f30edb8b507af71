// Package subquery turns subqueries, LATERAL and outer joins into joins on equal columns.
//
// A relation that reads the columns of an outer one is computed once for all their distinct values, its domain, and
// joined back (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015). Afterwards no Aggregate lacks keys, no join
// is full, and the only subquery is the set of a Member, which reads no outer column.
package subquery

import (
	"slices"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
)

// Remove rewrites the queries of some results.
func Remove(results []rel.Result) {
	// An Aggregate gets its one row last, since a domain may still give it keys.
	unnesting := &rel.Rewriter{Change: func(n, _ *rel.Node) *rel.Node { return unnest(n) }}
	totalling := &rel.Rewriter{Change: func(n, _ *rel.Node) *rel.Node { return total(n) }}
	for i := range results {
		results[i].Query = totalling.Rewrite(unnesting.Rewrite(results[i].Query))
	}
}

// unnest rewrites one node, below which nothing is left to do.
func unnest(n *rel.Node) *rel.Node {
	switch {
	case n.Operator == rel.LeftJoin:
		return leftJoin(n.Inputs[0], n.Inputs[1], n.Exprs)
	case n.Operator == rel.FullJoin:
		return fullJoin(n.Inputs[0], n.Inputs[1], n.Exprs)
	case n.Operator == rel.Join && len(n.Inputs) == 1:
		return filter(n.Inputs[0], n.Exprs...)
	case n.Operator == rel.Join:
		return filter(joinBack(rel.Join, n.Inputs[0], n.Inputs[1]), n.Exprs...)
	case len(n.Inputs) != 1:
		return n
	}
	a := &attacher{input: n.Inputs[0]}
	exprs := rel.Map(n.Exprs, func(e *rel.Expr) *rel.Expr { return a.attach(simplified(e, false)) })
	return n.With([]*rel.Node{a.input}, exprs)
}

// filter makes the tests that need no join first, so that the domains of the others are small.
func filter(input *rel.Node, tests ...*rel.Expr) *rel.Node {
	tests = rel.All(rel.Map(tests, func(test *rel.Expr) *rel.Expr { return simplified(test, true) })...).Parts(rel.And)
	nested := func(test *rel.Expr) bool { return test.Has((*rel.Expr).IsSubquery) }
	// A call is costlier still, and a test that may fail must stay behind those that were written before it.
	first := slices.IndexFunc(tests, nested)
	var later []*rel.Expr
	for i, test := range tests {
		if nested(test) || first >= 0 && (test.HasOp(rel.Call) || i > first && test.Has((*rel.Expr).MayFail)) {
			later = append(later, test)
		} else {
			input = input.Where(test)
		}
	}
	for _, test := range later {
		a := &attacher{input: input}
		test = a.attach(test)
		input = a.input.Where(test)
	}
	return input
}

// simplified leaves no Any in an expression, and makes a Member of each EXISTS that can be one.
// With onlyTruth, the result may be false in place of null.
func simplified(e *rel.Expr, onlyTruth bool) *rel.Expr {
	if !e.Has((*rel.Expr).IsSubquery) {
		return e
	}
	args := make([]*rel.Expr, len(e.Args))
	for i, arg := range e.Args {
		passes := e.Op == rel.And || e.Op == rel.Or
		args[i] = simplified(arg, onlyTruth && passes || e.Op == rel.IsTrue || e.Op == rel.Case && i == 0)
	}
	switch e = e.WithArgs(args...); e.Op {
	case rel.Exists:
		return exists(e.Query)
	case rel.Any:
		return anyRow(e, onlyTruth)
	}
	return e
}

func scalar(query *rel.Node) *rel.Expr {
	return &rel.Expr{Op: rel.Scalar, Type: query.Output()[0].Type, Query: query, At: query.At}
}

func member(value *rel.Expr, input *rel.Node, element *rel.Expr) *rel.Expr {
	input, column := input.Compute("member", element)
	test := rel.Test(rel.Member, value)
	test.Query = input.Where(rel.Known(rel.Ref(column))).Copy([]*rel.Column{column})
	return test
}

// exists looks a value up in a set where one equality is all that ties the query to the outer one. Else it counts.
func exists(query *rel.Node) *rel.Expr {
	for query.Operator == rel.Project || query.Operator == rel.Sort && query.Count != 0 {
		query = query.Inputs[0]
	}
	var tied, own []*rel.Expr
	input := query
	for ; input.Operator == rel.Join && len(input.Inputs) == 1; input = input.Inputs[0] {
		for _, test := range slices.Backward(input.Exprs) {
			if len(rel.Outside(rel.Reads(test), input.Output())) > 0 {
				tied = append(tied, test)
			} else {
				own = slices.Insert(own, 0, test)
			}
		}
	}
	if len(tied) == 1 && tied[0].Op == "==" && len(input.Free()) == 0 && !tied[0].Has((*rel.Expr).MayFail) {
		for side, inner := range tied[0].Args {
			outer := tied[0].Args[1-side]
			if len(rel.Outside(rel.Reads(inner), input.Output())) == 0 &&
				len(rel.Among(rel.Reads(outer), input.Output())) == 0 {
				return member(outer, input.Where(own...), inner)
			}
		}
	}
	return builtin.Operator(">", scalar(query.Group(nil, rel.CountRows())), rel.Integer(0))
}

// anyRow is true if a row of the query compares so, null if one might, and else false.
func anyRow(e *rel.Expr, onlyTruth bool) *rel.Expr {
	query, value := e.Query, e.Args[0]
	element := rel.Ref(query.Output()[0])
	if len(e.Args) > 1 {
		match := rel.True
		for i, column := range query.Output() {
			match = rel.All(match, builtin.Operator("=", e.Args[i], rel.Ref(column)))
		}
		found := exists(filter(query, match))
		if onlyTruth {
			return found
		}
		return orUnknown(found, exists(filter(query, rel.Test(rel.IsNull, match))))
	}
	beats := func(extreme string) *rel.Expr {
		bound := scalar(query.Group(nil, rel.Aggregated(extreme, element.Type, element)))
		return rel.Test(rel.IsTrue, builtin.Operator(e.Name, value, bound))
	}
	var found *rel.Expr
	switch {
	case e.Name == "=" && len(query.Free()) == 0:
		found = member(value, query, element)
	case e.Name == "=":
		found = exists(filter(query, builtin.Operator("=", value, element)))
	case e.Name == "<>":
		found = rel.Either(beats("min"), beats("max"))
	case e.Name[0] == '<':
		found = beats("max")
	default:
		found = beats("min")
	}
	if onlyTruth {
		return found
	}
	rows := scalar(query.Group(nil, rel.CountRows()))
	unsure := rel.All(rel.Test(rel.IsNull, value), builtin.Operator(">", rows, rel.Integer(0)))
	if !query.NeverNull(element) {
		known := scalar(query.Group(nil, rel.Aggregated("count", rows.Type, element)))
		unsure = rel.Either(unsure, builtin.Operator(">", rows, known))
	}
	return orUnknown(found, unsure)
}

func orUnknown(found, unsure *rel.Expr) *rel.Expr {
	return rel.Either(found, rel.All(unsure, rel.Null(unsure.Type)))
}

// attacher joins the scalar subqueries of expressions to the relation that those are over.
type attacher struct {
	input  *rel.Node
	values map[*rel.Node]*rel.Expr
}

func (a *attacher) attach(e *rel.Expr) *rel.Expr {
	return e.Replace(func(part *rel.Expr) *rel.Expr {
		switch {
		case part.Op == rel.IsNull && a.input.NeverNull(part.Args[0]):
			return rel.False
		case part.Op == rel.And:
			// NOT IN often needs no more than its set.
			if slices.ContainsFunc(part.Args, func(arg *rel.Expr) bool {
				return arg.Op == rel.IsNull && a.input.NeverNull(arg.Args[0])
			}) {
				return rel.False
			}
			return nil
		case part.Op != rel.Scalar:
			return nil
		case a.values == nil:
			a.values = map[*rel.Node]*rel.Expr{}
		}
		if a.values[part.Query] == nil {
			a.values[part.Query] = a.value(part)
		}
		return a.values[part.Query]
	})
}

func (a *attacher) value(e *rel.Expr) *rel.Expr {
	query := e.Query
	if !hasOneRow(query) {
		query = query.Group(nil, rel.Aggregated("first", e.Type, rel.Ref(query.Output()[0])), rel.CountRows())
	}
	query = query.Copy(query.Output())
	if a.input = joinBack(rel.Join, a.input, query); len(query.Columns) == 1 {
		return rel.Ref(query.Columns[0])
	}
	single := rel.Apply("sql.single", e.Type, rel.Refs(query.Columns)...)
	single.At = e.At
	return single
}

func hasOneRow(n *rel.Node) bool {
	for n.Operator == rel.Project || n.Operator == rel.Extend {
		n = n.Inputs[0]
	}
	return n.Operator == rel.Aggregate && len(n.Keys) == 0 || n.Operator == rel.Values && n.Count == 1
}
