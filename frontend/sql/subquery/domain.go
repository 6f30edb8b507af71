package subquery

import (
	"slices"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
)

// joinBack joins each row of the left relation to the rows that the right one has for it.
func joinBack(operator rel.Operator, left, right *rel.Node) *rel.Node {
	outer := rel.Among(right.Free(), left.Output())
	switch {
	case len(outer) == 0 && operator == rel.LeftJoin:
		return leftJoin(left, right, nil)
	case len(outer) == 0 && left.IsUnit():
		return right
	case len(outer) == 0:
		return left.Joined(operator, right)
	}
	p := &pusher{outer: outer, domain: left.Group(outer), done: map[*rel.Node]pushed{}}
	result := p.push(right)
	return left.Joined(operator, result.Node, alike(outer, result.copies)...)
}

func alike(a, b []*rel.Column) []*rel.Expr {
	tests := make([]*rel.Expr, len(a))
	for i := range a {
		tests[i] = rel.Test(rel.NotDistinct, rel.Ref(a[i]), rel.Ref(b[i]))
	}
	return tests
}

// pusher computes relations for all values of some outer columns at once.
type pusher struct {
	outer  []*rel.Column
	domain *rel.Node
	done   map[*rel.Node]pushed
}

// pushed has the rows that a relation gives for each row of the domain, and that row in its copies.
type pushed struct {
	*rel.Node
	copies []*rel.Column
}

func (p *pusher) depends(n *rel.Node) bool { return len(rel.Among(n.Free(), p.outer)) > 0 }

func (p *pusher) instance() pushed {
	domain := p.domain.Copy(p.outer)
	return pushed{domain, domain.Columns}
}

// over restates expressions over the copies of the outer columns.
func (p *pusher) over(copies []*rel.Column, exprs []*rel.Expr) []*rel.Expr {
	to := map[*rel.Column]*rel.Column{}
	for i, column := range p.outer {
		to[column] = copies[i]
	}
	return rel.Map(exprs, func(e *rel.Expr) *rel.Expr { return e.Rename(to) })
}

func (p *pusher) push(n *rel.Node) pushed {
	if !p.depends(n) {
		domain := p.instance()
		if !n.IsUnit() {
			domain.Node = domain.Joined(rel.Join, n)
		}
		return domain
	}
	if p.done[n].Node == nil {
		p.done[n] = p.through(n)
	}
	return p.done[n]
}

func (p *pusher) through(n *rel.Node) pushed {
	switch n.Operator {
	case rel.Join, rel.LeftJoin:
		return p.throughJoin(n)
	case rel.Union:
		copies := rel.Fresh(p.outer)
		union := n.With(rel.Map(n.Inputs, func(input *rel.Node) *rel.Node {
			side := p.push(input)
			return side.Copy(slices.Concat(input.Output(), side.copies))
		}), nil)
		union.Columns = slices.Concat(n.Columns, copies)
		return pushed{union, copies}
	case rel.Pipe:
		syntax.Fail(n.At, "a Python function of a table that depends on an outer query is not supported")
	}
	input := p.push(n.Inputs[0])
	result := pushed{n.With([]*rel.Node{input.Node}, p.over(input.copies, n.Exprs)), input.copies}
	switch n.Operator {
	case rel.Project:
		result.copies = rel.Fresh(p.outer)
		result.Columns, result.Exprs = slices.Concat(n.Columns, result.copies),
			append(result.Exprs, rel.Refs(input.copies)...)
	case rel.Extend:
		for i, e := range result.Exprs {
			if e.Op == rel.WindowCall {
				result.Exprs[i] = divided(e, input.copies)
			}
		}
	case rel.Aggregate:
		if result.Keys = slices.Concat(n.Keys, input.copies); len(n.Keys) == 0 {
			domain := p.instance()
			return pushed{withEmptyGroups(result.Node, domain), domain.copies}
		}
	case rel.Sort:
		if n.Count != rel.Unlimited {
			numbered, place := input.Compute("place", rel.Ranking("row_number", rel.Refs(input.copies), result.Exprs,
				n.Order))
			result.Inputs, result.Count = []*rel.Node{numbered.Where(builtin.Operator("<=", rel.Ref(place),
				rel.Integer(n.Count)))}, rel.Unlimited
		}
	}
	return result
}

// divided is a window function whose partitions also go by some columns.
func divided(call *rel.Expr, columns []*rel.Column) *rel.Expr {
	window := *call.Window
	call = call.WithArgs(slices.Insert(slices.Clone(call.Args), len(call.Args)-len(window.Order),
		rel.Refs(columns)...)...)
	window.Partition += len(columns)
	call.Window = &window
	return call
}

func (p *pusher) throughJoin(n *rel.Node) pushed {
	inputs := slices.Clone(n.Inputs)
	var copies []*rel.Column
	var tests []*rel.Expr
	// One input must bring the domain, and in a left join the one whose rows all stay.
	brings := max(slices.IndexFunc(inputs, p.depends), 0)
	if n.Operator == rel.LeftJoin {
		brings = 0
	}
	for i, input := range inputs {
		if i != brings && !p.depends(input) {
			continue
		}
		side := p.push(input)
		if inputs[i] = side.Node; copies == nil {
			copies = side.copies
		} else {
			tests = append(tests, alike(copies, side.copies)...)
		}
	}
	return pushed{n.With(inputs, append(tests, p.over(copies, n.Exprs)...)), copies}
}

// total gives an Aggregate without keys a constant one, and its row where there are none to group.
func total(n *rel.Node) *rel.Node {
	if n.Operator != rel.Aggregate || len(n.Keys) > 0 {
		return n
	}
	input, key := n.Inputs[0].Compute("total", rel.Integer(0))
	groups := n.With([]*rel.Node{input}, n.Exprs)
	groups.Keys = []*rel.Column{key}
	one := &rel.Node{Operator: rel.Values, At: n.At, Count: 1, Columns: rel.Fresh(groups.Keys),
		Exprs: []*rel.Expr{rel.Integer(0)}}
	return withEmptyGroups(groups, pushed{one, one.Columns})
}

// withEmptyGroups is an Aggregate with a row for each of a domain, and what its calls give for no rows.
func withEmptyGroups(n *rel.Node, domain pushed) *rel.Node {
	groups := n.Inputs[0].Group(n.Keys, append(slices.Clip(n.Exprs), rel.CountRows())...)
	groups.At = n.At
	values := rel.Refs(groups.Columns)
	absent := rel.Test(rel.IsNull, values[len(n.Exprs)])
	for i, call := range n.Exprs {
		switch {
		case call.Routine != nil && call.Routine.Empty != nil:
			values[i] = builtin.Choose(absent, &rel.Expr{Op: rel.Call, Type: call.Type, Routine: call.Routine.Empty},
				values[i])
		case call.Routine == nil && slices.Contains([]string{"size", "count", "nunique"}, call.Name):
			values[i] = builtin.Coalesce(values[i], rel.Integer(0))
		}
	}
	return domain.Joined(rel.LeftJoin, groups, alike(domain.copies, n.Keys)...).Then(rel.Extend, n.Columns,
		values[:len(n.Exprs)])
}
