// Package builtin types SQL's operators, casts, functions and aggregates as PostgreSQL does, and spells each in the
// functions of a plan. It folds the constants that must be exact, such as 0.06 - 0.01.
//
// An error is a plain sentence, to which the caller adds the place.
package builtin

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"magicpush/frontend/sql/rel"
)

// Failure is the panic by which this package rejects an expression.
type Failure string

func fail(format string, args ...any) { panic(Failure(fmt.Sprintf(format, args...))) }

var (
	bigint, double, text = rel.Of(rel.BigInt), rel.Of(rel.Float), rel.Of(rel.Text)
	whole, numeric       = rel.Decimals(0), rel.Of(rel.Numeric)
	date, timestamp      = rel.Of(rel.Date), rel.Of(rel.Timestamp)
	interval, boolean    = rel.Of(rel.Interval), rel.Of(rel.Bool)
	integer              = rel.Of(rel.Int)
)

// strict applies a function of the plan that gives null for a null.
func strict(function string, t rel.Type, args ...*rel.Expr) *rel.Expr {
	if slices.ContainsFunc(args, (*rel.Expr).IsNull) {
		return rel.Null(t)
	}
	return rel.Apply(function, t, args...)
}

func retyped(e *rel.Expr, t rel.Type) *rel.Expr {
	if e.Type == t {
		return e
	}
	return strict(rel.Same, t, e)
}

// Converts reports whether PostgreSQL casts one kind to another without being asked.
func Converts(from, to rel.Kind) bool {
	return from == to || from == rel.Unknown || from < to && (to.IsNumber() || from.IsTime() && to.IsTime())
}

// Common is the type that holds the values of all expressions, as in a CASE or a UNION.
func Common(exprs ...*rel.Expr) rel.Type {
	var t rel.Type
	for _, e := range exprs {
		switch {
		case Converts(t.Kind, e.Type.Kind) && t.Kind != e.Type.Kind:
			t = e.Type
		case !Converts(e.Type.Kind, t.Kind):
			fail("types %s and %s cannot be matched", t.Kind, e.Type.Kind)
		}
	}
	switch t.Kind {
	case rel.Numeric:
		return commonDecimals(exprs)
	case rel.Interval:
		return commonForm(exprs)
	case rel.Text, rel.Unknown:
		return commonText(exprs)
	}
	return t
}

// Unify casts expressions to their common type.
func Unify(exprs ...*rel.Expr) []*rel.Expr {
	t := Common(exprs...)
	return rel.Map(exprs, func(e *rel.Expr) *rel.Expr {
		if e.Type.Kind == rel.Unknown && t.Kind != rel.Text {
			e = Assign(e, t.Kind)
		}
		return Cast(e, t)
	})
}

// Assign casts to a kind. A number keeps its decimals as a numeric.
func Assign(e *rel.Expr, kind rel.Kind) *rel.Expr {
	switch written, isText := e.Value.(string); {
	case e.Type.Kind == kind && e.Type.Foreign == "":
		return e
	case kind == rel.Numeric && isText:
		return Cast(Number(strings.TrimSpace(written)), rel.Decimals(Number(strings.TrimSpace(written)).Type.Scale))
	case kind == rel.Numeric && e.Type.Whole():
		return Cast(e, whole)
	}
	return Cast(e, rel.Of(kind))
}

// Cast converts an expression as CAST does.
func Cast(e *rel.Expr, to rel.Type) *rel.Expr {
	from := e.Type
	switch {
	case from == to:
		return e
	case e.IsNull():
		return rel.Null(to)
	case e.Op == rel.Constant && (from.Kind == rel.Unknown || from.Kind == rel.Text):
		return literal(e.Value.(string), to)
	case from.Kind.IsNumber() && to.Kind.IsNumber():
		return castNumber(e, to)
	case from.Kind.IsTime() && to.Kind.IsTime():
		if at, known := e.Value.(time.Time); known && to.Kind == rel.Date {
			return rel.Const(at.Truncate(24*time.Hour), to)
		} else if known {
			return rel.Const(at, to)
		} else if to.Kind == rel.Date {
			return strict("sql.date_trunc", to, e, rel.Word("day"))
		}
		return retyped(e, to)
	case from.Kind == to.Kind:
		return retypedTime(e, to)
	case to.Kind == rel.Text && (from == numeric || from.Ragged):
		return raggedText(e)
	case to.Kind == rel.Text && from == spanOf(rel.AnyForm):
		failForm()
	case to.Kind == rel.Text:
		return strict("sql.text", to, Storable(e), rel.Word(from.Stored()), rel.Integer(int64(from.Scale)))
	case from.Kind == rel.Text && to.Kind == rel.Numeric:
		return Cast(strict("sql.cast", numeric, e, rel.Word("double")), to)
	case from.Kind == rel.Text && to.Kind != rel.Interval:
		return strict("sql.cast", to, e, rel.Word(to.Stored()))
	case from.Kind == rel.Bool && to.Kind == rel.Int:
		return strict("sql.widen", to, e, rel.Word("bigint"))
	case from.Kind == rel.Int && to.Kind == rel.Bool:
		return Operator("<>", e, rel.Const(int64(0), integer))
	}
	fail("cannot cast type %s to %s", from.Kind, to.Kind)
	return nil
}

