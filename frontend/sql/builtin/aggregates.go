package builtin

import (
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/words"
)

// Primitive calls one of the aggregates that a plan has, over a group or over a window.
type Primitive func(name string, t rel.Type, args ...*rel.Expr) *rel.Expr

// IsAggregate reports whether Aggregate knows a function.
func IsAggregate(name string) bool {
	return words.In(name, "count sum avg min max bool_and bool_or every any_value stddev stddev_samp stddev_pop "+
		"variance var_samp var_pop")
}

// Aggregate spells a built-in aggregate of one value in primitive ones.
func Aggregate(name string, value *rel.Expr, of Primitive) *rel.Expr {
	value = Storable(value)
	t := value.Type
	inexact := func(e *rel.Expr) *rel.Expr {
		if t == double {
			return e
		}
		return significant(e)
	}
	switch {
	case name == "count":
		return of("count", bigint, value)
	case name == "any_value":
		return of("first", t, value)
	case (name == "min" || name == "max") && t != boolean:
		Ordered(value)
		return of(name, t, value)
	case (name == "bool_and" || name == "every") && t == boolean:
		return of("min", t, value)
	case name == "bool_or" && t == boolean:
		return of("max", t, value)
	case t.Kind == rel.Interval && (name == "sum" || name == "avg"):
		seconds := Aggregate(name, Function("date_part", rel.Word("epoch"), value), of)
		form := sumForm(value)
		if name == "avg" {
			form = productForm(value, seconds)
		}
		return Cast(Operator("*", Span("1", "second"), seconds), form)
	case !t.Kind.IsNumber():
	case name == "sum" && t.Kind == rel.Int:
		return of("sum", bigint, value)
	case name == "sum" && t.Whole():
		return of("sum", whole, value)
	case name == "sum" && t.Scale > 0:
		return strict("sql.round", t, of("sum", double, value), rel.Integer(int64(t.Scale)))
	case name == "sum" && t == numeric:
		return significant(of("sum", double, value))
	case name == "sum":
		return of("sum", t, value)
	case name == "avg" && t.Scale > 0:
		count := of("count", bigint, value)
		return Operator("/", Aggregate("sum", value, of), count) // the sum of no values is null
	case name == "avg":
		return inexact(of("mean", double, Cast(value, double)))
	case name == "variance" || name == "var_samp":
		return inexact(of("var", double, Cast(value, double)))
	case name == "stddev" || name == "stddev_samp":
		return inexact(of("std", double, Cast(value, double)))
	case name == "var_pop":
		count := of("count", bigint, value)
		squares := Operator("*", Coalesce(of("var", double, Cast(value, double)), rel.Integer(0)),
			Operator("-", count, rel.Integer(1)))
		return inexact(Operator("/", squares, rel.Only(Operator(">", count, rel.Integer(0)), count)))
	case name == "stddev_pop":
		return Function("sqrt", Aggregate("var_pop", value, of))
	}
	fail("function %s(%s) does not exist", name, t.Kind)
	return nil
}
