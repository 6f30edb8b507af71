// Package scalar says what Python does with single values: it folds constants, and gives the types of results.
// It has no state. A fold that it is not sure of gives nil.
package scalar

import (
	"regexp"
	"slices"
	"strings"

	"magicpush/pipeline"
)

// MaxLength bounds the length of a text or list that is computed ahead.
const MaxLength = 1 << 16

// And is `a and b`, of two conditions.
func And(a, b *pipeline.Expr) *pipeline.Expr {
	if a.Equal(pipeline.True) {
		return b
	}
	return pipeline.If(a, b, pipeline.False)
}

// Not is `not condition`.
func Not(condition *pipeline.Expr) *pipeline.Expr {
	if value, ok := condition.Truth(); ok {
		return pipeline.Const(!value)
	}
	if condition.IsPy("not") && condition.Args[0].PyTypes == pipeline.PyBool {
		return condition.Args[0]
	}
	return pipeline.Py("not", pipeline.PyBool, condition)
}

// Placeholder is a value of the given types for a variable that is not read before it is set.
func Placeholder(pyTypes pipeline.PyTypes) *pipeline.Expr {
	for _, e := range []*pipeline.Expr{pipeline.Const(0.0), pipeline.Const(int64(0)), pipeline.Const(""), pipeline.False} {
		if pyTypes&e.PyTypes != 0 {
			return e
		}
	}
	if pyTypes&pipeline.PyNumber != 0 {
		return pipeline.New(pipeline.Expr{Form: pipeline.Constant, Value: int64(0), PyTypes: pipeline.PyNumber})
	}
	return None
}

// AsConstant returns v if it is a constant, and else nil.
func AsConstant(v any) *pipeline.Expr {
	if e, ok := v.(*pipeline.Expr); ok && e != nil && e.Form == pipeline.Constant {
		return e
	}
	return nil
}

// Int returns the value of an int constant.
func Int(v any) (int, bool) {
	if e, ok := v.(*pipeline.Expr); ok {
		n, ok := e.Value.(int64)
		return int(n), ok
	}
	return 0, false
}

// Is reports whether v is a constant of the given value.
func Is(v any, want any) bool {
	e, ok := v.(*pipeline.Expr)
	return ok && e != nil && e.Form == pipeline.Constant && e.Value == want
}

// None is Python's None.
var None = pipeline.Const(nil)

// VariesAtRunTime reports whether a part of an expression is no constant, symbol or plain operation.
func VariesAtRunTime(e *pipeline.Expr) bool {
	return !slices.Contains([]pipeline.Form{pipeline.Constant, pipeline.Symbol, pipeline.Scalar, pipeline.Python}, e.Form)
}

// IsLiteral reports whether a value is a constant that no name gives.
func IsLiteral(e *pipeline.Expr) bool { return e.Form == pipeline.Constant && !e.IsNamed() }

var word = regexp.MustCompile(`[\pL\pN_]+`)

// MayMention reports whether a value may be a text with a word in it, in any case.
func MayMention(e *pipeline.Expr, name string) bool {
	if text, ok := e.Text(); ok {
		return slices.ContainsFunc(word.FindAllString(text, -1), func(w string) bool { return strings.EqualFold(w, name) })
	}
	return !e.PyTypes.Within(^(pipeline.PyText | pipeline.PyOther))
}
