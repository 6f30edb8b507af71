package ops

import (
	"magicpush/pipeline"
)

// Param stands for the group that a function is given, or for a table that comes from outside the plan.
type Param struct {
	noExprs
	free
	steady
	Name   string
	Schema *pipeline.Schema
}

func (p *Param) Title() string { return p.Name }

func (*Param) Traits(*pipeline.Node) pipeline.Traits { return tame | pipeline.FromCaller }

func (p *Param) Derive([]*pipeline.Schema) *pipeline.Schema { return p.Schema }

func (*Param) Requires(*pipeline.Node, pipeline.Required) []pipeline.Required { return nil }

func (*Param) Class(*pipeline.Node) pipeline.Class { return pipeline.Barrier{Why: "it is the source"} }
