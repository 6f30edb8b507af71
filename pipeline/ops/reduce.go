package ops

import (
	"magicpush/pipeline"
)

// Reduce computes one value, or the set of values, of a column.
type Reduce struct {
	free
	steady
	// Function is a built-in aggregate, "len", "values" for the argument of isin, or "loop" for a Fold.
	Function string
	// Expr is nil for "len". For a Fold it lists the cells that the loop reads.
	Expr *pipeline.Expr
	Fold *pipeline.Fold
}

func (r *Reduce) Title() string { return r.Function }

func (r *Reduce) Traits(*pipeline.Node) pipeline.Traits {
	return tame | pipeline.Evaluates | pipeline.CountsRows.When(r.Function == "len") |
		pipeline.ListsValues.When(r.Function == "values")
}

func (*Reduce) Derive([]*pipeline.Schema) *pipeline.Schema { return pipeline.Unmodelled() }

func (*Reduce) Class(*pipeline.Node) pipeline.Class {
	return pipeline.Barrier{Why: "it needs every row"}
}

func (r *Reduce) Exprs() []*pipeline.Expr {
	if r.Expr == nil {
		return nil
	}
	return []*pipeline.Expr{r.Expr}
}

func (r *Reduce) Requires(n *pipeline.Node, _ pipeline.Required) []pipeline.Required {
	var required pipeline.Required
	if r.Expr == nil {
		return []pipeline.Required{required}
	}
	seen, ordered := pipeline.AggregateUse(r.Function, r.Expr.TypeIn(n.In()), pipeline.Seen{Use: pipeline.UseAll, By: n})
	if r.Function == "values" {
		seen.Use, ordered = pipeline.UseShown, false
	}
	r.Expr.Observe(n.In(), seen, n, &required)
	if ordered {
		required.SeeOrder(n)
	}
	return []pipeline.Required{required}
}
