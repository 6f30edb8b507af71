package bind

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/sql/builtin"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/source"
	"magicpush/frontend/sql/syntax"
)

// lateral is the scope of an item of FROM: outer, with the items before it for LATERAL.
type lateral struct {
	outer  *scope
	before []field
}

func (l lateral) scope() *scope { return l.outer.with(l.before) }

func (l lateral) after(fields []field) lateral {
	return lateral{l.outer, slices.Concat(l.before, fields)}
}

// crossed joins one more item of FROM to those before it.
func (b *Binder) crossed(left *rel.Node, fields []field, item syntax.Node, outer *scope) (*rel.Node, []field) {
	right, own := b.fromItem(item, lateral{outer, fields})
	checkDistinct(item, fields, own)
	return innerJoin(left, right, rel.True), slices.Concat(fields, own)
}

func checkDistinct(at syntax.Node, left, right []field) {
	for _, f := range right {
		if f.table != "" && slices.ContainsFunc(left, func(other field) bool { return other.table == f.table }) {
			at.Fail("table name %q specified more than once", f.table)
		}
	}
}

// callsOn reports whether a relation is a function of the rows of another, which can then just get more columns.
func callsOn(call, input *rel.Node) bool {
	return call.Operator == rel.Expand && call.Inputs[0].IsUnit() && len(rel.Among(call.Free(), input.Output())) > 0
}

func innerJoin(left, right *rel.Node, test *rel.Expr) *rel.Node {
	switch {
	case left.IsUnit():
		return right.Where(test)
	case callsOn(right, left):
		return right.With([]*rel.Node{left}, right.Exprs).Where(test)
	}
	return left.Joined(rel.Join, right, test)
}

func (b *Binder) fromItem(n syntax.Node, l lateral) (*rel.Node, []field) {
	defer located(n)
	var table *rel.Node
	name := ""
	switch n.Kind {
	case "JoinExpr":
		return b.join(n, l)
	case "RangeVar":
		table, name = b.relation(n, l.outer), n.Text("relname")
	case "RangeSubselect":
		if !n.Flag("lateral") {
			l.before = nil
		}
		table = b.query(n.Get("subquery"), l.scope())
	case "RangeFunction":
		n.RefuseFields("ordinality", "WITH ORDINALITY", "is_rowsfrom", "ROWS FROM", "coldeflist",
			"a column definition list")
		call := n.List("functions")[0].List("items")[0]
		if call.Kind != "FuncCall" {
			call.Refuse("this expression in FROM")
		}
		name = lastName(call, "funcname")
		table = b.tableCall(call, name, l.scope())
		// The one column of a function without a name for it goes by the alias.
		if alias := n.Get("alias").Text("aliasname"); alias != "" && len(table.Columns) == 1 &&
			table.Columns[0].Name == name {
			table.Columns[0].Name = alias
		}
	default:
		n.Refuse("this item of FROM")
	}
	return table, aliased(fieldsOf(name, table.Output()), n.Get("alias"))
}

func tableName(n syntax.Node) string {
	if schema := n.Text("schemaname"); schema != "" && schema != "public" {
		return schema + "." + n.Text("relname")
	}
	return n.Text("relname")
}

// relation is a table that a name stands for, with columns of its own.
func (b *Binder) relation(n syntax.Node, s *scope) *rel.Node { return b.named(tableName(n), n, s) }

func (b *Binder) named(name string, n syntax.Node, s *scope) *rel.Node {
	made := b.made[name]
	if own := s.table(name); own != nil && !n.Has("schemaname") {
		made = own
	} else if made != nil {
		b.use("relation " + name)
	}
	if made != nil {
		copied := made.Copy(made.Output())
		copied.At = n.Pos()
		return copied
	}
	if _, dropped := b.dropped[name]; dropped {
		n.Fail("relation %q has been dropped", name)
	}
	entry, err := b.Finder.Locate(name)
	if err != nil {
		n.Fail("%v", err)
	}
	return b.scan(entry, n)
}

func (b *Binder) scan(entry source.Entry, at syntax.Node) *rel.Node {
	if entry.Table == nil && slices.ContainsFunc(b.Results, func(r rel.Result) bool {
		return source.Covers(entry.Location, r.Sink.Path)
	}) {
		at.Fail("an earlier statement writes this file, and files are written last; use CREATE TABLE AS or CREATE VIEW")
	}
	table, err := b.Finder.Describe(entry)
	if err != nil {
		at.Fail("%v", err)
	}
	scan := &rel.Node{Operator: rel.Scan, At: at.Pos(), Table: table}
	for i, column := range table.Scan.Columns {
		scan.Columns = append(scan.Columns, &rel.Column{Name: string(column.Name), Type: table.Types[i]})
	}
	if table.Scan.Format != "csv" {
		return scan // each use loads just its own rows and columns
	}
	// Parsing the text costs more than sharing it does.
	if b.parsed[table] == nil {
		b.parsed[table] = scan
	}
	return b.parsed[table].Copy(b.parsed[table].Columns)
}

