package builtin

import "magicpush/frontend/sql/rel"

// This file follows the form of an interval, which decides its text and its parts, but not its length.

func spanOf(form int) rel.Type { return rel.Type{Kind: rel.Interval, Scale: form} }

func failForm() {
	fail("how this interval divides into days and hours is not known; " +
		"wrap it in justify_hours(), or use extract(epoch from ...)")
}

// writtenForm is that of a literal, of whose microseconds some are written as hours or less.
func writtenForm(micros, clock int64) rel.Type {
	days := micros - clock
	switch rest := clock + days%rel.Day; {
	case days == 0:
		return spanOf(rel.HoursOnly)
	case rest == 0:
		return spanOf(rel.DaysOnly)
	case rest == micros%rel.Day:
		return spanOf(rel.Justified)
	}
	return spanOf(rel.AnyForm)
}

func hasForm(e *rel.Expr, form int) bool {
	span, fixed := e.Value.(rel.Span)
	own := e.Type.Scale
	short := fixed && own == rel.HoursOnly && max(span.Micros, -span.Micros) < rel.Day
	return e.IsNull() || own == form || short && span.Micros == 0 ||
		form == rel.Justified && (short || own == rel.DaysOnly)
}

// commonForm is that of a value which is one of several.
func commonForm(exprs []*rel.Expr) rel.Type {
	for _, form := range []int{rel.HoursOnly, rel.DaysOnly, rel.Justified} {
		all := true
		for _, e := range exprs {
			all = all && hasForm(Assign(e, rel.Interval), form)
		}
		if all {
			return spanOf(form)
		}
	}
	return spanOf(rel.AnyForm)
}

// sumForm is that of a sum, in which the hours may pass 24.
func sumForm(exprs ...*rel.Expr) rel.Type {
	if t := commonForm(exprs); t.Scale != rel.Justified {
		return t
	}
	return spanOf(rel.AnyForm)
}

func productForm(span, factor *rel.Expr) rel.Type {
	switch t := sumForm(span); {
	case factor.Value == int64(-1):
		return span.Type
	case t.Scale == rel.DaysOnly && !factor.Type.Whole():
		return spanOf(rel.Justified)
	default:
		return t
	}
}
