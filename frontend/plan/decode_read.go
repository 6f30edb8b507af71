package plan

import (
	"math"
	"path"
	"slices"
	"strings"

	"magicpush/frontend/pandas/reader"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

func init() {
	operators["read"] = operator{keys: "path query database reader args options keep skip missing_ok unchecked where " + tableKeys, build: (*step).read}
	operators["table"] = operator{keys: "name columns series", build: func(s *step) pipeline.Op {
		return &ops.Param{Name: s.need("name").text(), Schema: s.declaredSchema()}
	}}
}

func (s *step) declaredSchema() *pipeline.Schema {
	if s.get("series").flag() {
		s.without(`with "series"`, "columns")
		return pipeline.SeriesOf(pipeline.Type{})
	}
	return outsideSchema(s.value)
}

// fileFormats gives the end of the names of pandas' reader and writer, by a file's extension.
var fileFormats = map[string]string{".csv": "csv", ".parquet": "parquet", ".feather": "feather", ".xlsx": "excel", ".json": "json", ".pkl": "pickle"}

// functionFor is the reader or writer that a path calls for, or "".
func functionFor(prefix string, file *pipeline.Expr) string {
	text, _ := file.Text()
	if format := fileFormats[path.Ext(strings.TrimSuffix(strings.ToLower(text), ".gz"))]; format != "" {
		return prefix + format
	}
	return ""
}

func (s *step) functionFor(prefix, key string, file *pipeline.Expr) string {
	if v := s.get(key); v != nil {
		return v.identifier(v.text())
	}
	function := functionFor(prefix, file)
	if function == "" {
		s.fail("%q is missing, and no path shows the format; name a function such as %scsv", key, prefix)
	}
	return function
}

// hasSchema is false for the formats whose kinds come from a sample.
func hasSchema(reader string) bool {
	return !slices.Contains([]string{"read_csv", "read_table", "read_excel"}, reader)
}

const connect = "sqlite3.connect"

func (s *step) read() pipeline.Op {
	var function string
	var first []*pipeline.Expr
	if query := s.get("query"); query != nil {
		s.without(`with "query"`, "path")
		function = s.get("reader").choice("read_sql", "read_sql_query")
		database := pipeline.Expr{Form: pipeline.Scalar, Name: connect, Args: []*pipeline.Expr{pipeline.Const(s.need("database").text())}, PyTypes: pipeline.PyOther}
		first = []*pipeline.Expr{pipeline.Const(query.text()), pipeline.New(database)}
	} else {
		s.without(`without "query"`, "database")
		first = []*pipeline.Expr{s.fixed(s.need("path"))}
		if function = s.functionFor("read_", "reader", first[0]); !strings.HasPrefix(function, "read_") || strings.HasPrefix(function, "read_sql") {
			s.get("reader").fail(`expected a pandas reader of files, such as read_csv; a database is read with "query"`)
		}
	}
	table := readTable(s.value, hasSchema(function))
	read, err := reader.Step(function, s.parameters(first, s.fixed), table)
	if err != nil {
		s.fail("%v", err)
	}
	if why := s.get("irregular").textOr(""); table == nil && why != "" {
		read.NoPruning, read.NoFiltering = why, why
	}
	s.filterReader(read)
	s.pruneReader(read)
	return read
}

// parameters reads "args" and "options", which follow the given arguments.
func (s *step) parameters(first []*pipeline.Expr, read func(*value) *pipeline.Expr) []pipeline.Parameter {
	call := applied(pipeline.Expr{Args: first}, s.get("args").list(), s.value, read)
	parameters := make([]pipeline.Parameter, len(call.Args))
	for i, arg := range call.Args {
		parameters[i].Value = arg
		if keyword := i - len(call.Positional()); keyword >= 0 {
			parameters[i].Name = call.Keywords[keyword]
		}
	}
	return parameters
}

func (s *step) pruneReader(read *ops.Read) {
	list := s.get("keep")
	if list != nil {
		s.without(`with "keep"`, "skip")
		read.MayLack = s.get("missing_ok").flag()
	} else {
		s.without(`without "keep"`, "missing_ok")
		if list = s.get("skip"); list == nil {
			s.without(`without "keep" or "skip"`, "unchecked")
			return
		}
		read.Except, read.MayLack = true, true
	}
	if read.NoPruning != "" {
		list.fail("the reader cannot leave out columns: %s", read.NoPruning)
	}
	read.Unchecked = s.get("unchecked").flag()
	read.Columns = list.some().distinct(func(item *value) pipeline.Name {
		if name := item.label(); read.MayLack || read.Loads.MayHave(name) {
			return name
		}
		return item.column(read.Loads)
	})
}

func (s *step) filterReader(read *ops.Read) {
	where := s.get("where")
	if where == nil {
		return
	}
	if read.NoFiltering != "" {
		where.fail("the reader cannot filter: %s", read.NoFiltering)
	}
	read.Filter = scope{step: s, over: read.Loads}.whole(where)
	alternatives := pipeline.DNF(read.Filter, ops.MaxAlternatives)
	if alternatives == nil {
		where.fail("a reader takes at most %d alternatives", ops.MaxAlternatives)
	}
	for _, literal := range slices.Concat(alternatives...) {
		if !readerTakes(read, literal) {
			where.fail("a reader can only compare described columns with values, joined by & and |; use a filter step")
		}
	}
}

// readerTakes reports whether a test has a spelling in Parquet's filters or in SQL.
func readerTakes(read *ops.Read, literal *pipeline.Expr) bool {
	if read.Scan != nil {
		return !literal.Fixed() && read.Test(literal).Equal(literal)
	}
	test, negated := pipeline.Atom(literal)
	if test.Form != pipeline.Call {
		return false
	}
	column, bare := test.Args[0].Column()
	switch {
	case bare && test.Is("isna") && !negated && !read.SQL():
		return read.Stored[column].Compared != pipeline.Unknown
	case !bare || !read.Stored[column].Filterable:
		return false
	case test.Is("isna"), test.Is("notna"):
		return read.SQL()
	case test.Is("isin") && test.Args[1].Form == pipeline.Members:
		return !read.SQL()
	case test.Is("isin"):
		set := test.Args[1]
		return set.Form == pipeline.Collection && set.Name != "dict" && len(set.Args) > 0 && !slices.ContainsFunc(set.Args, func(item *pipeline.Expr) bool { return !isPlainConstant(item) })
	case !test.IsComparison():
		return false
	case read.SQL():
		return isPlainConstant(test.Args[1])
	}
	return !negated && test.Args[1].Fixed() && !test.Args[1].IsNull()
}

func isPlainConstant(e *pipeline.Expr) bool {
	number, _ := e.Number()
	text, _ := e.Text()
	return e.Form == pipeline.Constant && !e.IsNull() && !math.IsInf(number, 0) && !strings.ContainsRune(text, 0)
}
