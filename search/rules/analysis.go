package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
	"magicpush/search/demand"
	"magicpush/symexec"
)

// Options are the user's choices.
type Options struct {
	Selection
	// Allow lists the properties of printed and written tables that may change.
	Allow []pipeline.Property
	// LowestPandas is the oldest release under which the result must be right.
	LowestPandas pipeline.Version
	// Skip, if set, rules out a kind of change for the step that its Decision would be about.
	Skip func(Kind, *pipeline.Node) bool
	// Only, if set, lists the kinds that Skip may let through, so that the other rules need not run.
	Only []Kind
	// Explain also finds why filters stop where nothing could be gained, and the shortest invariants.
	Explain bool
}

// Skips reports whether a kind of change is ruled out for a step.
func (o Options) Skips(kind Kind, n *pipeline.Node) bool {
	return o.Omits(kind) || o.Skip != nil && o.Skip(kind, n)
}

// Analysis is what a rule can ask of the plan, as the changes so far have left it.
type Analysis struct {
	Options
	Plan   *pipeline.Plan
	Prover *symexec.Prover
	// Offer hands a change to the driver, and reports whether it was applied.
	Offer func(Change) bool
	// EditsText is set when the plan goes back into a script.
	EditsText bool
	Blocks    []Block
	Advice    []Advice

	context *ops.Context
	// These are found when asked for, and forgotten when a change outdates them.
	nodes         []*pipeline.Node
	columns, rows *demand.Pass
	estimate      *cost.Estimate
	// visited is the step that a Walk has come to, and required what is required of it.
	visited  *pipeline.Node
	required pipeline.Required
	changed  bool
	// countsKeys is set once a merge is counted from its keys.
	countsKeys bool
}

// NewAnalysis takes over a plan, and freezes the steps that must stay as they are.
func NewAnalysis(plan *pipeline.Plan, prover *symexec.Prover, options Options) *Analysis {
	a := &Analysis{Options: options, Plan: plan, Prover: prover, context: ops.NewContext(plan, slices.Contains(options.Allow, pipeline.Rounding))}
	for _, n := range plan.Nodes {
		n.Frozen = n.Frozen || a.context.Fixed(n)
	}
	return a
}

func (a *Analysis) setting(context *ops.Context) demand.Setting {
	keepsPlace := func(n *pipeline.Node) bool { return a.Skips(LateFilter, n) }
	return demand.Setting{
		Plan: a.Plan, Context: context, Prover: a.Prover, Allow: a.Allow, LowestPandas: a.LowestPandas, Explain: a.Explain,
		KeepsPlace: keepsPlace, EditsText: a.EditsText,
		Ignored: func(n *pipeline.Node) bool {
			if n.Is(pipeline.Filters) {
				return keepsPlace(n) && a.Skips(ReaderFilter, n)
			}
			return a.Skips(KeySet, n)
		},
	}
}

// Node finds a step by its ID.
func (a *Analysis) Node(id int) *pipeline.Node {
	if len(a.nodes) != a.Plan.Size {
		a.nodes = a.Plan.ByID()
	}
	return a.nodes[id]
}

// Walk visits the steps from the last to the first, with what is required of each. A change to the visited step
// counts for those above it.
func (a *Analysis) Walk(visit func(*pipeline.Node, pipeline.Required)) { a.walk(a.context, visit) }

func (a *Analysis) walk(context *ops.Context, visit func(*pipeline.Node, pipeline.Required)) {
	demand.Columns(a.setting(context), func(n *pipeline.Node, required pipeline.Required) {
		a.visited, a.required = n, required
		visit(n, required)
	})
	a.visited = nil
}

// Columns is the demand on each step if every row matters.
func (a *Analysis) Columns() *demand.Pass {
	if a.columns == nil {
		a.columns = demand.Columns(a.setting(a.context), nil)
	}
	return a.columns
}

// Rows is the demand on each step, with the tests that every row which matters is proved to pass.
func (a *Analysis) Rows() *demand.Pass {
	if a.rows == nil {
		a.rows = demand.Rows(a.setting(a.afterPruning(true)))
	}
	return a.rows
}

// Required is what the consumers of a step observe of its result.
func (a *Analysis) Required(n *pipeline.Node) pipeline.Required {
	if n == a.visited {
		return a.required
	}
	return a.Columns().Of(n).Required
}

// Cost estimates the plan's steps, whatever the sizes of its files. It counts the changes of earlier rules.
func (a *Analysis) Cost() *cost.Estimate {
	if a.estimate == nil {
		a.estimate = cost.Nominal(a.Plan)
	}
	return a.estimate
}

// Advise names a slow step for which there is no exact rewrite.
func (a *Analysis) Advise(kind Kind, n *pipeline.Node, why string) {
	if !a.Skips(kind, n) {
		a.Advice = append(a.Advice, Advice{Kind: kind, Node: n, Why: why})
	}
}

// Stop records why a change is not made.
func (a *Analysis) Stop(kind Kind, stop demand.Stop) { a.Blocks = append(a.Blocks, Block{kind, stop}) }

// Draft lets visit give each step another operator, from the first to the last. It undoes that, and returns it as a change.
func (a *Analysis) Draft(visit func(*pipeline.Node)) (change Change) {
	before := make([]pipeline.Op, len(a.Plan.Nodes))
	for i, n := range a.Plan.Nodes {
		before[i] = n.Op
		visit(n)
	}
	for i, n := range a.Plan.Nodes {
		if n.Op != before[i] {
			change.Replace, n.Op = append(change.Replace, Replacement{n, n.Op}), before[i]
		}
	}
	return change
}

// trial is an analysis of a copy of the plan, which takes every change.
func (a *Analysis) trial() *Analysis {
	trial := &Analysis{Options: a.Options, Plan: a.Plan.Clone(), Prover: a.Prover, context: a.context}
	trial.EditsText = a.EditsText
	trial.Offer = func(change Change) bool { trial.Apply(change); return true }
	return trial
}

// Apply makes a change. It is for the driver: a rule offers its changes.
func (a *Analysis) Apply(change Change) {
	if change.Region != nil {
		a.Plan.Regions = append(a.Plan.Regions, change.Region)
	}
	for _, r := range change.Replace {
		r.Node.Op = r.Op
	}
	for _, r := range change.Reroute {
		r.Node.Inputs[0] = r.Input
	}
	for _, insertion := range change.Insert {
		n, above := *insertion.Like, insertion.Above
		n.ID, n.Op, n.Inputs, n.Frozen = a.Plan.Size, insertion.Op, []*pipeline.Node{above.Inputs[0]}, true
		a.Plan.Size++
		above.Inputs[0] = &n
		a.Plan.Nodes = slices.Insert(a.Plan.Nodes, slices.Index(a.Plan.Nodes, above), &n)
	}
	if a.columns, a.rows, a.changed = nil, nil, true; change.Insert != nil {
		a.Derive()
	}
}

// Derive brings the schemas and the estimate up to date with the changes so far.
func (a *Analysis) Derive() {
	if a.changed {
		for _, n := range a.Plan.Nodes {
			n.Derive()
		}
		a.estimate, a.changed = nil, false
	}
}
