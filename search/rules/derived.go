package rules

import (
	"cmp"
	"slices"
	"sync"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/demand"
	"magicpush/smt"
	"magicpush/symexec"
)

// StaleFilter is a filter that a rewrite has derived from later code, which no longer implies it.
const StaleFilter Kind = "stale-filter"

// staleFilter belongs to no rule, since its fix is meant to change the output.
var staleFilter = &Info{
	Kind: StaleFilter, Short: "A derived filter no longer follows from the code below",
	Full: "An earlier rewrite derived this filter from later code, which has changed since. " +
		"It may now drop rows that the script needs.",
	Summary: [3]string{"removed", "stale filter", ""},
	Finding: func(d *Decision) string {
		return "this derived filter may drop rows that " + cmp.Or(d.Users, "the code below") + " now needs"
	},
	Outcome: func(d *Decision) string {
		return "removed, since " + cmp.Or(d.Users, "the code below") + " may need other rows"
	},
}

// Needs says which rows of a plan's steps can reach an output.
type Needs struct {
	a    *Analysis
	rows func() *demand.Pass
}

// NewNeeds takes over a plan, to answer for the steps with some IDs.
// The user's choices of what to rewrite have no bearing on what it needs.
func NewNeeds(plan *pipeline.Plan, asked map[int]bool, solver *smt.Solver, options Options) *Needs {
	for _, n := range plan.Nodes {
		n.Derive()
	}
	a := NewAnalysis(plan, &symexec.Prover{Solver: solver}, Options{Allow: options.Allow,
		LowestPandas: options.LowestPandas})
	a.EditsText = true
	return &Needs{a, sync.OnceValue(func() *demand.Pass {
		setting := a.setting(a.afterPruning(true))
		setting.Asked = asked
		return demand.Rows(setting)
	})}
}

// Imply reports whether every row that matters of a step is proved to pass a mask.
func (needs *Needs) Imply(n *pipeline.Node, mask *pipeline.Expr) bool {
	n = needs.a.Node(n.ID)
	known := needs.rows().Of(n).Mask()
	if read, ok := n.Source().Op.(*ops.Read); ok {
		unfiltered := *read
		unfiltered.Applies = nil
		known = pipeline.And(known, pipeline.MapLiterals(known, unfiltered.OfStoredTimes))
		mask = ops.AsYearBounds(mask)
	}
	return needs.implies(n, needs.withOwnKeys(n, mask, needs.withKeysOf(mask, known)), mask)
}

func (needs *Needs) implies(n *pipeline.Node, known, mask *pipeline.Expr) bool {
	open := slices.DeleteFunc(slices.Clone(pipeline.Conjuncts(mask)), func(test *pipeline.Expr) bool {
		return slices.ContainsFunc(pipeline.Conjuncts(known), test.Equal)
	})
	return len(open) == 0 || !known.Equal(pipeline.True) &&
		needs.a.Prover.Implies(n, known, pipeline.And(open...)) == smt.Proved
}

// withKeysOf adds to what is known of keys that they are also in each larger set that a mask names.
func (needs *Needs) withKeysOf(mask, known *pipeline.Expr) *pipeline.Expr {
	all := known
	mask.Each(func(written *pipeline.Expr) {
		if written.Form != pipeline.Members {
			return
		}
		holders, _ := written.Origin.([]*pipeline.Node)
		isWritten := func(source pipeline.ColumnAt) bool {
			return string(source.Name) == written.Name &&
				slices.ContainsFunc(append(holders[:len(holders):len(holders)], written.Node),
					func(holder *pipeline.Node) bool { return holder.ID == source.Node.ID })
		}
		all = pipeline.And(all, known.Rewrite(func(set *pipeline.Expr) *pipeline.Expr {
			if demand.Proposed(set) && needs.a.Node(set.Node.ID) != nil &&
				slices.ContainsFunc(needs.a.columnOf(set).Lineage(), isWritten) {
				return written
			}
			return set
		}))
	})
	return all
}

