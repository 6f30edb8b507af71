package search

import (
	"math"
	"slices"
	"strings"

	"magicpush/pipeline"
	"magicpush/smt"
)

// MaxAlternatives bounds the OR in a Parquet reader's filters.
const MaxAlternatives = 16

// filterReader moves the tests that a reader makes as pandas does into it, and returns them or nil.
func (pl *placer) filterReader(n *pipeline.Node, read *pipeline.Read) *pipeline.Expr {
	d := pl.demands[n.ID]
	if len(d.rows) == 0 || len(read.Stored) == 0 {
		return nil
	}
	reason := Stop{At: n, Why: read.NoFiltering}
	// A reader can keep the rows with a null, which decide whether ints load as floats.
	nulls := pipeline.False
	hazards := slices.DeleteFunc(read.Hazards(n, d.required), func(hazard pipeline.Hazard) bool {
		if hazard.Repair != nil {
			nulls = pipeline.Or(nulls, hazard.Repair.Exprs[0])
		}
		return hazard.Repair != nil
	})
	switch {
	case n.Frozen || n.Guarded:
		return nil
	case len(hazards) > 0:
		reason = Stop{At: n, Property: hazards[0].Property, Why: hazards[0].Why, SeenBy: hazards[0].SeenBy}
	case len(d.repairs) > 0:
		reason = Stop{At: n, Property: repairedProperty(d.repairs[0]), Why: "a reader cannot keep other rows too, and " + d.repairs[0].Why, SeenBy: d.repairs[0].Node}
	}
	if reason.Why != "" {
		pl.stop(d.rows, reason)
		pl.Stops = pl.stops
		return nil
	}
	filtered, tests := *read, pipeline.True
	if read.Filter != nil {
		tests = read.Filter
	}
	var placed []conjunct
	// The script's own tests come first, since a key set only fits beside a single alternative.
	rows := slices.Clone(d.rows)
	slices.SortStableFunc(rows, func(a, b conjunct) int {
		return map[bool]int{true: 1}[a.mask.Has(pipeline.Members)] - map[bool]int{true: 1}[b.mask.Has(pipeline.Members)]
	})
	for _, c := range rows {
		if !pl.wanted(ReaderFilter, c) || pl.skips(ReaderFilter, n) || c.whole && !nulls.Equal(pipeline.False) {
			continue
		}
		named := pl.nameable(n, c, read.Knows)
		mask := pipeline.MapLiterals(named, func(literal *pipeline.Expr) *pipeline.Expr { return readerTest(read, literal) })
		all := pipeline.Or(pipeline.And(tests, mask), nulls)
		// Each alternative would look its rows up in a key set again.
		if all.Has(pipeline.Members) && (len(pipeline.DNF(all, MaxAlternatives)) > 1 || read.Applies != nil && len(pipeline.DNF(read.Applies, MaxAlternatives)) > 1) {
			continue
		}
		if mask.Fixed() || pipeline.DNF(all, MaxAlternatives) == nil || pl.hopeful.Hold(n, pipeline.Or(mask, nulls)) || pl.prover.Implies(n, named, mask) != smt.Proved {
			continue
		}
		tests, filtered.Filter, n.Op = pipeline.And(tests, mask), all, &filtered
		placed = append(placed, c)
	}
	pl.record(ReaderFilter, n, placed)
	return filtered.Filter
}

