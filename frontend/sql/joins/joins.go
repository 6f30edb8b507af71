// Package joins chooses the order of inner joins, since FROM a, b, c gives none.
//
// Each becomes a chain that starts with a small table and adds one at a time. The search can then narrow each
// table by the keys of those before it. Every test goes to the first join that has its columns, and a user's
// function last, from where the search moves what it can prove.
package joins

import (
	"cmp"
	"math"
	"slices"

	"magicpush/frontend/sql/rel"
)

// Order rewrites the queries of some results. They must have no subqueries.
func Order(results []rel.Result) {
	roots := rel.Map(results, func(r rel.Result) *rel.Node { return r.Query })
	uses := map[*rel.Node]int{}
	for _, n := range rel.Sorted(roots...) {
		for _, used := range n.Uses() {
			uses[used]++
		}
	}
	shared := map[*rel.Node]bool{}
	flattening := &rel.Rewriter{Change: func(n, original *rel.Node) *rel.Node {
		n = flattened(n, shared)
		shared[n] = uses[original] > 1
		return n
	}}
	sizes := estimates{}
	ordering := &rel.Rewriter{Change: func(n, _ *rel.Node) *rel.Node {
		if n.Operator == rel.Join {
			return newGraph(n, sizes).chain()
		}
		return n
	}}
	for i := range results {
		results[i].Query = ordering.Rewrite(flattening.Rewrite(results[i].Query))
	}
}

// flattened makes one Join of those that are nested, but for one that is computed for several consumers.
func flattened(n *rel.Node, shared map[*rel.Node]bool) *rel.Node {
	if n.Operator != rel.Join {
		return n
	}
	var inputs []*rel.Node
	var tests []*rel.Expr
	for _, input := range n.Inputs {
		if input.Operator == rel.Join && !shared[input] {
			inputs, tests = append(inputs, input.Inputs...), append(tests, input.Exprs...)
		} else {
			inputs = append(inputs, input)
		}
	}
	for _, test := range n.Exprs {
		tests = append(tests, factored(test)...)
	}
	return n.With(inputs, tests)
}

// factored takes what all alternatives of a test have out of them, since that may be the key of a join.
func factored(test *rel.Expr) []*rel.Expr {
	if test.Op != rel.Or {
		return []*rel.Expr{test}
	}
	common := slices.DeleteFunc(slices.Clone(test.Args[0].Parts(rel.And)), func(part *rel.Expr) bool {
		return part.Has((*rel.Expr).MayFail) || slices.ContainsFunc(test.Args, func(other *rel.Expr) bool {
			return !slices.ContainsFunc(other.Parts(rel.And), part.Equal)
		})
	})
	rest := rel.Map(test.Args, func(alternative *rel.Expr) *rel.Expr {
		return rel.All(slices.DeleteFunc(slices.Clone(alternative.Parts(rel.And)), func(part *rel.Expr) bool {
			return slices.ContainsFunc(common, part.Equal)
		})...)
	})
	return append(common, rel.Either(rest...))
}

// graph is the inputs of a join, each with its own tests made, and what connects them.
type graph struct {
	sizes  estimates
	inputs []*rel.Node
	// classes are the sets of columns that equal one another, with one column of each input that has any.
	classes [][]*rel.Column
	// tests read several inputs, and last are made after all joins.
	tests, last []*rel.Expr
}

func newGraph(n *rel.Node, sizes estimates) *graph {
	g := &graph{sizes: sizes, inputs: slices.Clone(n.Inputs)}
	for _, test := range n.Exprs {
		switch owners := g.owners(test); {
		case len(owners) == 2 && test.Op == "==" && test.Args[0].Op == rel.Reference &&
			test.Args[1].Op == rel.Reference:
			g.equate(test.Args[0].Column, test.Args[1].Column)
		case test.HasOp(rel.Call, "sql.single") && (len(owners) < 2 || !isEquality(test)), len(owners) == 0 &&
			test.Has((*rel.Expr).MayFail):
			g.last = append(g.last, test)
		case len(owners) > 1:
			g.tests = append(g.tests, test)
		default:
			i := append(owners, 0)[0]
			g.inputs[i] = filtered(g.inputs[i], n.Inputs[i], test)
		}
	}
	for c, class := range g.classes {
		g.classes[c] = nil
		for i, input := range n.Inputs {
			own := rel.Among(class, input.Output())
			for _, other := range own[min(1, len(own)):] {
				g.inputs[i] = filtered(g.inputs[i], input, rel.Test("==", rel.Ref(own[0]), rel.Ref(other)))
			}
			g.classes[c] = append(g.classes[c], own[:min(1, len(own))]...)
		}
	}
	return g
}

