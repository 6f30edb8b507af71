package emit

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// sights finds what the rest of the plan sees of each step's result. Dask spends work on the order
// and the labels only where they are seen. It differs from the search's pass in two ways: sums may
// round differently, and a function on groups is taken to see all of them.
func (w *writer) requirements() map[int]pipeline.Required {
	requirements := map[int]pipeline.Required{}
	see := func(n *pipeline.Node, required pipeline.Required) {
		id := w.source(n).ID
		requirements[id] = requirements[id].Union(required)
	}
	for _, n := range slices.Backward(w.steps) {
		out := requirements[n.ID]
		if showsLevels(n, out) {
			out.SeeOrder(n)
			requirements[n.ID] = out
		}
		op := n.Op
		if !w.keepsDigits() {
			op = upToRounding(n)
		}
		for i, required := range op.Requires(n, out) {
			if seesAll(n) {
				required = required.Union(pipeline.Everything(n))
			}
			switch op := n.Op.(type) {
			case *ops.Output, *ops.Method:
				required.SeeOrder(n)
			case *ops.Slot:
				if slices.ContainsFunc(op.Repairs, func(r *pipeline.Repair) bool { return r.Kind == pipeline.PinFormat }) {
					required.SeeOrder(n)
				}
			}
			see(n.Inputs[i], required)
		}
		for _, part := range references(n) {
			_, shows := n.Op.(*ops.Output)
			switch {
			case part.Form == pipeline.Members:
				var required pipeline.Required
				required.Add(pipeline.Name(part.Name), pipeline.Seen{Use: pipeline.UseAll, By: n})
				see(part.Node, required)
			case !shows || !slices.ContainsFunc(n.Inputs, func(input *pipeline.Node) bool { return w.source(input) == w.source(part.Node) }):
				see(part.Node, pipeline.Everything(n))
			}
		}
	}
	return requirements
}

func seesAll(n *pipeline.Node) bool {
	if _, calls := n.Op.(pipeline.Caller); calls && len(n.Funcs()) > 0 {
		return true
	}
	if reduce, ok := n.Op.(*ops.Reduce); ok && reduce.Expr != nil && reduce.Function != "values" {
		if _, known := pipeline.AggregateType(reduce.Function, pipeline.Type{}); !known {
			return true
		}
	}
	return slices.ContainsFunc(n.Op.Exprs(), func(e *pipeline.Expr) bool {
		return alignsTable(e) || e.Any(func(part *pipeline.Expr) bool {
			return part.Form == pipeline.Whole || part.Func != nil && (part.Form == pipeline.Window || !part.Func.Pure)
		})
	}) && len(n.Inputs) > 0 && !isCall(n)
}

func isCall(n *pipeline.Node) bool {
	switch n.Op.(type) {
	case *ops.Output, *ops.Method:
		return true
	}
	return false
}

// alignsTable reports whether e may match another table with its own rows by their labels.
func alignsTable(e *pipeline.Expr) bool {
	if e.Form == pipeline.Result {
		return len(e.Node.Schema.Columns) > 0
	}
	if e.Is("map") || e.Is("isin") {
		return alignsTable(e.Args[0])
	}
	return slices.ContainsFunc(e.Args, alignsTable)
}

// upToRounding is the step's operator with each aggregate whose rounding alone depends on the order
// replaced by one that does not see the order.
func upToRounding(n *pipeline.Node) pipeline.Op {
	loosened := func(function string, input pipeline.Type) string {
		numbers := (input.Kind.Numeric() || input.Kind == pipeline.Bool) && !input.Guessed // a sum of texts joins them
		if slices.Contains([]string{"mean", "std", "var", "sem"}, function) || numbers && (function == "sum" || function == "prod") {
			return "min"
		}
		return function
	}
	switch op := n.Op.(type) {
	case *ops.Aggregate:
		loose := *op
		loose.Outputs = slices.Clone(op.Outputs)
		for i, output := range loose.Outputs {
			loose.Outputs[i].Function = loosened(output.Function, n.In().Type(output.Input))
		}
		if outputs, ok := builtinOutputs(n, op); ok && op.Rest != "" && !slices.ContainsFunc(outputs, func(output pipeline.Aggregation) bool {
			return loosened(op.Rest, n.In().Type(output.Input)) != "min"
		}) {
			loose.Rest = "min"
		}
		return &loose
	case *ops.Reduce:
		if op.Expr != nil {
			return &ops.Reduce{Function: loosened(op.Function, op.Expr.TypeIn(n.In())), Expr: op.Expr}
		}
	}
	return n.Op
}

// builtinOutputs lists the results of a grouping, if all are known and are built-in aggregates.
func builtinOutputs(n *pipeline.Node, op *ops.Aggregate) ([]pipeline.Aggregation, bool) {
	outputs := slices.Clone(op.Outputs)
	if op.Rest != "" {
		names := op.Selected
		if names == nil {
			if n.In().Open || slices.ContainsFunc(n.In().Columns, func(c *pipeline.Column) bool { return c.Unsure }) {
				return nil, false
			}
			names = n.In().Without(op.Keys...).Names()
		}
		for _, name := range names {
			outputs = append(outputs, pipeline.Aggregation{Name: name, Function: op.Rest, Input: name})
		}
	}
	return outputs, len(outputs) > 0 && len(op.Funcs()) == 0
}
