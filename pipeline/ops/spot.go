package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Spot is code that makes each result from one value of a column, or from one row: an apply, a chain of .str steps,
// or the parsing or formatting of dates. It stands in Plan.Spots, and may work on a table that no step stands for.
type Spot struct {
	noExprs
	steady
	// Steps are its calls from the first to the last: "apply", or names as in pipeline.Functions.
	Steps []string
	// Runs has an entry for each time that the script comes to it.
	Runs []SpotRun
	// OfRows is set when its function is given rows.
	OfRows bool
	// Obstacle says why it must run once for each row, or is "".
	Obstacle string
	// Containers is set when a result may be an object that can be changed, such as a list.
	Containers bool
	// Measured is set when the script may go on to show how many bytes the result takes.
	Measured bool
	// Stored is set when its result goes straight into a column of the variable whose rows it works on.
	Stored bool
}

// SpotRun is what is known of one run of a Spot. Each part may be nil.
type SpotRun struct {
	// Funcs are the user's functions that it calls.
	Funcs []*pipeline.Func
	// Input is the column that it starts from and Call its last call, both over the rows of Over.
	Input, Call *pipeline.Expr
	Over        *pipeline.Node
}

// Holders lists the steps of a plan that evaluate the run. known is false if it is no expression of the plan.
func (r SpotRun) Holders(plan *pipeline.Plan) (holders []*pipeline.Node, known bool) {
	if r.Call == nil || r.Call.Origin == nil {
		return nil, false
	}
	for _, n := range plan.Nodes {
		if n.ID > r.Over.ID && slices.ContainsFunc(n.Op.Exprs(), func(e *pipeline.Expr) bool { return e.Any(r.Is) }) {
			holders = append(holders, n)
		}
	}
	return holders, true
}

// Is reports whether e is the run's last call.
func (r SpotRun) Is(e *pipeline.Expr) bool { return e.Form == r.Call.Form && e.Origin == r.Call.Origin }

func (s *Spot) Title() string {
	if funcs := s.Runs[0].Funcs; len(funcs) > 0 {
		return "apply of " + funcs[0].Name
	}
	if len(s.Steps) > 1 {
		return "chain from " + s.Steps[0] + " to " + s.Steps[len(s.Steps)-1]
	}
	return s.Steps[0]
}

func (s *Spot) Cost() int {
	if len(s.Runs[0].Funcs) > 0 {
		return pipeline.CostUDF
	}
	return pipeline.CostText
}

func (*Spot) Traits(*pipeline.Node) pipeline.Traits { return 0 }

func (*Spot) Derive([]*pipeline.Schema) *pipeline.Schema { return pipeline.Unmodelled() }

func (*Spot) Requires(*pipeline.Node, pipeline.Required) []pipeline.Required { return nil }

func (*Spot) Class(*pipeline.Node) pipeline.Class { return pipeline.Barrier{Why: "it has no input"} }

// PerDistinct is a Spot that runs on the first row of each distinct value. The other rows take that result.
type PerDistinct struct{ *Spot }

// OnColumns is a Spot whose function is replaced by operations on whole columns.
type OnColumns struct {
	*Spot
	// Twins has, for each run, an expression that is equal to its Call.
	Twins []*pipeline.Expr
}
