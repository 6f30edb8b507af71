// Package bind resolves the names of SQL statements and checks their types, by PostgreSQL's rules.
// It gives relations in which subqueries and joins are still as they were written.
//
// Whatever it does not know it refuses, with its place, by syntax.Fail.
package bind

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/source"
	"magicpush/frontend/sql/syntax"
	"magicpush/frontend/sql/udf"
	"magicpush/pipeline/ops"
)

// Binder holds what the statements of a file have made so far.
type Binder struct {
	Finder  *source.Finder
	Results []rel.Result

	// made holds the views and the tables of CREATE TABLE AS, and dropped the files that one of those must replace.
	made       map[string]*rel.Node
	dropped    map[string]syntax.Node
	parsed     map[*rel.Table]*rel.Node
	functions  map[string]*function
	aggregates map[string]*udf.Fold
	names      udf.Names
	// uses lists what each view and aggregate is bound to, and using what the present statement is.
	uses  map[string][]string
	using []string
	// sites numbers the calls of volatile functions, and inlined counts those of SQL functions.
	sites, inlined int
}

// Statements returns what a file prints and writes, in order.
func Statements(statements []syntax.Node, finder *source.Finder) []rel.Result {
	b := &Binder{
		Finder: finder, made: map[string]*rel.Node{}, dropped: map[string]syntax.Node{},
		parsed:    map[*rel.Table]*rel.Node{},
		functions: map[string]*function{}, aggregates: map[string]*udf.Fold{}, uses: map[string][]string{},
	}
	for _, statement := range statements {
		b.statement(statement)
	}
	for _, statement := range statements {
		for name, drop := range b.dropped {
			if drop.Pos() == statement.Pos() {
				drop.Fail("no file is deleted: DROP TABLE must be followed by CREATE TABLE %s AS", name)
			}
		}
	}
	return b.Results
}

func (b *Binder) statement(n syntax.Node) {
	defer located(n)
	b.using = nil
	switch {
	case n.Kind == "SelectStmt":
		b.output(b.query(n, nil), ops.Sink{Format: "table"}, n)
	case n.Kind == "CopyStmt":
		b.copy(n)
	case n.Kind == "ViewStmt":
		name := tableName(n.Get("view"))
		if b.made[name] != nil && !n.Flag("replace") {
			n.Get("view").Fail("relation %q already exists", name)
		}
		b.made[name] = distinctlyNamed(renamed(b.query(n.Get("query"), nil), n.Names("aliases"), n), n)
		b.define("relation "+name, n, b.using)
	case n.Kind == "CreateTableAsStmt":
		b.createTable(n)
	case n.Kind == "CreateFunctionStmt":
		b.createFunction(n)
	case n.Kind == "DefineStmt" && n.Text("kind") == "OBJECT_AGGREGATE":
		b.createAggregate(n)
	case n.Kind == "DropStmt":
		b.drop(n)
	default:
		n.Fail("this statement is not supported; there are SELECT, COPY ... TO, CREATE VIEW, CREATE TABLE AS, " +
			"CREATE FUNCTION, CREATE AGGREGATE and DROP")
	}
}

func (b *Binder) use(object string) { b.using = append(b.using, object) }

// define notes that an object is made, replaced or dropped. What is bound to the old one would not follow.
func (b *Binder) define(object string, at syntax.Node, uses []string) {
	b.uses[object] = uses
	for _, other := range slices.Sorted(maps.Keys(b.uses)) {
		if slices.Contains(b.uses[other], object) {
			at.Fail("%s cannot be replaced or dropped while %s depends on it", object, other)
		}
	}
}

func distinctlyNamed(query *rel.Node, at syntax.Node) *rel.Node {
	names := namesOf(query.Output())
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			at.Fail("column %q specified more than once", name)
		}
	}
	return query
}

func (b *Binder) output(query *rel.Node, sink ops.Sink, at syntax.Node) {
	for _, column := range query.Output() {
		if column.Type.Kind == rel.Unknown {
			at.Fail("%s", unsupported(column.Name, column.Type))
		}
	}
	switch {
	case len(query.Output()) == 0:
		at.Refuse("a result without columns")
	case sink.Format == "parquet":
		distinctlyNamed(query, at)
	}
	b.Results = append(b.Results, rel.Result{Query: query, Sink: sink, At: at.Pos()})
}

