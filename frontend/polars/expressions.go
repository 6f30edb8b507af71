package polars

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/pipeline"
)

// value is the code of an expression, and what it gives. In a mask, a null stands for false.
type value struct {
	pycode.Code
	column
}

func atom(code string) value { return value{Code: pycode.Code{Text: code, Binds: pycode.Atom}} }

func (v value) is(c column) value { return value{v.Code, c} }

// method calls one that leaves the type as it is.
func (v value) method(name string, args ...string) value {
	return atom(v.At(pycode.Atom) + "." + call(name, args...)).is(v.column)
}

// withoutNaN has a null for NaN, which Polars takes for the greatest number and pandas for a null.
func (v value) withoutNaN() value {
	if !v.floats {
		return v
	}
	return v.method("fill_nan", "None")
}

// filled is a mask without nulls.
func (v value) filled(with bool) value {
	if !v.nullable() {
		return v
	}
	return v.method("fill_null", pyBool(with)).is(maskOf())
}

// maskOf is the type of a test of some columns.
func maskOf(tested ...column) column {
	nulls := slices.ContainsFunc(tested, func(c column) bool { return c.nullable() || c.floats })
	return column{kind: pipeline.Bool, dtype: "bool", padded: nulls}
}

func (w *writer) inexact(e *pipeline.Expr) value {
	if e.Form == pipeline.Call {
		w.refuse("Polars does not give exactly what %s does here", e.Name)
	} else {
		w.refuse("Polars cannot compute this value")
	}
	return atom("None")
}

func (w *writer) reference(f *frame, e *pipeline.Expr) value {
	if _, bySetting := e.Origin.(*pipeline.Expr); bySetting {
		w.refuse("a setting names the column %s", pipeline.Name(e.Name))
	}
	return atom(call("pl.col", w.label(pipeline.Name(e.Name)))).is(w.column(f, pipeline.Name(e.Name)))
}

// stored writes an expression whose every value and dtype may be seen.
func (w *writer) stored(f *frame, e *pipeline.Expr) value {
	switch {
	case e.Fixed():
		return w.literalColumn(e)
	case e.Form == pipeline.ColumnRef:
		return w.reference(f, e)
	case e.IsSQL():
		return w.sqlCall(f, e)
	case e.Form != pipeline.Call || e.Args[0].Fixed() && !pipeline.Functions[e.Name].ColumnArgs:
		return w.inexact(e)
	}
	if isTest(e) {
		if slices.ContainsFunc(e.Columns(), func(name pipeline.Name) bool { return f.columns[name].masked }) {
			return w.inexact(e) // the mask would have another dtype
		}
		w.completeTexts(f, e)
		return w.test(f, e).filled(false)
	}
	switch e.Name {
	case "+", "-", "*":
		return w.arithmetic(f, e)
	case "neg", "abs", "numpy.abs":
		v := w.stored(f, e.Args[0])
		if v.wide() && e.Name == "neg" {
			return value{pycode.Code{Text: "-" + v.At(pycode.Unary), Binds: pycode.Unary}, v.column}
		} else if v.wide() {
			return v.method("abs")
		}
	case "where", "mask", "numpy.where", "fillna":
		return w.choice(f, e)
	case "astype":
		return w.cast(f, e)
	default:
		return w.accessor(f, e)
	}
	return w.inexact(e)
}

func isTest(e *pipeline.Expr) bool {
	return e.IsComparison() || e.IsTextTest() ||
		e.Form == pipeline.Call && slices.Contains([]string{"&", "|", "~", "isna", "notna", "isin"}, e.Name)
}

// test writes a mask for a place that takes a missing entry for false.
func (w *writer) test(f *frame, e *pipeline.Expr) value {
	switch {
	case e.Fixed():
		return w.inexact(e)
	case !isTest(e):
		if v := w.stored(f, e); v.kind == pipeline.Bool {
			return v
		}
		return w.inexact(e)
	case e.IsComparison():
		return w.comparison(f, e)
	case e.IsTextTest():
		return w.textTest(f, e)
	case e.Is("isin"):
		return w.membership(f, e)
	case e.Is("isna"):
		return w.stored(f, e.Args[0]).withoutNaN().method("is_null").is(maskOf())
	case e.Is("notna"):
		return w.stored(f, e.Args[0]).withoutNaN().method("is_not_null").is(maskOf())
	case e.Is("~"):
		w.twoValued(f, e.Args[0])
		code := "~" + w.test(f, e.Args[0]).filled(false).At(pycode.Unary)
		return value{pycode.Code{Text: code, Binds: pycode.Unary}, maskOf()}
	}
	terms, result := w.terms(f, e)
	if len(terms) == 1 {
		return value{terms[0], result}
	}
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = term.At(pycode.Sum)
	}
	return value{pycode.Code{Text: strings.Join(texts, " "+e.Name+" "), Binds: pycode.Or}, result}
}

