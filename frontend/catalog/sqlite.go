package catalog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"modernc.org/sqlite"
)

const (
	sqliteMagic        = "SQLite format 3\x00"
	sqliteJournalByte  = 18
	sqliteWriteAheadID = 2
)

// describeSQLite prepares the query and never runs it.
func describeSQLite(source Source) (*Table, error) {
	if err := optionsOf(source).finish(); err != nil {
		return nil, err
	}
	words := sqlWords(source.Query)
	if !isOneSelect(words) {
		return nil, errors.New("the query is not a single SELECT statement")
	}
	address, err := readOnlyAddress(source.Path)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }()
	results, err := resultColumns(db, source.Query)
	if err != nil {
		return nil, fmt.Errorf("SQLite cannot prepare the query: %w", err)
	}
	if words, err = withViews(db, words); err != nil {
		return nil, err
	}
	// SQLite reports the types of one arm of a compound only.
	compound := hasAny(words, "UNION", "INTERSECT", "EXCEPT")
	// Outer joins, subqueries and aggregates can all put a null in a NOT NULL column.
	padded := hasAny(words, "LEFT", "RIGHT", "FULL", "HAVING") || slices.Contains(words[1:], "SELECT") ||
		slices.ContainsFunc(results, func(result sqlite.ColumnInfo) bool { return result.TableName == "" })

	table := &Table{Strict: true}
	counted := map[string]bool{"": true}
	for _, result := range results {
		var column Column
		var origin declaration
		if !compound && result.TableName != "" {
			if origin, err = declarationOf(db, result); err != nil {
				return nil, err
			}
			if column = affinityColumn(origin.typeName); column.Kind.Numeric() && !origin.strict && holdsText(db, result) {
				column = Column{}
			}
		}
		column.Name, column.Required = result.Name, origin.notNull && !padded
		column.Drifts = !column.Required && column.Dtype != "str" && column.Dtype != "float64"
		table.Columns = append(table.Columns, column)
		table.Strict = table.Strict && origin.strict && column.Dtype != ""
		if origin.hasRowID && !counted[result.TableName] {
			counted[result.TableName] = true
			table.Rows = max(table.Rows, lastRowID(db, result.TableName))
		}
	}
	switch table.Irregular = repeatedSQLName(table.Columns); {
	case table.Irregular != "":
	case compound:
		table.Irregular = "a WITH would convert the values of each SELECT to the types of the first"
	case !keepsNamesWrapped(db, source.Query, results):
		table.Irregular = "the query would fail, or name its columns otherwise, inside a WITH"
	}
	return table, nil
}

// A wrapped query stands between SQLPrefix and SQLInfix, which a select list follows. The WITH and the OFFSET keep
// SQLite from picking another index, which would reorder the rows. MATERIALIZED would need version 3.35.
const (
	SQLMark   = "WITH loaded AS "
	SQLPrefix = SQLMark + "(SELECT * FROM (\n"
	SQLInfix  = "\n) LIMIT -1 OFFSET 0) SELECT "
)

// keepsNamesWrapped tries the wrapper. It names a column as the query spells it, and hides a table called loaded.
func keepsNamesWrapped(db *sql.DB, query string, results []sqlite.ColumnInfo) bool {
	wrapped, err := resultColumns(db, SQLPrefix+strings.TrimRight(query, "; \t\r\n")+SQLInfix+"* FROM loaded")
	return err == nil && slices.EqualFunc(results, wrapped, func(a, b sqlite.ColumnInfo) bool { return a.Name == b.Name })
}

// readOnlyAddress opens the database so that no file appears or changes. Even with mode=ro, SQLite
// would create the two side files of a write-ahead database, or write to its shared memory.
func readOnlyAddress(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	file, err := openData(path)
	if err != nil {
		return "", err
	}
	defer file.release()
	header, err := file.section(0, sqliteJournalByte+1)
	if err != nil || !strings.HasPrefix(string(header), sqliteMagic) {
		return "", errors.New("it is not a SQLite database")
	}
	parameters := "mode=ro"
	if log, err := os.Stat(path + "-wal"); err == nil && log.Size() > 0 {
		parameters += "&readonly_shm=1"
	} else if header[sqliteJournalByte] == sqliteWriteAheadID {
		parameters += "&immutable=1"
	}
	return "file:" + url.PathEscape(filepath.ToSlash(path)) + "?" + parameters, nil
}

