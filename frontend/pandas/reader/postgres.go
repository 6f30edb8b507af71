package reader

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// TextFunction marks a query whose parameters SQLAlchemy binds.
const TextFunction = "sqlalchemy.text"

var serverKinds = map[string]Kind{
	"read_sql":       {catalog.PostgreSQL, []string{"sql", "con"}, ""},
	"read_sql_query": {catalog.PostgreSQL, []string{"sql", "con"}, ""},
	"read_sql_table": {catalog.PostgreSQL, []string{"table_name", "con", "schema"}, "columns"},
}

// NewServerCall is NewCall for a connection that may lead to PostgreSQL. It is nil for a call that is not modelled.
func NewServerCall(function string, args []pipeline.Parameter, opener catalog.Opener) *Call {
	kind, ok := serverKinds[function]
	if !ok {
		return nil
	}
	r, err := newCall(function, kind, args)
	if err != nil {
		return nil
	}
	r.opener = opener
	known := "con index_col parse_dates dtype_backend sql params dtype"
	if r.OfTable() {
		known = "con index_col parse_dates dtype_backend table_name schema columns query params"
	}
	for i, arg := range args {
		if arg.Name == "" {
			arg.Name = kind.Ordered[i]
		}
		// Another caller may pass another query.
		overridable := arg.Value.Any(func(part *pipeline.Expr) bool { return part.Overridable })
		if !words.In(arg.Name, known) || overridable && words.In(arg.Name, "sql table_name schema") {
			return nil
		}
	}
	return r
}

// OfTable reports whether the call reads a table by its name.
func (r *Call) OfTable() bool { return r.function == "read_sql_table" }

// InText reports whether the query stands in SQLAlchemy's text().
func (r *Call) InText() bool {
	e := r.Args["sql"]
	return e != nil && e.Form == pipeline.Scalar && e.Name == TextFunction && len(e.Args) == 1
}

// Query is the text of the call's query, and whether it is InText.
func (r *Call) Query() (query string, inText, known bool) {
	if r.OfTable() {
		table, known := r.Args["table_name"].Text()
		schema, isText := r.Args["schema"].Text()
		query = catalog.TableQuery(schema, table)
		if wrapped, ok := r.Args["query"].Text(); ok {
			query = strings.Replace(wrapped, "SELECT * FROM "+catalog.TableMark, query, 1)
		}
		return query, false, known && (isText || !r.Given("schema")) && !strings.Contains(schema+table, "%")
	}
	e := r.Args["sql"]
	if inText = r.InText(); inText {
		e = e.Args[0]
	}
	query, known = e.Text()
	return query, inText, known
}

func (r *Call) serverSource() (catalog.Source, bool) {
	query, inText, known := r.Query()
	source := catalog.Source{
		Format: catalog.PostgreSQL, Path: "the database", Query: catalog.BareQuery(query), Opener: r.opener,
		Options: map[string]any{catalog.ConnectionOption: r.opener.Label()},
	}
	if r.OfTable() {
		source.Options[catalog.TableOption] = true
	} else if inText {
		source.Options[catalog.TextOption] = true
	} else if r.Given("params") && strings.Contains(innermost(source).Query, "%") {
		source.Options[catalog.ParametersOption] = true
	}
	return source, known && catalog.IsOneSelect(query)
}

func innermost(source catalog.Source) catalog.Source {
	inner, _, _ := source.Unwrap()
	return inner
}

var (
	// comparedTypes are those that the server can compare as pandas does.
	comparedTypes = words.Of("bool int2 int4 int8 float8 numeric(p) text varchar enum date timestamp timestamptz")
	// objectTypes load as objects in a query, whatever their values. read_sql_table may convert them.
	objectTypes = words.Of("uuid time bytea array")
)

// server says what the query can take over.
func (l *loader) server() {
	query, inText, _ := l.Query()
	params := l.Args["params"]
	byName := l.Given("params") && params.Form == pipeline.Collection && params.Name == "dict" && len(params.Args) > 0
	// Without parameters the driver leaves a percent sign alone, and with them it does not.
	binds := byName || params == nil && (inText || !strings.Contains(query, "%"))
	l.read.Server = &ops.Server{Binds: binds, Plain: l.described.Plain}
	var parsed []pipeline.Name
	if l.Given("parse_dates") {
		parsed, _ = namesIn(l.Args["parse_dates"])
	}
	// The extra rows keep what index_col and parse_dates make of a column.
	l.read.NoFiltering = cmp.Or(l.read.NoPruning, l.described.Unfilterable)
	for _, column := range l.described.Columns {
		name := pipeline.Name(column.Name)
		stored := ops.Stored{
			Compared: column.Kind, Filterable: comparedTypes[column.Type],
			Witnessed: column.Kind != pipeline.Unknown && column.Type != "" || objectTypes[column.Type] && !l.OfTable(),
			Coerced:   l.OfTable() && column.Kind == pipeline.Time,
		}
		if slices.Contains(parsed, name) {
			if column.Type != "date" && column.Type != "timestamp" {
				l.read.NoFiltering = "the format of its dates is guessed from the first row"
			}
			stored.Compared, stored.Coerced = pipeline.Time, true
		}
		if !stored.Witnessed && slices.Contains(l.read.IndexColumns, name) {
			l.read.NoFiltering = "the rows that are loaded decide the dtype of the index"
		}
		l.read.Stored[name] = stored
	}
	source, _ := l.serverSource()
	switch _, _, wrapped := source.Unwrap(); {
	case wrapped:
		l.keepsAll("its query is wrapped already")
	case strings.Contains(source.Query, ";"):
		l.keepsAll("its query holds a semicolon")
	case l.Given("dtype") || l.Given("dtype_backend") || l.Given("parse_dates") && len(parsed) == 0:
		l.read.NoFiltering = "it converts its columns"
	case l.OfTable() && !l.OnlyNamesTable():
		l.read.NoFiltering = "a query cannot stand in for read_sql_table with these arguments"
	}
}

// OnlyNamesTable reports whether a call of read_sql_table has no argument but the table and the connection.
func (r *Call) OnlyNamesTable() bool {
	for name := range r.Args {
		if !slices.Contains(r.Ordered, name) {
			return false
		}
	}
	return true
}
