package cost

import (
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// loopNanos is what pandas' own objects cost each form of loop for one row.
var loopNanos = map[ops.LoopForm]float64{
	ops.ApplyLoop: rowAsSeries, ops.IterrowsLoop: rowLoops["iterrows"], ops.IndexLoop: 20_000,
	ops.SpreadLoop: pandasCall,
}

// fewestKept is the least share of a source that filters are taken to keep. Their guesses multiply, and a test
// that a reader makes too counts twice.
const fewestKept = 0.02

// LoopShare is the part that those objects take of the time to make a loop's table and run over it.
// Other tables do not count, since a small workbook beside it is estimated at the same size.
func (e *Estimate) LoopShare(loop *ops.RowLoop) float64 {
	rows, before := float64(NominalRows), e.Total
	if loop.Over != nil {
		rows, before = 0, 0
	}
	counted := map[int]bool{}
	var count func(*pipeline.Node)
	count = func(n *pipeline.Node) {
		if !counted[n.ID] {
			counted[n.ID], before = true, before+e.seconds[n.ID]
			for _, input := range n.Inputs {
				count(input)
			}
		}
	}
	for _, n := range loop.Over {
		count(n)
		if rows += e.rows[n.ID]; !isDigest(n) {
			rows = max(rows, fewestKept*NominalRows)
		}
	}
	seconds := rows * loopNanos[loop.Form] / 1e9
	return seconds / (before + seconds)
}

// isDigest reports whether a table comes from groups, or from the first rows of another.
func isDigest(n *pipeline.Node) bool {
	for ; len(n.Inputs) > 0; n = n.Inputs[0] {
		switch n.Op.(type) {
		case *ops.Head, *ops.TopK:
			return true
		}
		if class, ok := n.Op.Class(n).(pipeline.PerGroup); ok && class.Summarizes {
			return true
		}
	}
	return false
}
