package ops

import (
	"slices"

	"magicpush/pipeline"
)

// Over adds the column of one of SQL's window functions. Rows that tie in its order may come in any order.
type Over struct {
	steady
	Name     pipeline.Name
	Function string
	// Args are the column that it reads and, for lag, the one for rows that have no such neighbour.
	Args []pipeline.Name
	// Count is the number that lag, ntile and nth_value take.
	Count int64
	Keys  []pipeline.Name
	Order []pipeline.SortKey
	Frame Frame
}

// Frame is the rows of its partition that a window function sees.
type Frame struct {
	// Unit is "range", "rows" or "groups".
	Unit string
	// Start and End are numbers, negative before the current row, or nil for no bound. Times count in microseconds.
	Start, End *pipeline.Expr
}

// OverFunctions gives the number of columns that each window function reads at least.
var OverFunctions = map[string]int{
	"row_number": 0, "rank": 0, "dense_rank": 0, "percent_rank": 0, "cume_dist": 0, "ntile": 0,
	"lag": 1, "nth_value": 1, "last_value": 1, "count": 1, "sum": 1, "min": 1, "max": 1, "var": 1,
}

func (o *Over) Title() string { return "window " + o.Function }

func (*Over) Traits(*pipeline.Node) pipeline.Traits { return inPlace | pipeline.StopsGuards }

func (*Over) Exprs() []*pipeline.Expr { return nil }

func (*Over) Cost() int { return pipeline.CostReshape }

func (o *Over) Derive(in []*pipeline.Schema) *pipeline.Schema {
	t := pipeline.TypeOf(pipeline.Int)
	switch o.Function {
	case "percent_rank", "cume_dist", "var":
		t = pipeline.SQLType("double")
	case "lag", "nth_value", "last_value", "sum", "min", "max":
		t = pipeline.Fn("sql.when", pipeline.True, pipeline.Col(o.Args[0])).TypeIn(in[0])
	}
	return in[0].With(o.Name, t)
}

func (o *Over) Requires(n *pipeline.Node, out pipeline.Required) []pipeline.Required {
	required := out.Clone()
	required.Set(o.Name, out.Rest.Only(pipeline.UsePresence))
	required.Require(pipeline.UseTyped, n, slices.Concat(o.Args, o.Keys)...)
	for _, key := range o.Order {
		required.Require(pipeline.UseTyped, n, key.Column)
	}
	return []pipeline.Required{required}
}

func (o *Over) Class(*pipeline.Node) pipeline.Class {
	return pipeline.PerGroup{Keys: o.Keys, KeepsAll: true, Cell: func(name pipeline.Name) *pipeline.Expr {
		if name == o.Name {
			return nil
		}
		return pipeline.Col(name)
	}}
}
