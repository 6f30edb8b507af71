package cost

import (
	"magicpush/pipeline"
)

// callsOfUnknownFunction is the number of pandas' calls in a function of groups that is not modelled.
const callsOfUnknownFunction = 2

// ShareOfGroupFunction is the part of the whole time that a function takes on the groups of a table.
// f is nil for a function that the plan does not hold, and whose time is so not in Total.
func (e *Estimate) ShareOfGroupFunction(table *pipeline.Node, f *pipeline.Func) float64 {
	if f == nil {
		seconds := e.Rows(table) * pandasCall * callsOfUnknownFunction / rowsPerGroup / 1e9
		return seconds / (e.Total + seconds)
	}
	seconds := e.Rows(table) * ofGroupFunction(f) / 1e9
	return seconds / max(e.Total, seconds)
}
