package cost

import (
	"magicpush/pipeline/ops"
)

// loopNanos is what pandas' own objects cost each form of loop for one row.
var loopNanos = map[ops.LoopForm]float64{
	ops.ApplyLoop: rowAsSeries, ops.IterrowsLoop: rowLoops["iterrows"], ops.IndexLoop: 20_000, ops.SpreadLoop: pandasCall,
}

// LoopShare is the part of the whole time that a loop spends on those objects.
func (e *Estimate) LoopShare(loop *ops.RowLoop) float64 {
	rows := 0.0
	for _, n := range loop.Over {
		rows += e.rows[n.ID]
	}
	if loop.Over == nil {
		rows = NominalRows
	}
	seconds := rows * loopNanos[loop.Form] / 1e9
	return seconds / (e.Total + seconds)
}
