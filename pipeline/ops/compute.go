package ops

import (
	"magicpush/pipeline"
)

// Compute sets one column.
type Compute struct {
	Name pipeline.Name
	Expr *pipeline.Expr
	// Last moves the column to the end.
	Last bool
	// Follows is the step of the statement just before this one, if both only set a column of one variable.
	Follows *pipeline.Node
}

func (c *Compute) Exprs() []*pipeline.Expr {
	return []*pipeline.Expr{c.Expr}
}

func (c *Compute) Title() string {
	title := "computed column " + c.Name.String()
	c.Expr.Each(func(part *pipeline.Expr) {
		if part.Func != nil {
			title = "apply of " + part.Func.Name
		}
	})
	return title
}

func (*Compute) Traits(*pipeline.Node) pipeline.Traits {
	return inPlace | pipeline.Evaluates | pipeline.StoresResult
}

func (c *Compute) Cost() int {
	return c.Expr.Cost()
}

func (c *Compute) Derive(in []*pipeline.Schema) *pipeline.Schema {
	t := storedType(c.Expr, in[0])
	if c.Last {
		return in[0].Without(c.Name).With(c.Name, t)
	}
	return in[0].With(c.Name, t)
}

func (c *Compute) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	overwritten := pipeline.Seen{}
	if out.Rest.Use != 0 {
		overwritten = out.Of(c.Name).Only(pipeline.UsePresence) // it decides the column's place
	}
	required.Set(c.Name, overwritten)
	if c.Expr.Is("store") && c.Expr.Args[2].Fixed() {
		required.Add(c.Name, pipeline.Seen{Use: pipeline.UsePresence, By: n})
	}
	c.Expr.Observe(n.In(), out.Of(c.Name), n, &required)
	return []pipeline.Required{required}
}

func (c *Compute) Class(n *pipeline.Node) pipeline.Class {
	value := c.Expr
	if value.Has(pipeline.Window, pipeline.Whole) || value.Is(pipeline.OnRows) {
		value = nil
	}
	cell := func(name pipeline.Name) *pipeline.Expr {
		if name == c.Name {
			return value
		}
		return pipeline.Col(name)
	}
	if class := crossRowClass(c.Expr, n.In(), cell, true); class != nil {
		return class
	}
	return eachRow(cell)
}

func (c *Compute) Hazards(n *pipeline.Node, out pipeline.Required) []pipeline.Hazard {
	return c.Expr.HazardsIn(n, n.In(), out.Of(c.Name))
}
