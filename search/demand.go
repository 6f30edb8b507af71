package search

import (
	"slices"

	"magicpush/pipeline"
)

const (
	// maxConjuncts bounds the row part of a demand, which keeps the pass linear in the length of a script.
	maxConjuncts = 256
	// maxListed bounds the repairs of a demand, and the spared steps that a decision names.
	maxListed = 24
	// maxAlternativesSize bounds the OR of what several consumers test, which doubles at each fork.
	maxAlternativesSize = 200
)

// conjunct is one test that every row that matters passes.
type conjunct struct {
	mask *pipeline.Expr
	// origins are the filters, or the merges of a key set, that it comes from.
	origins []*pipeline.Node
	// spares is the work that a filter here would spare, and unserved the part of it that a slot
	// further down would not. spared lists the steps.
	spares, unserved int
	spared           []*pipeline.Node
	// whole is set when it must stay a function of a group's key, since code further down
	// must not meet a part of a group.
	whole bool
	// columns are those that mask names, or nil until they are asked for.
	columns []pipeline.Name
	// compared counts the filters that were found not to make it.
	compared int
	// derived is set when it was pieced together from branches, and may have a simpler form.
	derived   bool
	invariant []string
	reliance  reliance
}

// with is c in terms of another table. A mask that is weaker, or that repeats costly work, is only
// worth placing for what a slot further down cannot spare.
func (c conjunct) with(mask *pipeline.Expr, same bool) conjunct {
	c.mask, c.columns = mask, nil
	if !same {
		c.spares = c.unserved
	}
	return c
}

// above is c once it has passed a step.
func (c conjunct) above(n *pipeline.Node, cost int) conjunct {
	if cost < pipeline.CostUDF && c.mask.Has(pipeline.Window) {
		return c // grouping twice only pays where it spares a user's function
	}
	if cost > 0 {
		c.spares, c.unserved = c.spares+cost, c.unserved+cost
		if len(c.spared) < maxListed {
			c.spared = union(c.spared, n)
		}
	}
	return c
}

// demand is what the rest of the script needs of one table.
type demand struct {
	required pipeline.Required
	// rows is empty when every row matters, unless none is set.
	rows []conjunct
	none bool
	// repairs must go with any filter that serves rows.
	repairs []*pipeline.Repair
	// fragile is a step that must not meet a row that the original never made, even one that fails rows.
	fragile *pipeline.Node
	// by is the consumer.
	by *pipeline.Node
}

func (d *demand) allRows() bool { return len(d.rows) == 0 && !d.none }

func (d *demand) mask() *pipeline.Expr {
	if d.none {
		return pipeline.False
	}
	masks := make([]*pipeline.Expr, len(d.rows))
	for i, c := range d.rows {
		masks[i] = c.mask
	}
	return pipeline.And(masks...)
}

// add records a conjunct, in parts, so that each can go its own way.
func (d *demand) add(c conjunct) {
	for _, part := range pipeline.Conjuncts(factored(c.mask)) {
		c.mask, c.columns = part, part.Columns()
		d.addPart(c)
	}
}

func (d *demand) addPart(c conjunct) {
	if i := d.find(c.mask); i >= 0 {
		d.rows[i] = d.rows[i].merged(c)
	} else if c.mask.Size() <= pipeline.MaxExprSize {
		d.rows = append(d.rows, c)
	}
	if extra := len(d.rows) - maxConjuncts; extra > 0 {
		d.rows = d.rows[extra:]
	}
}

func (d *demand) find(mask *pipeline.Expr) int {
	for i := range d.rows {
		if d.rows[i].mask.Equal(mask) {
			return i
		}
	}
	return -1
}

func (c conjunct) merged(other conjunct) conjunct {
	c.origins, c.spared = union(c.origins, other.origins...), union(c.spared, other.spared...)
	c.invariant = union(c.invariant, other.invariant...)
	c.spares, c.unserved = max(c.spares, other.spares), max(c.unserved, other.unserved)
	c.whole, c.derived, c.reliance = c.whole || other.whole, c.derived || other.derived, max(c.reliance, other.reliance)
	return c
}

// settle drops what cannot hold together: a witness row would be a part of a group.
func (d *demand) settle() {
	if slices.ContainsFunc(d.repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.KeepDistinct }) {
		d.rows = slices.DeleteFunc(d.rows, func(c conjunct) bool { return c.whole })
	}
	if d.allRows() || len(d.repairs) > maxListed {
		d.rows, d.none, d.repairs, d.fragile = nil, false, nil, nil
	}
}

// joined is the demand of several consumers: the rows by OR, the rest by union.
func (p *pass) joined(n *pipeline.Node, edges []*demand) *demand {
	if len(edges) == 1 {
		return edges[0]
	}
	all := &demand{required: edges[0].required, by: edges[0].by}
	var selective []*demand
	var greedy *demand
	for _, edge := range edges {
		if edge != edges[0] {
			all.required = all.required.Union(edge.required)
		}
		all.repairs = union(all.repairs, edge.repairs...)
		if edge.fragile != nil {
			all.fragile = edge.fragile
		}
		if edge.allRows() {
			greedy = edge
		} else if !edge.none {
			selective = append(selective, edge)
		}
	}
	switch {
	case greedy != nil:
		all.by = greedy.by
		for _, edge := range selective {
			p.stop(edge.rows, Stop{At: n, Why: "the unfiltered table is used too", SeenBy: greedy.by})
		}
	case len(selective) == 0:
		all.none = true
	default:
		either(all, selective)
	}
	all.settle()
	return all
}

// either adds what all consumers test, and the OR of the rest.
func either(all *demand, consumers []*demand) {
	var alternatives []*pipeline.Expr
	var rest conjunct
	for _, consumer := range consumers {
		var own []*pipeline.Expr
		for _, c := range consumer.rows {
			switch {
			case !slices.ContainsFunc(consumers, func(other *demand) bool { return other.find(c.mask) < 0 }):
				all.add(c)
			case !c.whole:
				own, rest = append(own, c.mask), rest.merged(c)
			}
		}
		alternatives = append(alternatives, pipeline.And(own...))
	}
	rest.derived = true
	if mask := pipeline.Or(alternatives...); mask.Size() <= maxAlternativesSize {
		all.add(rest.with(mask, false))
	}
}
