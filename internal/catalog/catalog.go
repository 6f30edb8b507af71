// Package catalog finds the column names and kinds of data files, as pandas would load them.
//
// It reads headers, footers and a bounded sample, never a whole file, and never a URL.
package catalog

import (
	"errors"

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
)

// Source is one reader call: a file and the options that decide its columns.
type Source struct {
	Format Format
	// Path is a local file, a Parquet folder or a URL, as the script spells it.
	Path string
	// Query is the SELECT statement, for SQLite.
	Query string
	// Options holds the call's other keyword arguments by their pandas names. A value is nil,
	// bool, int64, float64, string, []any, map[string]any or Unknown. The front end applies usecols,
	// columns, index_col, dtype, converters, parse_dates and dtype_backend itself, and leaves them out.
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
	// Zone is the time zone of a Time column.
	Zone string
	// Element is the kind of a Category's values.
	Element pipeline.Kind
	// Required is set when the schema rules out nulls.
	Required bool
	// Drifts is set when a null among the loaded rows would change the dtype, or the type of
	// nested values: ints turn float and bools turn object.
	Drifts bool
	// Partition marks a hive partition key.
	Partition bool
}

// Table is what a reader call loads.
type Table struct {
	// Columns are in file order.
	Columns []Column
	// Index lists the stored index levels. It is empty for no index or a range index.
	Index []Column
	// Rows is a rough count for the cost model, or 0 when unknown.
	Rows int64
	// Irregular says why usecols would misread this file, such as rows with more fields than the
	// header has names. It is empty for an ordinary file.
	Irregular string
	// Strict is set when SQLite enforces the declared types of all columns.
	Strict bool
}

// ErrMissing reports a source that is not on this machine. Any other error is an unreadable file.
var ErrMissing = errors.New("the data file is not here")