func resultColumns(db *sql.DB, query string) (results []sqlite.ColumnInfo, err error) {
	connection, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	defer func() { _ = connection.Close() }()
	err = connection.Raw(func(driver any) error {
		results, err = driver.(interface {
			ColumnInfo(string) ([]sqlite.ColumnInfo, error)
		}).ColumnInfo(query)
		return err
	})
	return results, err
}

// withViews appends the words of every view that the query may name, directly or through another.
func withViews(db *sql.DB, words []string) ([]string, error) {
	rows, err := db.Query("SELECT name, sql FROM sqlite_schema WHERE type = 'view'")
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	views := map[string]string{}
	for rows.Next() {
		var name, definition string
		if err := rows.Scan(&name, &definition); err != nil {
			return nil, err
		}
		views[strings.ToUpper(name)] = definition
	}
	for i := 0; i < len(words); i++ {
		name := strings.TrimPrefix(words[i], quotedMark)
		words = append(words, sqlWords(views[name])...)
		delete(views, name)
	}
	return words, rows.Err()
}

// declaration is what CREATE TABLE says of a column.
type declaration struct {
	typeName                  string
	notNull, strict, hasRowID bool
}

// An INTEGER PRIMARY KEY is the one primary key that needs no index, and the one that is never null.
const declarationQuery = `
SELECT c.type,
       c."notnull" OR c.pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk'),
       t.strict AND NOT c.hidden,
       NOT t.wr
FROM pragma_table_list(?1) AS t, pragma_table_xinfo(?1) AS c
WHERE t.type = 'table' AND c.name = ?2`

func declarationOf(db *sql.DB, result sqlite.ColumnInfo) (declaration, error) {
	var d declaration
	err := db.QueryRow(declarationQuery, result.TableName, result.OriginName).Scan(&d.typeName, &d.notNull, &d.strict, &d.hasRowID)
	if errors.Is(err, sql.ErrNoRows) {
		return d, nil // a virtual table or a bare rowid
	}
	return d, err
}

// affinityColumn follows SQLite's rules. NUMERIC, DATE and the like may hold ints, floats or text.
func affinityColumn(declared string) Column {
	declared = strings.ToUpper(declared)
	mentions := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	switch {
	case mentions("POINT", "INTERVAL"): // int affinity by accident of spelling
	case mentions("INT"):
		return intColumn(64, true)
	case mentions("CHAR", "CLOB", "TEXT"):
		return textColumn
	case mentions("REAL", "FLOA", "DOUB") && !mentions("BLOB"):
		return floatColumn(64)
	}
	return Column{}
}

// sampledSQLRows is how many rows of a table are held to its declared types.
const sampledSQLRows = 10000

// holdsText reports whether the first rows of a column have text, as the import of a CSV leaves for empty fields.
func holdsText(db *sql.DB, result sqlite.ColumnInfo) (found bool) {
	sample := fmt.Sprintf("SELECT %s AS cell FROM %s LIMIT %d", quotedSQLName(result.OriginName), quotedSQLName(result.TableName), sampledSQLRows)
	err := db.QueryRow("SELECT EXISTS (SELECT 1 FROM (" + sample + ") WHERE typeof(cell) IN ('text', 'blob'))").Scan(&found)
	return found || err != nil
}

func quotedSQLName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// lastRowID stands in for a count, which would read the whole table. Failure leaves the count unknown.
func lastRowID(db *sql.DB, table string) int64 {
	var rows int64
	_ = db.QueryRow("SELECT max(_rowid_) FROM " + quotedSQLName(table)).Scan(&rows)
	return rows
}

// repeatedSQLName ignores case, as an outer SELECT would.
func repeatedSQLName(columns []Column) string {
	folded := make([]Column, len(columns))
	for i, column := range columns {
		folded[i].Name = strings.ToLower(column.Name)
	}
	if err := repeatedName(folded); err != nil {
		return err.Error()
	}
	return ""
}
