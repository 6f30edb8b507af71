package pycode

import (
	"fmt"
	"math"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// SQLSuffix is the text that follows a query, after catalog.SQLPrefix, to apply a reader's columns and filter.
func SQLSuffix(read *ops.Read) string {
	columns := "*"
	if read.Columns != nil {
		var names []string
		for _, name := range read.Columns {
			names = append(names, sqlName(name))
		}
		columns = strings.Join(names, ", ")
	}
	suffix := catalog.SQLInfix + columns + " FROM loaded"
	if read.Filter != nil {
		suffix += " WHERE " + sqlMask(read.Filter)
	}
	return suffix
}

func sqlName(name pipeline.Name) string {
	return `"` + strings.ReplaceAll(string(name), `"`, `""`) + `"`
}

func sqlMask(e *pipeline.Expr) string {
	join := func(separator string, write func(*pipeline.Expr) string, parts []*pipeline.Expr) string {
		texts := make([]string, len(parts))
		for i, part := range parts {
			texts[i] = write(part)
		}
		return strings.Join(texts, separator)
	}
	switch {
	case e.Is("&"):
		return join(" AND ", sqlMask, e.Args)
	case e.Is("|"):
		return "(" + join(" OR ", sqlMask, e.Args) + ")"
	case e.Is("~"):
		return "(" + sqlMask(e.Args[0]) + ") IS NOT 1" // a null passes, as in pandas
	}
	column := sqlName(pipeline.Name(e.Args[0].Name))
	switch e.Name {
	case "isna":
		return column + " IS NULL"
	case "notna":
		return column + " IS NOT NULL"
	}
	column = "+" + column // without its affinity, the text '3' is not the number 3
	if pipeline.ListOf(e.Args[1]).Any(func(part *pipeline.Expr) bool { return part.PyTypes == pipeline.PyText }) {
		column += " COLLATE BINARY"
	}
	switch e.Name {
	case "isin":
		return column + " IN (" + join(", ", sqlValue, e.Args[1].Args) + ")"
	case "!=":
		return column + " IS NOT " + sqlValue(e.Args[1])
	case "==":
		return column + " = " + sqlValue(e.Args[1])
	}
	return column + " " + e.Name + " " + sqlValue(e.Args[1])
}

func sqlValue(e *pipeline.Expr) string {
	switch value := e.Value.(type) {
	case string:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case float64:
		// SQLite's own reading of a decimal may be off by one bit, and a quotient of two exact numbers is not.
		if scaled := value * 1024; scaled == math.Trunc(scaled) {
			return python.FormatFloat(value)
		}
		for scale := 10.0; scale <= 1e15; scale *= 10 {
			if digits := math.Round(value * scale); digits/scale == value && math.Abs(digits) < pipeline.ExactLimit {
				return fmt.Sprintf("(%.0f / %.1f)", digits, scale)
			}
		}
		return python.FormatFloat(value)
	}
	return fmt.Sprint(e.Value)
}
