// Package twins proposes, for a function of a cell or a row, an expression on whole columns.
//
// It answers for dtypes and errors, by using only float64 operations that Python and numpy round alike: + - * /, the
// sign, comparisons and choices. Ints would wrap, and **, log, exp and round differ in the last bit.
// That the values and nulls are equal is for the prover to show.
package twins

import (
	"math"
	"slices"

	"magicpush/pipeline"
)

// Twin is a column expression for an apply.
type Twin struct {
	// Expr is what the proof is about. Written also casts the columns that tomorrow's file may give another dtype.
	Expr, Written *pipeline.Expr
	// Bare is set when it is an array, or a Series with another name than the apply gives.
	Bare bool
	// Retypes is set when its dtype differs from the apply's if there are no rows.
	Retypes bool
	// Text is set when it gives texts.
	Text bool
}

// sort is the type of a value in the function.
type sort uint8

const (
	other sort = iota
	float
	// number is an int or a float. It becomes a float beside one.
	number
	truth
	text
)

// maxSize keeps a twin short enough to read.
const maxSize = 40

// Of returns the twin of an apply over a table, or nil.
func Of(call *pipeline.Expr, schema *pipeline.Schema) *Twin {
	f := call.Func
	if f.Result == nil || f.Result.Form != pipeline.Python || f.Result.Size() > maxSize || f.Result.Fixed() ||
		!f.Pure || f.WholeRow || len(f.Body) > 0 || call.OfRows() && !keepsCells(schema) {
		return nil
	}
	t := &translator{cells: call.Args, schema: schema}
	e, result := t.value(f.Result)
	if result == other || result == number && !e.Is("numpy.where") {
		return nil
	}
	twin := &Twin{Expr: e, Bare: call.OfRows() || t.arrays, Retypes: result != float, Text: result == text}
	for i, cell := range call.Args {
		if unsure(cell.TypeIn(schema)) {
			if !insists(f.Result, i) {
				return nil
			}
			twin.Retypes = twin.Retypes || !call.OfRows()
		}
	}
	t.casts = true
	twin.Written, _ = t.value(f.Result)
	return twin
}

// keepsCells reports whether a row holds each number as its column does. Beside masked numbers alone, NaN becomes NA.
func keepsCells(schema *pipeline.Schema) bool {
	isText := func(c *pipeline.Column) bool { return c.Type.Kind == pipeline.Text && !c.Unsure }
	isOdd := func(c *pipeline.Column) bool { return !usual(c.Type) }
	return slices.ContainsFunc(schema.Columns, isText) || !schema.Open && !slices.ContainsFunc(schema.Columns, isOdd)
}

// usual reports whether a column holds int64 or float64, as far as is known.
func usual(t pipeline.Type) bool {
	return t.Kind.Numeric() && t.Plain && t.Logic == pipeline.NaNLogic && !t.Narrow && !t.MayBeNones && !t.MayBeObjects
}

// unsure reports whether a column of numbers may hold objects: bools beside nulls, huge ints, words, or no rows.
func unsure(t pipeline.Type) bool { return t.Guessed || t.Dtype == "" }

// insists reports whether computing e always raises if a cell holds a word. Otherwise the twin, which computes
// both arms of a choice, could raise where the function does not.
func insists(e *pipeline.Expr, cell int) bool {
	switch {
	case e.IsPy("if"):
		return insists(e.Args[0], cell) || insists(e.Args[1], cell) && insists(e.Args[2], cell)
	case e.IsPy("=="), e.IsPy("!="):
		return slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool { return insists(arg, cell) })
	}
	return slices.ContainsFunc(e.Args, func(arg *pipeline.Expr) bool {
		return arg.Form == pipeline.Argument && arg.ID == cell || insists(arg, cell)
	})
}

type translator struct {
	// cells are the columns that the function's Argument leaves stand for.
	cells  []*pipeline.Expr
	schema *pipeline.Schema
	// casts asks for Twin.Written, and arrays is set once a part is no Series.
	casts, arrays bool
}

