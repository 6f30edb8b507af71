package ops

import (
	"math"
	"slices"
	"strings"

	"magicpush/pipeline"
)

// MaxAlternatives bounds the alternatives of a reader's filters.
const MaxAlternatives = 16

// CanFilter reports whether the reader can skip rows.
func (r *Read) CanFilter() bool { return r.NoFiltering == "" }

// Filtered reports whether the script's own arguments skip some.
func (r *Read) Filtered() bool { return r.Applies != nil }

// OpenBounds lists the values in a Parquet reader's tests that are known only by name, and may be ints of any size.
// From ExactLimit on, the reader compares them otherwise than pandas does, or raises.
func (r *Read) OpenBounds(tests *pipeline.Expr) (bounds []OpenBound) {
	if tests == nil || r.Function != "read_parquet" {
		return nil
	}
	isOpen := func(e *pipeline.Expr) bool {
		return e.PyTypes&pipeline.PyInt != 0 && (e.Form != pipeline.Constant || e.IsNamed())
	}
	tests.Each(func(test *pipeline.Expr) {
		if !test.IsComparison() && !test.Is("isin") || test.Args[0].Form != pipeline.ColumnRef {
			return
		}
		value, kind := test.Args[1], r.Stored[pipeline.Name(test.Args[0].Name)].Compared
		if kind.Numeric() && value.Form != pipeline.Members &&
			(isOpen(value) || value.Form == pipeline.Collection && slices.ContainsFunc(value.Args, isOpen)) {
			bounds = append(bounds, OpenBound{value, kind})
		}
	})
	return bounds
}

// OpenBound is a value or a list of them, with the kind of the column that is tested.
type OpenBound struct {
	Value    *pipeline.Expr
	Compared pipeline.Kind
}

// AlwaysFilters reports whether the loaded rows pass the reader's tests whatever their bounds come to be.
func (r *Read) AlwaysFilters() bool {
	return !r.Bounded && r.OpenBounds(r.Filter) == nil && r.OpenBounds(r.Applies) == nil
}

var negations = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// Test returns a test that the reader makes exactly as pandas does, or true.
// docs/readers.md gives the reason for each condition.
func (r *Read) Test(literal *pipeline.Expr) *pipeline.Expr {
	test, negated := pipeline.Atom(literal)
	if test.Form == pipeline.ColumnRef {
		test, negated = pipeline.Fn("==", test, pipeline.Const(!negated)), false
	}
	if test.IsComparison() && test.Args[0].Fixed() {
		test = pipeline.Fn(pipeline.Mirrored[test.Name], test.Args[1], test.Args[0])
	}
	if name, ok := LargeTest(literal); ok && r.Server != nil && r.Stored[name].Filterable && r.Stored[name].Compared.Numeric() {
		return literal
	}
	if test.Form != pipeline.Call || test.Args[0].Form != pipeline.ColumnRef {
		return pipeline.True
	}
	if r.Scan != nil {
		return r.scanTest(test, negated)
	}
	if r.Server != nil {
		return r.serverTest(test, negated)
	}
	column := test.Args[0]
	stored, t := r.Stored[pipeline.Name(column.Name)], r.Loads.Type(pipeline.Name(column.Name))
	if !stored.Filterable {
		return pipeline.True
	}
	// Statistics ignore NaN, so on floats only tests that NaN fails are safe.
	excludes := stored.Compared == pipeline.Int || stored.Compared == pipeline.Text || r.SQL()
	ranks := t.Kind != pipeline.Category && stored.Compared != pipeline.Bool
	if negated && negations[test.Name] != "" && (t.NotNull || t.Logic == pipeline.NALogic) && stored.Compared != pipeline.Float {
		test, negated = pipeline.Fn(negations[test.Name], test.Args...), false
	}
	switch {
	case r.SQL() && (test.Is("isna") || test.Is("notna")):
		return test
	case test.Is("isin") && (excludes || !negated) && readerSet(r, stored, t, test.Args[1]):
		return literal
	case test.Is("!=") && t.Logic == pipeline.NALogic && !t.NotNull && !r.loadsAsArrow(t) && !r.SQL():
		return pipeline.True // a column without values may load as objects, whose nulls pass
	case test.Is("!=") && test.Args[1].Overridable: // it becomes a list, whose type must be the column's
		return pipeline.True
	case !test.IsComparison() || negated && !r.SQL() || test.Is("!=") && !excludes || negations[test.Name] != "" && !ranks:
		return pipeline.True
	}
	if number, ok := test.Args[1].Value.(float64); ok && stored.Compared == pipeline.Int && math.Abs(number) < pipeline.ExactLimit && !r.SQL() {
		// Against a float the reader would cast the column, and raise on a large int.
		rounded := map[string]float64{">": math.Floor(number), "<=": math.Ceil(number), "<": math.Ceil(number), ">=": math.Floor(number)}
		bound, ordered := rounded[test.Name]
		if !ordered || test.Args[1].IsNamed() {
			return pipeline.True
		}
		test = pipeline.Fn(test.Name, column, pipeline.Const(int64(bound)))
	}
	if !readerValue(r, stored, t, test.Args[1]) {
		return pipeline.True
	}
	if negated {
		return pipeline.Not(test)
	}
	return test
}

