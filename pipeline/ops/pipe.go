package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Pipe gives a whole table to a user's function, and casts the table that it returns to declared columns.
type Pipe struct {
	noExprs
	steady
	Func    *pipeline.Func
	Columns []pipeline.Declared
}

func (p *Pipe) Title() string { return "call of " + p.Func.Name }

func (p *Pipe) Funcs() []*pipeline.Func { return []*pipeline.Func{p.Func} }

func (p *Pipe) Traits(*pipeline.Node) pipeline.Traits {
	return pipeline.StacksResults.When(p.transparent())
}

// transparent reports whether a test of the result means the same for the table that the function returns.
func (p *Pipe) transparent() bool {
	returned := p.Func.Table
	return p.Func.Pure && returned != nil && !slices.ContainsFunc(p.Derive(nil).Columns, func(c *pipeline.Column) bool {
		own := returned.Schema.Type(c.Name)
		// Where the declared column has a mask and the returned one needs none, no null tells them apart.
		return !returned.Schema.Has(c.Name) || own.Kind != c.Type.Kind || !own.Plain || own.Narrow ||
			own.Kind == pipeline.Time || own.Logic != c.Type.Logic && !own.NotNull
	})
}

func (*Pipe) Cost() int { return pipeline.CostUDF }

func (p *Pipe) Derive([]*pipeline.Schema) *pipeline.Schema { return pipeline.DeclaredSchema(p.Columns) }

func (*Pipe) Requires(n *pipeline.Node, _ pipeline.Required) []pipeline.Required {
	required := pipeline.Everything(n)
	required.Labels = pipeline.Seen{} // the function gets fresh ones
	return []pipeline.Required{required}
}

func (p *Pipe) Class(*pipeline.Node) pipeline.Class {
	if !p.transparent() {
		return pipeline.Barrier{Why: p.Func.Name + " takes the whole table"}
	}
	return pipeline.PerGroup{Body: p.Func, Cell: func(pipeline.Name) *pipeline.Expr { return nil }}
}