// terms writes the operands of | or of &, and gives the type of the whole.
func (w *writer) terms(f *frame, e *pipeline.Expr) (terms []pycode.Code, result column) {
	args := pipeline.Conjuncts(e)
	if e.Is("|") {
		args = pipeline.Disjuncts(e)
	}
	var parts []column
	for i := 0; i < len(args); i++ {
		if e.Is("|") {
			w.completeTexts(f, args[i])
		}
		part := w.test(f, args[i])
		// NaN fails the upper bound.
		if next := args[min(i+1, len(args)-1)]; e.Is("&") && args[i].Is(">=") && next.Is("<=") &&
			next.Args[0].Equal(args[i].Args[0]) &&
			args[i].Args[1].Fixed() && next.Args[1].Fixed() && part.Binds == pycode.Comparison &&
			w.test(f, next).Text != "" {
			if v := w.stored(f, next.Args[0]); v.kind != pipeline.Text {
				low, high := w.operand(f, args[i].Args[1], v.column), w.operand(f, next.Args[1], v.column)
				part, i = v.method("is_between", low.Text, high.Text).is(part.column), i+1
			}
		}
		terms, parts = append(terms, part.Code), append(parts, part.column)
	}
	return terms, maskOf(parts...)
}

func (w *writer) comparison(f *frame, e *pipeline.Expr) value {
	operator, left, right := e.Name, e.Args[0], e.Args[1]
	if left.Fixed() {
		operator, left, right = pipeline.Mirrored[operator], right, left
	}
	a := w.stored(f, left)
	b := w.operand(f, right, a.column)
	numbers := a.kind.Numeric() && b.kind.Numeric()
	// Polars rounds the finer of two units of time.
	if !a.comparable() || !b.comparable() || operator == "!=" && (a.masked && b.floats || b.masked && a.floats) ||
		!numbers && (a.kind != b.kind || a.dtype != b.dtype || a.dtype == "" && !right.Fixed()) {
		return w.inexact(e)
	}
	if strings.HasPrefix(operator, ">") || !right.Fixed() {
		a = a.withoutNaN()
	}
	if !right.Fixed() {
		b = b.withoutNaN()
	}
	code := pycode.Code{Text: a.At(pycode.Or) + " " + operator + " " + b.At(pycode.Or), Binds: pycode.Comparison}
	if operator == "!=" && !a.masked && !b.masked {
		return value{code, maskOf(a.column, b.column)}.filled(true)
	}
	return value{code, maskOf(a.column, b.column)}
}

func (w *writer) membership(f *frame, e *pipeline.Expr) value {
	v, set := w.stored(f, e.Args[0]), e.Args[1]
	if set.Form != pipeline.Members {
		return w.listed(v, e)
	}
	table, members := w.set(set, v.column)
	column := w.label(pipeline.Name(set.Name))
	if members.floats {
		column = call("pl.col", column) + ".fill_nan(None)"
	}
	result := maskOf(v.column)
	nulls := result.padded && maskOf(members).padded
	result.padded = result.padded && !nulls
	values := call(w.scope.Helper(valuesOf), table, column)
	return v.withoutNaN().method("is_in", values, option(nulls, "nulls_equal", "True")).is(result)
}

// set gives the table in which a column is looked up, and the column there.
func (w *writer) set(e *pipeline.Expr, tested column) (code string, members column) {
	f := w.frameOf(w.SetOf(e))
	if f == nil {
		return "", column{}
	}
	members = w.column(f, pipeline.Name(e.Name))
	if !match(tested, members) || tested.kind == pipeline.Time && (tested.dtype == "" || members.dtype == "") {
		w.refuse("pandas converts the values that isin is given")
	}
	// For pandas 2, None and NaN are two values. pyarrow has ways of its own with a null or NaN in a list.
	objects := (tested.kind == pipeline.Text || tested.kind == pipeline.Date) &&
		tested.form|members.form == asNone|asNaN
	// A query drops the nulls of a set where it can have any.
	inReader := len(w.at.Inputs) == 0 || w.isQuery()
	if (objects && tested.nullable() || inReader) && !w.complete(members) || inReader && members.floats {
		w.refuse("the values that isin is given may have nulls")
	}
	return f.code(), members
}

