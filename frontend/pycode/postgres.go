package pycode

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// PostgresWrapper writes the SQL around a query that applies a reader's columns and filter.
// catalog.Source.Unwrap reads it back.
type PostgresWrapper struct {
	Read *ops.Read
	// Bind returns the placeholder of a parameter, which holds a value as the helpers convert it, outermost first.
	Bind func(column pipeline.Name, value *pipeline.Expr, helpers ...*Helper) string
	// Width bounds the lines of a list.
	Width int
}

// Loaded lists the columns that the wrapped query gives.
func (w PostgresWrapper) Loaded() (columns []catalog.Column) {
	read := w.Read
	listed := slices.Concat(read.IndexColumns, read.Columns)
	for _, column := range read.Described.(*catalog.Table).Columns {
		if read.Columns == nil || slices.Contains(listed, pipeline.Name(column.Name)) {
			columns = append(columns, column)
		}
	}
	return columns
}

// Lines returns those before the query and those after it.
func (w PostgresWrapper) Lines() (before, after []string) {
	var names, patterns []string
	for _, column := range w.Loaded() {
		names = append(names, sqlName(pipeline.Name(column.Name)))
		if w.Read.Stored[pipeline.Name(column.Name)].Witnessed {
			patterns = append(patterns, dtypePatterns(column)...)
		}
	}
	if w.Read.Filter == nil && w.Read.AnyOrder {
		return w.list("SELECT ", names, " FROM ("), []string{") AS loaded"}
	}
	// MATERIALIZED keeps the query's own plan, and so the order of its rows.
	if w.Read.Filter == nil {
		return []string{"WITH loaded AS MATERIALIZED ("}, w.list(") SELECT ", names, " FROM loaded")
	}
	kept := []string{"*"}
	switch {
	case w.Read.Columns == nil:
		kept, names = []string{"*", catalog.PostgresWholeRow}, []string{"(" + catalog.PostgresWholeRow + ").*"}
	case w.Read.AnyOrder:
		kept = slices.Clone(names)
		for _, name := range w.Read.Filter.Columns() {
			kept = pipeline.Union(kept, sqlName(name))
		}
	}
	before = w.list("WITH loaded AS MATERIALIZED (SELECT ", append(kept, "row_number() OVER () AS _row"), " FROM (")
	after = append([]string{") AS _all)"}, w.list("SELECT ", names, " FROM loaded")...)
	for i, conjunct := range pipeline.Conjuncts(w.Read.Filter) {
		after = append(after, map[bool]string{true: "WHERE ", false: "  AND "}[i == 0]+w.mask(conjunct))
	}
	// unnest makes the planner expect few rows, so that it looks them up by hash.
	after = append(after, "  -- The first row of each pattern keeps the dtypes as they are with all rows.",
		"  OR _row IN (SELECT unnest(ARRAY(SELECT min(_row) FROM loaded")
	if patterns == nil {
		patterns = []string{"()"}
	}
	return before, append(after, w.list("    GROUP BY ", patterns, ")))")...)
}

// list breaks a list after its commas.
func (w PostgresWrapper) list(start string, items []string, end string) []string {
	indent := strings.Repeat(" ", len(start)-len(strings.TrimLeft(start, " "))+2)
	lines := []string{start}
	for i, item := range items {
		if i == len(items)-1 {
			item += end
		} else {
			item += ","
		}
		switch last := &lines[len(lines)-1]; {
		case i == 0:
			*last += item
		case len(*last)+1+len(item) > w.Width:
			lines = append(lines, indent+item)
		default:
			*last += " " + item
		}
	}
	return lines
}

// dtypePatterns are expressions whose distinct values decide the dtype of a column.
func dtypePatterns(column catalog.Column) []string {
	// Outside the range of nanoseconds, pandas 2 loads times as objects.
	const inRange = "%s BETWEEN '1677-09-21 00:12:43.145225%s' AND '2262-04-11 23:47:16.854775%[2]s'"
	name := sqlName(pipeline.Name(column.Name))
	switch column.Type {
	case "timestamp":
		return []string{fmt.Sprintf(inRange, name, "")}
	case "timestamptz": // and so it does where their offsets differ
		return []string{fmt.Sprintf(inRange, name, "Z"), "extract(timezone FROM " + name + ")"}
	case "numeric", "numeric(p)":
		return []string{name + " = 'NaN'"}
	}
	return []string{name + " IS NULL"}
}

