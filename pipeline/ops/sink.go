package ops

import (
	"magicpush/pipeline"
)

// Sink writes or prints the result of a SQL query.
type Sink struct {
	noExprs
	free
	steady
	// Format is one of SinkFormats. With no Path it goes to standard output.
	Format, Path string
	CSV
	Columns []SinkColumn
	// Ordered is set when the query gives its rows an order.
	Ordered bool
}

// SinkFormats lists the values of Sink.Format.
var SinkFormats = []string{"table", "csv", "parquet"}

// SinkColumn is one column of a result. Titles may repeat.
type SinkColumn struct {
	Column      pipeline.Name
	Title, Type string
	// Scale is the number of decimals with which a double is shown, or 0 for as many as it needs.
	Scale int
}

func (s *Sink) Title() string {
	if s.Path == "" {
		return "print"
	}
	return "write " + s.Format
}

func (*Sink) Traits(*pipeline.Node) pipeline.Traits { return tame | pipeline.JustRows }

func (*Sink) Derive([]*pipeline.Schema) *pipeline.Schema { return pipeline.Unmodelled() }

func (s *Sink) Requires(n *pipeline.Node, _ pipeline.Required) []pipeline.Required {
	var required pipeline.Required
	for _, column := range s.Columns {
		required.Require(pipeline.UseWritten, n, column.Column)
	}
	if s.Ordered {
		required.SeeOrder(n)
	}
	return []pipeline.Required{required}
}

func (*Sink) Class(*pipeline.Node) pipeline.Class { return pipeline.Barrier{Why: "it shows every row"} }
