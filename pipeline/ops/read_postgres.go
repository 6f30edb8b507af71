package ops

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"magicpush/pipeline"
)

// Server is what is known of a reader whose query goes to PostgreSQL. With a filter, it also loads the first row
// of each pattern of nulls, so that the dtypes stay. The script's own filter drops those rows.
type Server struct {
	// Binds is set when the call can be given more parameters.
	Binds bool
	// Plain is set when the order in which the server visits rows does not decide which ones the query gives.
	Plain bool
}

// serverTest is Test for PostgreSQL. docs/databases.md gives the reason for each condition.
func (r *Read) serverTest(test *pipeline.Expr, negated bool) *pipeline.Expr {
	stored := r.Stored[pipeline.Name(test.Args[0].Name)]
	_, labelIsNamed := test.Args[0].Origin.(*pipeline.Expr)
	dated := stored.Compared == pipeline.Time || stored.Compared == pipeline.Date
	var ok bool
	switch {
	case !stored.Filterable || labelIsNamed:
	case test.Is("isna") || test.Is("notna"):
		ok = !stored.Coerced || test.Is("notna") != negated
	case !test.Is("isin") && !test.IsComparison():
	case dated && (negated || test.Is("!=") || test.Is("isin")):
	case stored.Compared == pipeline.Bool:
		ok = (test.Is("==") || test.Is("!=")) && IsSQLLiteral(stored.Compared, test.Args[1])
	default:
		value := test.Args[1]
		varies := !value.Literal() || value.HasSetting()
		ok = IsSQLLiteral(stored.Compared, value) && test.Is("isin") == (value.Form == pipeline.Collection) ||
			r.Server.Binds && value.Fixed() && (varies || stored.Compared == pipeline.Time)
	}
	switch {
	case !ok:
		return pipeline.True
	case negated:
		return pipeline.Not(test)
	}
	return test
}

// LargeTest returns the column of a test for numbers that a float may round, which comes with a key set.
func LargeTest(e *pipeline.Expr) (name pipeline.Name, ok bool) {
	if !e.Is(">=") || !e.Args[0].Is("abs") || !e.Args[1].Equal(pipeline.Const(int64(pipeline.ExactLimit))) {
		return "", false
	}
	return e.Args[0].Args[0].Column()
}

// IsSQLLiteral reports whether a value, or a list of them, can stand in the text of a query beside a column of a kind.
func IsSQLLiteral(kind pipeline.Kind, value *pipeline.Expr) bool {
	if value.Form == pipeline.Collection {
		return value.Name != "dict" && value.ID == 0 && len(value.Args) > 0 &&
			!slices.ContainsFunc(value.Args, func(item *pipeline.Expr) bool {
				return item.Form != pipeline.Constant || !IsSQLLiteral(kind, item)
			})
	}
	if value.Form != pipeline.Constant || value.IsNamed() {
		return false
	}
	switch constant := value.Value.(type) {
	case bool:
		return kind == pipeline.Bool
	case string:
		return kind == pipeline.Text && utf8.ValidString(constant) && !strings.ContainsRune(constant, 0) ||
			kind == pipeline.Time && isPlainTime(constant)
	}
	number, isNumber := value.Number()
	return isNumber && kind.Numeric() && math.Abs(number) < pipeline.ExactLimit
}

// isPlainTime reports whether pandas and PostgreSQL are sure to read a text as the same time.
func isPlainTime(text string) bool {
	return slices.ContainsFunc([]string{time.DateOnly, time.DateTime}, func(layout string) bool {
		at, err := time.Parse(layout, text)
		return err == nil && len(text) == len(layout) && at.Year() > 1700 && at.Year() < 2200
	})
}
