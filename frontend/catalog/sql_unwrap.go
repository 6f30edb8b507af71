package catalog

import (
	"regexp"
	"slices"
	"strings"
)

const quotedName = `"(?:[^"]|"")*"`

var (
	quotedNames = regexp.MustCompile(quotedName)
	// wrapper is what a rewrite puts around a query: SQLPrefix, and the text of pycode.SQLSuffix.
	wrapper = regexp.MustCompile(`(?s)^` + regexp.QuoteMeta(SQLPrefix) + `(.*)` + regexp.QuoteMeta(SQLInfix) +
		`(\*|` + quotedName + `(?:, ` + quotedName + `)*) FROM loaded( WHERE .*)?$`)
)

// Unwrap returns the call as it was before a rewrite wrapped its query, and the columns that the wrapper
// selects, which are nil for all. What is known of that call then describes this one, even without the data.
func (s Source) Unwrap() (inner Source, selected []string, wrapped bool) {
	if s.Format == PostgreSQL {
		query, list, wrapped := unwrapPostgres(s.Query)
		if wrapped {
			s.Query = BareQuery(query)
		}
		return s, namesInList(list), wrapped
	}
	parts := wrapper.FindStringSubmatch(s.Query)
	if parts == nil || hasAny(sqlWords(parts[3]), "SELECT", "VALUES", "GROUP", "HAVING", ";") {
		return s, nil, false
	}
	s.Query = parts[1]
	return s, namesInList(parts[2]), true
}

func namesInList(list string) (names []string) {
	for _, quoted := range quotedNames.FindAllString(list, -1) {
		names = append(names, strings.ReplaceAll(quoted[1:len(quoted)-1], `""`, `"`))
	}
	return names
}

// Select returns a copy with the named columns, or with all for nil. It is nil if one is missing.
func (t *Table) Select(names []string) *Table {
	selected := t.Clone()
	if t == nil || names == nil {
		return selected
	}
	selected.Columns = nil
	for _, name := range names {
		at := slices.IndexFunc(t.Columns, func(column Column) bool { return column.Name == name })
		if at < 0 {
			return nil
		}
		selected.Columns = append(selected.Columns, t.Columns[at])
	}
	return selected
}

// Clone returns a copy that shares no column, or nil for nil. An empty list becomes nil.
func (t *Table) Clone() *Table {
	if t == nil {
		return nil
	}
	copied := *t
	copied.Columns, copied.Index = slices.Concat(t.Columns), slices.Concat(t.Index)
	return &copied
}
