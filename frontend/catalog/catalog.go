// Package catalog finds the column names and kinds of data files, as pandas would load them.
//
// It reads headers, footers and a bounded sample, never a whole file, and never a URL.
// A name is exact or the answer is an error; a kind in doubt is Unknown.
package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"magicpush/pipeline"
)

// Format is a kind of data source.
type Format string

// The formats that the catalog reads.
const (
	CSV     Format = "csv"
	Parquet Format = "parquet"
	Feather Format = "feather"
	Excel   Format = "excel"
	SQLite  Format = "sqlite"
	// Pickle marks a plain frame, whose columns stay unknown.
	Pickle Format = "pickle"
	// PostgreSQL is described by magicpush.yaml alone. The Path of such a source is the script.
	PostgreSQL Format = "postgresql"
)

// Source is one reader call: a file and the options that decide its columns.
type Source struct {
	Format Format
	// Path is a local file, a Parquet folder or a URL, as the script spells it.
	Path string
	// Query is the SELECT statement, for a database.
	Query string
	// Opener is set for PostgreSQL.
	Opener Opener
	// Options holds the call's other keyword arguments by their pandas names. A value is nil,
	// bool, int64, float64, string, []any, map[string]any or Unknown. The front end applies usecols,
	// columns, index_col, dtype, converters, parse_dates and dtype_backend itself, and leaves them out,
	// but for the dtype_backend="pyarrow" of a Parquet file.
	Options map[string]any
}

// Unknown stands for an argument whose value is only known when the script runs.
type Unknown struct{}

// Column is one column of a source.
type Column struct {
	// Name is as pandas shows it: "a.1" for a repeat, "Unnamed: 0" for a blank.
	Name string
	// Numbered is set when the label is the int that Name spells, as with header=None.
	Numbered bool
	Kind     pipeline.Kind
	// Dtype is what pandas loads, where the file's schema decides it: "int64", "uint8", "float32",
	// "bool", "Int64", "boolean", "string", "category", "datetime64[us]", "int64[pyarrow]", and
	// "str" for plain text. It is empty for a kind that comes from a sample.
	Dtype string
	// Type is PostgreSQL's name of the column's type.
	Type string
	// Zone is the time zone of a Time column.
	Zone string
	// FineTimes marks sampled text that holds times with a UTC offset or with more than six decimals.
	FineTimes bool
	// Element is the kind of a Category's values.
	Element pipeline.Kind
	// Required is set when the schema rules out nulls.
	Required bool
	// Drifts is set when a null among the loaded rows would change the dtype, or the type of
	// nested values: ints turn float and bools turn object. Kind and Dtype then describe a load
	// without nulls. It is never set for a kind that comes from a sample.
	Drifts bool
	// Partition marks a hive partition key.
	Partition bool
	// Field is the name under which an index level is stored, where that is not Name, such as
	// "__index_level_0__". Feather keeps a level only if columns= lists it under its stored name.
	Field string
}

// Table is what a reader call loads.
type Table struct {
	// ArrowDtypes has the dtypes that are known of a Parquet file's columns under dtype_backend="pyarrow".
	ArrowDtypes map[string]string
	// Columns are in file order.
	Columns []Column
	// Index lists the stored index levels. It is empty for no index or a range index.
	// An unnamed level has an empty Name. So has the index that pandas makes of the first fields
	// of CSV rows that are longer than the header, unless the call has index_col or usecols.
	Index []Column
	// RangeName is the name of a stored range index, which reset_index gives to its new column.
	RangeName string
	// Rows is a rough count for the cost model, or 0 when unknown.
	Rows int64
	// Irregular says why usecols would misread this file, such as rows with more fields than the
	// header has names. It is empty for an ordinary file.
	Irregular string
	// Unfilterable says why filters= would raise on this file or keep other rows. It is empty for an ordinary file.
	Unfilterable string
	// Strict is set when SQLite enforces the declared types of all columns.
	Strict bool
	// Plain is set when PostgreSQL only scans, joins and sorts, so that another plan gives the same rows.
	Plain bool
}

// ErrMissing reports a source that is not on this machine. Any other error is an unreadable file.
var ErrMissing = errors.New("the data file is not here")

var describers = map[Format]func(Source) (*Table, error){
	CSV:     describeCSV,
	Parquet: describeParquet,
	Feather: describeFeather,
	Excel:   describeExcel,
	SQLite:  describeSQLite,
}

// Known reports whether the catalog reads the format.
func (f Format) Known() bool { return describers[f] != nil || f == PostgreSQL || f == Pickle }

// IsSQL reports whether the format is a database.
func (f Format) IsSQL() bool { return f == SQLite || f == PostgreSQL }

// IsURL reports whether pandas would fetch the path instead of opening it.
func IsURL(path string) bool { return strings.Contains(path, "://") }

// Describe returns what the reader call would load. An error's text names the cause, but not the file.
func Describe(source Source) (table *Table, err error) {
	if !source.Format.Known() {
		return nil, fmt.Errorf("%q is not a known format", source.Format)
	}
	if IsURL(source.Path) || describers[source.Format] == nil {
		return nil, ErrMissing
	}
	// The binary decoders follow offsets that the file supplies.
	defer func() {
		if cause := recover(); cause != nil {
			table, err = nil, fmt.Errorf("the file is damaged: %v", cause)
		}
	}()
	_, err = os.Stat(source.Path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, ErrMissing
	}
	return describers[source.Format](source)
}

// dataFile is an open regular file.
type dataFile struct {
	*os.File
	size int64
}

// openData looks before it opens, since opening a pipe blocks and reading it steals the script's input.
func openData(path string) (*dataFile, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &dataFile{file, info.Size()}, nil
}

func (f *dataFile) release() { _ = f.Close() }

const maxMetadataBytes = 256 << 20

// section reads bytes whose place the file itself states.
func (f *dataFile) section(offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > maxMetadataBytes || length > f.size-offset {
		return nil, errors.New("the file is damaged or cut short")
	}
	data := make([]byte, length)
	_, err := f.ReadAt(data, offset)
	return data, err
}