// filtered adds a test to the filter on an input.
func filtered(n, input *rel.Node, test *rel.Expr) *rel.Node {
	if n == input {
		return input.Where(test)
	}
	return input.Where(append(slices.Clip(n.Exprs), test)...)
}

func isEquality(test *rel.Expr) bool { return test.Op == "==" || test.Op == rel.NotDistinct }

// owners lists the inputs whose columns an expression reads.
func (g *graph) owners(e *rel.Expr) (owners []int) {
	reads := rel.Reads(e)
	for i, input := range g.inputs {
		if len(rel.Among(reads, input.Output())) > 0 {
			owners = append(owners, i)
		}
	}
	return owners
}

func (g *graph) equate(a, b *rel.Column) {
	united := []*rel.Column{a, b}
	g.classes = slices.DeleteFunc(g.classes, func(class []*rel.Column) bool {
		meets := slices.Contains(class, a) || slices.Contains(class, b)
		if meets {
			united = append(rel.Outside(class, united), united...)
		}
		return meets
	})
	g.classes = append(g.classes, united)
}

// maxStarts bounds the inputs from which a chain is tried.
const maxStarts = 12

// chain tries the smallest inputs as the start, and takes the chain whose results add up to the fewest rows.
func (g *graph) chain() *rel.Node {
	starts := slices.Clone(g.inputs)
	slices.SortStableFunc(starts, func(a, b *rel.Node) int { return cmp.Compare(g.sizes.rows(a), g.sizes.rows(b)) })
	var best *rel.Node
	least := math.Inf(1)
	for _, start := range starts[:min(len(starts), maxStarts)] {
		joined, cost := start, g.sizes.rows(start)
		left := slices.DeleteFunc(slices.Clone(g.inputs), func(input *rel.Node) bool { return input == start })
		for len(left) > 0 {
			var next *rel.Node
			for _, input := range left {
				if candidate := g.step(joined, input); next == nil || g.better(candidate, next) {
					next = candidate
				}
			}
			left = slices.DeleteFunc(left, func(input *rel.Node) bool { return input == next.Inputs[1] })
			// A join also works on the pairs that its other tests then drop.
			joined, cost = next, cost+g.sizes.pairs(next)
		}
		if best == nil || cost < least {
			best, least = joined, cost
		}
	}
	return best.Where(g.last...)
}

// better puts off a join that has no key.
func (g *graph) better(a, b *rel.Node) bool {
	keyed := func(n *rel.Node) bool { return slices.ContainsFunc(n.Exprs, isEquality) }
	if keyed(a) != keyed(b) {
		return keyed(a)
	}
	return g.sizes.rows(a) < g.sizes.rows(b)
}

// step joins one more input, with all the tests that this makes possible.
func (g *graph) step(joined, input *rel.Node) *rel.Node {
	var tests []*rel.Expr
	for _, class := range g.classes {
		if ours, theirs := rel.Among(class, joined.Output()), rel.Among(class, input.Output()); len(ours) > 0 &&
			len(theirs) > 0 {
			tests = append(tests, rel.Test("==", rel.Ref(ours[0]), rel.Ref(theirs[0])))
		}
	}
	for _, test := range g.tests {
		missing := rel.Outside(rel.Reads(test), joined.Output())
		if len(missing) > 0 && len(rel.Outside(missing, input.Output())) == 0 {
			tests = append(tests, test)
		}
	}
	next := joined.Joined(rel.Join, input, tests...)
	g.sizes.note(next, g.distinct)
	return next
}

// distinct guesses how many values a key has: as many as the smallest table that has it, or one that equals it,
// has rows.
func (g *graph) distinct(key *rel.Expr) float64 {
	columns := rel.Reads(key)
	for _, class := range g.classes {
		if slices.Contains(class, key.Column) {
			columns = class
		}
	}
	least := math.Inf(1)
	for _, input := range g.inputs {
		for _, column := range rel.Among(columns, input.Output()) {
			least = min(least, g.sizes.ofMaker(input, column))
		}
	}
	return least
}