func (w *writer) arithmetic(f *frame, e *pipeline.Expr) value {
	var a, b value
	if e.Args[0].Fixed() {
		b = w.stored(f, e.Args[1])
		a = w.operand(f, e.Args[0], b.column)
	} else {
		a = w.stored(f, e.Args[0])
		b = w.operand(f, e.Args[1], a.column)
	}
	if !a.wide() || !b.wide() || a.masked || b.masked {
		return w.inexact(e)
	}
	result := column{
		kind: pipeline.Number, dtype: "int64", floats: a.floats || b.floats, padded: a.padded || b.padded,
		nullsFrom: slices.Concat(a.nullsFrom, b.nullsFrom),
		uniform:   (a.uniform || e.Args[0].Fixed()) && (b.uniform || e.Args[1].Fixed()),
	}
	switch {
	case a.kind == pipeline.Float || b.kind == pipeline.Float:
		result.kind, result.dtype, result.floats = pipeline.Float, "float64", true
	case a.kind == pipeline.Int && b.kind == pipeline.Int:
		result.kind = pipeline.Int
	default:
		result.floats = true // an int that has become a float can give -0.0
	}
	level := pycode.Sum
	if e.Is("*") {
		level = pycode.Product
	} else if result.kind != pipeline.Int {
		a, b = w.summand(e, e.Args[0], a), w.summand(e, e.Args[1], b)
	}
	return value{pycode.Code{Text: a.At(level) + " " + e.Name + " " + b.At(level+1), Binds: level}, result}
}

// summand keeps a constant zero out of a sum of floats. Polars skips it, which gives other zeros than numpy's.
func (w *writer) summand(sum, e *pipeline.Expr, v value) value {
	number, _ := e.Number()
	switch {
	case v.uniform || w.isLiteral(e) && number == 0:
		return w.inexact(sum)
	case e.Fixed() && !w.isLiteral(e):
		return w.guarded(w.code(e).At(pycode.Comparison)+" or None", "int", "float").is(v.column)
	}
	return v
}

// choice writes the calls that take each row from one of two columns, where no row can change the dtype.
func (w *writer) choice(f *frame, e *pipeline.Expr) value {
	var test, first, second *pipeline.Expr
	switch e.Name {
	case "fillna":
		test, first, second = pipeline.Fn("notna", e.Args[0]), e.Args[0], e.Arg("value")
	case "numpy.where":
		test, first, second = e.Args[0], e.Arg("x"), e.Arg("y")
	default:
		test, first, second = e.Arg("cond"), e.Args[0], e.Arg("other")
	}
	if test == nil || first == nil || second == nil || w.isQuery() {
		return w.inexact(e)
	}
	w.completeTexts(f, test)
	a, b := w.stored(f, first), w.stored(f, second)
	result := column{kind: a.kind, dtype: a.dtype, floats: a.floats || b.floats, padded: b.nullable() ||
		a.nullable() && !e.Is("fillna")}
	switch {
	case !a.wide() || !b.wide():
		if a.kind != pipeline.Text || b.kind != pipeline.Text || !second.Fixed() || !first.Fixed() && !e.Is("fillna") {
			return w.inexact(e)
		}
	case b.kind == pipeline.Int && second.Fixed(), a.kind == b.kind && a.kind != pipeline.Number:
	case e.Is("numpy.where") && (a.kind == pipeline.Float || b.kind == pipeline.Float):
		result.kind, result.dtype = pipeline.Float, "float64"
	default:
		return w.inexact(e)
	}
	if e.Is("fillna") {
		return a.withoutNaN().method("fill_null", b.Text).is(result)
	}
	if e.Is("mask") {
		a, b = b, a
	}
	return atom(call("pl.when", w.test(f, test).Text)).method("then", a.Text).method("otherwise", b.Text).is(result)
}

func (w *writer) cast(f *frame, e *pipeline.Expr) value {
	v := w.stored(f, e.Args[0])
	if e.Arg("dtype").IsNamed() || v.masked || !v.comparable() {
		return w.inexact(e)
	}
	switch to := pipeline.TypeOfDtype(pipeline.DtypeOf(e.Arg("dtype"))).Dtype; {
	case to == "float64" && (v.kind.Numeric() || v.kind == pipeline.Bool):
		v.kind, v.dtype, v.floats = pipeline.Float, to, true
		return v.method("cast", "pl.Float64")
	case to == "int64" && (v.kind == pipeline.Bool || v.kind.Numeric() && !v.floats && w.complete(v.column)):
		return v.method("cast", "pl.Int64").is(column{kind: pipeline.Int, dtype: to})
	}
	return w.inexact(e)
}
