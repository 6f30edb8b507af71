package ops

import (
	"magicpush/pipeline"
)

// Output is something that the user sees. Its inputs are the tables that it shows.
type Output struct {
	free
	steady
	// Name is a writer method of the first input such as "to_csv", or "print", or else a description.
	Name string
	// Args refer to tables and values by Result expressions. Callable is as in Method.
	Args     []pipeline.Parameter
	Callable bool
	Reads    []pipeline.Required
	// Whole is set when the output is just the rows, so that the user can let their order or labels change.
	Whole bool
}

func (o *Output) Title() string { return o.Name }

func (o *Output) Traits(*pipeline.Node) pipeline.Traits {
	return tame | pipeline.JustRows.When(o.Whole)
}

func (o *Output) Exprs() []*pipeline.Expr { return valuesOf(o.Args) }

func (*Output) Derive([]*pipeline.Schema) *pipeline.Schema { return pipeline.Unmodelled() }

func (*Output) Class(*pipeline.Node) pipeline.Class {
	return pipeline.Barrier{Why: "it shows every row"}
}

func (o *Output) Requires(n *pipeline.Node, _ pipeline.Required) []pipeline.Required {
	requirements := blame(o.Reads, n)
	if !o.Whole || o.Name == "to_pickle" {
		seeLevels(n, requirements)
	}
	return requirements
}
