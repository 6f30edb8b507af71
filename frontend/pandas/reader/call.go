// Package reader works out the table that a call of one of pandas' readers gives, and which edits of that call
// are safe. It takes arguments as expressions, and knows nothing of the script around them.
package reader

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Kind is one of pandas' readers.
type Kind struct {
	Format catalog.Format
	// Ordered are the parameters that may be given by position, and Columns is the one that selects columns.
	Ordered []string
	Columns string
}

var kinds = map[string]Kind{
	"read_csv":       {catalog.CSV, []string{"filepath_or_buffer"}, "usecols"},
	"read_table":     {catalog.CSV, []string{"filepath_or_buffer"}, "usecols"},
	"read_excel":     {catalog.Excel, []string{"io", "sheet_name"}, "usecols"},
	"read_parquet":   {catalog.Parquet, []string{"path", "engine", "columns"}, "columns"},
	"read_feather":   {catalog.Feather, []string{"path", "columns"}, "columns"},
	"read_sql":       {catalog.SQLite, []string{"sql", "con"}, ""},
	"read_sql_query": {catalog.SQLite, []string{"sql", "con"}, ""},
}

// Call is the arguments of a reader, by parameter. One that is not known is a Variable.
type Call struct {
	Kind
	function string
	Args     map[string]*pipeline.Expr
	// Keeps says which columns a function given as usecols keeps, if that is known.
	Keeps func(pipeline.Name) (kept, known bool)
	// Unreadable says why the source could not be described.
	Unreadable string
	// glimpsed are the columns that some of the files have which the call may read.
	glimpsed []*pipeline.Column
	opener   catalog.Opener
}

// NewCall matches arguments to parameters. With an error it returns the call only if that gives one table.
func NewCall(function string, args []pipeline.Parameter) (*Call, error) {
	kind, ok := kinds[function]
	if !ok {
		return nil, fmt.Errorf("%s is not a reader that magicpush knows", function)
	}
	return newCall(function, kind, args)
}

// IsKnown reports whether any call of a reader can be modelled.
func IsKnown(function string) bool {
	_, ok := kinds[function]
	return ok || function == "read_sql_table"
}

func newCall(function string, kind Kind, args []pipeline.Parameter) (*Call, error) {
	r := &Call{Kind: kind, function: function, Args: map[string]*pipeline.Expr{}}
	for i, arg := range args {
		if arg.Name == "" && i >= len(kind.Ordered) {
			return nil, fmt.Errorf("%s takes this argument by keyword", function)
		} else if arg.Name == "" {
			arg.Name = kind.Ordered[i]
		}
		if r.Args[arg.Name] = arg.Value; arg.Name != "filters" {
			r.Args[arg.Name] = arg.Value.Today()
		}
	}
	if r.Args[kind.Ordered[0]] == nil {
		return nil, fmt.Errorf("%s needs a source", function)
	}
	sheet := r.Args["sheet_name"]
	if r.Given("chunksize") || r.Given("iterator") || sheet != nil && !sheet.PyTypes.Within(pipeline.PyText|pipeline.PyInt) {
		return nil, fmt.Errorf("with these arguments, %s may give several tables", function)
	}
	if header := r.Args["header"]; header != nil && header.Form != pipeline.Constant {
		return r, errors.New("the header may have several rows")
	}
	return r, nil
}

// WithoutChunks leaves out the argument that has a CSV reader give its rows in parts, and reports whether it was there.
func WithoutChunks(function string, args []pipeline.Parameter) ([]pipeline.Parameter, bool) {
	others := slices.DeleteFunc(slices.Clone(args), func(arg pipeline.Parameter) bool {
		return kinds[function].Format == catalog.CSV && arg.Name == "chunksize" && arg.Value.PyTypes == pipeline.PyInt
	})
	return others, len(others) < len(args)
}

// Given reports whether a parameter has an argument other than None or False.
func (r *Call) Given(name string) bool {
	e := r.Args[name]
	return e != nil && !scalar.Is(e, nil) && !e.Equal(pipeline.False)
}

// usesEngine reports whether the call leaves the engine to pandas, or names one of a list.
func (r *Call) usesEngine(list string) bool {
	engine, _ := r.Args["engine"].Text()
	return !r.Given("engine") || words.In(engine, list)
}

// Headerless reports whether the call says that the file has no row of names.
func (r *Call) Headerless() bool { return scalar.Is(r.Args["header"], nil) || r.Given("names") }

