package cost

import (
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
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
	seconds := e.likelyRows(table) * ofGroupFunction(f) / 1e9
	return seconds / max(e.Total, seconds)
}

// likelyRows is Rows, but doubts that several filters together leave less than a tenth: their guesses compound.
func (e *Estimate) likelyRows(table *pipeline.Node) float64 {
	rows := e.Rows(table)
	for n := table; len(n.Inputs) > 0; n = n.Inputs[0] {
		if _, isFilter := n.Op.(*ops.Filter); isFilter {
			rows = max(rows, e.Rows(n.Inputs[0])/10)
		} else if e.Rows(n) < e.Rows(n.Inputs[0]) && len(n.Inputs) == 1 {
			break
		}
	}
	return rows
}
