package ops

import (
	"magicpush/pipeline"
)

// LoopForm is a way in which a script has pandas make an object for each row or cell.
type LoopForm string

// The forms, as a sentence names them.
const (
	ApplyLoop    LoopForm = "apply(axis=1)"
	IterrowsLoop LoopForm = "iterrows"
	IndexLoop    LoopForm = "loop over row numbers"
	SpreadLoop   LoopForm = "apply(pd.Series)"
)

// RowLoop stands for a piece of source in one of those forms, however often it runs. It computes nothing: what the
// source does is in other steps, or is not followed. Only the plan of a script that can be edited holds it.
type RowLoop struct {
	steady
	Form LoopForm
	// Over are the steps whose rows it is known to run over.
	Over []*pipeline.Node
	// Why says what needs those objects, or is empty.
	Why string
}

// LightLoop is a RowLoop that does without those objects.
type LightLoop struct{ RowLoop }

func (l *RowLoop) Title() string { return string(l.Form) }

func (*RowLoop) Traits(*pipeline.Node) pipeline.Traits { return pipeline.NeverRaises }

func (*RowLoop) Cost() int { return pipeline.CostUDF }

func (*RowLoop) Exprs() []*pipeline.Expr { return nil }

func (*RowLoop) Derive([]*pipeline.Schema) *pipeline.Schema { return pipeline.Unmodelled() }

func (*RowLoop) Requires(*pipeline.Node, pipeline.Required) []pipeline.Required { return nil }

func (*RowLoop) Class(*pipeline.Node) pipeline.Class { return pipeline.Barrier{Why: "it has no rows"} }
