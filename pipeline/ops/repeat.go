package ops

import "magicpush/pipeline"

// Work is something costly that source code does again and again.
type Work string

// The kinds of repeated work.
const (
	KeyFilters Work = "filter for each key"
	LookUps    Work = "look-up for each row"
	Concats    Work = "concat in a loop"
	Openings   Work = "workbook opened again"
)

// Repeat marks work that the source does many times. It takes and gives no table: the steps of that source do.
// Only a script has such steps, since they concern how it is written and not what it computes.
type Repeat struct {
	remark
	Work Work
	// Why is set if the work cannot be done once. It completes "it cannot be rewritten, since ...".
	Why string
}

func (r *Repeat) Title() string { return string(r.Work) }

// Once is a Repeat whose work is done once.
type Once struct {
	remark
	Work Work
}

func (o *Once) Title() string { return string(o.Work) }

type remark struct {
	noExprs
	free
	steady
}

func (remark) Traits(*pipeline.Node) pipeline.Traits                          { return tame }
func (remark) Derive([]*pipeline.Schema) *pipeline.Schema                     { return &pipeline.Schema{} }
func (remark) Requires(*pipeline.Node, pipeline.Required) []pipeline.Required { return nil }
func (remark) Class(*pipeline.Node) pipeline.Class {
	return pipeline.Barrier{Why: "it has no rows"}
}
