package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Rows is a table that is written out, as by SQL's VALUES.
type Rows struct {
	free
	steady
	Columns []pipeline.Declared
	Values  [][]*pipeline.Expr
}

func (*Rows) Title() string { return "values" }

func (*Rows) Traits(*pipeline.Node) pipeline.Traits { return tame | pipeline.Declares }

func (r *Rows) Exprs() []*pipeline.Expr { return slices.Concat(r.Values...) }

func (r *Rows) Derive([]*pipeline.Schema) *pipeline.Schema { return pipeline.DeclaredSchema(r.Columns) }

func (*Rows) Requires(*pipeline.Node, pipeline.Required) []pipeline.Required { return nil }

func (*Rows) Class(*pipeline.Node) pipeline.Class { return pipeline.Barrier{Why: "it is the source"} }