// appliedHere lists the arguments that the catalog leaves to the front end.
var appliedHere = words.Of("usecols columns index_col dtype converters parse_dates dtype_backend filters con params")

// Source is what the catalog needs, if the path is known.
func (r *Call) Source() (catalog.Source, bool) {
	if r.Format == catalog.PostgreSQL {
		return r.serverSource()
	}
	source := catalog.Source{Format: r.Format, Options: map[string]any{}}
	location := r.Args[r.Ordered[0]]
	ok := true
	if r.Format == catalog.SQLite {
		source.Query, ok = location.Text()
		if location = r.Args["con"]; location == nil || location.Name != "sqlite3.connect" || len(location.Args) != 1 {
			return source, false
		}
		location = location.Args[0]
	}
	for name, arg := range r.Args {
		if name != r.Ordered[0] && !appliedHere[name] {
			source.Options[name] = plainValue(arg)
		}
	}
	if r.Format == catalog.Parquet && scalar.Is(r.Args["dtype_backend"], "pyarrow") {
		source.Options["dtype_backend"] = "pyarrow"
	}
	if r.function == "read_table" && r.Args["sep"] == nil && r.Args["delimiter"] == nil {
		source.Options["sep"] = "\t"
	}
	file, isText := location.Text()
	source.Path = file
	return source, ok && isText
}

func plainValue(e *pipeline.Expr) any {
	switch {
	case e.Form == pipeline.Constant:
		return e.Value
	case e.Form != pipeline.Collection:
		return catalog.Unknown{}
	case e.Name == "dict":
		entries := map[string]any{}
		for pair := range slices.Chunk(e.Args, 2) {
			key, ok := pair[0].Text()
			if !ok {
				return catalog.Unknown{}
			}
			entries[key] = plainValue(pair[1])
		}
		return entries
	}
	values := []any{}
	for _, item := range e.Args {
		values = append(values, plainValue(item))
	}
	return values
}

// Step builds the step of a reader call in a plan. described is nil when the source's columns are unknown.
func Step(function string, args []pipeline.Parameter, described *catalog.Table) (*ops.Read, error) {
	r, err := NewCall(function, args)
	if err != nil {
		return nil, err
	}
	read := r.Step(described)
	read.Args = args
	return read, nil
}

// Step is the operator of the call.
func (r *Call) Step(described *catalog.Table) *ops.Read {
	read := &ops.Read{Function: r.function, Path: "the data"}
	if source, ok := r.Source(); ok {
		read.Path = source.Path
	}
	if described != nil {
		read.Described = described
	}
	l := &loader{Call: r, read: read, described: described}
	l.load()
	switch query, _ := r.Args["sql"].Text(); {
	case r.Unreadable != "":
		l.keepsAll(r.Unreadable)
	case described != nil && described.Irregular != "":
		l.keepsAll(described.Irregular)
	case r.Given("on_bad_lines") && !scalar.Is(r.Args["on_bad_lines"], "error") && !read.ChecksLines:
		l.keepsAll("with on_bad_lines, a reader that skips columns keeps the lines that have too many fields")
	case read.SQL() && described == nil:
		l.keepsAll("its columns are unknown: that takes a SQLite file that is here, or `magicpush schema --connect`")
	case r.Format == catalog.SQLite && strings.HasPrefix(query, catalog.SQLMark):
		l.keepsAll("its query is wrapped already")
	case r.Format == catalog.Parquet && !r.usesEngine("pyarrow auto"), r.Format == catalog.CSV && !r.usesEngine("c python") && described == nil:
		l.keepsAll("magicpush does not know how this engine selects")
	}
	read.Lenient = r.Format == catalog.Excel || r.Format == catalog.CSV && !scalar.Is(r.Args["engine"], "pyarrow")
	if r.Format != catalog.Parquet && !read.SQL() {
		read.NoFiltering, read.Stored = r.function+" cannot filter", nil
	}
	return read
}

// Knows reports whether a function of pandas is a reader that is modelled.
func Knows(function string) bool {
	_, ok := kinds[function]
	return ok
}

// Label returns the column that a constant names.
func Label(e *pipeline.Expr) (pipeline.Name, bool) {
	if e == nil {
		return pipeline.Numbered(0), false
	}
	if text, ok := e.Text(); ok {
		return pipeline.Name(text), pipeline.Name(text).IsText() && text != ""
	}
	n, ok := e.Value.(int64)
	return pipeline.Numbered(int(n)), ok
}
