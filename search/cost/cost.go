// Package cost estimates how many rows each step of a plan handles, and how long that takes.
//
// The constants are rough CPU times under pandas 3 on one core. They rank steps; they promise nothing.
package cost

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// NominalRows stands for the size of every source where an edit is judged, since a file may be a sample.
const NominalRows = 100_000

// Estimate holds the figures of each step, by ID.
type Estimate struct {
	rows, seconds []float64
	// Total is the time of the whole plan, in seconds.
	Total float64
	// usual is the size of a table of which nothing is known, and kept the share of rows that pass a mask.
	usual float64
	kept  func(*pipeline.Expr) float64
	// summarizes reports whether a method that is not modelled gives far fewer rows than it takes.
	summarizes func(method string) bool
	// heedsCounts is set if head and sample give as many rows as the script asks for today.
	heedsCounts bool
}

// Nominal estimates a plan whose sources all have NominalRows.
func Nominal(plan *pipeline.Plan) *Estimate { return Of(plan, nil) }

// Of estimates a plan. size gives the rows of a source, or 0 if they are not known. It may be nil.
func Of(plan *pipeline.Plan, size func(source *pipeline.Node) float64) *Estimate {
	return (&Estimate{usual: NominalRows, kept: kept, summarizes: func(name string) bool {
		return summaries[name]
	}}).fill(plan, size)
}

func (e *Estimate) fill(plan *pipeline.Plan, size func(source *pipeline.Node) float64) *Estimate {
	e.rows, e.seconds = make([]float64, plan.Size), make([]float64, plan.Size)
	for _, n := range plan.Nodes {
		handled := 0.0
		for _, input := range n.Inputs {
			handled += e.rows[input.ID]
		}
		if len(n.Inputs) == 0 {
			if handled = e.usual; size != nil && size(n) > 0 {
				handled = size(n)
			}
		}
		e.rows[n.ID] = max(e.rowsOf(n, handled), 1)
		if _, reads := n.Op.(*ops.Read); reads {
			handled = e.rows[n.ID]
		}
		if e.seconds[n.ID] = handled * nanosPerRow(n) / 1e9; n.Repeated {
			e.seconds[n.ID] *= turnsOfALoop
		}
		e.Total += e.seconds[n.ID]
	}
	e.addSpots(plan)
	return e
}

// Rows is the size of a step's result.
func (e *Estimate) Rows(n *pipeline.Node) float64 { return e.rows[n.ID] }

// Seconds is the time of a step, with that of the functions that it calls.
func (e *Estimate) Seconds(n *pipeline.Node) float64 { return e.seconds[n.ID] }

// Share is a step's part of the whole time.
func (e *Estimate) Share(n *pipeline.Node) float64 {
	if e.Total == 0 {
		return 0
	}
	return e.seconds[n.ID] / e.Total
}

// Guesses for what only the data can tell.
const (
	rowsPerGroup  = 50
	itemsPerList  = 3
	turnsOfALoop  = 20
	rowsOfAHead   = 10
	unknownWidth  = 12
	distinctShare = 0.5
	// builtShare is the size of a frame that the script builds from Python values, beside one that it reads.
	builtShare = 0.1
)

// summaries are the methods, among those that are not modelled, that give far fewer rows than they take.
var summaries = map[string]bool{
	"describe": true, "value_counts": true, "unique": true, "nunique": true, "corr": true, "sum": true, "mean": true,
	"median": true, "count": true, "size": true, "min": true, "max": true, "agg": true, "head": true, "tail": true,
}

// rowsOf is the size of a step's result, given the rows that it handles.
func (e *Estimate) rowsOf(n *pipeline.Node, handled float64) float64 {
	if rows, ok := askedRows(n, handled); ok && e.heedsCounts {
		return rows
	}
	switch op := n.Op.(type) {
	case *ops.Read:
		return handled * e.kept(op.Applies) * e.kept(op.Filter)
	case *ops.Slot:
		return handled * e.kept(op.Filter)
	case *ops.Filter:
		return handled * e.kept(op.Mask())
	case *ops.Join:
		return e.joined(n, op)
	case *ops.AsOf:
		return e.joined(n, op.Join)
	case *ops.Choice:
		return handled / float64(len(n.Inputs))
	case *ops.Explode:
		return handled * itemsPerList
	case *ops.Dedupe:
		return handled * distinctShare
	case *ops.Head:
		if len(op.Keys) > 0 {
			return handled / rowsPerGroup
		}
		return min(handled, rowsOfAHead)
	case *ops.TopK:
		return min(handled, rowsOfAHead)
	case *ops.Method:
		if op.Name == "pandas.DataFrame" && len(n.Inputs) == 0 {
			return handled * builtShare
		}
		if e.summarizes(op.Name) {
			return handled / rowsPerGroup
		}
		if len(n.Inputs) > 1 && op.Name != "pandas.concat" {
			return e.rows[n.Inputs[0].ID] // the others are keys, masks or values for its rows
		}
	}
	switch class := n.Op.Class(n).(type) {
	case pipeline.PerGroup:
		if class.Summarizes {
			return handled / rowsPerGroup
		}
	case pipeline.RowLocal:
		if len(n.Inputs) == 1 {
			return handled * float64(len(class.Cases))
		}
	}
	return handled
}

// askedRows is the size of the result of a step that names it.
func askedRows(n *pipeline.Node, handled float64) (rows float64, ok bool) {
	var count *pipeline.Expr
	switch op := n.Op.(type) {
	case *ops.Head:
		if len(op.Keys) == 0 {
			count = op.Count
		}
	case *ops.TopK:
		count = op.Count
	case *ops.Method:
		if !slices.Contains([]string{"sample", "head", "tail", "nlargest", "nsmallest"}, op.Name) {
			break
		}
		for i, arg := range op.Args {
			if arg.Name == "n" || arg.Name == "" && i == 0 {
				count = arg.Value
			} else if share, known := arg.Value.Today().Number(); known && arg.Name == "frac" {
				return handled * share, true
			}
		}
	}
	if count == nil {
		return 0, false
	}
	if rows, ok = count.Today().Number(); rows < 0 {
		rows += handled
	}
	return min(rows, handled), ok
}

// joined takes the right table for one of distinct keys.
func (e *Estimate) joined(n *pipeline.Node, join *ops.Join) float64 {
	left, right := e.rows[n.Inputs[pipeline.Left].ID], e.rows[n.Inputs[pipeline.Right].ID]
	if join.Preserves(pipeline.Right) {
		return max(left, right)
	}
	return left
}

func kept(mask *pipeline.Expr) float64 {
	if mask == nil {
		return 1
	}
	return pipeline.Selectivity(mask)
}
