// Package demand finds what the outputs of a plan need of each of its tables.
//
// One backward pass gives every edge a demand: the rows, columns, labels, order and dtypes that can reach an
// output. Its law: any table that agrees with the original on a demand gives the same outputs. A heuristic may
// propose a predicate, but only a proof lets it cross an operator. The pass knows operators only by their proof
// class, traits and hazards.
package demand

import (
	"slices"

	"magicpush/pipeline"
)

const (
	// MaxConjuncts bounds the row part of a demand, which keeps the pass linear in the length of a script.
	MaxConjuncts = 256
	// MaxListed bounds the repairs of a demand, and the spared steps that a decision names.
	MaxListed = 24
	// maxAlternativesSize bounds the OR of what several consumers test, which doubles at each fork.
	maxAlternativesSize = 200
)

// Conjunct is one test that every row that matters passes.
type Conjunct struct {
	Mask *pipeline.Expr
	// Origins are the filters, or the merges of a key set, that it comes from.
	Origins []*pipeline.Node
	// Saving is the work that a filter here would spare, and savingOnlyHere the part of it that a slot
	// further down would not. spared lists the steps.
	Saving, savingOnlyHere int
	Spared                 []*pipeline.Node
	// KeyOnly is set when it must stay a function of a group's key, since code further down
	// must not meet a part of a group.
	KeyOnly bool
	// columns are those that mask names, or nil until they are asked for.
	columns []pipeline.Name
	// compared counts the filters that were found not to make it.
	compared int
	// Derived is set when it was pieced together from branches, and may have a simpler form.
	Derived bool
	// Written are the tests of its origins from which it follows. Forked lists those from which it follows only as
	// a part of the OR of several consumers, so that it cannot stand in for them.
	Written, Forked []*pipeline.Expr
	Invariant       []string
	reliance        reliance
}

// with is c in terms of another table. A mask that is weaker, or that repeats costly work, is only
// worth placing for what a slot further down cannot spare.
func (c Conjunct) with(mask *pipeline.Expr, same bool) Conjunct {
	c.Mask, c.columns = mask, nil
	if !same {
		c.Saving = c.savingOnlyHere
	}
	return c
}

// above is c once it has passed a step.
func (c Conjunct) above(n *pipeline.Node, cost int) Conjunct {
	if cost < pipeline.CostUDF && c.Mask.Has(pipeline.Window) {
		return c // grouping twice only pays where it spares a user's function
	}
	if cost > 0 {
		c.Saving, c.savingOnlyHere = c.Saving+cost, c.savingOnlyHere+cost
		if len(c.Spared) < MaxListed {
			c.Spared = pipeline.Union(c.Spared, n)
		}
	}
	return c
}

// Demand is what the rest of the script needs of one table.
type Demand struct {
	Required pipeline.Required
	// Rows is empty when every row matters, unless none is set.
	Rows []Conjunct
	none bool
	// Repairs must go with any filter that serves rows.
	Repairs []*pipeline.Repair
	// rejectsNewRows is a step that must not meet a row that the original never made, even one that fails rows.
	rejectsNewRows *pipeline.Node
	// by is the consumer.
	by *pipeline.Node
}

func (d *Demand) allRows() bool { return len(d.Rows) == 0 && !d.none }

func (d *Demand) Mask() *pipeline.Expr {
	if d.none {
		return pipeline.False
	}
	masks := make([]*pipeline.Expr, len(d.Rows))
	for i, c := range d.Rows {
		masks[i] = c.Mask
	}
	return pipeline.And(masks...)
}

// add records a conjunct, in parts, so that each can go its own way.
func (d *Demand) add(c Conjunct) {
	for _, part := range pipeline.Conjuncts(Factored(c.Mask)) {
		c.Mask, c.columns = part, part.Columns()
		d.addPart(c)
	}
}

func (d *Demand) addPart(c Conjunct) {
	if i := d.find(c.Mask); i >= 0 {
		d.Rows[i] = d.Rows[i].merged(c)
	} else if c.Mask.Size() <= pipeline.MaxExprSize {
		d.Rows = append(d.Rows, c)
	}
	if extra := len(d.Rows) - MaxConjuncts; extra > 0 {
		d.Rows = d.Rows[extra:]
	}
}