// readerValue reports whether the reader can compare a column with a value.
func readerValue(r *Read, stored Stored, t pipeline.Type, value *pipeline.Expr) bool {
	number, isNumber := value.Number()
	if !value.Fixed() || value.IsNull() || isNumber && math.Abs(number) >= pipeline.ExactLimit || r.SQL() && (value.Form != pipeline.Constant || value.IsNamed()) {
		return false
	}
	switch stored.Compared {
	case pipeline.Int:
		return value.PyTypes == pipeline.PyInt || r.SQL() && isNumber
	case pipeline.Float:
		return value.PyTypes&^pipeline.PyInt == pipeline.PyFloat || isNumber
	case pipeline.Bool:
		return value.PyTypes == pipeline.PyBool && value.Form == pipeline.Constant
	case pipeline.Text:
		text, _ := value.Text()
		return value.PyTypes == pipeline.PyText && !strings.ContainsRune(text, 0)
	case pipeline.Time:
		if t.Zone == "" {
			return isInstant(value)
		}
		// The bound is written in the column's zone, which must have a name that every release reads alike.
		hasName := t.Zone == "UTC" || strings.Contains(t.Zone, "/") && !strings.HasPrefix(t.Zone, "dateutil/")
		return hasName && (value.Form == pipeline.Constant && isInstant(value) || IsZonedInstant(value))
	case pipeline.Date:
		return value.Form == pipeline.Scalar && value.Name == "datetime.date"
	}
	return false
}

func readerSet(r *Read, stored Stored, t pipeline.Type, set *pipeline.Expr) bool {
	if set.Form == pipeline.Members {
		// An empty or null-holding set of any other type raises or misses rows.
		member := set.Node.Schema.Type(pipeline.Name(set.Name))
		return !r.SQL() && t.Kind == pipeline.Int && t.NotNull && member.NotNull && pipeline.SameDtype(t, member)
	}
	if set.Form != pipeline.Collection || set.Name == "dict" || len(set.Args) == 0 || stored.Compared == pipeline.Time || stored.Narrow {
		return false
	}
	if stored.Compared == pipeline.Float && set.HasSetting() {
		return false // it may come to hold a zero or NaN
	}
	return !slices.ContainsFunc(set.Args, func(item *pipeline.Expr) bool {
		number, isNumber := item.Number()
		// A caller may pass an empty list, on which the reader raises.
		return item.Form != pipeline.Constant || item.Overridable || !readerValue(r, stored, t, item) || stored.Compared == pipeline.Float && isNumber && number == 0
	})
}

// loadsAsArrow reports whether a column of this type has an Arrow dtype, whatever it holds.
func (r *Read) loadsAsArrow(t pipeline.Type) bool {
	return strings.Contains(t.Dtype, "[pyarrow]") || slices.ContainsFunc(r.Args, func(arg pipeline.Parameter) bool {
		backend, _ := arg.Value.Text()
		return arg.Name == "dtype_backend" && backend == "pyarrow"
	})
}

// WithoutEncoding undoes the spelling of text as bytes, which pyarrow matches with text.
func WithoutEncoding(value *pipeline.Expr) *pipeline.Expr {
	return value.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		if part.IsPy(".encode") && len(part.Args) == 1 {
			return part.Args[0]
		}
		return part
	})
}