func (b *Binder) copy(n syntax.Node) {
	n.RefuseFields("is_from", "COPY FROM", "is_program", "COPY TO PROGRAM")
	sink := ops.Sink{Path: n.Text("filename"), Format: source.FormatOf(n.Text("filename")),
		CSV: ops.CSV{Delimiter: ","}}
	if catalog.IsURL(sink.Path) || strings.HasSuffix(sink.Path, ".gz") || n.Has("filename") && sink.Path == "" {
		n.Fail("COPY writes a local file that is not compressed")
	}
	var csvOption syntax.Node
	for _, option := range n.List("options") {
		arg := option.Get("arg")
		switch name := option.Text("defname"); name {
		case "format":
			sink.Format = strings.ToLower(arg.Text("sval"))
			continue
		case "header":
			word := strings.ToLower(arg.Text("sval"))
			sink.Header = !option.Has("arg") || arg.Flag("boolval") || arg.Int("ival") == 1 || word == "true" ||
				word == "on"
			if !sink.Header && word != "" && word != "false" && word != "off" {
				option.Fail("header requires a Boolean value")
			}
		case "delimiter":
			sink.Delimiter = delimiter(option, arg.Text("sval"))
		case "null":
			sink.Null = arg.Text("sval")
		default:
			option.Refuse("the option " + name)
		}
		csvOption = option
	}
	switch {
	case sink.Format != "csv" && (sink.Format != "parquet" || sink.Path == ""):
		n.Fail("COPY needs (FORMAT csv), or (FORMAT parquet) and a file")
	case sink.Format == "parquet" && csvOption.Kind != "":
		csvOption.Fail("Parquet takes no option %s", csvOption.Text("defname"))
	}
	if n.Has("query") {
		b.output(b.query(n.Get("query"), nil), sink, n)
		return
	}
	table := b.relation(n.Get("relation"), nil)
	columns := table.Output()
	if n.Has("attlist") {
		columns = rel.Map(n.Names("attlist"), func(name string) *rel.Column {
			at := slices.Index(namesOf(table.Output()), name)
			if at < 0 {
				n.Fail("column %q does not exist", name)
			}
			return table.Output()[at]
		})
	}
	b.output(table.Copy(columns), sink, n)
}

// createTable writes NAME.parquet beside the query, where a later run finds it, unless the table is temporary.
func (b *Binder) createTable(n syntax.Node) {
	into := n.Get("into")
	into.RefuseFields("skipData", "WITH NO DATA")
	target := into.Get("rel")
	name := tableName(target)
	stored := target.Text("relpersistence") != "t" && n.Text("objtype") == "OBJECT_TABLE"
	_, dropped := b.dropped[name]
	_, err := b.Finder.Locate(name)
	switch exists := b.made[name] != nil || stored && !dropped && !errors.Is(err, source.ErrNoTable); {
	case exists && n.Flag("if_not_exists"):
		return
	case exists:
		target.Fail("relation %q already exists; to replace it, put DROP TABLE IF EXISTS before this statement", name)
	}
	b.made[name] = distinctlyNamed(renamed(b.query(n.Get("query"), nil), into.Names("colNames"), target), target)
	if stored {
		path, err := b.Finder.Beside(name, ".parquet")
		if err != nil {
			target.Fail("%v", err)
		}
		delete(b.dropped, name)
		b.output(b.made[name], ops.Sink{Format: "parquet", Path: path}, n)
	}
}

func (b *Binder) drop(n syntax.Node) {
	kind := n.Text("removeType")
	if kind != "OBJECT_TABLE" && kind != "OBJECT_VIEW" && kind != "OBJECT_MATVIEW" {
		n.Refuse("this DROP")
	}
	names := rel.Map(n.List("objects"), func(object syntax.Node) string {
		return strings.TrimPrefix(strings.Join(object.Names("items"), "."), "public.")
	})
	for _, name := range names {
		delete(b.uses, "relation "+name)
	}
	for _, name := range names {
		b.define("relation "+name, n, nil)
		entry, err := b.Finder.Locate(name)
		own, _ := b.Finder.Beside(name, ".parquet")
		written := slices.ContainsFunc(b.Results, func(r rel.Result) bool { return r.Sink.Path == own })
		switch {
		case b.made[name] != nil && !written:
		case kind == "OBJECT_TABLE" && (written || err == nil && entry.Location == own):
			b.dropped[name] = n
		case kind == "OBJECT_TABLE" && err == nil:
			n.Fail("only a table in %s can be dropped", cmp.Or(own, "a Parquet file"))
		case !n.Flag("missing_ok"):
			n.Fail("relation %q does not exist", name)
		}
		delete(b.made, name)
	}
}
