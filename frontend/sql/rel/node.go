package rel

import (
	"slices"

	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Operator is what a Node does.
type Operator uint8

// The operators.
const (
	// Scan gives the Columns of Table.
	Scan Operator = iota
	// Values has Count rows. Exprs lists their constants, row after row.
	Values
	// Project gives a column for each of Exprs, and no other.
	Project
	// Extend adds those to the columns of its input. Only there can an expression be a WindowCall.
	Extend
	// Join gives the combinations of its inputs' rows that pass all Exprs. With one input it is a filter.
	// An input may read the columns of those before it.
	Join
	// LeftJoin and FullJoin have two inputs, and match their rows by Exprs.
	LeftJoin
	FullJoin
	// Aggregate gives its Keys, and a column for each Aggregation in Exprs. With no keys it gives one row.
	Aggregate
	// Union stacks the outputs of its inputs, by position.
	Union
	// Sort orders the rows by Exprs, if it has any, and keeps the first Count unless that is Unlimited.
	Sort
	// Expand repeats each row for those that Exprs[0] gives, with their Columns. With Count 1, it keeps one that
	// has none.
	Expand
	// Pipe gives the table that Routine makes of its input, whose columns it knows by their names.
	Pipe
)

// Unlimited is the Count of a Sort that keeps all rows.
const Unlimited = -1

// Table is a source with the SQL type of each column.
type Table struct {
	Scan  *ops.Scan
	Types []Type
}

// Node is a relation.
type Node struct {
	Operator Operator
	At       pipeline.Position
	Inputs   []*Node
	// Columns are those that the node makes.
	Columns []*Column
	Exprs   []*Expr
	Keys    []*Column
	Order   []Direction
	Count   int64
	Table   *Table
	Routine *Routine

	output, free []*Column
	surveyed     bool
}

// With is a copy of n with other inputs and expressions.
func (n *Node) With(inputs []*Node, exprs []*Expr) *Node {
	changed := *n
	changed.Inputs, changed.Exprs, changed.surveyed = inputs, exprs, false
	return &changed
}

// Output lists the columns that the node gives.
func (n *Node) Output() []*Column { return n.survey().output }

// Free lists the columns that the node takes from an outer query.
func (n *Node) Free() []*Column { return n.survey().free }

func (n *Node) survey() *Node {
	if n.surveyed {
		return n
	}
	var given []*Column
	free := append(Reads(n.Exprs...), n.Keys...)
	for _, input := range n.Inputs {
		given, free = append(given, input.Output()...), pipeline.Union(free, input.Free()...)
	}
	n.free, n.surveyed = Outside(free, given), true
	switch n.Operator {
	case Extend, Join, LeftJoin, FullJoin, Sort, Expand:
		n.output = slices.Clip(append(given, n.Columns...))
	default:
		n.output = slices.Concat(n.Keys, n.Columns)
	}
	return n
}

// Unit has one row and no column.
func Unit(at pipeline.Position) *Node { return &Node{Operator: Values, At: at, Count: 1} }

// IsUnit reports whether n is such a relation.
func (n *Node) IsUnit() bool { return n.Operator == Values && n.Count == 1 && len(n.Columns) == 0 }

// Fresh makes a new column like each of the given ones.
func Fresh(columns []*Column) []*Column {
	return Map(columns, func(c *Column) *Column { return new(*c) })
}

// Then is a node with n as its input.
func (n *Node) Then(operator Operator, columns []*Column, exprs []*Expr) *Node {
	return &Node{Operator: operator, At: n.At, Inputs: []*Node{n}, Columns: columns, Exprs: exprs}
}

// Where keeps the rows that pass all tests.
func (n *Node) Where(tests ...*Expr) *Node {
	if all := All(tests...); !all.Equal(True) {
		return n.Then(Join, nil, all.Parts(And))
	}
	return n
}

// Compute adds a column for an expression, unless that is a column of n already.
func (n *Node) Compute(name string, e *Expr) (*Node, *Column) {
	if slices.Contains(n.Output(), e.Column) {
		return n, e.Column
	}
	column := &Column{name, e.Type}
	return n.Then(Extend, []*Column{column}, []*Expr{e}), column
}

// Copy gives some columns of n under new identities, so that it can be used once more in one query.
func (n *Node) Copy(columns []*Column) *Node { return n.Then(Project, Fresh(columns), Refs(columns)) }

// Group is an Aggregate that makes a column for each call.
func (n *Node) Group(keys []*Column, calls ...*Expr) *Node {
	group := n.Then(Aggregate, Map(calls, func(call *Expr) *Column { return &Column{call.Name, call.Type} }), calls)
	group.Keys = pipeline.Union(nil, keys...)
	return group
}

// Joined is a node with n and another as its inputs.
func (n *Node) Joined(operator Operator, other *Node, tests ...*Expr) *Node {
	joined := &Node{Operator: operator, At: other.At, Inputs: []*Node{n, other}}
	if all := All(tests...); !all.Equal(True) {
		joined.Exprs = all.Parts(And)
	}
	return joined
}

// Aggregated is a call of a built-in aggregate: size, count, nunique, sum, mean, min, max, first, std or var.
func Aggregated(name string, t Type, args ...*Expr) *Expr {
	return &Expr{Op: Aggregation, Name: name, Type: t, Args: args}
}

// CountRows is count(*).
func CountRows() *Expr { return Aggregated("size", Of(BigInt)) }

// Ranking is a call of a window function that reads no column.
func Ranking(name string, partition, keys []*Expr, order []Direction) *Expr {
	window := &Window{Partition: len(partition), Order: order, Unit: "range"}
	return &Expr{Op: WindowCall, Name: name, Type: Of(BigInt), Args: slices.Concat(partition, keys), Window: window}
}

// Rewriter rebuilds relations from their sources on, and a node that has several consumers once.
type Rewriter struct {
	// Change gets a node whose inputs, and the queries in whose expressions, are rebuilt.
	Change func(n, original *Node) *Node
	done   map[*Node]*Node
}

// Rewrite returns what becomes of a node.
func (r *Rewriter) Rewrite(n *Node) *Node {
	if r.done == nil {
		r.done = map[*Node]*Node{}
	}
	if r.done[n] == nil {
		var inner func(*Expr) *Expr
		inner = func(e *Expr) *Expr {
			if e.Query == nil {
				return nil
			}
			e = e.WithArgs(Map(e.Args, func(arg *Expr) *Expr { return arg.Replace(inner) })...)
			e.Query = r.Rewrite(e.Query)
			return e
		}
		r.done[n] = r.Change(n.With(Map(n.Inputs, r.Rewrite), Map(n.Exprs, func(e *Expr) *Expr {
			return e.Replace(inner)
		})), n)
	}
	return r.done[n]
}

// Uses lists the nodes that n takes rows from: the queries in its expressions, and then its inputs.
func (n *Node) Uses() (nodes []*Node) {
	for _, e := range n.Exprs {
		e.Has(func(part *Expr) bool {
			if part.Query != nil {
				nodes = append(nodes, part.Query)
			}
			return false
		})
	}
	return append(nodes, n.Inputs...)
}

// Sorted lists all the nodes under some roots, each after those that it uses.
func Sorted(roots ...*Node) (nodes []*Node) {
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if !seen[n] {
			seen[n] = true
			for _, used := range n.Uses() {
				visit(used)
			}
			nodes = append(nodes, n)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return nodes
}

// Origin follows a column that is only copied back to the node that makes it. padded says whether an outer join
// lies between.
func (n *Node) Origin(column *Column) (maker *Node, made *Column, padded bool) {
	if i := slices.Index(n.Columns, column); i >= 0 {
		if n.Operator != Project && n.Operator != Extend || n.Exprs[i].Op != Reference {
			return n, column, false
		}
		column = n.Exprs[i].Column
	}
	for side, input := range n.Inputs {
		if slices.Contains(input.Output(), column) {
			maker, made, padded = input.Origin(column)
			return maker, made, padded || n.Operator == FullJoin || n.Operator == LeftJoin && side == 1
		}
	}
	return nil, nil, false
}

// NeverNull reports whether an expression over n is known to give no null.
func (n *Node) NeverNull(e *Expr) bool {
	if e.Op != Reference {
		return e.Op == Constant && e.Value != nil
	}
	maker, made, padded := n.Origin(e.Column)
	return maker != nil && !padded && maker.Operator == Scan && made.Type.Stored() != "double" &&
		maker.Table.Scan.Columns[slices.Index(maker.Columns, made)].Required
}

// Result is a query, and where its rows go.
type Result struct {
	Query *Node
	// Sink lacks its columns, which are the query's.
	Sink ops.Sink
	At   pipeline.Position
}