// operand is a column as pandas holds it.
func operand(column catalog.Column) string {
	name := sqlName(pipeline.Name(column.Name))
	switch column.Type {
	case "float8":
		return "NULLIF(" + name + ", 'NaN')"
	case "numeric(p)":
		return "NULLIF(CAST(" + name + " AS float8), 'NaN')"
	case "text", "varchar":
		return name + ` COLLATE "C"`
	case "enum":
		return "CAST(" + name + ` AS text) COLLATE "C"`
	case "timestamptz":
		return "timezone('UTC', " + name + ")"
	}
	return name
}

func (w PostgresWrapper) mask(e *pipeline.Expr) string {
	if e.Is("&") || e.Is("|") {
		var parts []string
		for _, part := range e.Args {
			parts = append(parts, w.mask(part))
		}
		return "(" + strings.Join(parts, map[string]string{"&": " AND ", "|": "\n    OR "}[e.Name]) + ")"
	}
	if name, ok := ops.LargeTest(e); ok {
		return "abs(CAST(" + sqlName(name) + " AS float8)) >= 2^53"
	}
	test, negated := pipeline.Atom(e)
	name := pipeline.Name(test.Args[0].Name)
	columns := w.Read.Described.(*catalog.Table).Columns
	left := operand(columns[slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == string(name) })])
	if test.Is("isna") || test.Is("notna") {
		return left + map[bool]string{true: " IS NULL", false: " IS NOT NULL"}[test.Is("isna") != negated]
	}
	kind, value := w.Read.Stored[name].Compared, test.Args[1]
	operator, ok := map[string]string{"==": "=", "!=": "IS DISTINCT FROM", "isin": "IN"}[test.Name]
	if !ok {
		operator = test.Name
	}
	var right, bound string
	switch conversion := conversions[kind]; {
	case ops.IsSQLLiteral(kind, value) && test.Is("isin") == (value.Form == pipeline.Collection):
		right = postgresLiteral(kind, value)
	case value.Form == pipeline.Members:
		// One statement takes all batches, so that the rows keep their order and come from one snapshot.
		bound = "CAST(" + w.Bind(name, value, sqlKeys, conversion.helper) + " AS text[])"
		right = "(SELECT CAST(json_array_elements_text(CAST(batch AS json)) AS " + conversion.typeName + ")\n" +
			"      FROM unnest(ARRAY(SELECT unnest(" + bound + "))) AS batch)"
	case test.Is("isin"):
		bound = "CAST(" + w.Bind(name, value, sqlList, conversion.helper) + " AS " + conversion.typeName + "[])"
		operator, right = "=", "ANY ("+bound+")"
	default:
		bound = "CAST(" + w.Bind(name, value, conversion.helper) + " AS " + conversion.typeName + ")"
		right = bound
	}
	text := left + " " + operator + " " + right
	if negated {
		text = "(" + text + ") IS NOT TRUE" // a null passes, as in pandas
	}
	if bound != "" && test.Is("isin") && !negated {
		text += " OR " + left + " IS NULL" // the list leaves out its nulls
	}
	if bound != "" {
		text = "(" + bound + " IS NULL\n    OR " + text + ")"
	}
	return text
}

func postgresLiteral(kind pipeline.Kind, e *pipeline.Expr) string {
	if e.Form == pipeline.Collection {
		var items []string
		for _, item := range e.Args {
			items = append(items, postgresLiteral(kind, item))
		}
		return "(" + strings.Join(items, ", ") + ")"
	}
	switch value := e.Value.(type) {
	case string:
		if kind == pipeline.Time {
			return "TIMESTAMP '" + value + "'"
		}
		return postgresText(value)
	case float64:
		return python.FormatFloat(value)
	}
	return fmt.Sprint(e.Value)
}

// postgresText escapes the signs that a driver, SQLAlchemy or a setting of the server could read otherwise.
func postgresText(text string) string {
	var quoted strings.Builder
	prefix := ""
	for _, r := range text {
		switch {
		case r == '\'':
			quoted.WriteString("''")
		case strings.ContainsRune(`%:\"{`, r) || !unicode.IsPrint(r):
			prefix = "E"
			if r > 0xffff {
				fmt.Fprintf(&quoted, `\U%08x`, r)
			} else {
				fmt.Fprintf(&quoted, `\u%04x`, r)
			}
		default:
			quoted.WriteRune(r)
		}
	}
	return prefix + "'" + quoted.String() + "'"
}