// withOwnKeys adds the same for each set that a mask takes from some rows of the very table which it filters.
func (needs *Needs) withOwnKeys(n *pipeline.Node, mask, known *pipeline.Expr) *pipeline.Expr {
	for _, test := range pipeline.Literals(mask) {
		if !test.Is("isin") || test.Args[1].Form != pipeline.Members || len(n.Inputs) == 0 {
			continue
		}
		written := test.Args[1]
		filter, picks := written.Node.Op.(*ops.Filter)
		if !picks || written.Node.Inputs[0].Source().ID != n.Source().ID ||
			!test.Args[0].Equal(pipeline.Col(pipeline.Name(written.Name))) {
			continue
		}
		passes := func(match *pipeline.Expr) bool {
			return needs.implies(n, needs.withKeysOf(filter.Mask(), match), filter.Mask())
		}
		own := pipeline.ColumnAt{Node: n.Source(), Name: pipeline.Name(written.Name)}
		wider := known.Rewrite(func(set *pipeline.Expr) *pipeline.Expr {
			if demand.Proposed(set) && needs.a.Node(set.Node.ID) != nil &&
				slices.ContainsFunc(needs.rows().Matches(needs.a.columnOf(set), own), passes) {
				return written
			}
			return set
		})
		known = pipeline.And(known, needs.withKeysOf(filter.Mask(), wider), pipeline.Or(pipeline.Not(filter.Mask()), test))
	}
	return known
}

// ImplyOfColumn reports whether a computed column is read only in rows that pass a mask.
func (needs *Needs) ImplyOfColumn(n *pipeline.Node, mask *pipeline.Expr) bool {
	read := needs.a.Columns().RowsReading(n, n.Op.(*ops.Compute).Name, needs.a.Plan.Consumers())
	return needs.implies(n, read, mask)
}

// Repairs lists what must go with a filter on the result of a step.
func (needs *Needs) Repairs(n *pipeline.Node) []*pipeline.Repair { return needs.rows().Of(n).Repairs }

// LetReaderFilter reports whether the reader whose table a step has may leave rows out unseen.
func (needs *Needs) LetReaderFilter(n *pipeline.Node) bool {
	n = needs.a.Node(n.ID).Source()
	read, ok := n.Op.(*ops.Read)
	return !ok || !slices.ContainsFunc(read.Hazards(n, needs.rows().Of(n).Required), func(hazard pipeline.Hazard) bool {
		return hazard.Repair == nil
	})
}

// Derived tells whether a test that a rewrite has put at a place also follows from the code below it.
// If not, it has moved there.
func Derived(original, rewritten *pipeline.Plan, solver *smt.Solver, options Options) func(*pipeline.Node,
	*pipeline.Expr) bool {
	var trimmed []*pipeline.Expr
	needs := sync.OnceValue(func() *Needs {
		plan, before, changed := rewritten.Clone(), original.ByID(), map[int]bool{}
		for _, n := range plan.Nodes {
			if n.ID >= len(before) || n.Op == before[n.ID].Op {
				continue
			}
			switch op := before[n.ID].Op.(type) {
			case *ops.Read:
				read, ok := n.Op.(*ops.Read)
				changed[n.ID] = ok && read.Filter != op.Filter
			case *ops.Slot:
				// A test that has moved here is code below the places further up.
				if slot, ok := n.Op.(*ops.Slot); ok && slot.Filter != nil && slot.Strict() {
					n.Op = ops.NewFilter(pipeline.Conjuncts(slot.Filter)...)
				} else {
					n.Op = op
				}
				changed[n.ID] = true
			case *ops.Filter:
				for _, test := range op.Exprs() {
					if !slices.Contains(n.Op.Exprs(), test) {
						trimmed = append(trimmed, pipeline.Conjuncts(pipeline.Normal(test))...)
					}
				}
			}
		}
		if trimmed == nil {
			return nil
		}
		return NewNeeds(plan, changed, solver, options)
	})
	return func(place *pipeline.Node, test *pipeline.Expr) bool {
		if needs() == nil || test.Any(demand.Proposed) {
			return true
		}
		// The user's own test must outlast an edit of another that happens to imply it.
		isOwn := place.Is(pipeline.HoldsFilter) && slices.ContainsFunc(trimmed, test.Equal)
		return !isOwn && needs().Imply(place, test)
	}
}
