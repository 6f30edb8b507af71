package bind

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/syntax"
)

// field is a column under the names by which a query knows it.
type field struct {
	table, name string
	expr        *rel.Expr
	// merged hides it from a bare name and from *, as USING does to the keys of both sides.
	merged bool
}

// scope is what names mean in one part of a query.
type scope struct {
	outer  *scope
	fields []field
	// tables are those of WITH, and a function's parameters that are tables.
	tables  map[string]*rel.Node
	windows map[string]syntax.Node
	// aggregates is set once the query is found to call one.
	aggregates bool
	// arguments are those of the function whose body this is, for $1.
	arguments []*rel.Expr
}

func (s *scope) with(fields []field) *scope { return &scope{outer: s, fields: fields} }

func (s *scope) table(name string) *rel.Node {
	for ; s != nil; s = s.outer {
		if table := s.tables[name]; table != nil {
			return table
		}
	}
	return nil
}

func fieldsOf(table string, columns []*rel.Column) []field {
	return rel.Map(columns, func(c *rel.Column) field { return field{table: table, name: c.Name, expr: rel.Ref(c)} })
}

// visible lists the fields of a table or, with no name, those that a bare name can mean.
func visible(fields []field, table string) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		return table == "" && f.merged || table != "" && f.table != table
	})
}

func named(fields []field, name string) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.name != name })
}

// qualified splits a reference into its table, which may be empty, and its column, which is empty for *.
func qualified(ref syntax.Node) (table, name string) {
	names := ref.Names("fields")
	if len(names) > 2 {
		ref.Refuse("a name of more than two parts")
	}
	return strings.Join(names[:len(names)-1], ""), names[len(names)-1]
}

// column resolves a reference in the innermost query that has it.
func (s *scope) column(ref syntax.Node) *rel.Expr {
	table, name := qualified(ref)
	if name == "" {
		ref.Refuse("a whole row as a value")
	}
	hint, known := "", table == ""
	for level := s; level != nil; level = level.outer {
		fields := visible(level.fields, table)
		switch found := named(fields, name); {
		case len(found) > 1:
			ref.Fail("column reference %q is ambiguous", name)
		case len(found) == 1:
			return found[0].value(ref)
		}
		if i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.name, name) }); i >= 0 {
			hint = `; a name keeps its capitals only in double quotes, as in "` + fields[i].name + `"`
		}
		if table != "" && len(fields) > 0 {
			known = true
			break
		}
	}
	if !known {
		ref.Fail("missing FROM-clause entry for table %q", table)
	}
	ref.Fail("column %q does not exist%s", name, hint)
	return nil
}

func (f field) value(at syntax.Node) *rel.Expr {
	if f.expr.Op == rel.Reference && f.expr.Type.Kind == rel.Unknown {
		at.Fail("%s", unsupported(f.name, f.expr.Type))
	}
	return f.expr
}

func unsupported(column string, t rel.Type) string {
	if t.Foreign == "" {
		return fmt.Sprintf("the column %q has a type that is not supported", column)
	}
	return fmt.Sprintf("the column %q has the type %s, which is not supported", column, t.Foreign)
}

// aliased gives fields the names of an alias, if there is one.
func aliased(fields []field, alias syntax.Node) []field {
	if !alias.Has("aliasname") {
		return fields
	}
	fields = visible(fields, "")
	names := alias.Names("colnames")
	if len(names) > len(fields) {
		alias.Fail("table %q has %d columns available but %d columns specified", alias.Text("aliasname"), len(fields),
			len(names))
	}
	for i := range fields {
		if fields[i].table = alias.Text("aliasname"); i < len(names) {
			fields[i].name = names[i]
		}
	}
	return fields
}

// renamed is a query whose first columns have other names.
func renamed(query *rel.Node, names []string, at syntax.Node) *rel.Node {
	if len(names) > len(query.Output()) {
		at.Fail("%d names are given for %d columns", len(names), len(query.Output()))
	}
	query = query.Copy(query.Output())
	for i, name := range names {
		query.Columns[i].Name = name
	}
	return query
}
