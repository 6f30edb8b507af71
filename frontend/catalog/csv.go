package catalog

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"magicpush/pipeline"
)

// The second size serves very wide rows and long preambles.
var excerptSizes = []int64{128 << 10, 8 << 20}

// csvCall is a read_csv call whose options are all modelled.
type csvCall struct {
	layout
	dialect
	spelling
	packing
	dropsBadLines bool
	// chunked is set when the script gets each chunk by itself, and blockwise when pandas joins them.
	chunked, blockwise bool
}

func readCSVCall(source Source) (*csvCall, error) {
	o := optionsOf(source)
	if footer := o.left["skipfooter"]; holdsUnknown(footer) && o.left["engine"] != "python" {
		o.refuse("skipfooter", footer) // it chooses the engine
	}
	call := &csvCall{layout: readLayout(o, true), spelling: readSpelling(o), packing: readPacking(o, source.Path)}
	call.dialect = readDialect(o, call.footer > 0)
	badLines := o.optional("on_bad_lines")
	call.dropsBadLines = badLines != nil && badLines != "error"
	chunkSize, iterator := o.optional("chunksize"), o.optional("iterator")
	call.chunked = chunkSize != nil || iterator != nil && iterator != false
	call.blockwise = o.optional("low_memory") != false && call.engine == cEngine
	call.unknown = call.unknown || call.rowsUnknown || call.quotingTypes || holdsUnknown(badLines)
	if call.engine == arrowEngine {
		for _, name := range []string{"header", "names", "skiprows", "comment", "escapechar", "quoting", "skipinitialspace", "skip_blank_lines"} {
			if value, given := source.Options[name]; given && (name != "header" || value != int64(0)) {
				return nil, fmt.Errorf(`%s= is not supported with engine="pyarrow"`, name)
			}
		}
		for _, name := range []string{"decimal", "na_values", "keep_default_na", "true_values", "false_values"} {
			_, given := source.Options[name]
			call.unknown = call.unknown || given
		}
	}
	return call, o.finish()
}

func describeCSV(source Source) (*Table, error) {
	call, err := readCSVCall(source)
	if err != nil {
		return nil, err
	}
	file, err := openData(source.Path)
	if err != nil {
		return nil, err
	}
	defer file.release()
	for _, size := range excerptSizes {
		start, err := call.excerpt(file, size)
		if err != nil {
			return nil, err
		}
		sample, err := call.sample(start)
		if err != nil {
			return nil, err
		}
		if start.whole || len(sample.rows) >= call.decidingRows() {
			return call.table(sample)
		}
	}
	return nil, errors.New("the first rows do not end within 8 MB")
}

// decidingRows is how many data rows pandas looks at to tell the columns from an index.
func (c *csvCall) decidingRows() int {
	if c.engine == pythonEngine {
		return 2
	}
	return 1
}

// csvSample is the header and the first data rows.
type csvSample struct {
	header    []string
	hasHeader bool
	rows      [][]string
	// whole is set when no rows follow, and erratic when those that follow cannot be told.
	whole, erratic bool
	estimatedRows  int
}

func (c *csvCall) sample(start excerpt) (csvSample, error) {
	s := scanner{dialect: c.dialect, skips: c.skips, nulls: c.nulls, text: start.text}
	var sample csvSample
	dataStart, dataEnd := 0, 0
	for position := 0; len(sample.rows) < sampleRows; position++ {
		row, err := s.next()
		if s.atEnd() && !start.whole {
			break // the excerpt may have cut this row
		}
		if sample.whole = errors.Is(err, io.EOF); sample.whole {
			break
		}
		if sample.erratic = err != nil; sample.erratic {
			if len(sample.rows) < c.decidingRows() {
				return sample, fmt.Errorf("line %d: %w", s.line, err)
			}
			break
		}
		if position == c.header {
			sample.header, sample.hasHeader, dataStart = row, true, s.at
		} else if position > c.header {
			sample.rows, dataEnd = append(sample.rows, row), s.at
		}
	}
	if preamble := start.text[:dataStart]; !c.encoding.Exact(preamble) || strings.ContainsRune(preamble, 0) {
		return sample, errors.New("the header is not text in the call's encoding")
	}
	sample.estimatedRows = len(sample.rows)
	if !sample.whole && dataEnd > dataStart {
		dataBytes := float64(len(start.text))/start.share - float64(dataStart)
		sample.estimatedRows = int(dataBytes / float64(dataEnd-dataStart) * float64(len(sample.rows)))
	}
	return sample, nil
}

