// Package search finds the filters and column selections that can be made earlier.
// It knows nothing of source text.
//
// One backward pass gives every edge a demand: the rows, columns, labels, order and dtypes that
// can reach an output. Its law: any table that agrees with the original on a demand gives the
// same outputs. A class may propose a predicate, but only a proof lets it cross an operator.
// A forward pass then places filters where they spare work.
package search

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/smt"
	"magicpush/symexec"
)

// Kind is a sort of change.
type Kind string

// The kinds of change.
const (
	LateFilter    Kind = "late-filter"
	ReaderFilter  Kind = "reader-filter"
	UnusedColumns Kind = "unused-columns"
	DeadColumn    Kind = "dead-column"
	KeySet        Kind = "key-set"
	UnreadRows    Kind = "unread-rows"
)

// Options are the user's choices.
type Options struct {
	// Allow lists the properties of printed and written tables that may change.
	Allow []pipeline.Property
	// LowestPandas is the oldest release under which the result must be right.
	LowestPandas pipeline.Version
	// Skip, if set, rules out a kind of change for the step that its Decision would be about.
	Skip func(Kind, *pipeline.Node) bool
	// Explain also finds why filters stop where nothing could be gained, and the shortest invariants.
	Explain bool
}

func (o Options) skips(kind Kind, n *pipeline.Node) bool { return o.Skip != nil && o.Skip(kind, n) }

// heeded leaves out the hazards that the user's pandas does not have, or that the user allows.
func (o Options) heeded(hazards []pipeline.Hazard) []pipeline.Hazard {
	return slices.DeleteFunc(hazards, func(h pipeline.Hazard) bool {
		return h.Before != pipeline.Version{} && o.LowestPandas.Compare(h.Before) >= 0 ||
			h.Property == pipeline.Rounding && slices.Contains(o.Allow, pipeline.Rounding)
	})
}

// Decision is one change.
type Decision struct {
	Kind Kind
	// Node is the step that the change is about: the late filter, the reader, the computed column or the merge.
	Node *pipeline.Node
	// Places are the slots and readers of the rewritten plan that got a filter.
	Places []*pipeline.Node
	// Spares are the costly steps that now get fewer rows.
	Spares []*pipeline.Node
	// Exact is set when the late filter has nothing left to do.
	Exact bool
	// Invariant is what the proof of a fold rests on, in the function's own names.
	Invariant []string
	// Dropped of Total columns are no longer loaded. Both are 0 when the file's columns are unknown.
	Dropped, Total int
}

// Stop says why a filter moves no further, or why a reader keeps its columns.
type Stop struct {
	Kind Kind
	// Node is the filter or the reader, and At the step that blocks it.
	Node, At *pipeline.Node
	// Test is the part of the filter that stops, over the result of At.
	Test *pipeline.Expr
	// Property is empty when the move is refuted or the step is not modelled.
	Property pipeline.Property
	Why      string
	// SeenBy is the step that sees the property, if that is another one.
	SeenBy *pipeline.Node
	// Refuted is set when the solver found a table on which moving Test changes the result.
	Refuted bool
}

// Result is a rewritten plan and its reasons. Nodes keep their IDs.
type Result struct {
	Plan      *pipeline.Plan
	Decisions []*Decision
	Stops     []Stop
}

// optimizer carries the state of one search.
type optimizer struct {
	Options
	Result
	prover *symexec.Prover
	// nodes finds the rewritten plan's node by ID.
	nodes []*pipeline.Node
	// splits and layouts give, by ID, the sum that sees how a step splits a block or lays it out.
	splits, layouts map[int]*pipeline.Node
	// measured gives the step that shows the size of what a step makes.
	measured map[int]*pipeline.Node
}

// Optimize returns a rewritten copy of plan. The only error is that there is no solver.
func Optimize(plan *pipeline.Plan, solver *smt.Solver, options Options) (*Result, error) {
	var frozen []int
	for {
		o := &optimizer{Options: options, prover: &symexec.Prover{Solver: solver, Minimize: options.Explain}}
		o.Plan = plan.Clone()
		o.index()
		for _, id := range frozen {
			o.nodes[id].Frozen = true
		}
		o.keepBuffers()
		o.search()
		slots := o.changedIndexTypes(plan)
		if len(slots) == 0 {
			return &o.Result, solver.Err()
		}
		frozen = append(frozen, slots...)
	}
}

func (o *optimizer) search() {
	if !slices.Contains(o.Allow, pipeline.Rounding) {
		o.keepBlocks()
	}
	o.dropDeadColumns()
	rows := o.demandRows()
	if o.lift(rows) {
		rows = o.demandRows()
	}
	o.Stops = rows.stops
	if o.place(rows) {
		o.dropDeadColumns()
	}
	o.maskColumns()
	o.pruneReaders(o.leftovers())
	slices.SortStableFunc(o.Decisions, func(a, b *Decision) int { return a.Node.ID - b.Node.ID })
}

func (o *optimizer) index() {
	o.nodes = make([]*pipeline.Node, o.Plan.Size)
	for _, n := range o.Plan.Nodes {
		o.nodes[n.ID] = n
	}
}

// decision finds or adds the decision of a kind about a step.
func (o *optimizer) decision(kind Kind, n *pipeline.Node) *Decision {
	for _, d := range slices.Backward(o.Decisions) {
		if d.Kind == kind && d.Node.ID == n.ID {
			return d
		}
	}
	d := &Decision{Kind: kind, Node: n}
	o.Decisions = append(o.Decisions, d)
	return d
}

// union appends the items that list lacks, without changing what list shares with others.
func union[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}
