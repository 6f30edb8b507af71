// Package sql reads a file of SQL statements as one plan, with PostgreSQL's grammar and meaning.
// docs/sql.md lists what it takes. It runs nothing, and leaves pushdown to the search.
package sql

import (
	"path/filepath"
	"strings"

	"magicpush/frontend/sql/bind"
	"magicpush/frontend/sql/joins"
	"magicpush/frontend/sql/lower"
	"magicpush/frontend/sql/source"
	"magicpush/frontend/sql/subquery"
	"magicpush/frontend/sql/syntax"
	"magicpush/pipeline"
)

// IsQuery tells a file of SQL by its name.
func IsQuery(path string) bool { return strings.EqualFold(filepath.Ext(path), ".sql") }

// Read returns the plan of a file. Any error is a *syntax.Error.
func Read(path string, data []byte, finder *source.Finder) (plan *pipeline.Plan, err error) {
	defer syntax.Catch(path, &err)
	results := bind.Statements(syntax.ParseFile(data), finder)
	subquery.Remove(results)
	joins.Order(results)
	return lower.Plan(results), nil
}
