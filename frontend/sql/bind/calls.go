package bind

import (
	"slices"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
	"magicpush/frontend/sql/udf"
)

func (b *Binder) call(n syntax.Node, s *scope) *rel.Expr {
	name := lastName(n, "funcname")
	n.RefuseFields("func_variadic", "VARIADIC")
	own := b.functions[name]
	switch aggregates := b.aggregates[name] != nil || own == nil &&
		(builtin.IsAggregate(name) || udf.IsOrdered(name)); {
	case n.Has("over"):
		return b.windowCall(n, name, s)
	case aggregates:
		return b.aggregateCall(n, name, s)
	case n.Has("agg_star") || n.Has("agg_distinct") || n.Has("agg_filter") || n.Has("agg_order"):
		n.Fail("%s is not an aggregate function, or is not supported", name)
	case own != nil && own.columns != nil:
		n.Fail("%s returns a table, and so must stand in FROM", name)
	case own != nil:
		return b.callOwn(own, n, s)
	case windowOnly[name] != nil:
		n.Fail("window function %s requires an OVER clause", name)
	}
	return builtin.Function(name, b.exprs(n.List("args"), s)...)
}

// aggregated binds the arguments of an aggregate, and the test of the rows that count.
func (b *Binder) aggregated(n syntax.Node, name string, s *scope) (args []*rel.Expr, counts *rel.Expr) {
	args, counts = b.exprs(n.List("args"), s), rel.True
	if n.Has("agg_filter") {
		counts = b.condition(n.Get("agg_filter"), s, "FILTER")
	}
	if n.Has("agg_star") && name == "count" {
		args = []*rel.Expr{rel.True}
	}
	return args, counts
}

func onlyIf(test, value *rel.Expr) *rel.Expr {
	value = builtin.Storable(value)
	return builtin.Choose(test, value, rel.Null(value.Type))
}

func (b *Binder) aggregateCall(n syntax.Node, name string, s *scope) *rel.Expr {
	if s == nil {
		n.Fail("aggregate functions are not allowed here")
	}
	s.aggregates = true
	args, counts := b.aggregated(n, name, s)
	keys, order := b.sortKeys(n.List("agg_order"), func(key syntax.Node) *rel.Expr { return b.expr(key, s) })
	all := slices.Concat(args, keys, []*rel.Expr{counts})
	forbid(n, "the arguments of an aggregate", all...)
	if reads := rel.Reads(all...); reads != nil && !slices.ContainsFunc(s.fields, func(f field) bool {
		return len(rel.Among(rel.Reads(f.expr), reads)) > 0
	}) {
		n.Refuse("an aggregate of an outer query's columns alone")
	}
	fold, distinct := b.aggregates[name], n.Has("agg_distinct")
	if percentile := name == "percentile_cont" || name == "percentile_disc"; n.Has("agg_within_group") != percentile {
		n.Fail("WITHIN GROUP goes with percentile_cont and percentile_disc")
	}
	if distinct && (name != "count" || fold != nil) {
		// The windows in an aggregate's arguments are later divided by the keys of its groups.
		place := rel.Ranking("row_number", rel.Map(append(slices.Clip(args), counts), builtin.Storable), nil, nil)
		counts = rel.All(counts, builtin.Operator("=", place, rel.Integer(1)))
	}
	switch {
	case fold != nil || udf.IsOrdered(name):
		return b.foldCall(n, name, args, counts, keys, order)
	case len(args) != 1:
		n.Fail("%s takes one argument", name)
	case name == "count" && distinct:
		return rel.Aggregated("nunique", rel.Of(rel.BigInt), onlyIf(counts, args[0]))
	case n.Has("agg_star") && counts == rel.True:
		return rel.CountRows()
	}
	return builtin.Aggregate(name, onlyIf(counts, args[0]), rel.Aggregated)
}

// foldCall is a call of an aggregate that Python runs.
func (b *Binder) foldCall(n syntax.Node, name string, args []*rel.Expr, counts *rel.Expr, keys []*rel.Expr,
	order []rel.Direction) *rel.Expr {
	call, fold := rel.Aggregated(name, rel.Type{}), b.aggregates[name]
	text, double := rel.Of(rel.Text), rel.Of(rel.Float)
	switch {
	case fold != nil:
		b.use("function " + name)
		args = allAssigned(n, name, args, fold.Takes)
		plain := len(args) == 1 && args[0].Type.Stored() == "double" && counts == rel.True && keys == nil
		if call.Type, call.Routine = fold.Returns, b.names.Aggregate(fold, !plain); plain {
			return call.WithArgs(args...)
		}
	case name == "string_agg":
		args = allAssigned(n, name, args, []rel.Type{text, text})
	case len(args) != 1 || len(keys) != 1:
		n.Fail("%s takes one fraction, and one value to order by", name)
	default:
		args = []*rel.Expr{keys[0], allAssigned(n, name, args, []rel.Type{double})[0]}
		if fraction, ok := args[1].Value.(float64); !ok || fraction < 0 || fraction > 1 {
			n.Fail("the fraction must be a constant between 0 and 1")
		}
		if name == "percentile_cont" {
			args = allAssigned(n, name, args, []rel.Type{double, double})
		}
	}
	if fold == nil {
		call.Type, call.Routine = args[0].Type, b.names.Ordered(name, args[0].Type)
	}
	place := rel.Integer(0)
	if keys != nil {
		place = rel.Ranking("row_number", nil, keys, order)
	}
	return call.WithArgs(rel.Apply("sql.row", rel.Of(rel.Rows), append([]*rel.Expr{counts, place}, args...)...))
}

func allAssigned(at syntax.Node, name string, args []*rel.Expr, takes []rel.Type) []*rel.Expr {
	if len(args) != len(takes) {
		at.Fail("%s takes %d arguments, not %d", name, len(takes), len(args))
	}
	cast := make([]*rel.Expr, len(args))
	for i, arg := range args {
		cast[i] = assigned(at, name, i, arg, takes[i])
	}
	return cast
}

// assigned casts the i-th argument of a call to the type of its parameter.
func assigned(at syntax.Node, name string, i int, arg *rel.Expr, t rel.Type) *rel.Expr {
	// A bigint will do for an integer: the files that pandas writes have no other ints.
	if !builtin.Converts(arg.Type.Kind, t.Kind) && (!arg.Type.Whole() || !t.Whole()) {
		at.Fail("argument %d of %s must be type %s, not type %s", i+1, name, t.Kind, arg.Type.Kind)
	}
	return builtin.Storable(builtin.Cast(arg, t))
}

func (b *Binder) sortKeys(clause []syntax.Node, bind func(syntax.Node) *rel.Expr) (keys []*rel.Expr,
	order []rel.Direction) {
	for _, key := range clause {
		key.RefuseFields("useOp", "ORDER BY with USING")
		descending, nulls := key.Text("sortby_dir") == "SORTBY_DESC", key.Text("sortby_nulls")
		keys = append(keys, sortable(key.Get("node"), bind(key.Get("node"))))
		order = append(order, rel.Direction{
			Descending: descending, NullsFirst: nulls == "SORTBY_NULLS_FIRST" || descending &&
				nulls != "SORTBY_NULLS_LAST",
		})
	}
	return keys, order
}

func sortable(at syntax.Node, key *rel.Expr) *rel.Expr {
	defer located(at)
	builtin.Ordered(key)
	return builtin.Storable(key)
}
