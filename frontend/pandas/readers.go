package pandas

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// readerKind is one of pandas' readers.
type readerKind struct {
	format catalog.Format
	// ordered are the parameters that may be given by position, and columns is the one that selects columns.
	ordered []string
	columns string
}

var readers = map[string]readerKind{
	"read_csv":       {catalog.CSV, []string{"filepath_or_buffer"}, "usecols"},
	"read_table":     {catalog.CSV, []string{"filepath_or_buffer"}, "usecols"},
	"read_excel":     {catalog.Excel, []string{"io", "sheet_name"}, "usecols"},
	"read_parquet":   {catalog.Parquet, []string{"path", "engine", "columns"}, "columns"},
	"read_feather":   {catalog.Feather, []string{"path", "columns"}, "columns"},
	"read_sql":       {catalog.SQLite, []string{"sql", "con"}, ""},
	"read_sql_query": {catalog.SQLite, []string{"sql", "con"}, ""},
}

// readerCall is the arguments of a reader, by parameter. One that is not known is a Variable.
type readerCall struct {
	readerKind
	function string
	args     map[string]*pipeline.Expr
	// keeps says which columns a function given as usecols keeps, if that is known.
	keeps func(pipeline.Name) (kept, known bool)
	// unreadable says why the source could not be described.
	unreadable string
}

func newReaderCall(function string, args []pipeline.Parameter) (*readerCall, error) {
	kind, ok := readers[function]
	if !ok {
		return nil, fmt.Errorf("%s is not a reader that magicpush knows", function)
	}
	r := &readerCall{readerKind: kind, function: function, args: map[string]*pipeline.Expr{}}
	for i, arg := range args {
		if arg.Name == "" && i >= len(kind.ordered) {
			return nil, fmt.Errorf("%s takes this argument by keyword", function)
		} else if arg.Name == "" {
			arg.Name = kind.ordered[i]
		}
		if r.args[arg.Name] = arg.Value; arg.Name != "filters" {
			r.args[arg.Name] = arg.Value.Today()
		}
	}
	if r.args[kind.ordered[0]] == nil {
		return nil, fmt.Errorf("%s needs a source", function)
	}
	sheet := r.args["sheet_name"]
	if r.given("chunksize") || r.given("iterator") || sheet != nil && !sheet.PyTypes.Within(pyText|pyInt) {
		return nil, fmt.Errorf("with these arguments, %s may give several tables", function)
	}
	if header := r.args["header"]; header != nil && header.Form != pipeline.Constant {
		return r, errors.New("the header may have several rows")
	}
	return r, nil
}

// given reports whether a parameter has an argument other than None or False.
func (r *readerCall) given(name string) bool {
	e := r.args[name]
	return e != nil && !isConstant(e, nil) && !e.Equal(pipeline.False)
}

// headerless reports whether the call says that the file has no row of names.
func (r *readerCall) headerless() bool { return isConstant(r.args["header"], nil) || r.given("names") }

// appliedHere lists the arguments that the catalog leaves to the front end.
var appliedHere = words("usecols columns index_col dtype converters parse_dates dtype_backend filters con params")

