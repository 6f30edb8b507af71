package lower

import (
	"math"
	"slices"

	"magicpush/frontend/pandas"
	"magicpush/frontend/sql/rel"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// grouping collects the outputs of an Aggregate.
type grouping struct {
	*builder
	op *ops.Aggregate
}

func (l *lowering) aggregate(n *rel.Node) frame {
	b := l.from(n.Inputs[0])
	keys, positions := pipeline.Union(nil, b.namesOf(n.Keys)...), l.made(n)
	if positions == nil {
		b.then(&ops.Select{Names: keys})
		b.then(&ops.Dedupe{Keep: "first"})
		return b.frame
	}
	g := &grouping{b, &ops.Aggregate{Grouping: pipeline.Grouping{Keys: keys, Flat: true}, Method: "agg",
		AnyOrder: true}}
	g.op.KeepsNulls = slices.ContainsFunc(keys, func(key pipeline.Name) bool {
		return !b.node.Schema.Type(key).NotNull
	})
	values := rel.Map(pick(n.Exprs, positions), g.result)
	after := &builder{lowering: l, frame: frame{l.add(g.op, b.node), b.names}}
	for i, column := range pick(n.Columns, positions) {
		// pandas counts the values of a masked column in a masked one.
		if value := values[i]; after.typeOf(value).Dtype == "" && column.Type.Whole() {
			values[i] = pipeline.Fn("sql.nullable", value)
		}
		after.names[column] = after.stored(column.Name, values[i])
	}
	return after.frame
}

// output adds an output unless the step has it, and refers to its column.
func (g *grouping) output(wanted pipeline.Aggregation) *pipeline.Expr {
	for _, output := range g.op.Outputs {
		if output.Function == wanted.Function && output.Input == wanted.Input && output.Func == wanted.Func {
			return pipeline.Col(output.Name)
		}
	}
	wanted.Name = fresh("group "+wanted.Function, func(name pipeline.Name) bool {
		return slices.Contains(g.op.Keys, name) ||
			slices.ContainsFunc(g.op.Outputs, func(output pipeline.Aggregation) bool { return output.Name == name })
	})
	g.op.Outputs = append(g.op.Outputs, wanted)
	return pipeline.Col(wanted.Name)
}

func (g *grouping) builtin(function string, input pipeline.Name) *pipeline.Expr {
	return g.output(pipeline.Aggregation{Function: function, Input: input})
}

// result gives the value of a call in terms of the step's outputs.
func (g *grouping) result(call *rel.Expr) *pipeline.Expr {
	if len(call.Args) == 0 {
		return g.builtin("size", "")
	}
	input := g.apart("value", g.column("value", call.Args[0]), g.op.Keys)
	notNull := g.node.Schema.Type(input).NotNull
	switch {
	case call.Routine != nil:
		use := pandas.FunctionUse{Over: "series", Input: g.node.Schema, Given: []pipeline.Name{input}}
		f := g.function(call.Routine, use)
		if f.Result == nil {
			f.Result = pipeline.New(pipeline.Expr{Form: pipeline.Opaque, ID: f.ID, PyTypes: pipeline.PyOther})
		}
		value := g.output(pipeline.Aggregation{Input: input, Func: f, Value: f.Result})
		if call.Args[0].Type.Stored() == "double" && f.Result.PyTypes.Within(pipeline.PyFloat|pipeline.PyNaN) {
			return value // it has its dtype, with no groups too
		}
		return pipeline.Fn("sql.typed", value, pipeline.Const(call.Type.Stored()))
	case call.Name == "count" && notNull:
		return g.builtin("size", "")
	case call.Name != "sum":
		return g.builtin(call.Name, input)
	}
	sum := g.builtin("sum", input)
	if call.Type.Whole() && !isSmall(call.Args[0]) {
		doubles := g.stored("estimate", pipeline.Fn("sql.widen", pipeline.Col(input), pipeline.Const("double")))
		sum = pipeline.Fn("sql.exact_sum", sum, g.builtin("sum", doubles))
	}
	if notNull {
		return sum
	}
	return pipeline.Fn("sql.when", pipeline.Fn(">", g.builtin("count", input), pipeline.Const(int64(0))), sum)
}

// isSmall reports whether no table has enough rows for a sum of an int to wrap.
func isSmall(e *rel.Expr) bool {
	switch value, _ := e.Value.(int64); e.Op {
	case rel.Constant:
		return max(value, -value) <= math.MaxInt16
	case rel.Case:
		return isSmall(e.Args[1]) && isSmall(e.Args[2])
	}
	return false
}

func (b *builder) window(hint string, call *rel.Expr) pipeline.Name {
	window := call.Window
	own := len(call.Args) - window.Partition - len(window.Order)
	columns := rel.Map(call.Args[:own+window.Partition], func(e *rel.Expr) pipeline.Name {
		return b.column("value", e)
	})
	op := &ops.Over{
		Function: call.Name, Count: window.Count, Args: append([]pipeline.Name(nil), columns[:own]...),
		Keys: pipeline.Union(nil, columns[own:]...), Order: b.sortKeys(call.Args[own+window.Partition:], window.Order),
		Frame: ops.Frame{Unit: window.Unit},
	}
	if window.Start != nil {
		op.Frame.Start = pipeline.Const(window.Start)
	}
	if window.End != nil {
		op.Frame.End = pipeline.Const(window.End)
	}
	op.Name = fresh(hint, b.node.Schema.Has)
	b.then(op)
	return op.Name
}