func (d *Demand) find(mask *pipeline.Expr) int {
	for i := range d.Rows {
		if d.Rows[i].Mask.Equal(mask) {
			return i
		}
	}
	return -1
}

func (c Conjunct) merged(other Conjunct) Conjunct {
	c.Origins, c.Spared = pipeline.Union(c.Origins, other.Origins...), pipeline.Union(c.Spared, other.Spared...)
	c.Invariant = pipeline.Union(c.Invariant, other.Invariant...)
	c.Saving, c.savingOnlyHere = max(c.Saving, other.Saving), max(c.savingOnlyHere, other.savingOnlyHere)
	c.KeyOnly, c.Derived, c.reliance = c.KeyOnly || other.KeyOnly, c.Derived || other.Derived, max(c.reliance, other.reliance)
	c.Written, c.Forked = pipeline.Union(c.Written, other.Written...), pipeline.Union(c.Forked, other.Forked...)
	return c
}

// settle drops what cannot hold together: a witness row would be a part of a group.
func (d *Demand) settle() {
	if slices.ContainsFunc(d.Repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.KeepDistinct }) {
		d.Rows = slices.DeleteFunc(d.Rows, func(c Conjunct) bool { return c.KeyOnly })
	}
	if d.allRows() || len(d.Repairs) > MaxListed {
		d.Rows, d.none, d.Repairs, d.rejectsNewRows = nil, false, nil, nil
	}
}

// joined is the demand of several consumers: the rows by OR, the rest by union.
func (p *Pass) joined(n *pipeline.Node, edges []*Demand) *Demand {
	if len(edges) == 1 {
		return edges[0]
	}
	all := &Demand{Required: edges[0].Required, by: edges[0].by}
	var selective []*Demand
	var greedy *Demand
	for _, edge := range edges {
		if edge != edges[0] {
			all.Required = all.Required.Union(edge.Required)
		}
		all.Repairs = pipeline.Union(all.Repairs, edge.Repairs...)
		if edge.rejectsNewRows != nil {
			all.rejectsNewRows = edge.rejectsNewRows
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
			p.Stop(edge.Rows, Stop{At: n, Why: "the unfiltered table is used too", SeenBy: greedy.by})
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
func either(all *Demand, consumers []*Demand) {
	var alternatives []*pipeline.Expr
	var rest Conjunct
	for _, consumer := range consumers {
		var own []*pipeline.Expr
		for _, c := range consumer.Rows {
			switch {
			case !slices.ContainsFunc(consumers, func(other *Demand) bool { return other.find(c.Mask) < 0 }):
				all.add(c)
			case !c.KeyOnly:
				own, rest = append(own, c.Mask), rest.merged(c)
			}
		}
		alternatives = append(alternatives, pipeline.And(own...))
	}
	rest.Derived, rest.Forked = true, rest.Written
	if mask := pipeline.Or(alternatives...); mask.Size() <= maxAlternativesSize {
		all.add(rest.with(mask, false))
	}
}

func ShareColumns(a, b *pipeline.Expr) bool {
	names := b.Columns()
	return slices.ContainsFunc(a.Columns(), func(name pipeline.Name) bool { return slices.Contains(names, name) })
}

// Factored takes what all alternatives of a mask test out of them.
func Factored(mask *pipeline.Expr) *pipeline.Expr {
	if !mask.Is("|") {
		return mask
	}
	common := pipeline.Conjuncts(mask.Args[0])
	for _, alternative := range mask.Args[1:] {
		tests := pipeline.Conjuncts(alternative)
		common = slices.DeleteFunc(common, func(test *pipeline.Expr) bool { return !slices.ContainsFunc(tests, test.Equal) })
	}
	if len(common) == 0 {
		return mask
	}
	var rest []*pipeline.Expr
	for _, alternative := range mask.Args {
		rest = append(rest, pipeline.And(slices.DeleteFunc(pipeline.Conjuncts(alternative), func(test *pipeline.Expr) bool {
			return slices.ContainsFunc(common, test.Equal)
		})...))
	}
	return pipeline.And(append(common, pipeline.Or(rest...))...)
}