func (t *translator) value(e *pipeline.Expr) (*pipeline.Expr, sort) {
	switch {
	case e.Form == pipeline.Argument:
		cell := t.cells[e.ID]
		name, _ := cell.Column()
		switch column := cell.TypeIn(t.schema); {
		case !usual(column) || cell.Form == pipeline.ColumnRef && name.IsLevel():
			return nil, other
		case column.Dtype == "float64" && !unsure(column):
			return cell, float
		}
		return cell, number
	case e.Fixed():
		return e, sortOfScalar(e)
	case e.Form != pipeline.Python || len(e.Keywords) > 0:
		return nil, other
	case e.IsPy("if") && e.PyTypes != pipeline.PyBool:
		return t.choice(e)
	case len(e.Args) == 1 && (e.Name == "neg" || e.Name == "abs"):
		if operand, s := t.value(e.Args[0]); s == float && !operand.Is("numpy.where") {
			return pipeline.Fn(e.Name, operand), float
		}
	case len(e.Args) == 2 && slices.Contains([]string{"+", "-", "*", "/"}, e.Name):
		a, left := t.operand(e.Args[0])
		b, right := t.operand(e.Args[1])
		if left == float && (right == float || right == number) || left == number && right == float {
			return pipeline.Fn(e.Name, a, b), float
		}
	default:
		if mask := t.mask(e); mask != nil {
			return mask, truth
		}
	}
	return nil, other
}

// operand is a value for arithmetic. An array is none, since numpy warns where pandas does not.
func (t *translator) operand(e *pipeline.Expr) (*pipeline.Expr, sort) {
	column, s := t.value(e)
	switch {
	case s == other || column.Is("numpy.where"):
		return nil, other
	case t.casts && e.Form == pipeline.Argument && unsure(column.TypeIn(t.schema)):
		return pipeline.AsFloats(column), s
	}
	return column, s
}

func sortOfScalar(e *pipeline.Expr) sort {
	value, isNumber := e.Number()
	switch {
	case e.Any(func(part *pipeline.Expr) bool { return part.Overridable }):
		return other
	case e.PyTypes.Within(pipeline.PyFloat | pipeline.PyNaN):
		if e.Any(func(part *pipeline.Expr) bool { return part.IsNamed() || part.Form == pipeline.Variable }) {
			return number // 2.0 is easily edited to 2, also as the default of an option
		}
		return float
	case e.PyTypes.Within(pipeline.PyNumeric) &&
		(isNumber && math.Abs(value) < pipeline.ExactLimit || e.Form == pipeline.Result):
		return number
	case e.Form == pipeline.Constant && e.PyTypes == pipeline.PyText:
		return text
	}
	return other
}

// choice is a conditional whose arms have one type. With an int in one and a float in the other, the rows would
// decide the dtype.
func (t *translator) choice(e *pipeline.Expr) (*pipeline.Expr, sort) {
	mask := t.mask(e.Args[0])
	a, s := t.value(e.Args[1])
	b, same := t.value(e.Args[2])
	isInt := func(arm *pipeline.Expr) bool {
		return arm.Is("numpy.where") || arm.Form == pipeline.Constant && arm.PyTypes == pipeline.PyInt && !arm.IsNamed()
	}
	switch {
	case mask == nil || s == other || s != same || s == truth || s == number && (!isInt(a) || !isInt(b)):
		return nil, other
	case s == float && !a.Fixed() && !a.Is("numpy.where"):
		return pipeline.Fn("where", a, mask, b), s
	case s == float && !b.Fixed() && !b.Is("numpy.where"):
		return pipeline.Fn("mask", b, mask, a), s
	}
	t.arrays = true
	return pipeline.Fn("numpy.where", mask, a, b), s
}

// mask is a test that gives a bool, or nil.
func (t *translator) mask(e *pipeline.Expr) *pipeline.Expr {
	both := func(operator string, a, b *pipeline.Expr) *pipeline.Expr {
		if a, b = t.mask(a), t.mask(b); a == nil || b == nil {
			return nil
		}
		return pipeline.Fn(operator, a, b)
	}
	switch {
	case e.Fixed() || e.Form != pipeline.Python:
	case e.Name == "truth":
		return t.mask(e.Args[0])
	case e.Name == "not":
		if mask := t.mask(e.Args[0]); mask != nil {
			return pipeline.Fn("~", mask)
		}
	case e.Name == "if":
		// In `a and b` and `a or b`, the value of one arm is that of the condition.
		repeats := func(arm *pipeline.Expr, truth bool) bool {
			value, isBool := arm.Truth()
			return isBool && value == truth || arm.Equal(e.Args[0]) ||
				e.Args[0].IsPy("truth") && arm.Equal(e.Args[0].Args[0])
		}
		if repeats(e.Args[2], false) {
			return both("&", e.Args[0], e.Args[1])
		} else if repeats(e.Args[1], true) {
			return both("|", e.Args[0], e.Args[2])
		}
	case pipeline.Mirrored[e.Name] != "":
		a, left := t.value(e.Args[0])
		b, right := t.value(e.Args[1])
		if left != float && left != number || right != float && right != number ||
			a.Is("numpy.where") || b.Is("numpy.where") {
			return nil
		}
		if a.Fixed() {
			return pipeline.Fn(pipeline.Mirrored[e.Name], b, a)
		}
		return pipeline.Fn(e.Name, a, b)
	}
	return nil
}