// read is read_csv or read_parquet.
func (b *Binder) read(call syntax.Node, format string, s *scope) *rel.Node {
	entry, args := source.Entry{Format: format}, call.List("args")
	text := func(arg syntax.Node) string {
		value, ok := b.expr(arg, s).Value.(string)
		if !ok {
			arg.Fail("expected a text in quotes")
		}
		return value
	}
	if len(args) == 0 {
		call.Fail("read_%s needs a path", format)
	}
	entry.Location = text(args[0])
	for _, arg := range args[1:] {
		value := arg.Get("arg")
		switch name := arg.Text("name"); {
		case format == "csv" && name == "header":
			entry.Headless = b.condition(value, s, name).Value == false
		case format == "csv" && (name == "delimiter" || name == "delim" || name == "sep"):
			entry.Delimiter = delimiter(value, text(value))
		case format == "csv" && name == "nullstr":
			entry.Null = text(value)
		case name == "types":
			entry.Columns = columnTypes(text(value), value)
		default:
			arg.Fail("expected one of the options types, header, delimiter and nullstr, as in header => false")
		}
	}
	return b.scan(entry, call)
}

func delimiter(at syntax.Node, text string) string {
	if !source.IsDelimiter(text) {
		at.Fail("the delimiter must be a single one-byte character, and no quote or line break")
	}
	return text
}

// columnTypes reads a list such as 'zip text, price numeric(10,2)'.
func columnTypes(list string, at syntax.Node) (columns []catalog.DeclaredColumn) {
	const head = "CREATE TYPE t AS ("
	origin := at.Pos()
	origin.Col += 1 - len(head)
	for _, column := range syntax.Parse(head+list+")", origin)[0].List("coldeflist") {
		t := typeOf(column.Get("typeName"))
		name := t.Kind.String()
		if t.Kind == rel.Numeric && t.Scale != rel.AnyScale {
			name = fmt.Sprintf("numeric(38,%d)", t.Scale)
		}
		columns = append(columns, catalog.DeclaredColumn{Name: column.Text("colname"), Type: name})
	}
	return columns
}

func (b *Binder) tableCall(call syntax.Node, name string, s *scope) *rel.Node {
	defer located(call)
	own := b.functions[name]
	switch {
	case own != nil && own.columns != nil:
		return b.callOwnTable(own, call, s)
	case own != nil:
		return project(rel.Unit(call.Pos()), []*rel.Expr{b.callOwn(own, call, s)}, []string{name})
	case name == "read_csv" || name == "read_parquet":
		return b.read(call, strings.TrimPrefix(name, "read_"), s)
	}
	rows, t := builtin.TableFunction(name, b.exprs(call.List("args"), s)...)
	forbid(call, "FROM", rows)
	return rel.Unit(call.Pos()).Then(rel.Expand, []*rel.Column{{Name: name, Type: t}}, []*rel.Expr{rows})
}

func (b *Binder) join(n syntax.Node, l lateral) (*rel.Node, []field) {
	n.RefuseFields("join_using_alias", "an alias of USING")
	left, ours := b.fromItem(n.Get("larg"), l)
	right, theirs := b.fromItem(n.Get("rarg"), l.after(ours))
	at, kind := n.Get("rarg"), n.Text("jointype")
	checkDistinct(at, ours, theirs)
	fields := slices.Concat(ours, theirs)
	var test *rel.Expr
	if n.Has("quals") {
		test = b.condition(n.Get("quals"), l.outer.with(fields), "JOIN/ON")
		forbid(n.Get("quals"), "JOIN conditions", test)
	} else {
		fields, test = using(n, at, ours, theirs)
	}
	if (kind == "JOIN_RIGHT" || kind == "JOIN_FULL") && len(rel.Among(right.Free(), left.Output())) > 0 {
		at.Fail("the combining JOIN type must be INNER or LEFT for a LATERAL reference")
	}
	var joined *rel.Node
	switch {
	case kind == "JOIN_INNER":
		joined = innerJoin(left, right, test)
	case kind == "JOIN_LEFT" && callsOn(right, left) && test.Equal(rel.True):
		joined = right.With([]*rel.Node{left}, right.Exprs)
		joined.Count = 1
	case kind == "JOIN_LEFT":
		joined = left.Joined(rel.LeftJoin, right, test)
	case kind == "JOIN_RIGHT":
		joined = right.Joined(rel.LeftJoin, left, test)
	default:
		joined = left.Joined(rel.FullJoin, right, test)
	}
	return joined, aliased(fields, n.Get("alias"))
}

// using gives the fields and the test of a join that has USING, NATURAL or no condition.
func using(n, at syntax.Node, left, right []field) (fields []field, test *rel.Expr) {
	defer located(at)
	names := n.Names("usingClause")
	for _, f := range visible(left, "") {
		if n.Flag("isNatural") && len(named(visible(right, ""), f.name)) > 0 {
			names = append(names, f.name)
		}
	}
	test = rel.True
	for _, name := range names {
		ours, theirs := named(visible(left, ""), name), named(visible(right, ""), name)
		if len(ours) != 1 || len(theirs) != 1 {
			at.Fail("the column %q of USING must appear once in each table", name)
		}
		keys := builtin.Unify(ours[0].value(at), theirs[0].value(at))
		test = rel.All(test, builtin.Operator("=", ours[0].expr, theirs[0].expr))
		merged := map[string]*rel.Expr{"JOIN_RIGHT": keys[1],
			"JOIN_FULL": builtin.Coalesce(keys...)}[n.Text("jointype")]
		if merged == nil {
			merged = keys[0]
		}
		fields = append(fields, field{name: name, expr: merged})
	}
	for _, f := range slices.Concat(left, right) {
		f.merged = f.merged || slices.Contains(names, f.name)
		fields = append(fields, f)
	}
	return fields, test
}
