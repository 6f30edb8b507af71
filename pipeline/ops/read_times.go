package ops

import (
	"fmt"

	"magicpush/pipeline"
)

// OfStoredTimes restates a test of a time's year, or of a time in another zone, as bounds on the stored time.
// Every row that passes the test passes those. Any other test is returned as it is.
func (r *Read) OfStoredTimes(literal *pipeline.Expr) *pipeline.Expr {
	test := literal
	if test.IsComparison() && test.Args[0].Fixed() {
		test = pipeline.Fn(pipeline.Mirrored[test.Name], test.Args[1], test.Args[0])
	}
	if test.Form != pipeline.Call || len(test.Args) != 2 || test.Args[0].Form != pipeline.Call || r.SQL() {
		return literal
	}
	part, value := test.Args[0], test.Args[1]
	column := part.Args[0]
	t := column.TypeIn(r.Loads)
	switch {
	case column.Form != pipeline.ColumnRef || t.Kind != pipeline.Time:
	// In some zones a year has begun without a midnight.
	case part.Is("dt.year") && (t.Zone == "" || t.Zone == "UTC"):
		if bounds := yearBounds(test.Name, column, value, t.Zone); bounds != nil {
			if value.IsNamed() && r.Applies != nil && r.Applies.Any(pipeline.Conjuncts(bounds)[0].Equal) {
				return pipeline.True // they are written already, and the script's own "+ 1" reads as another constant
			}
			return bounds
		}
	case part.Is("dt.tz_convert") && test.IsComparison() && part.Args[1].PyTypes == pipeline.PyText:
		if _, isText := value.Text(); isText {
			value = timestamp(value).WithKeyword("tz", part.Args[1])
		}
		if IsZonedInstant(value) {
			return pipeline.Fn(test.Name, column, value)
		}
	}
	return literal
}

// yearBounds returns nil if a test of the year gives no bounds that are in the range of every unit.
func yearBounds(operator string, column, year *pipeline.Expr, zone string) *pipeline.Expr {
	if operator == "isin" && year.Form == pipeline.Collection && year.Name != "dict" && len(year.Args) > 0 && !year.HasSetting() {
		var years []*pipeline.Expr
		for _, one := range year.Args {
			if years = append(years, yearBounds("==", column, one, zone)); years[len(years)-1] == nil {
				return nil
			}
		}
		return pipeline.Or(years...)
	}
	number, ok := year.Value.(int64)
	if !ok || !isUsualYear(number) || year.IsNamed() && operator != "==" {
		return nil // a named bound may come to be 0 or 9999, to mean that there is none
	}
	start := func(later int64) *pipeline.Expr {
		if !year.IsNamed() {
			return pipeline.Const(fmt.Sprintf("%d-01-01", number+later))
		}
		one, named := pipeline.Const(int64(1)), year
		if later > 0 {
			named = pipeline.Py("+", pipeline.PyInt, year, one)
		}
		if zone != "" {
			return timestamp(named, one, one).WithKeyword("tz", pipeline.Const(zone))
		}
		return timestamp(named, one, one)
	}
	from := func(later int64) *pipeline.Expr { return pipeline.Fn(">=", column, start(later)) }
	before := func(later int64) *pipeline.Expr { return pipeline.Fn("<", column, start(later)) }
	return map[string]*pipeline.Expr{
		"==": pipeline.And(from(0), before(1)), ">=": from(0), ">": from(1), "<": before(0), "<=": before(1),
	}[operator]
}

// AsYearBounds restores the "+ 1" in the bounds of a named year, which a reading of the script has folded.
func AsYearBounds(mask *pipeline.Expr) *pipeline.Expr {
	yearOf := func(e *pipeline.Expr) (int64, bool) {
		if e.Name != "pandas.Timestamp" || len(e.Args) < 3 || !e.Args[0].IsNamed() {
			return 0, false
		}
		year, ok := e.Args[0].Value.(int64)
		return year, ok
	}
	named := map[int64]*pipeline.Expr{}
	mask.Each(func(part *pipeline.Expr) {
		if year, ok := yearOf(part); ok {
			named[year] = part.Args[0]
		}
	})
	return mask.Rewrite(func(part *pipeline.Expr) *pipeline.Expr {
		if year, ok := yearOf(part); ok && named[year-1] != nil {
			next := pipeline.Py("+", pipeline.PyInt, named[year-1], pipeline.Const(int64(1)))
			return part.WithArgs(append([]*pipeline.Expr{next}, part.Args[1:]...)...)
		}
		return part
	})
}

func isUsualYear(year int64) bool { return year > 1700 && year < 2199 }

func timestamp(args ...*pipeline.Expr) *pipeline.Expr {
	return pipeline.New(pipeline.Expr{Form: pipeline.Scalar, Name: "pandas.Timestamp", Args: args, PyTypes: pipeline.PyTime})
}

// isInstant reports whether a value is a time without a zone, in whole seconds and in the range of every unit.
func isInstant(value *pipeline.Expr) bool {
	if value.Name == "pandas.Timestamp" && len(value.Args) == 3 && value.Args[0].IsPy("+") && value.Args[0].Args[1].Value == int64(1) {
		value = value.WithArgs(value.Args[0].Args[0], value.Args[1], value.Args[2]) // the next year
	}
	_, ok := pipeline.Instant(value)
	return ok
}

// IsZonedInstant reports whether a value is pd.Timestamp of such a time, with the name of a zone.
func IsZonedInstant(value *pipeline.Expr) bool {
	zone := value.Keyword("tz")
	return value.Form == pipeline.Scalar && value.Name == "pandas.Timestamp" && len(value.Keywords) == 1 &&
		zone != nil && zone.PyTypes == pipeline.PyText && isInstant(timestamp(value.Positional()...))
}
