package bind

import (
	"math"
	"slices"

	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
)

// windowOnly gives the least and the most arguments of the functions that are no aggregates.
var windowOnly = map[string][]int{
	"row_number": {0, 0}, "rank": {0, 0}, "dense_rank": {0, 0}, "percent_rank": {0, 0}, "cume_dist": {0, 0},
	"ntile": {1, 1}, "lag": {1, 3}, "lead": {1, 3}, "first_value": {1, 1}, "last_value": {1, 1}, "nth_value": {2, 2},
}

// The bits of frameOptions in parsenodes.h. Each of a frame's end is twice that of its start.
const (
	frameGiven, frameRows, frameGroups = 0x1, 0x4, 0x8
	startUnbounded                     = 0x20 | 0x80
	startPreceding, startFollowing     = 0x800, 0x2000
	frameExcludes                      = 0x38000
)

// hasWindow overlooks the windows by which an aggregate finds its order and its distinct values.
func hasWindow(e *rel.Expr) bool {
	return e.Op == rel.WindowCall || e.Op != rel.Aggregation && slices.ContainsFunc(e.Args, hasWindow)
}

func (b *Binder) windowCall(n syntax.Node, name string, s *scope) *rel.Expr {
	n.RefuseFields("agg_distinct", "DISTINCT in a window function", "agg_order",
		"ORDER BY in a window function's arguments")
	window, keys := b.window(n.Get("over"), s)
	args, counts := b.aggregated(n, name, s)
	if slices.ContainsFunc(slices.Concat(args, keys), hasWindow) {
		n.Fail("window function calls cannot be nested")
	}
	over := func(function string, t rel.Type, args ...*rel.Expr) *rel.Expr {
		return &rel.Expr{Op: rel.WindowCall, Name: function, Type: t, Args: slices.Concat(args, keys), Window: window,
			At: n.Pos()}
	}
	arity := windowOnly[name]
	switch {
	case arity == nil && builtin.IsAggregate(name) && len(args) == 1:
		return builtin.Aggregate(name, onlyIf(counts, args[0]),
			func(function string, t rel.Type, args ...*rel.Expr) *rel.Expr {
				switch function {
				case "mean":
					count := over("count", rel.Of(rel.BigInt), args...)
					return builtin.Cast(builtin.Operator("/", over("sum", args[0].Type, args...), count), t)
				case "first":
					return over("min", t, args...)
				case "std":
					return builtin.Function("sqrt", over("var", t, args...))
				}
				return over(function, t, args...)
			})
	case arity == nil:
		n.Refuse(name + " over a window")
	case len(args) < arity[0] || len(args) > arity[1] || n.Has("agg_filter"):
		n.Fail("function %s does not take these arguments", name)
	}
	count := func(e *rel.Expr, least int64) int64 {
		value, ok := e.Value.(int64)
		if !ok || value < least || value > math.MaxInt32 {
			n.Fail("%s needs a whole number that is constant and in range", name)
		}
		return value
	}
	switch name {
	case "percent_rank", "cume_dist":
		return over(name, rel.Of(rel.Float))
	case "ntile":
		window.Count = count(args[0], 1)
		return over(name, rel.Of(rel.Int))
	case "lag", "lead":
		if window.Count = count(append(args, rel.Integer(1))[1], math.MinInt32); name == "lead" {
			window.Count = -window.Count
		}
		values := rel.Map(builtin.Unify(slices.Delete(args, 1, min(2, len(args)))...), builtin.Storable)
		return over("lag", values[0].Type, values...)
	case "first_value", "nth_value":
		window.Count, name = count(append(args, rel.Integer(1))[1], 1), "nth_value"
		fallthrough
	case "last_value":
		value := builtin.Storable(args[0])
		return over(name, value.Type, value)
	}
	return over(name, rel.Of(rel.BigInt))
}