// source is what the catalog needs, if the path is known.
func (r *readerCall) source() (catalog.Source, bool) {
	source := catalog.Source{Format: r.format, Options: map[string]any{}}
	location := r.args[r.ordered[0]]
	ok := true
	if r.format == catalog.SQLite {
		source.Query, ok = location.Text()
		if location = r.args["con"]; location == nil || location.Name != "sqlite3.connect" || len(location.Args) != 1 {
			return source, false
		}
		location = location.Args[0]
	}
	for name, arg := range r.args {
		if name != r.ordered[0] && !appliedHere[name] {
			source.Options[name] = plainValue(arg)
		}
	}
	if r.function == "read_table" && r.args["sep"] == nil && r.args["delimiter"] == nil {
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

// Reader builds the step of a reader call in a plan. described is nil when the source's columns are unknown.
func Reader(function string, args []pipeline.Parameter, described *catalog.Table) (*ops.Read, error) {
	r, err := newReaderCall(function, args)
	if err != nil {
		return nil, err
	}
	read := r.step(described)
	read.Args = args
	return read, nil
}

// flatReaders give one frame with plain columns, of which nothing else is known.
var flatReaders = words("read_json read_fwf read_stata read_spss read_sas read_xml read_orc read_sql_table read_clipboard")

func (in *interpreter) read(function string, c *call) value {
	whole, quiet := true, in.quiet()
	var args []pipeline.Parameter
	for _, arg := range slices.Concat(c.positional, c.keywords) {
		e := in.readerArgument(arg.name, arg.value)
		args, whole = append(args, pipeline.Parameter{Name: arg.name, Value: e}), whole && !e.Has(pipeline.Variable, pipeline.Opaque)
	}
	if in.udf != nil {
		in.effects++ // the file may change between two calls
	}
	if strings.HasPrefix(function, "read_sql") && !slices.ContainsFunc(c.values(), func(v value) bool { _, ok := v.(*connection); return ok }) {
		in.exposeNamed(c.values(), function)
	}
	r, err := newReaderCall(function, args)
	if err != nil || len(c.spread) > 0 {
		if _, known := readers[function]; known && err != nil && r != nil {
			in.note(function + " keeps all its columns: " + err.Error())
		}
		if flatReaders[function] && len(c.spread) == 0 && !slices.ContainsFunc(c.keywords, func(arg argument) bool {
			return words("chunksize iterator typ header orient")[arg.name] && !isConstant(arg.value, "records")
		}) {
			return in.newTable(viewOf(in.method(ops.Method{Name: "pandas." + function}, nil, c)))
		}
		return in.callTame(function, c, false)
	}
	if choose := c.keyword("usecols"); isCallable(choose) {
		r.keeps = func(name pipeline.Name) (bool, bool) { return in.keepsColumn(choose, name) }
	}
	read := r.step(in.described(r))
	if read.Knows = in.here().knows; whole {
		read.Args = args
	} else {
		in.gap("only the running script knows an argument of " + function)
	}
	in.facts.unordered = in.facts.unordered || !read.Loads.Open && read.Described == nil
	at := &readerSite{place: in.here(), call: c.node, reader: r, written: map[string]python.Expr{}, quiet: quiet}
	for i, arg := range slices.Concat(c.positional, c.keywords) {
		if arg.name == "" {
			arg.name = r.ordered[i]
		}
		at.written[arg.name] = arg.node
	}
	n := in.add(read)
	if c.node != nil && len(c.node.Args)+len(c.node.Keywords) >= 1 {
		n.Origin = at
	}
	return in.newTable(viewOf(n))
}

// readerArgument writes an argument, with a Variable for each part that only the running script knows.
func (in *interpreter) readerArgument(name string, v value) *pipeline.Expr {
	if e := in.toExpr(v); e != nil {
		return e
	}
	collection := pipeline.Expr{Form: pipeline.Collection, PyTypes: pyOther}
	var parts []value
	switch v := v.(type) {
	case *connection, workingPath:
		return (&planner{interpreter: in}).value(v, 0)
	case *table:
		if name == "filters" {
			return in.members(argument{value: v})
		}
	case *list:
		if values, ok := in.known(v); ok && !slices.Contains(values, value(v)) {
			collection.Name, parts = v.kind, values
		}
	case *dict:
		if content := in.entries(v); !content.open && !slices.Contains(content.values, value(v)) {
			collection.Name = "dict"
			for i, key := range content.keys {
				parts = append(parts, key, content.values[i])
			}
		}
	}
	for _, part := range parts {
		in.tick()
		collection.Args = append(collection.Args, in.readerArgument(name, part))
	}
	if collection.Name != "" {
		return pipeline.New(collection)
	}
	if _, isUnknown := v.(*unknown); isCallable(v) && name == "usecols" {
		in.cellFunction(v, &call{}, pipeline.TypeOf(pipeline.Text))
	} else if in.reveal(v, "a reader"); isCallable(v) || isUnknown {
		in.effects++
		in.epoch++
	}
	return pipeline.New(pipeline.Expr{Form: pipeline.Variable, ID: in.nextID(), PyTypes: pyOther})
}

func (in *interpreter) keepsColumn(choose value, name pipeline.Name) (kept, known bool) {
	trial := in.checkpoint()
	in.listing++
	defer func() { in.listing--; in.restore(trial) }()
	kept, known = in.truth(in.invoke(choose, callWith(name.Label()))).Value.(bool)
	return kept, known
}

// described looks at the data, unless the script itself may have written or moved it.
func (in *interpreter) described(r *readerCall) *catalog.Table {
	source, ok := r.source()
	if ok && (r.format == catalog.Parquet || r.format == catalog.Feather) && in.mayHaveWritten(source.Path) {
		r.unreadable = "the script writes this file, perhaps with two levels of column names"
	}
	if !ok || source.Path == "" || in.mayBeUnpacked(source.Path) || in.mayHaveWritten(source.Path) || in.facts.movedAway && !path.IsAbs(source.Path) && !catalog.IsURL(source.Path) {
		return nil
	}
	described, err := in.Surroundings.Describe(source)
	switch {
	case err != nil && !errors.Is(err, catalog.ErrMissing):
		in.note(fmt.Sprintf("the columns of %s are unknown: %v", source.Path, err))
		r.unreadable = err.Error()
		return nil
	case described != nil && described.Irregular != "":
		in.note(fmt.Sprintf("%s keeps all its columns: %s", source.Path, described.Irregular))
	}
	return described
}

// step is the operator of the call.
func (r *readerCall) step(described *catalog.Table) *ops.Read {
	read := &ops.Read{Function: r.function, Path: "the data"}
	if source, ok := r.source(); ok {
		read.Path = source.Path
	}
	if described != nil {
		read.Described = described
	}
	l := &loader{readerCall: r, read: read, described: described}
	l.load()
	switch query, _ := r.args["sql"].Text(); {
	case r.unreadable != "":
		l.keepsAll(r.unreadable)
	case described != nil && described.Irregular != "":
		l.keepsAll(described.Irregular)
	case r.given("on_bad_lines") && !isConstant(r.args["on_bad_lines"], "error") && !read.ChecksLines:
		l.keepsAll("with on_bad_lines, a reader that skips columns keeps the lines that have too many fields")
	case read.SQL() && described == nil:
		l.keepsAll("only the queries of a SQLite file that is here are edited")
	case read.SQL() && strings.HasPrefix(query, catalog.SQLMark):
		l.keepsAll("its query is wrapped already")
	case r.given("engine") && (r.format == catalog.Parquet && !isConstant(r.args["engine"], "pyarrow") && !isConstant(r.args["engine"], "auto") ||
		r.format == catalog.CSV && !isConstant(r.args["engine"], "c") && !isConstant(r.args["engine"], "python") && described == nil):
		l.keepsAll("magicpush does not know how this engine selects")
	}
	read.Lenient = r.format == catalog.Excel || r.format == catalog.CSV && !isConstant(r.args["engine"], "pyarrow")
	if r.format != catalog.Parquet && !read.SQL() {
		read.NoFiltering, read.Stored = r.function+" cannot filter", nil
	}
	return read
}
