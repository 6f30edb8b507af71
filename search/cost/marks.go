package cost

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

const (
	// keysOfALoop is the number of turns of a loop that filters by key.
	keysOfALoop = 200
	// Nanoseconds: to compare one cell with a key, to make a Timestamp, to read a cell of a Series, to open a workbook.
	compareCell  = 20
	timestamp    = 1500
	cellOfSeries = 1500
	workbook     = 10e6
	// cellsOfARow is how many cells a function reads of its row.
	cellsOfARow = 3
)

// ofMark is the time of what a step stands for, if that is a piece of source and no operation on a table.
func (f *Forecast) ofMark(n *pipeline.Node) (seconds float64, isMark bool) {
	switch op := n.Op.(type) {
	case *ops.RowLoop:
		rows := 0.0
		for _, table := range op.Over {
			rows += f.estimate.rows[table.ID]
			f.inherit(n, table)
		}
		return cmp.Or(rows, f.estimate.usual) * (loopNanos[op.Form] + cellsOfARow*cellOfSeries) / 1e9, true
	case *ops.Repeat:
		return f.ofRepeat(n, op.Work) / 1e9, true
	}
	if ops.GroupCallOf(n) != nil {
		return f.OfGroupFunctions(n, func(function ops.GroupFunction) bool { return !function.Fast }), true
	}
	return 0, false
}

// OfGroupFunctions is the time that some of the functions of a call on groups take.
func (f *Forecast) OfGroupFunctions(n *pipeline.Node, counts func(ops.GroupFunction) bool) float64 {
	call, nanos := ops.GroupCallOf(n), 0.0
	if call.Selected != nil {
		nanos = grouping * width(n.In())
	}
	for _, function := range call.Functions {
		if counts(function) && function.Func != nil {
			nanos += ofGroupFunction(function.Func)
		} else if counts(function) {
			nanos += pandasCall * (1 + 2*callsOfUnknownFunction) / rowsPerGroup
		}
	}
	return f.estimate.rows[n.Inputs[0].ID] * nanos / 1e9
}

// ShareOfRepeats is the part of a plan's time that one kind of repeated work takes, if all sources have NominalRows.
func ShareOfRepeats(plan *pipeline.Plan, work ops.Work) (share float64) {
	f := NewForecast(plan, func(*pipeline.Node) float64 { return 0 })
	for _, n := range plan.Nodes {
		if repeat, ok := n.Op.(*ops.Repeat); ok && repeat.Work == work {
			share += f.Seconds(n) / f.Total
		}
	}
	return share
}

// ofRepeat is in nanoseconds.
func (f *Forecast) ofRepeat(mark *pipeline.Node, work ops.Work) float64 {
	rows, turns := 0.0, f.estimate.usual
	for _, n := range f.plan.Nodes {
		if lineOf(n) == lineOf(mark) && len(n.Inputs) > 0 {
			rows = max(rows, f.estimate.rows[n.Inputs[0].ID])
			f.inherit(mark, n)
		}
		// The loop over rows that starts last before a look-up is taken to hold it.
		if loop, ok := n.Op.(*ops.RowLoop); ok && len(loop.Over) > 0 && n.Pos.Compare(mark.Pos) <= 0 {
			turns = f.estimate.rows[loop.Over[0].ID]
		}
	}
	switch rows = cmp.Or(rows, f.estimate.usual); work {
	case ops.KeyFilters:
		return min(keysOfALoop, rows) * (2*pandasCall + rows*compareCell)
	case ops.LookUps:
		return turns * (3*pandasCall + rows*compareCell)
	case ops.Concats:
		return turnsOfALoop * (2*pandasCall + rows*unknownWidth*copyCell/2)
	}
	return workbook
}

// slowCalls are the nanoseconds of the library calls that take far longer than most, by the last part of their name.
var slowCalls = map[string]float64{"urlparse": 3000, "urlsplit": 2000, "parse_qs": 3000, "parse_qsl": 3000,
	"loads": 2000,
	"dumps": 2500, "literal_eval": 8000, "strptime": 6000, "strftime": 2500, "parse": 30_000, "to_datetime": 100_000,
	"round": 400}

var calledName = regexp.MustCompile(`(\w+)\(`)

// commonPattern is by how much dt.strftime is faster with a short pattern, in nanoseconds.
// The rules weigh it at its slowest.
const commonPattern = 2700

// unfollowedFunction is the nanoseconds of a function that is too involved to be followed.
const unfollowedFunction = 2000

// ofCalls is what one call of a function on a value takes beyond ofFunction.
func ofCalls(f *pipeline.Func, value *pipeline.Expr, in *pipeline.Schema) (nanos float64) {
	if value != nil && value.TypeIn(in).Kind == pipeline.Time {
		nanos = timestamp
	}
	if f.Result == nil {
		nanos += unfollowedFunction
	}
	code := f.Source + strings.Join(f.Support, "\n")
	for _, call := range calledName.FindAllStringSubmatch(code, -1) {
		nanos += slowCalls[call[1]]
	}
	return nanos
}

func (f *Forecast) unpricedOfSpot(spot *ops.Spot) (seconds float64) {
	for _, run := range spot.Runs {
		rows := f.estimate.usual
		if run.Over != nil && run.Over.ID < len(f.steps) {
			rows = f.estimate.rows[run.Over.ID]
		}
		if slices.Contains(spot.Steps, "dt.strftime") {
			seconds -= min(rows, f.estimate.usual) * commonPattern / 1e9
		}
		for _, function := range run.Funcs {
			seconds += rows * ofCalls(function, nil, nil) / 1e9 // OfSpot counts the Timestamps
		}
	}
	return seconds
}

// unpriced is the time of what no rule weighs, and so an Estimate leaves out.
func (f *Forecast) unpriced(n *pipeline.Node) float64 {
	nanos := 0.0
	if _, modelled := n.Op.(*ops.Read); Loads(n) && !modelled {
		nanos = cmp.Or(readers[strings.TrimPrefix(n.Op.Title(), "pandas.")], textCell) * unknownWidth
	} else if n.Is(pipeline.Evaluates) && len(n.Inputs) > 0 {
		pipeline.ListOf(n.Op.Exprs()...).Each(func(part *pipeline.Expr) {
			if part.Is("dt.strftime") {
				nanos -= commonPattern
			} else if part.OfRows() {
				nanos += cellOfSeries*float64(len(part.Args)) + ofCalls(part.Func, nil, nil)
			} else if part.Form == pipeline.Apply && len(part.Args) > 0 {
				nanos += ofCalls(part.Func, part.Args[0], n.In())
			}
		})
	}
	return f.estimate.rows[n.ID] * nanos / 1e9
}
