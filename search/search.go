// Package search is the one driver of every rewrite. It runs the rules, and applies each change that they
// propose only if it is safe and can be written. It knows nothing of source text.
package search

import (
	"errors"
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/regions"
	"magicpush/search/rules"
	"magicpush/smt"
	"magicpush/symexec"
)

// Options are the user's choices.
type Options = rules.Options

// Result is a rewritten plan and its reasons. Nodes keep their IDs.
type Result struct {
	Plan      *pipeline.Plan
	Decisions []*rules.Decision
	Stops     []rules.Block
	Advice    []rules.Advice
}

// Target is where a plan comes from and goes back to, such as the text of a script.
type Target interface {
	// Accepts reports whether one step can be written as it is in a rewritten plan.
	Accepts(rewritten *pipeline.Plan, before, after *pipeline.Node) bool
	// Refuses lists the steps of the original for which a whole rewritten plan cannot be written.
	Refuses(rewritten *pipeline.Plan) []*pipeline.Node
}

// Optimize returns a rewritten copy of plan. The only error is that there is no solver.
func Optimize(plan *pipeline.Plan, solver *smt.Solver, options Options) (*Result, error) {
	return OptimizeFor(nil, plan, solver, options)
}

// OptimizeFor is Optimize with only the changes that a target can write. A nil target can write all.
func OptimizeFor(target Target, plan *pipeline.Plan, solver *smt.Solver, options Options) (*Result, error) {
	frozen := map[int]bool{}
	for {
		copied := plan.Clone()
		for _, n := range slices.Concat(copied.Nodes, copied.Spots) {
			n.Frozen = n.Frozen || frozen[n.ID]
		}
		if err := solver.Err(); err != nil {
			return nil, err
		}
		prover := &symexec.Prover{Solver: solver, Minimize: options.Explain}
		d := &driver{Analysis: rules.NewAnalysis(copied, prover, options), original: plan.ByID(), target: target}
		result := d.run(rules.All...)
		refused := ops.ChangedIndexTypes(plan, copied)
		if refused == nil && target != nil {
			refused = target.Refuses(copied)
		}
		if refused == nil || solver.Err() != nil {
			return result, solver.Err()
		}
		// The steps at fault stay as they are in the next search. Each search freezes more, so this ends.
		before := len(frozen)
		for _, n := range refused {
			if !d.Node(n.ID).Frozen {
				frozen[n.ID] = true
			}
		}
		if len(frozen) == before {
			return &Result{Plan: plan, Stops: result.Stops, Advice: result.Advice}, nil
		}
	}
}

// Regions hands the parts of a plan that pay to another engine. It is for a plan that the other rules have
// settled, and gives one with the same nodes.
func Regions(plan *pipeline.Plan, request regions.Request, options Options) *Result {
	d := &driver{Analysis: rules.NewAnalysis(new(*plan), nil, options), original: plan.ByID()}
	return d.run(rules.Regions(request))
}

// MaxRounds bounds a rewrite in which each round makes room for another.
const MaxRounds = 10

// ErrUnsettled says that another search would change the result again.
var ErrUnsettled = errors.New("it does not settle: optimizing it again will make more changes")

// Settle repeats a round, which searches, writes the result and reads it back, until one changes nothing.
// So a second rewrite changes nothing.
func Settle(round func() (changed bool, err error)) error {
	for range MaxRounds {
		if changed, err := round(); err != nil || !changed {
			return err
		}
	}
	return ErrUnsettled
}
