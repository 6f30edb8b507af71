package scalar

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Fold computes an operator on constants, or returns nil.
func Fold(operator string, a, b *pipeline.Expr) *pipeline.Expr {
	if left, ok := a.Text(); ok {
		if right, ok := b.Text(); ok && operator == "+" && len(left)+len(right) <= MaxLength {
			return pipeline.Const(left + right)
		}
		if times, ok := b.Value.(int64); ok && operator == "*" && times >= 0 && times <= int64(MaxLength/max(len(left), 1)) {
			return pipeline.Const(strings.Repeat(left, int(times)))
		}
		if operator == "%" {
			return foldPercent(left, b)
		}
		return nil
	}
	x, xIsInt := a.Value.(int64)
	y, yIsInt := b.Value.(int64)
	if xIsInt && yIsInt && operator != "/" {
		return foldInts(operator, x, y)
	}
	p, pOK := a.Number()
	q, qOK := b.Number()
	inexact := xIsInt && math.Abs(p) >= pipeline.ExactLimit || yIsInt && math.Abs(q) >= pipeline.ExactLimit
	if !pOK || !qOK || inexact {
		return nil
	}
	switch {
	case operator == "+":
		return pipeline.Const(p + q)
	case operator == "-":
		return pipeline.Const(p - q)
	case operator == "*":
		return pipeline.Const(p * q)
	case operator == "/" && q != 0:
		return pipeline.Const(p / q)
	}
	return nil
}

func foldInts(operator string, x, y int64) *pipeline.Expr {
	a, b, result := big.NewInt(x), big.NewInt(y), new(big.Int)
	switch {
	case operator == "+":
		result.Add(a, b)
	case operator == "-":
		result.Sub(a, b)
	case operator == "*":
		result.Mul(a, b)
	case operator == "//" && y > 0:
		result.Div(a, b)
	case operator == "%" && y > 0:
		result.Mod(a, b)
	case operator == "**" && y >= 0 && y < 64:
		result.Exp(a, b, nil)
	default:
		return nil
	}
	if !result.IsInt64() {
		return nil
	}
	return pipeline.Const(result.Int64())
}

// Str is str() of a constant.
func Str(e *pipeline.Expr) (string, bool) {
	switch value := e.Value.(type) {
	case string:
		return value, true
	case int64:
		return fmt.Sprint(value), true
	case float64:
		return python.FormatFloat(value), true
	}
	return "", false
}

var (
	paddedInt    = regexp.MustCompile(`^0?[1-9]?d?$`)
	percentField = regexp.MustCompile(`%(0?[1-9]?d|.?)`)
	braceField   = regexp.MustCompile(`\{([^{}:]*):?([^{}]*)\}|[{}]`)
)

// Format is format(value, spec), for the specs that paths and column names use.
func Format(value, spec *pipeline.Expr) (string, bool) {
	layout, ok := spec.Text()
	if n, isInt := value.Value.(int64); ok && isInt && paddedInt.MatchString(layout) {
		return fmt.Sprintf("%"+strings.TrimSuffix(layout, "d")+"d", n), true
	}
	text, known := Str(value)
	return text, ok && known && layout == ""
}

func foldPercent(format string, args *pipeline.Expr) *pipeline.Expr {
	values := []*pipeline.Expr{args}
	if args.Form == pipeline.Collection && args.Name == "tuple" {
		values = args.Args
	}
	ok := true
	text := percentField.ReplaceAllStringFunc(format, func(field string) string {
		if len(values) == 0 || field != "%s" && !strings.HasSuffix(field, "d") {
			ok = false
			return ""
		}
		piece, known := Format(values[0], pipeline.Const(strings.TrimSuffix(field[1:], "s")))
		values, ok = values[1:], ok && known
		return piece
	})
	if !ok || len(text) > MaxLength {
		return nil
	}
	return pipeline.Const(text)
}

// foldFormat is str.format on constants.
func foldFormat(format string, e *pipeline.Expr) *pipeline.Expr {
	ok, next := true, 0
	text := braceField.ReplaceAllStringFunc(format, func(field string) string {
		parts := braceField.FindStringSubmatch(field)
		arg := e.Keyword(parts[1])
		if len(parts[1]) == 1 && parts[1][0] >= '0' && parts[1][0] <= '9' {
			next, parts[1] = int(parts[1][0]-'0'), ""
		}
		if parts[1] == "" && len(field) > 1 && next+1 < len(e.Positional()) {
			arg, next = e.Args[next+1], next+1
		}
		if arg == nil {
			ok = false
			return ""
		}
		piece, known := Format(arg, pipeline.Const(parts[2]))
		ok = ok && known
		return piece
	})
	if !ok || len(text) > MaxLength {
		return nil
	}
	return pipeline.Const(text)
}

// FoldMethod computes the call e of a method of a constant text, or returns nil.
func FoldMethod(text, method string, e *pipeline.Expr) *pipeline.Expr {
	switch {
	case method == "format":
		return foldFormat(text, e)
	case len(e.Keywords) > 0:
		return nil
	case method == "join" && len(e.Args) == 2 && e.Args[1].Form == pipeline.Collection && (e.Args[1].Name == "list" || e.Args[1].Name == "tuple"):
		var parts []string
		for _, item := range e.Args[1].Args {
			part, ok := item.Text()
			if !ok || len(parts)*(len(part)+len(text)) > MaxLength {
				return nil
			}
			parts = append(parts, part)
		}
		return pipeline.Const(strings.Join(parts, text))
	}
	return pipeline.TextMethod(text, method, e.Args[1:])
}