var negations = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// readerTest returns a test that the reader makes exactly as pandas does, or true.
// docs/readers.md gives the reason for each condition.
func readerTest(read *pipeline.Read, literal *pipeline.Expr) *pipeline.Expr {
	test, negated := pipeline.Atom(literal)
	if test.Form == pipeline.ColumnRef {
		test, negated = pipeline.Fn("==", test, pipeline.Const(!negated)), false
	}
	if test.IsComparison() && test.Args[0].Fixed() {
		test = pipeline.Fn(pipeline.Mirrored[test.Name], test.Args[1], test.Args[0])
	}
	if test.Form != pipeline.Call || test.Args[0].Form != pipeline.ColumnRef {
		return pipeline.True
	}
	column := test.Args[0]
	stored, t := read.Stored[pipeline.Name(column.Name)], read.Loads.Type(pipeline.Name(column.Name))
	if !stored.Filterable {
		return pipeline.True
	}
	// Statistics ignore NaN, so on floats only tests that NaN fails are safe.
	excludes := stored.Compared == pipeline.Int || stored.Compared == pipeline.Text || read.SQL()
	ranks := t.Kind != pipeline.Category && stored.Compared != pipeline.Bool
	if negated && negations[test.Name] != "" && (t.NotNull || t.Logic == pipeline.NALogic) && stored.Compared != pipeline.Float {
		test, negated = pipeline.Fn(negations[test.Name], test.Args...), false
	}
	switch {
	case read.SQL() && (test.Is("isna") || test.Is("notna")):
		return test
	case test.Is("isin") && (excludes || !negated) && readerSet(read, stored, t, test.Args[1]):
		return literal
	case test.Is("!=") && test.Args[1].Overridable: // it becomes a list, whose type must be the column's
		return pipeline.True
	case !test.IsComparison() || negated && !read.SQL() || test.Is("!=") && !excludes || negations[test.Name] != "" && !ranks:
		return pipeline.True
	}
	if number, ok := test.Args[1].Value.(float64); ok && stored.Compared == pipeline.Int && math.Abs(number) < pipeline.ExactLimit && !read.SQL() {
		// Against a float the reader would cast the column, and raise on a large int.
		rounded := map[string]float64{">": math.Floor(number), "<=": math.Ceil(number), "<": math.Ceil(number), ">=": math.Floor(number)}
		bound, ordered := rounded[test.Name]
		if !ordered || test.Args[1].IsNamed() {
			return pipeline.True
		}
		test = pipeline.Fn(test.Name, column, pipeline.Const(int64(bound)))
	}
	if !readerValue(read, stored, t, test.Args[1]) {
		return pipeline.True
	}
	if negated {
		return pipeline.Not(test)
	}
	return test
}

// readerValue reports whether the reader can compare a column with a value.
func readerValue(read *pipeline.Read, stored pipeline.Stored, t pipeline.Type, value *pipeline.Expr) bool {
	number, isNumber := value.Number()
	if !value.Fixed() || value.IsNull() || isNumber && math.Abs(number) >= pipeline.ExactLimit || read.SQL() && (value.Form != pipeline.Constant || value.IsNamed()) {
		return false
	}
	switch stored.Compared {
	case pipeline.Int:
		return value.PyTypes == pipeline.PyInt || read.SQL() && isNumber
	case pipeline.Float:
		return value.PyTypes == pipeline.PyFloat || isNumber
	case pipeline.Bool:
		return value.PyTypes == pipeline.PyBool && value.Form == pipeline.Constant
	case pipeline.Text:
		text, _ := value.Text()
		return value.PyTypes == pipeline.PyText && !strings.ContainsRune(text, 0)
	case pipeline.Time:
		_, ok := pipeline.Instant(value)
		return ok && (t.Zone == "" || value.Form == pipeline.Constant && t.Zone == "UTC")
	case pipeline.Date:
		return value.Form == pipeline.Scalar && value.Name == "datetime.date"
	}
	return false
}

func readerSet(read *pipeline.Read, stored pipeline.Stored, t pipeline.Type, set *pipeline.Expr) bool {
	if set.Form == pipeline.Members {
		// An empty or null-holding set of any other type raises or misses rows.
		member := set.Node.Schema.Type(pipeline.Name(set.Name))
		return !read.SQL() && t.Kind == pipeline.Int && t.NotNull && member.NotNull && pipeline.SameDtype(t, member)
	}
	if set.Form != pipeline.Collection || set.Name == "dict" || len(set.Args) == 0 || stored.Compared == pipeline.Time || stored.Narrow {
		return false
	}
	return !slices.ContainsFunc(set.Args, func(item *pipeline.Expr) bool {
		number, isNumber := item.Number()
		// A caller may pass an empty list, on which the reader raises.
		return item.Form != pipeline.Constant || item.Overridable || !readerValue(read, stored, t, item) || stored.Compared == pipeline.Float && isNumber && number == 0
	})
}
