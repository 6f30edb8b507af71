package rules

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search/cost"
)

// RepeatedValues is a slow step that works value by value, and runs again for each repeat of a value.
const RepeatedValues Kind = "repeated-values"

// distinctValues has such a step run once for each distinct value. Its helper gives up where few values repeat.
var distinctValues = Rule{Propose: oncePerValue, Reports: []*Info{{
	Kind: RepeatedValues, Short: "A slow step runs again for each repeat of a value",
	Full:    "This step makes each result from one value. It can run once for each distinct value.",
	Summary: [3]string{"limited", "step", " to distinct values"},
	Finding: func(d *Decision) string {
		return "this " + d.Node.Op.Title() + " runs once for each row, even where values repeat"
	},
	Outcome: always("now runs once for each distinct value, if most values repeat"),
}}}

const (
	// One step is worth a line of the diff from spotShare on, and a remark from adviceShare on.
	spotShare   = 0.005
	adviceShare = 0.05
	// slowText is the least time for one row, in nanoseconds, at which steps that Arrow may run can gain.
	slowText = 300
	// maxKeyColumns bounds the columns of a row function whose combinations are likely to repeat.
	maxKeyColumns = 4
)

func oncePerValue(a *Analysis) {
	var chosen []*pipeline.Node
	together := map[int]float64{} // by the length of the helper
	for _, n := range a.Plan.Spots {
		spot, ok := n.Op.(*ops.Spot)
		gainsNothing := func(run ops.SpotRun) bool { return !mayGain(spot, run) }
		if !ok || !a.stillRuns(spot) || slices.ContainsFunc(spot.Runs, gainsNothing) {
			continue
		}
		switch why, share := a.sharingObstacle(spot), a.Cost().Share(n); {
		case why == "" && share >= spotShare:
			chosen = append(chosen, n)
			together[helperLines(spot)] += share
		case why != "" && share >= adviceShare && spot.Steps[0] == "apply" && !spot.OfRows:
			a.Advise(RepeatedValues, n, why)
		}
	}
	for _, n := range chosen {
		spot := n.Op.(*ops.Spot)
		if lines := helperLines(spot); !paysForHelper(together[lines], lines) {
			continue
		}
		changed := a.Offer(Change{
			Decisions: []*Decision{{Kind: RepeatedValues, Node: n, Spares: []*pipeline.Node{n}}},
			Replace:   []Replacement{{n, &ops.PerDistinct{Spot: spot}}},
			// A function raises for the same value as before, but the error of to_datetime names a position.
			Disturbs: Effects{At: n, Errors: spot.Steps[0] == "pandas.to_datetime"},
			MinShare: spotShare,
		})
		if changed {
			a.reserve(n)
		}
	}
}

// helperLines is about the length of the helper for rows, for times or for other values.
func helperLines(spot *ops.Spot) int {
	switch run := spot.Runs[0]; {
	case spot.OfRows:
		return 24
	case run.Input != nil && run.Input.TypeIn(run.Over.Schema).Kind == pipeline.Time:
		return 9
	}
	return 16
}

// mayGain reports whether a run is slow enough, and works on values that the helper would share.
func mayGain(spot *ops.Spot, run ops.SpotRun) bool {
	if spot.OfRows {
		return readsRepeats(run) && cost.CallsLibrary(run.Call.Func) // a cheaper one gains as much from a light row
	}
	return (spot.Steps[0] == "apply" || cost.OfSpot(spot, run) >= slowText) && !startsFromFewValues(run)
}

// stillRuns reports whether no earlier rule has removed the spot.
func (a *Analysis) stillRuns(spot *ops.Spot) bool {
	return slices.ContainsFunc(spot.Runs, func(run ops.SpotRun) bool {
		holders, known := run.Holders(a.Plan)
		return !known || len(holders) > 0
	})
}

// reserve keeps later rules from rewriting the same call of a row function in this round.
func (a *Analysis) reserve(spot *pipeline.Node) {
	for _, n := range a.Plan.Nodes {
		if _, isLoop := n.Op.(*ops.RowLoop); isLoop && n.Pos == spot.Pos {
			n.Frozen = true
		}
	}
}

// readsRepeats reports whether a function of rows reads only a few columns, whose values may well repeat.
func readsRepeats(run ops.SpotRun) bool {
	cells := run.Call.Args
	return !run.Call.Func.WholeRow && len(cells) > 0 && len(cells) <= maxKeyColumns &&
		!slices.ContainsFunc(cells, func(cell *pipeline.Expr) bool {
			name, isColumn := cell.Column()
			return !isColumn || name.IsLevel() || !mayRepeat(run.Over, name)
		})
}

// mayRepeat rules out the numbers and times of each row's own: those that are neither rounded nor looked up.
func mayRepeat(n *pipeline.Node, name pipeline.Name) bool {
	switch kind := n.Schema.Type(name).Kind; {
	case kind == pipeline.Text, kind == pipeline.Bool, kind == pipeline.Unknown:
		return true
	case !kind.Numeric() && kind != pipeline.Time:
		return false
	}
	for {
		cell, input := n.CellOf(name)
		switch {
		case cell == nil:
			return false
		case cell.Form != pipeline.ColumnRef:
			return slices.ContainsFunc([]string{"dt.floor", "dt.ceil", "dt.round", "dt.normalize"}, cell.Is)
		case len(n.Inputs) == 2 && input == n.Inputs[pipeline.Right]:
			return true
		}
		n, name = input, pipeline.Name(cell.Name)
	}
}

// startsFromFewValues reports whether the helper would leave a column alone: pandas already works on the
// categories of a categorical, and lists cannot be hashed.
func startsFromFewValues(run ops.SpotRun) bool {
	if run.Input == nil {
		return false
	}
	kinds := []pipeline.Kind{pipeline.Category, pipeline.List, pipeline.Bool, pipeline.Date, pipeline.Duration}
	return slices.Contains(kinds, run.Input.TypeIn(run.Over.Schema).Kind)
}

// sharingObstacle says why equal rows cannot share one result, or is "".
func (a *Analysis) sharingObstacle(spot *ops.Spot) string {
	if spot.Obstacle != "" {
		return spot.Obstacle
	}
	for _, run := range spot.Runs {
		holders, known := run.Holders(a.Plan)
		if (spot.Measured || slices.ContainsFunc(holders, a.context.Fixed)) && mayGiveText(spot, run) {
			return "the script shows how many bytes its result takes, which would change"
		}
		changes := func(holder *pipeline.Node) bool { return !a.keepsListsIntact(holder, run) }
		if spot.Containers && (!known || slices.ContainsFunc(holders, changes)) {
			return "equal rows would share one list or other container, which the script may go on to change"
		}
	}
	return ""
}

func mayGiveText(spot *ops.Spot, run ops.SpotRun) bool {
	if len(run.Funcs) > 0 && run.Funcs[0].Result != nil {
		return !run.Funcs[0].Result.PyTypes.Within(^(pipeline.PyText | pipeline.PyOther))
	}
	return spot.Steps[0] != "pandas.to_datetime"
}
