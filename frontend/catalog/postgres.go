package catalog

import (
	"regexp"
	"strings"

	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Opener is the code that gives a reader its connection to a server. Only `schema --connect` evaluates it.
type Opener struct {
	// File is the name of the document that holds the code, and Text all of its code.
	File, Text string
	Start, End int
}

// The options of a PostgreSQL source.
const (
	// ConnectionOption holds Opener.Label.
	ConnectionOption = "con"
	// TableOption is set for read_sql_table, which gives other dtypes than a query does.
	TableOption = "table"
	// TextOption is set for a query in SQLAlchemy's text(), whose parameters are written :name.
	TextOption = "text"
	// ParametersOption is set for any other query that is given parameters.
	ParametersOption = "params"
)

// harmlessCode is code up to its first comment or literal, but for the name of an environment variable.
var harmlessCode = regexp.MustCompile(`^(?:(?:environ\[|environ\.get\(|getenv\()["']\w+["']|[A-Za-z_]\d*|[^\w"'#])*`)

// Label tells a script's connections apart. It holds no literal, since any may be a credential.
func (o Opener) Label() string {
	code := o.Text[o.Start:o.End]
	label := harmlessCode.FindString(code)
	if label != code {
		label += "..."
	}
	return strings.Join(strings.Fields(label), " ")
}

var postgresKinds = words.Table(map[pipeline.Kind]string{
	pipeline.Int: "int2 int4 int8", pipeline.Float: "float4 float8 numeric numeric(p)", pipeline.Bool: "bool",
	pipeline.Text: "text varchar bpchar enum", pipeline.Time: "timestamp timestamptz", pipeline.Date: "date",
})

// PostgresColumn is what pandas makes of a column of a type, in a query or in read_sql_table.
func PostgresColumn(name, typeName string, ofTable bool) Column {
	var column Column
	switch kind := postgresKinds[typeName]; {
	case kind == pipeline.Int:
		column = intColumn(64, true)
	case kind == pipeline.Float:
		column = floatColumn(64)
	case kind == pipeline.Text:
		column = textColumn
	case typeName == "timestamptz":
		column = Column{Kind: kind, Zone: "UTC"}
	case kind == pipeline.Date && ofTable:
		column.Kind = pipeline.Time
	default:
		column.Kind = kind
	}
	column.Name, column.Type = name, typeName
	column.Drifts = column.Kind == pipeline.Int || column.Kind == pipeline.Bool || column.Kind == pipeline.Unknown
	return column
}

// The names that a wrapped query adds to its own columns.
const (
	PostgresRow      = "_row"
	PostgresWholeRow = "_all"
)

// TableMark stands for the table in the query that a rewrite writes for read_sql_table.
const TableMark = "{table}"

// TableQuery is the query that read_sql_table makes.
func TableQuery(schema, table string) string {
	if schema == "" {
		return "SELECT * FROM " + quotedSQLName(table)
	}
	return "SELECT * FROM " + quotedSQLName(schema) + "." + quotedSQLName(table)
}

// PostgresIrregularity says why a query with these columns cannot be wrapped, or is empty.
func PostgresIrregularity(columns []Column) string {
	for _, column := range columns {
		// The drivers, SQLAlchemy and Python would each read some of these signs their own way.
		reserved := column.Name == PostgresRow || column.Name == PostgresWholeRow
		if reserved || strings.ContainsAny(column.Name, "%:\"\\{\r\n") {
			return "the column " + quotedSQLName(column.Name) + " cannot be named in another query"
		}
	}
	if err := repeatedName(columns); err != nil {
		return err.Error()
	}
	return ""
}

// IsOneSelect reports whether a query is a single statement that only reads.
func IsOneSelect(query string) bool { return isOneSelect(sqlWords(query)) }

const selectList = `(\(_all\)\.\*|` + quotedName + `(?:,\s+` + quotedName + `)*)`

// postgresWrappers match what pycode.PostgresWrapper puts around a query. Each has the query and the select list.
var postgresWrappers = []*regexp.Regexp{
	regexp.MustCompile(`(?s)^\s*SELECT (?P<list>` + selectList + `)\s+FROM \(\n[ \t]*(?P<query>.*)\n\s*\) AS loaded\s*$`),
	regexp.MustCompile(`(?s)^\s*WITH loaded AS MATERIALIZED \(\n[ \t]*(?P<query>.*)\n\s*\)\s+` +
		`SELECT (?P<list>` + selectList + `)\s+FROM loaded\s*$`),
	regexp.MustCompile(`(?s)^\s*WITH loaded AS MATERIALIZED \(SELECT [^\n]*(?:,\n[^\n]*)*?\s+` +
		`row_number\(\) OVER \(\) AS _row\s+FROM \(\n[ \t]*(?P<query>.*)\n\s*\) AS _all\)\s+` +
		`SELECT (?P<list>` + selectList + `)\s+FROM loaded\s+WHERE .*\)\)\)\s*$`),
}

// unwrapPostgres returns the query inside a wrapper, and the wrapper's select list.
func unwrapPostgres(query string) (inner, list string, wrapped bool) {
	for _, wrapper := range postgresWrappers {
		if parts := wrapper.FindStringSubmatch(query); parts != nil {
			return parts[wrapper.SubexpIndex("query")], parts[wrapper.SubexpIndex("list")], true
		}
	}
	return "", "", false
}

// BareQuery is a query without the blanks and semicolons around it.
func BareQuery(query string) string { return strings.TrimSpace(strings.TrimRight(query, "; \t\r\n")) }
