package polars

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// isLiteral reports whether the script has a value as it stands, so that nothing can give it another.
func (w *writer) isLiteral(e *pipeline.Expr) bool {
	if e.Any(func(part *pipeline.Expr) bool {
		return part.IsNamed() || part.Form != pipeline.Constant && part.Form != pipeline.Collection
	}) {
		return false
	}
	code := w.printer.Print(e).Text
	return strings.ContainsAny(code[:1], `-0123456789"'[({`) || code == "True" || code == "False"
}

// code writes a value that is the same for all rows, as the script does.
func (w *writer) code(e *pipeline.Expr) pycode.Code {
	if e.IsNull() || e.Any(func(part *pipeline.Expr) bool {
		if part.Form == pipeline.Result {
			_, single := part.Node.Op.(*ops.Reduce)
			return !single
		}
		return part.Form == pipeline.Members
	}) {
		w.inexact(e)
	}
	code := w.printer.Print(e)
	if strings.ContainsAny(code.Text, "\r\n") {
		w.refuse("a value takes several lines")
	}
	w.checkAlias(code.Text)
	return code
}

// guarded writes a value that only the running script knows, with a check of its type.
func (w *writer) guarded(code string, types ...string) value {
	args := []string{code}
	for _, name := range types {
		args = append(args, w.printer.Name("builtins."+name))
	}
	return atom(call(w.scope.Helper(checked), args...))
}

// operand writes what a column is compared or combined with.
func (w *writer) operand(f *frame, e *pipeline.Expr, beside column) value {
	if !e.Fixed() {
		return w.stored(f, e)
	}
	_, isBool := e.Value.(bool)
	switch {
	case beside.kind == pipeline.Time && e.PyTypes&(pipeline.PyNumeric|pipeline.PyDate) == 0:
		return atom(call(w.scope.Helper(instant), w.code(e).Text)).is(column{kind: beside.kind, dtype: beside.dtype})
	case beside.kind == pipeline.Date && e.Form == pipeline.Scalar && e.Name == "datetime.date":
		return value{w.code(e), column{kind: beside.kind, dtype: beside.dtype}}
	case w.isLiteral(e) || isBool:
		return w.constant(e)
	case beside.kind == pipeline.Text && !e.PyTypes.Within(pipeline.PyNumeric):
		return w.guarded(w.code(e).Text, "str").is(column{kind: pipeline.Text, dtype: "str"})
	case beside.kind.Numeric() && e.PyTypes != pipeline.PyText:
		return w.guarded(w.code(e).Text, "int", "float").is(column{kind: pipeline.Number, dtype: "int64"})
	}
	return w.inexact(e)
}

// constant writes a value whose own type decides that of the result.
func (w *writer) constant(e *pipeline.Expr) value {
	t := pipeline.TypeOf(e.PyTypes.Kind())
	c := column{kind: t.Kind, dtype: t.Dtype}
	builtin := map[pipeline.Kind]string{
		pipeline.Int: "int", pipeline.Float: "float", pipeline.Text: "str", pipeline.Bool: "bool",
	}[t.Kind]
	number, _ := e.Number()
	switch {
	case builtin == "" || math.IsNaN(number) || math.Abs(number) >= pipeline.ExactLimit:
		return w.inexact(e)
	case w.isLiteral(e):
		return value{w.code(e), c}
	}
	return w.guarded(w.code(e).Text, builtin).is(c)
}

// literalColumn writes a value as a column, in the dtype that pandas gives it.
func (w *writer) literalColumn(e *pipeline.Expr) value {
	v := w.constant(e)
	v.floats, v.uniform = v.kind == pipeline.Float, true
	return atom(call("pl.lit", v.Text, option(v.kind == pipeline.Int, "dtype", "pl.Int64"))).is(v.column)
}

// listed writes isin for a list.
func (w *writer) listed(v value, e *pipeline.Expr) value {
	set := e.Args[1]
	if !v.kind.Numeric() && v.kind != pipeline.Text || !v.comparable() || set.Name == "dict" || !set.Fixed() {
		return w.inexact(e)
	}
	hasFloats := slices.ContainsFunc(set.Args, func(item *pipeline.Expr) bool {
		return item.PyTypes == pipeline.PyFloat
	})
	// Polars looks up only values of the column's own type.
	asFloats := v.kind == pipeline.Float || v.kind == pipeline.Number || hasFloats
	if asFloats && v.kind != pipeline.Float {
		v = v.method("cast", "pl.Float64")
	}
	if set.Form == pipeline.Collection && w.isLiteral(set) {
		var items []string
		for _, item := range set.Args {
			own := w.constant(item)
			if number, _ := item.Number(); own.kind != v.kind && (!own.kind.Numeric() || !v.kind.Numeric()) {
				return w.inexact(e)
			} else if asFloats {
				own.Text = python.FormatFloat(number)
			}
			items = append(items, own.Text)
		}
		return v.method("is_in", "["+strings.Join(items, ", ")+"]").is(maskOf(v.column))
	}
	name := w.scope.Fresh("item")
	item := w.guarded(name, "str").Text
	switch {
	case asFloats:
		item = call(w.printer.Name("builtins.float"), w.guarded(name, "int", "float").Text)
	case v.kind == pipeline.Int:
		item = w.guarded(name, "int").Text
	}
	// An iterator would be used up, and pandas would then find it empty.
	if set.Form != pipeline.Collection && set.PyTypes != pipeline.PyList {
		return w.inexact(e)
	}
	return v.method("is_in", "["+item+" for "+name+" in "+w.code(set).At(pycode.Or)+"]").is(maskOf(v.column))
}

var alias = regexp.MustCompile(`(^|[^\pL\pN_."'])pl($|[^\pL\pN_"'])`)

// checkAlias refuses the script's code if the region's own import would hide a variable from it.
func (w *writer) checkAlias(code string) {
	if alias.MatchString(code) {
		w.refuse("the script has a variable named pl")
	}
}