func (c *csvCall) table(sample csvSample) (*Table, error) {
	first := sample.header
	switch {
	case c.header >= 0 && !sample.hasHeader, c.header < 0 && c.names == nil && len(sample.rows) == 0:
		return nil, errNoHeader
	case c.header < 0 && len(sample.rows) > 0:
		first = sample.rows[0]
	}
	cells := make([]Column, len(first))
	for i, field := range first {
		cells[i].Name = field
	}
	columns, err := c.columns(cells)
	if err != nil {
		return nil, err
	}
	if c.engine == arrowEngine && !slices.Equal(columns, cells) {
		return nil, errors.New(`with engine="pyarrow", blank and repeated names vary with the pandas version`)
	}
	if rows := sample.rows; c.engine == pythonEngine && len(rows) > 1 && len(rows[1]) == len(rows[0])+len(columns) {
		return nil, errors.New("the second row is so long that pandas takes the first for the names of an index")
	}
	table := &Table{Columns: columns, Rows: int64(c.loaded(sample.estimatedRows))}
	rows := sample.rows[:c.loaded(len(sample.rows))]
	tooLong := func(row []string) bool { return len(row) > len(columns) }
	switch {
	case len(sample.rows) > 0 && tooLong(sample.rows[0]):
		table.Irregular = fmt.Sprintf("the first row has %d fields for %d names", len(sample.rows[0]), len(columns))
		table.Index = make([]Column, len(sample.rows[0])-len(columns))
		return table, nil
	case c.names != nil && len(first) != len(columns):
		table.Irregular = fmt.Sprintf("names= lists %d names for %d fields", len(columns), len(first))
		return table, nil
	case slices.ContainsFunc(rows, tooLong) && !c.dropsBadLines:
		table.Irregular = "some rows have more fields than there are names"
	case c.engine != cEngine && len(sample.rows) > 0 && len(sample.rows[0]) < len(columns):
		table.Irregular = "the first row has fewer fields than there are names"
	default:
		table.Irregular = misplacedNumber(columns)
	}
	if !sample.erratic && !slices.ContainsFunc(rows, tooLong) {
		for i := range columns {
			columns[i].Kind = c.kind(columns[i].Name, i, rows, sample.whole)
			columns[i].FineTimes = columns[i].Kind == pipeline.Text && holdsFineTimes(rows, i, func(cell string) string { return cell })
		}
	}
	return table, nil
}

func (c *csvCall) kind(name string, position int, rows [][]string, whole bool) pipeline.Kind {
	var seen cellClass
	for _, row := range rows {
		cell := ""
		if position < len(row) {
			cell = row[position]
		} else if c.engine != cEngine {
			return pipeline.Unknown // it is padded with None, which no option turns into text
		}
		class := c.classify(name, cell)
		if c.engine == arrowEngine && class == textCell && allDigits(withoutSign(strings.TrimSpace(cell) + "0")[:1]) {
			class = doubtfulCell // pyarrow finds dates, times and hexadecimal ints
		}
		seen |= class
	}
	kind := seen.kind()
	// Each chunk or block infers alone, so one without a word would hold numbers.
	mixed := kind == pipeline.Text && seen&^nullCell != textCell
	if c.chunked && kind != pipeline.Number || c.blockwise && !whole && mixed {
		return pipeline.Unknown
	}
	return kind
}