// window binds what follows OVER. It also returns the expressions of the partition, and then of the order.
func (b *Binder) window(over syntax.Node, s *scope) (*rel.Window, []*rel.Expr) {
	if s == nil {
		over.Fail("window functions are not allowed here")
	}
	find := func(name string) syntax.Node {
		found, ok := s.windows[name]
		if !ok {
			over.Fail("window %q does not exist", name)
		}
		return found
	}
	if over.Has("name") {
		over = find(over.Text("name"))
	}
	partition, order := over.List("partitionClause"), over.List("orderClause")
	for base, depth := over, 0; base.Has("refname"); depth++ {
		base = find(base.Text("refname"))
		if partition != nil || order != nil && base.Has("orderClause") || base.Int("frameOptions")&frameGiven != 0 ||
			depth > len(s.windows) {
			over.Fail("cannot override the PARTITION BY, the ORDER BY or the frame of window %q", base.Text("name"))
		}
		partition, order = base.List("partitionClause"), append(order, base.List("orderClause")...)
	}
	keys, directions := b.sortKeys(order, func(key syntax.Node) *rel.Expr { return b.expr(key, s) })
	window := &rel.Window{Partition: len(partition), Order: directions, Unit: "range"}
	options := over.Int("frameOptions")
	switch {
	case options&frameExcludes != 0:
		over.Refuse("EXCLUDE")
	case options&frameRows != 0:
		window.Unit = "rows"
	case options&frameGroups != 0:
		window.Unit = "groups"
	}
	bound := func(options int, offset syntax.Node) any {
		switch {
		case options&startUnbounded != 0:
			return nil
		case options&(startPreceding|startFollowing) == 0:
			return int64(0)
		}
		return frameOffset(offset, b.expr(offset, s), window.Unit, keys, options&startPreceding != 0)
	}
	window.Start, window.End = bound(options, over.Get("startOffset")), bound(options>>1, over.Get("endOffset"))
	return window, append(rel.Map(b.exprs(partition, s), builtin.Storable), keys...)
}

func frameOffset(at syntax.Node, offset *rel.Expr, unit string, keys []*rel.Expr, preceding bool) any {
	switch {
	case unit != "range":
	case len(keys) != 1:
		at.Fail("RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	case keys[0].Type.Kind.IsTime() || keys[0].Type.Kind == rel.Interval:
		span, ok := builtin.Storable(builtin.Cast(offset, rel.Of(rel.Interval))).Value.(rel.Span)
		if offset = rel.Integer(span.Micros); !ok {
			offset = rel.True
		}
	case keys[0].Type.Kind == rel.Float:
		offset = builtin.Cast(offset, keys[0].Type)
	case !keys[0].Type.Whole():
		at.Refuse("RANGE with an offset over " + keys[0].Type.Kind.String())
	}
	sign := map[bool]int64{true: -1, false: 1}[preceding]
	if value, ok := offset.Value.(int64); ok && value >= 0 && value < 1<<60 {
		return sign * value
	}
	if value, ok := offset.Value.(float64); ok && value >= 0 && unit == "range" && keys[0].Type.Kind == rel.Float {
		return float64(sign) * value
	}
	at.Fail("the offset of a frame must be a constant that fits its unit, and not negative")
	return nil
}

// windowed computes the window functions in some expressions, and replaces each by its column.
func windowed(input *rel.Node, exprs []*rel.Expr) *rel.Node {
	var calls []*rel.Expr
	var columns []*rel.Column
	for i, e := range exprs {
		exprs[i] = e.Replace(func(part *rel.Expr) *rel.Expr {
			if part.Op != rel.WindowCall {
				return nil
			}
			at := slices.IndexFunc(calls, part.Equal)
			if at < 0 {
				at, calls, columns = len(calls), append(calls, part),
					append(columns, &rel.Column{Name: part.Name, Type: part.Type})
			}
			return rel.Ref(columns[at])
		})
	}
	if calls == nil {
		return input
	}
	return input.Then(rel.Extend, columns, calls)
}
