// Package source finds the table that a query names, and the SQL type of each of its columns.
// It reads headers, footers and a sample, and never holds a credential.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/sql/rel"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Entry says where a table is.
type Entry struct {
	// Format is one of ops.ScanFormats, or empty for what the extension says. Location and Table are as in ops.Scan.
	Format, Location string
	Table            []string
	Delimiter, Null  string
	Headless         bool
	// Columns override the types that are found. Where the table cannot be looked at, they are all its columns.
	Columns []catalog.DeclaredColumn
}

// Finder resolves the names of tables.
type Finder struct {
	// Folder is that of the query.
	Folder  string
	Entries map[string]Entry
	// Connect describes a table of PostgreSQL. It is nil where no connection may be opened.
	Connect func(variable string, table []string) (columns []catalog.DeclaredColumn, rows int64, err error)

	described map[string]*rel.Table
}

// Beside is the path of a table's file in the query's folder.
func (f *Finder) Beside(name, extension string) (string, error) {
	if strings.ContainsAny(name, `/\`) {
		return "", fmt.Errorf("the name %q has a slash; a path is read by read_csv or read_parquet", name)
	}
	return filepath.Join(f.Folder, name+extension), nil
}

// ErrNoTable is wrapped by the error for a name that nothing has.
var ErrNoTable = errors.New("does not exist")

// Locate finds the entry or the file that a bare name stands for.
func (f *Finder) Locate(name string) (Entry, error) {
	if entry, ok := f.Entries[name]; ok {
		return entry, nil
	}
	var found []Entry
	for _, extension := range []string{".parquet", ".csv"} {
		path, err := f.Beside(name, extension)
		if err != nil {
			return Entry{}, err
		}
		if _, err := os.Stat(path); err == nil {
			found = append(found, Entry{Location: path})
		}
	}
	if found == nil {
		return Entry{}, fmt.Errorf("relation %q %w: there is no %[1]s.parquet or %[1]s.csv beside the query, "+
			"and no entry under tables: in magicpush.yaml", name, ErrNoTable)
	}
	return found[0], nil
}

// Describe returns the table of an entry. Equal entries give one table.
func (f *Finder) Describe(entry Entry) (*rel.Table, error) {
	key := fmt.Sprintf("%#v", entry)
	if f.described[key] != nil {
		return f.described[key], nil
	}
	scan := &ops.Scan{Format: cmp.Or(entry.Format, FormatOf(entry.Location)), Location: entry.Location,
		Table: entry.Table}
	if scan.Format == "csv" {
		scan.CSV = ops.CSV{Delimiter: cmp.Or(entry.Delimiter, ","), Null: entry.Null, Header: !entry.Headless}
	}
	columns, err := f.columnsOf(scan, entry.Columns)
	if err != nil {
		return nil, err
	}
	if scan.Format == "csv" && entry.Delimiter == "" && len(columns) == 1 && strings.ContainsAny(columns[0].Name, ";\t") {
		return nil, withDelimiter(fmt.Errorf("%s has just one column", entry.Location), []string{columns[0].Name})
	}
	table := &rel.Table{Scan: scan}
	for _, column := range columns {
		t := rel.ParseType(column.Type)
		if scan.Format == "postgresql" && (column.Type == rel.UUID || strings.HasPrefix(column.Type, rel.Enum)) {
			t = rel.Type{Kind: rel.Text, Foreign: column.Type}
		} else if t.Kind == rel.Unknown {
			t.Foreign = column.Type
		}
		guessed := scan.Format == "csv" && !slices.ContainsFunc(entry.Columns, func(c catalog.DeclaredColumn) bool {
			return c.Name == column.Name
		})
		if slices.ContainsFunc(scan.Columns, func(c pipeline.Declared) bool { return string(c.Name) == column.Name }) ||
			!pipeline.Name(column.Name).IsText() {
			return nil, fmt.Errorf("%s has the column %q twice", entry.Location, column.Name)
		}
		table.Types = append(table.Types, t)
		scan.Columns = append(scan.Columns, pipeline.Declared{Name: pipeline.Name(column.Name), Type: t.Stored(),
			Required: column.Required, Guessed: guessed})
	}
	if len(columns) == 0 {
		return nil, fmt.Errorf("%s has no columns", entry.Location)
	}
	if f.described == nil {
		f.described = map[string]*rel.Table{}
	}
	f.described[key] = table
	return table, nil
}

// FormatOf is the format that a path's extension stands for, or "".
func FormatOf(path string) string {
	formats := map[string]string{".parquet": "parquet", ".csv": "csv"}
	return formats[filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))]
}

func (f *Finder) columnsOf(scan *ops.Scan, declared []catalog.DeclaredColumn) (columns []catalog.DeclaredColumn,
	err error) {
	switch files := Files(scan.Location); {
	case scan.Format == "postgresql" && f.Connect != nil:
		columns, scan.Rows, err = f.Connect(scan.Location, scan.Table)
	case catalog.IsURL(scan.Location):
		return nil, errors.New("a table must be a local file, and not a URL")
	case (files == nil || scan.Format == "postgresql") && declared != nil:
		return declared, nil
	case scan.Format == "postgresql":
		return nil, errors.New("the columns of a PostgreSQL table need a connection: " +
			"pass --connect, or list them in magicpush.yaml")
	case files == nil:
		return nil, fmt.Errorf("no file matches %s", scan.Location)
	case scan.Format == "sqlite":
		columns, scan.Rows, err = catalog.DeclaredSQLite(scan.Location, scan.Table[len(scan.Table)-1])
	case scan.Format == "csv":
		columns, scan.Rows, err = sampleCSV(files, scan.CSV)
	case scan.Format == "parquet":
		columns, scan.Rows, err = parquetColumns(files)
	default:
		return nil, fmt.Errorf("the format of %s is not known", scan.Location)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", scan.Reader().Path, err)
	}
	if scan.Format == "csv" && !scan.Header && len(declared) == len(columns) {
		return declared, nil
	}
	for _, column := range declared {
		i := slices.IndexFunc(columns, func(c catalog.DeclaredColumn) bool { return c.Name == column.Name })
		if i < 0 {
			return nil, fmt.Errorf("%s has no column %q", scan.Reader().Path, column.Name)
		}
		columns[i].Type, columns[i].Required = column.Type, column.Required || columns[i].Required
	}
	return columns, nil
}

// Files lists the files that a path or a glob stands for. As in a shell, a * passes over hidden ones.
func Files(pattern string) []string {
	if _, err := os.Stat(pattern); err == nil {
		return []string{pattern}
	}
	files, _ := filepath.Glob(pattern) // a malformed one matches nothing
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	if files = slices.DeleteFunc(files, func(path string) bool {
		return hidden(path) && !hidden(pattern)
	}); len(files) == 0 {
		return nil
	}
	return files
}

// parquetColumns lists the columns of the first file, in the types that hold those of all.
func parquetColumns(files []string) (columns []catalog.DeclaredColumn, total int64, err error) {
	for _, file := range files {
		own, rows, err := catalog.DeclaredParquet(file)
		if err != nil {
			return nil, 0, err
		}
		if total += rows; columns == nil {
			columns = own
		}
		byName := map[string]catalog.DeclaredColumn{}
		for _, column := range own {
			byName[column.Name] = column
		}
		for i, column := range columns {
			other, ok := byName[column.Name]
			a, b := rel.ParseType(column.Type), rel.ParseType(other.Type)
			switch {
			case !ok:
				return nil, 0, fmt.Errorf("%s has no column %q", file, column.Name)
			case a == b:
			case a.Kind == rel.Numeric && b.Kind == rel.Numeric:
				columns[i].Type = "numeric"
			case !a.Kind.IsNumber() || !b.Kind.IsNumber():
				return nil, 0, fmt.Errorf("the column %q has another type in %s", column.Name, file)
			case b.Kind > a.Kind:
				columns[i].Type = other.Type
			}
			columns[i].Required = column.Required && other.Required
		}
	}
	return columns, total, nil
}

// Covers reports whether a path or a glob stands for a file, which need not exist yet.
func Covers(pattern, path string) bool {
	if path == "" {
		return false
	}
	pattern, _ = filepath.Abs(pattern)
	path, _ = filepath.Abs(path)
	matches, _ := filepath.Match(pattern, path)
	return matches || pattern == path
}

// IsDelimiter reports whether a text can part the fields of a CSV file.
func IsDelimiter(text string) bool { return len(text) == 1 && !strings.Contains("\"\r\n", text) }
