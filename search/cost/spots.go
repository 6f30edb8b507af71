package cost

import (
	"cmp"
	"strings"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// textStep is the nanoseconds that a .str step takes for one row, unless it is one of slowFunctions.
const textStep = 100

// slowSteps adds to slowFunctions the steps that only a spot names.
var slowSteps = map[string]float64{"str.partition": 750, "str.rpartition": 750, "str.translate": 300, "str.wrap": 5000,
	"str.encode": 200, "str.casefold": 200, "str.count": 200, "str.join": 200, "astype(str)": 1000}

// OfSpot is the nanoseconds that a run of a spot takes for one row.
func OfSpot(spot *ops.Spot, run ops.SpotRun) (nanos float64) {
	for _, step := range spot.Steps {
		if slow := cmp.Or(slowFunctions[step], slowSteps[step]); slow > 0 || strings.HasPrefix(step, "str.") {
			nanos += cmp.Or(slow, textStep)
		}
	}
	if spot.Steps[0] == "apply" && run.Funcs == nil {
		nanos += call + libraryCall
	}
	for _, f := range run.Funcs {
		nanos += ofFunction(f)
	}
	if spot.Steps[0] == "apply" && run.Input != nil && run.Input.TypeIn(run.Over.Schema).Kind == pipeline.Time {
		nanos += timestamp
	}
	if spot.OfRows {
		nanos += rowAsSeries
	}
	return nanos
}

// addSpots estimates the spots of a plan. Those that no step evaluates add to its total.
func (e *Estimate) addSpots(plan *pipeline.Plan) {
	for _, n := range plan.Spots {
		spot, ok := n.Op.(*ops.Spot)
		if !ok {
			continue
		}
		for _, run := range spot.Runs {
			rows := e.usual
			holders, known := run.Holders(plan)
			if len(holders) > 0 && len(holders[0].Inputs) > 0 {
				rows = e.rows[holders[0].Inputs[0].ID]
			} else if run.Over != nil && run.Over.ID < len(e.rows) {
				rows = cmp.Or(e.rows[run.Over.ID], rows)
			}
			seconds := rows * OfSpot(spot, run) / 1e9
			if e.seconds[n.ID] += seconds; !known {
				e.Total += seconds
			}
		}
	}
}

// IsWriter reports whether a method writes its table out.
func IsWriter(method string) bool { return writers[method] > 0 }

// CallsLibrary reports whether a function of a cell or a row costs at least as much as one call of a library.
func CallsLibrary(f *pipeline.Func) bool { return ofFunction(f) >= call+libraryCall }
