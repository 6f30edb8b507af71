package builtin

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"magicpush/frontend/sql/rel"
)

var comparisons = map[string]string{"=": "==", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}

// IsComparison reports whether an operator is one of the six.
func IsComparison(operator string) bool { return comparisons[operator] != "" }

// Operator applies an operator to two operands.
func Operator(name string, a, b *rel.Expr) *rel.Expr {
	kinds := [2]rel.Kind{cmp.Or(a.Type.Kind, b.Type.Kind), cmp.Or(b.Type.Kind, a.Type.Kind)}
	texts := Converts(kinds[0], rel.Text) && Converts(kinds[1], rel.Text)
	var result *rel.Expr
	switch {
	case IsComparison(name) && (Converts(kinds[0], kinds[1]) || Converts(kinds[1], kinds[0])):
		if name != "=" && name != "<>" {
			Ordered(a, b)
		}
		pair := Comparable(a, b)
		return compare(comparisons[name], pair[0], pair[1])
	case name == "||" && (Converts(a.Type.Kind, rel.Text) || Converts(b.Type.Kind, rel.Text)):
		return concatenated(Cast(a, text), Cast(b, text))
	case texts && strings.Contains(name, "~"):
		result = match(name, Cast(a, text), Cast(b, text))
	case name == "^":
		return Function("power", a, b)
	case kinds[0].IsNumber() && kinds[1].IsNumber():
		result = arithmetic(name, Assign(a, max(kinds[0], kinds[1])), Assign(b, max(kinds[0], kinds[1])))
	default:
		result = timeOperator(name, a, b)
	}
	if result == nil {
		fail("operator does not exist: %s %s %s", a.Type.Kind, name, b.Type.Kind)
	}
	return result
}

// Comparable casts values so that they are held alike.
func Comparable(exprs ...*rel.Expr) []*rel.Expr {
	return rel.Map(Unify(exprs...), func(e *rel.Expr) *rel.Expr {
		if e = Storable(e); e.Op == rel.Same {
			return e.Args[0] // a bare column can be a key
		}
		return e
	})
}

func compare(operator string, a, b *rel.Expr) *rel.Expr {
	order := 2
	switch x := a.Value.(type) {
	case int64, *big.Rat:
		if y := ratOf(b); y != nil {
			order = ratOf(a).Cmp(y)
		}
	case string:
		if y, ok := b.Value.(string); ok {
			order = strings.Compare(x, y)
		}
	case time.Time:
		if y, ok := b.Value.(time.Time); ok {
			order = x.Compare(y)
		}
	}
	if order == 2 {
		return strict(operator, boolean, a, b)
	}
	holding := map[int][]string{-1: {"<", "<=", "!="}, 0: {"<=", "==", ">="}, 1: {">", ">=", "!="}}[order]
	return rel.Const(slices.Contains(holding, operator), boolean)
}

// NotDistinct is IS NOT DISTINCT FROM.
func NotDistinct(a, b *rel.Expr) *rel.Expr { return rel.Test(rel.NotDistinct, Comparable(a, b)...) }

// In is IN with a list.
func In(value *rel.Expr, items []*rel.Expr) *rel.Expr {
	var tests, listed []*rel.Expr
	for _, item := range items {
		test := Operator("=", value, item)
		// A set of doubles would tell 0 from -0.
		if test.Op == "==" && test.Args[0] == value && test.Args[1].Op == rel.Constant &&
			(value.Type.Whole() || value.Type.Kind == rel.Text) {
			listed = append(listed, test.Args[1])
		} else {
			tests = append(tests, test)
		}
	}
	if listed != nil {
		tests = append(tests, rel.Test(rel.In, append([]*rel.Expr{value}, listed...)...))
	}
	return rel.Either(tests...)
}

// Minus is the prefix operator.
func Minus(e *rel.Expr) *rel.Expr {
	if value, ok := e.Value.(float64); ok {
		return rel.Const(-value, e.Type)
	}
	return Operator("*", e, rel.Const(int64(-1), integer))
}

var intFunctions = map[string]string{
	"+": "sql.add", "-": "sql.subtract", "*": "sql.multiply", "/": "sql.divide", "%": "sql.modulo",
}