func castNumber(e *rel.Expr, to rel.Type) *rel.Expr {
	from := e.Type
	if exact := ratOf(e); exact != nil {
		if to.Kind == rel.Float {
			value, _ := exact.Float64()
			return rel.Const(value, to)
		}
		if to.Ragged || to == numeric {
			constant := rel.Const(exact, to)
			if constant.Name = e.Name; from != numeric && !from.Ragged {
				constant.Name = exact.FloatString(from.Scale) // for raggedText
			}
			return constant
		}
		exact, _ = new(big.Rat).SetString(exact.FloatString(to.Scale)) // it rounds halves away from zero
		return exactConstant(exact, to)
	}
	switch {
	case from.Whole() && !to.Whole():
		return strict("sql.widen", to, e, rel.Word("double"))
	case from.Whole():
	case from == double && to == numeric:
		return significant(e)
	case to.Whole() && from.Kind == rel.Float && to.Kind != rel.Numeric:
		return strict("sql.cast", to, strict("sql.rint", double, e), rel.Word("bigint"))
	case to.Whole():
		return strict("sql.cast", to, strict("sql.round", double, e, rel.Integer(0)), rel.Word("bigint"))
	case to.Scale > 0 && (from.Scale <= 0 || from.Scale > to.Scale):
		return strict("sql.round", to, e, rel.Integer(int64(to.Scale)))
	}
	return retyped(e, to)
}

// ratOf is the value of a constant that is an exact number, or nil.
func ratOf(e *rel.Expr) *big.Rat {
	if value, ok := e.Value.(int64); ok {
		return new(big.Rat).SetInt64(value)
	}
	value, _ := e.Value.(*big.Rat)
	return value
}

func exactConstant(value *big.Rat, t rel.Type) *rel.Expr {
	switch {
	case !t.Whole():
		return rel.Const(value, t)
	case !value.Num().IsInt64():
		fail("the number is out of the range of bigint")
	}
	return rel.Const(value.Num().Int64(), t)
}

var decimalLiteral = regexp.MustCompile(`^[-+]?(?:\d+\.?|\d*\.(\d+))(?:[eE]([-+]?\d{1,3}))?$`)

// Number is a number as a query spells it.
func Number(written string) *rel.Expr {
	written = strings.ReplaceAll(written, "_", "")
	parts := decimalLiteral.FindStringSubmatch(written)
	base := 10
	if parts == nil {
		base = 0
	}
	if value, err := strconv.ParseInt(written, base, 64); err == nil && int64(int32(value)) == value {
		return rel.Const(value, integer)
	} else if err == nil {
		return rel.Integer(value)
	}
	value, ok := new(big.Rat).SetString(written)
	if parts == nil || !ok {
		fail("invalid input syntax for type numeric: %q", written)
	}
	exponent, _ := strconv.Atoi(parts[2])
	if scale := max(0, len(parts[1])-exponent); scale > 0 || value.Num().IsInt64() {
		return exactConstant(value, rel.Decimals(scale))
	}
	return rel.Const(value, numeric)
}

var truths = map[string]bool{
	"t": true, "true": true, "y": true, "yes": true, "on": true, "1": true,
	"f": false, "false": false, "n": false, "no": false, "off": false, "0": false,
}

// literal reads a quoted text as a type.
func literal(written string, t rel.Type) *rel.Expr {
	trimmed := strings.TrimSpace(written)
	switch t.Kind {
	case rel.Text:
		if t.Foreign == rel.UUID {
			written = uuidText(written)
		}
		return rel.Const(written, t)
	case rel.Numeric:
		return Cast(Number(trimmed), t)
	case rel.Int, rel.BigInt:
		if value, err := strconv.ParseInt(trimmed, 10, 64); err == nil {
			return rel.Const(value, t)
		}
	case rel.Float:
		if value, err := strconv.ParseFloat(trimmed, 64); math.IsNaN(value) {
			fail("NaN is not supported")
		} else if err == nil {
			return rel.Const(value, t)
		}
	case rel.Bool:
		if value, ok := truths[strings.ToLower(trimmed)]; ok {
			return rel.Const(value, t)
		}
	case rel.Interval:
		return Span(trimmed, "")
	case rel.Date, rel.Timestamp:
		// Another zone is refused: it counts beside a source's timestamp with a zone, and else does not.
		trimmed = strings.TrimSuffix(trimmed, "Z")
		for _, layout := range []string{"2006-1-2", "2006-1-2 15:04:05", "2006-1-2 15:04", "20060102", "2006/1/2"} {
			if at, err := time.Parse(layout, strings.Replace(trimmed, "T", " ", 1)); err == nil && at.Year() > 0 {
				return Cast(rel.Const(at.Round(time.Microsecond), timestamp), t)
			}
		}
		fail("%q is no %s of the form 2024-01-31 or 2024-01-31 12:30:00", written, t.Kind)
	}
	fail("invalid input syntax for type %s: %q", t.Kind, written)
	return nil
}

// Storable is an expression as a column can hold it.
func Storable(e *rel.Expr) *rel.Expr {
	if span, ok := e.Value.(rel.Span); ok && span.Months != 0 {
		fail("an interval of months or years must be a constant that is added to a time, or the step of generate_series")
	}
	if e.Type.Kind == rel.Unknown {
		return Cast(e, text)
	}
	return e
}

// Condition checks that an expression is a test. where names its place, as in "WHERE".
func Condition(e *rel.Expr, where string) *rel.Expr {
	if !Converts(e.Type.Kind, rel.Bool) {
		fail("argument of %s must be type boolean, not type %s", where, e.Type.Kind)
	}
	return Cast(e, boolean)
}
