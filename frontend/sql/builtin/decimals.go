package builtin

import (
	"math"
	"math/big"
	"strconv"

	"magicpush/frontend/sql/rel"
)

// A numeric is held as the double that is nearest to it. Each result is brought back to such a double: by its scale,
// or by its first 15 digits where it has none. Else 19.99 / 0.01 would fall just short of 1999.

func significant(e *rel.Expr) *rel.Expr { return strict("sql.significant", numeric, e) }

// significantConstant takes the very steps that the runtime takes, so that a constant equals a computed value.
func significantConstant(exact *big.Rat) *big.Rat {
	value, _ := exact.Float64()
	places := 14 - math.Floor(math.Log10(math.Abs(value)))
	if places < 0 || value == 0 {
		return exact
	}
	if unit := math.Pow10(int(places)); places <= 22 {
		value = math.RoundToEven(value*unit) / unit
	}
	rounded, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'e', 14, 64))
	return rounded
}

// quotient divides in units of the last decimal, which are exact, so that 0.1 / 0.3 is 1 / 3.0.
func quotient(a, b *rel.Expr) *rel.Expr {
	scale := max(a.Type.Scale, b.Type.Scale)
	units := func(e *rel.Expr) *rel.Expr {
		unit := math.Pow10(scale)
		switch value, fixed := Cast(e, double).Value.(float64); {
		case scale <= 0 || min(a.Type.Scale, b.Type.Scale) == rel.AnyScale:
			return Cast(e, double)
		case fixed:
			return rel.Const(math.RoundToEven(value*unit), double)
		}
		return strict("sql.rint", double, strict("*", double, Cast(e, double), rel.Const(unit, double)))
	}
	return significant(Operator("/", units(a), units(b)))
}

// withScale is the Numeric of a scale, for a result of some operands.
func withScale(scale int, operands ...*rel.Expr) rel.Type {
	t := rel.Decimals(scale)
	for _, e := range operands {
		t.Ragged = t.Ragged || e.Type.Ragged && t.Scale > 0
	}
	return t
}

func commonDecimals(exprs []*rel.Expr) rel.Type {
	var t rel.Type
	for _, e := range exprs {
		switch own := Assign(e, rel.Numeric).Type; {
		case e.IsNull() || own == t:
		case t.Kind == rel.Unknown:
			t = own
		case own == numeric || t == numeric:
			return numeric
		default:
			t.Scale, t.Ragged = max(t.Scale, own.Scale), true
		}
	}
	if t.Kind == rel.Unknown {
		return numeric
	}
	return t
}

// raggedText writes each value of a CASE or a COALESCE with its own decimals.
func raggedText(e *rel.Expr) *rel.Expr {
	written := func(arg *rel.Expr) *rel.Expr { return Cast(arg, text) }
	switch {
	case e.Op == rel.Constant && e.Name != "":
		return rel.Word(e.Name)
	case (e.Op == rel.Same || e.Op == "sql.widen") && e.Args[0].Type != double:
		return written(e.Args[0])
	case e.Op == rel.Coalesce:
		return Coalesce(rel.Map(e.Args, written)...)
	case e.Op == rel.Case:
		return Choose(e.Args[0], written(e.Args[1]), written(e.Args[2]))
	}
	fail("a numeric whose decimals are not known cannot be made text; round it first")
	return nil
}

// Bounded is a numeric that fails unless it has at most so many digits before its point.
func Bounded(e *rel.Expr, digits int) *rel.Expr {
	limit := math.Pow10(digits)
	value, fixed := Cast(e, double).Value.(float64)
	if fixed && math.Abs(value) < limit || e.Type.Whole() && limit > math.MaxInt64 {
		return e
	}
	return strict("sql.bounded", e.Type, e, rel.Integer(int64(digits)))
}