// arithmetic takes two numbers of one kind. A numeric is rounded to its decimals, so that 0.1 + 0.2 is 0.3.
func arithmetic(name string, a, b *rel.Expr) *rel.Expr {
	t := a.Type
	switch x, y := a.Type.Scale, b.Type.Scale; {
	case intFunctions[name] == "" || name == "%" && t.Kind == rel.Float:
		return nil
	case t.Kind != rel.Numeric:
	case name == "/" || min(x, y) == rel.AnyScale:
		t = numeric
	case name == "*":
		t = withScale(x+y, a, b)
	default:
		t = withScale(max(x, y), a, b)
	}
	if folded := fold(name, ratOf(a), ratOf(b), t); folded != nil {
		return folded
	}
	if t.Whole() {
		return strict(intFunctions[name], t, a, b)
	}
	if name == "%" {
		return decimalRemainder(a, b, t)
	}
	if name == "/" && t == numeric {
		return quotient(a, b)
	}
	a, b = Cast(a, double), Cast(b, double)
	switch {
	case t != numeric:
	case name == "*":
		return significant(strict(name, double, a, b))
	case name == "-":
		return strict("sql.add_significant", t, a, Minus(b))
	default:
		return strict("sql.add_significant", t, a, b)
	}
	if name == "/" && (b.Op != rel.Constant || b.Value == 0.0) {
		name = "sql.divide"
	}
	if t.Scale > 0 {
		return strict("sql.round", t, strict(name, double, a, b), rel.Integer(int64(t.Scale)))
	}
	return strict(name, t, a, b)
}

// decimalRemainder takes the remainder in units of the last decimal, since that of doubles is not exact.
func decimalRemainder(a, b *rel.Expr, t rel.Type) *rel.Expr {
	if t == numeric {
		fail("%% needs numerics whose decimals are known; round them first")
	}
	unit := rel.Const(math.Pow10(t.Scale), double)
	units := func(e *rel.Expr) *rel.Expr { return Cast(strict("*", double, Cast(e, double), unit), bigint) }
	return strict("/", t, Cast(strict("sql.modulo", bigint, units(a), units(b)), double), unit)
}

// fold computes with two exact constants. It leaves a division by zero to the rows that come to it.
func fold(name string, x, y *big.Rat, t rel.Type) *rel.Expr {
	if x == nil || y == nil || y.Sign() == 0 && (name == "/" || name == "%") {
		return nil
	}
	result := new(big.Rat)
	switch name {
	case "+":
		result.Add(x, y)
	case "-":
		result.Sub(x, y)
	case "*":
		result.Mul(x, y)
	default:
		if result.Quo(x, y); name == "%" || t.Whole() {
			result.SetInt(new(big.Int).Quo(result.Num(), result.Denom()))
		}
		if name == "%" {
			result.Sub(x, result.Mul(result, y))
		}
	}
	if t == numeric {
		result = significantConstant(result)
	}
	return exactConstant(result, t)
}

// Choose is CASE with one WHEN. Its values have one type.
func Choose(condition, then, otherwise *rel.Expr) *rel.Expr {
	switch {
	case condition.Value == true:
		return then
	case condition.Op == rel.Constant, then.IsNull() && otherwise.IsNull():
		return otherwise
	}
	return rel.Apply(rel.Case, then.Type, condition, Storable(then), Storable(otherwise))
}

// Coalesce is the function of that name.
func Coalesce(args ...*rel.Expr) *rel.Expr { return skippingNulls(rel.Coalesce, args) }

// Extreme is greatest or least.
func Extreme(name string, args ...*rel.Expr) *rel.Expr {
	Ordered(args...)
	return skippingNulls("sql."+name, args)
}

const maxOperands = 100

func skippingNulls(op string, args []*rel.Expr) *rel.Expr {
	args = rel.Map(Unify(args...), Storable)
	t := args[0].Type
	if args = slices.DeleteFunc(args, (*rel.Expr).IsNull); len(args) > maxOperands {
		fail("a function takes at most %d arguments", maxOperands)
	}
	if len(args) < 2 {
		return append(args, rel.Null(t))[0]
	}
	return rel.Apply(op, t, args...)
}
