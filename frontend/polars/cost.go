package polars

import (
	"magicpush/frontend/catalog"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Nanoseconds for one cell, measured on TPC-H with two cores.
const (
	// scanGain is what Polars spares of a Parquet file's cell, most of all where a filter drops its row.
	scanGain = 3
	// numberCell and textCell are a conversion. Under pandas 2, text costs several times more.
	numberCell, textCell = 4, 20
)

const (
	// stepGain is the share of any other step's time that Polars spares.
	stepGain = 0.6
	// fixedSeconds is the checks and the planning. The import of Polars, once in a process, is not counted.
	fixedSeconds = 0.008
	// caution allows for filters that keep more rows than guessed.
	caution = 2
)

// Saves implements pipeline.Engine.
func (Engine) Saves(r *pipeline.Region, estimate pipeline.Estimate) float64 {
	seconds := -fixedSeconds
	for _, n := range r.Steps {
		read, reads := n.Op.(*ops.Read)
		if !reads {
			seconds += stepGain * estimate.Seconds(n)
		} else if table, ok := read.Described.(*catalog.Table); ok {
			tested := pipeline.ListOf(read.Exprs()...).Columns()
			if read.Applies != nil {
				tested = read.Applies.Columns()
			}
			seconds += float64(table.Rows) * float64(len(pipeline.Union(n.Schema.Names(), tested...))) * scanGain / 1e9
		}
	}
	convert := func(n *pipeline.Node, required pipeline.Required) {
		for _, column := range n.Schema.Columns {
			nanos := numberCell
			if column.Type.Kind == pipeline.Text || column.Type.Kind == pipeline.Date {
				nanos = textCell
			}
			if hasValues(required, column.Name) {
				seconds -= caution * estimate.Rows(n) * float64(nanos) / 1e9
			}
		}
	}
	for _, input := range r.Inputs {
		convert(input.Node, r.Required[input.Node.ID])
	}
	for _, output := range r.Outputs {
		convert(output.Node, r.Seen[output.Node.ID])
	}
	return seconds
}
