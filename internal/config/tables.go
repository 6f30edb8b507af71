package config

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"magicpush/frontend/catalog"
	"magicpush/frontend/sql/rel"
	"magicpush/frontend/sql/source"
)

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// tables reads the tables that a SQL query can name.
func (p *parser) tables(mapping *yaml.Node) map[string]source.Entry {
	entries := map[string]source.Entry{}
	p.pairs(mapping, func(name, value *yaml.Node) { entries[name.Value] = p.tableEntry(name, value) })
	return entries
}

func (p *parser) tableEntry(name, node *yaml.Node) (entry source.Entry) {
	var path, database, variable, table string
	header := true
	if resolved(node).Kind == yaml.ScalarNode {
		path = p.text(node)
	} else {
		p.fields(node, handlers{
			"path": p.textInto(&path), "sqlite": p.textInto(&database), "postgresql": p.textInto(&variable),
			"table": p.textInto(&table), "format": p.textInto(&entry.Format), "header": p.flagInto(&header),
			"delimiter": p.textInto(&entry.Delimiter), "null": p.textInto(&entry.Null),
			"columns": func(columns *yaml.Node) { entry.Columns = p.sqlColumns(columns) },
		})
	}
	entry.Headless, table = !header, cmp.Or(table, name.Value)
	// These mistakes are put at the table's name, since the line of a URL that is shown may hold a password.
	at := &yaml.Node{Line: name.Line}
	switch given := strings.TrimPrefix(variable, "$"); {
	case len(path+database+variable) != max(len(path), len(database), len(variable)) || path+database+variable == "":
		p.fail(at, "a table needs one of path, sqlite and postgresql")
	case catalog.IsURL(path + database), variable != "" && (given == variable || !variableName.MatchString(given)):
		if p.err == nil { // without the line itself
			p.err = fmt.Errorf("%s:%d: a URL may hold a credential: put that of PostgreSQL in an environment "+
				"variable, and write $NAME", p.path, name.Line)
		}
	case entry.Delimiter != "" && !source.IsDelimiter(entry.Delimiter):
		p.fail(at, "the delimiter must be one character")
	case variable != "":
		entry.Format, entry.Location, entry.Table = "postgresql", given, strings.SplitN(table, ".", 2)
	case database != "":
		entry.Format, entry.Location, entry.Table = "sqlite", resolvedPath(p.path, database), []string{table}
	case entry.Format != "" && entry.Format != "csv" && entry.Format != "parquet":
		p.fail(at, "the format of a file is csv or parquet")
	default:
		entry.Location = resolvedPath(p.path, path)
	}
	return entry
}

func (p *parser) sqlColumns(mapping *yaml.Node) (columns []catalog.DeclaredColumn) {
	p.pairs(mapping, func(name, value *yaml.Node) {
		column := catalog.DeclaredColumn{Name: name.Value}
		column.Type, column.Required = strings.CutSuffix(strings.ToLower(p.text(value)), " not null")
		if rel.ParseType(column.Type).Kind == rel.Unknown {
			p.fail(value, "expected a SQL type, such as bigint, numeric(12,2), float8, text, boolean or date")
		}
		columns = append(columns, column)
	})
	return columns
}
