package polars

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"magicpush/pipeline"
)

// commonPattern matches the regular expressions that mean the same to Python, Arrow and Polars.
// The classes such as \d do not, nor does $ before a last line break.
var commonPattern = regexp.MustCompile(
	`^(?:[\^|]|(?:[^\\()\[\]{}*+?^$|]|\\[.*+?$()|]|\[\^?(?:a-z|A-Z|0-9|[\w ,.;])+\])[*+?]?)+$`)

// completeTexts is for a test of text whose nulls would show: they give false in pandas 3, and NaN in pandas 2.
func (w *writer) completeTexts(f *frame, e *pipeline.Expr) {
	if e.IsTextTest() && e.Arg("na") == nil && !w.complete(w.stored(f, e.Args[0]).column) {
		w.inexact(e)
	}
}

func (w *writer) textTest(f *frame, e *pipeline.Expr) value {
	v, pattern := w.stored(f, e.Args[0]), e.Arg("pat")
	flag := func(name string, byDefault bool) bool {
		arg := e.Arg(name)
		if arg == nil {
			return byDefault
		}
		value, known := arg.Truth()
		if !known {
			w.inexact(e)
		}
		return value
	}
	if v.kind != pipeline.Text || !flag("case", true) || e.Arg("flags") != nil || !pattern.Fixed() {
		return w.inexact(e)
	}
	text, _ := pattern.Text()
	operand := w.operand(f, pattern, v.column)
	switch {
	case operand.kind != pipeline.Text:
		return w.inexact(e)
	case e.Is("str.startswith"):
		v = v.method("str.starts_with", operand.Text)
	case e.Is("str.endswith"):
		v = v.method("str.ends_with", operand.Text)
	case !e.Is("str.contains"):
		return w.inexact(e)
	case !flag("regex", true) || w.isLiteral(pattern) && regexp.QuoteMeta(text) == text:
		v = v.method("str.contains", operand.Text, "literal=True")
	case w.isLiteral(pattern) && commonPattern.MatchString(text):
		v = v.method("str.contains", operand.Text)
	default:
		return w.inexact(e)
	}
	if v = v.is(maskOf(v.column)); flag("na", false) {
		return v.filled(true)
	}
	return v
}

var timeParts = []string{"dt.year", "dt.month", "dt.day", "dt.hour", "dt.minute", "dt.second", "dt.quarter"}

// accessor writes a part of a text or a time. A null would change its dtype.
func (w *writer) accessor(f *frame, e *pipeline.Expr) value {
	if !slices.Contains(timeParts, e.Name) && !e.Is("str.slice") {
		return w.inexact(e)
	}
	v := w.stored(f, e.Args[0])
	switch {
	case !v.comparable() || w.isQuery() || !w.complete(v.column):
	case strings.HasPrefix(e.Name, "dt.") && v.kind == pipeline.Time:
		return v.method(e.Name).method("cast", "pl.Int32").is(column{kind: pipeline.Int, dtype: "int32"})
	case e.Is("str.slice") && v.kind == pipeline.Text:
		start, stop, step := w.bound(e, "start", 0), w.bound(e, "stop", -1), w.bound(e, "step", 1)
		if step == 1 && stop < 0 {
			return v.method("str.slice", strconv.FormatInt(start, 10))
		} else if step == 1 {
			return v.method("str.slice", strconv.FormatInt(start, 10), strconv.FormatInt(max(stop-start, 0), 10))
		}
	}
	return w.inexact(e)
}

// bound reads an argument of a slice that counts from the start.
func (w *writer) bound(e *pipeline.Expr, name string, byDefault int64) int64 {
	arg := e.Arg(name)
	if arg == nil || arg.Equal(pipeline.Const(nil)) {
		return byDefault
	}
	number, isInt := arg.Value.(int64)
	if !isInt || number < 0 || arg.IsNamed() {
		w.inexact(e)
	}
	return number
}
