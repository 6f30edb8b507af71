package counterexample

import (
	"cmp"
	"math"
	"slices"
	"time"

	"magicpush/pipeline"
)

// valuesOf gives values of a column's type that lie on both sides of the tests made on it.
func valuesOf(t pipeline.Type, p probes) (values []any) {
	kind := t.Kind
	if kind == pipeline.Unknown && len(p.constants) > 0 {
		switch p.constants[0].(type) {
		case string:
			kind = pipeline.Text
		case bool:
			kind = pipeline.Bool
		}
	}
	// pd.NA and categories compare by rules of their own.
	require(!p.tested || t.Logic != pipeline.NALogic && kind != pipeline.Category)
	switch kind {
	case pipeline.Bool:
		values = []any{true, false}
	case pipeline.Text, pipeline.Category:
		for _, constant := range p.constants {
			if text, ok := constant.(string); ok {
				values = append(values, text)
			}
		}
		values = append(values[:min(len(values), maxValues-2)], "a", "z")
	case pipeline.Time:
		values = daysAround(p.constants)
	default:
		require(kind.Numeric() || kind == pipeline.Unknown)
		values = numbersAround(p.constants, kind == pipeline.Int)
	}
	values = distinct(values)
	values = values[:min(len(values), maxValues)]
	if p.nulls && !t.NotNull && kind != pipeline.Bool {
		values = append(values, nil)
	}
	return values
}

func numbersAround(constants []any, whole bool) (values []any) {
	for _, constant := range constants {
		number, ok := constant.(float64)
		require(ok)
		values = append(values, math.Floor(number)+1, math.Ceil(number)-1)
		if !whole || number == math.Floor(number) {
			values = append(values, number)
		}
	}
	if len(values) == 0 {
		return []any{1.0, 2.0}
	}
	return values
}

// daysAround relies on ISO dates sorting as text as they do in time.
func daysAround(constants []any) (values []any) {
	for _, constant := range constants {
		text, _ := constant.(string)
		day, err := time.Parse(time.DateOnly, text)
		require(err == nil)
		values = append(values, day.AddDate(0, 0, 1).Format(time.DateOnly), day.AddDate(0, 0, -1).Format(time.DateOnly), text)
	}
	if len(values) == 0 {
		return []any{"2024-01-01", "2024-01-02"}
	}
	return values
}

func filter(t table, mask *pipeline.Expr) table {
	kept := table{columns: t.columns}
	for i, r := range t.rows {
		passes, ok := cellOf(evaluate(mask, t, i)).(bool)
		if require(ok); passes {
			kept.rows = append(kept.rows, r)
		}
	}
	return kept
}

// evaluate gives the literal that e comes to in one row.
func evaluate(e *pipeline.Expr, t table, at int) *pipeline.Expr {
	switch {
	case e.Literal():
		return e
	case e.Form == pipeline.ColumnRef:
		value, known := t.rows[at][pipeline.Name(e.Name)]
		require(known)
		return literalOf(value)
	case e.Form == pipeline.Window:
		return literalOf(window(e, t, at))
	}
	require(e.Form == pipeline.Call)
	args := make([]*pipeline.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = evaluate(arg, t, at)
	}
	if operate, ok := arithmetic[e.Name]; ok {
		a, aIsNumber := args[0].Number()
		b, bIsNumber := args[1].Number()
		require(aIsNumber && bIsNumber && !math.IsInf(operate(a, b), 0))
		return pipeline.Const(operate(a, b))
	}
	if e.Is("&") || e.Is("|") || e.Is("~") {
		require(!slices.ContainsFunc(args, func(arg *pipeline.Expr) bool { return !arg.Equal(pipeline.True) && !arg.Equal(pipeline.False) }))
	}
	value := pipeline.Simplify(e.WithArgs(args...))
	require(value.Literal())
	return value
}

var arithmetic = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": func(a, b float64) float64 { return a - b },
	"*": func(a, b float64) float64 { return a * b },
	"/": func(a, b float64) float64 { return a / b },
}

func literalOf(cell any) *pipeline.Expr {
	if cell == nil {
		return pipeline.Missing
	}
	return pipeline.Const(cell)
}

func cellOf(literal *pipeline.Expr) any {
	if literal.IsNull() {
		return nil
	}
	if number, ok := literal.Number(); ok {
		return number
	}
	require(literal.Form == pipeline.Constant)
	return literal.Value
}

func compareCells(a, b any) int {
	if x, ok := a.(float64); ok {
		y, ok := b.(float64)
		require(ok)
		return cmp.Compare(x, y)
	}
	x, aIsText := a.(string)
	y, bIsText := b.(string)
	require(aIsText && bIsText)
	return cmp.Compare(x, y)
}

func compareBy(key pipeline.SortKey, a, b row) int {
	if key.Descending {
		a, b = b, a
	}
	return compareCells(a[key.Column], b[key.Column])
}

// sameKey needs keys that are not null, which pandas' operators treat in different ways.
func sameKey(keys []pipeline.Name, a, b row) bool {
	return !slices.ContainsFunc(keys, func(key pipeline.Name) bool {
		require(a[key] != nil && b[key] != nil)
		return a[key] != b[key]
	})
}

// groupOf returns a column's values in the group of one row, and the row's place among them.
func groupOf(t table, keys []pipeline.Name, at int, column pipeline.Name) (values []any, place int) {
	for i, r := range t.rows {
		if i == at {
			place = len(values)
		}
		if sameKey(keys, r, t.rows[at]) {
			values = append(values, r[column])
		}
	}
	return values, place
}

// aggregate is a built-in aggregate of values of which none is null.
func aggregate(function string, values []any) any {
	if function == "size" {
		return float64(len(values))
	}
	require(!slices.Contains(values, nil))
	switch function {
	case "count":
		return float64(len(values))
	case "nunique":
		return float64(len(distinct(values)))
	case "first":
		return values[0]
	case "last":
		return values[len(values)-1]
	case "min":
		return slices.MinFunc(values, compareCells)
	case "max":
		return slices.MaxFunc(values, compareCells)
	}
	sum := 0.0
	for _, value := range values {
		number, ok := value.(float64)
		require(ok)
		sum += number
	}
	if function == "sum" {
		return sum
	}
	require(function == "mean" || function == "median" && len(values) <= 2)
	return sum / float64(len(values))
}
