package source

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"magicpush/frontend/catalog"
	"magicpush/pipeline/ops"
)

// The first rows of the first files decide the types of a table. A later row that does not fit is an error as the
// query runs.
const sampledRows, sampledFiles, rowsOfOthers = 20_000, 50, 1000

// Such as 007, +4712345678 and 2E3 are codes, and stay text. Programs write an exponent with a sign or after a point.
var decimal = regexp.MustCompile(`^-?(0|[1-9]\d*)([eE][-+]\d+)?$|^-?((0|[1-9]\d*)\.\d*|\.\d+)([eE][-+]?\d+)?$|` +
	`^-?(inf|Infinity)$|^(nan|NaN)$`)

// guess is a type that a column of text may have.
type guess struct {
	name string
	fits func(cell string) bool
}

var guesses = []guess{
	{"int8", func(cell string) bool {
		number, err := strconv.ParseInt(cell, 10, 64)
		return err == nil && strconv.FormatInt(number, 10) == cell
	}},
	{"float8", func(cell string) bool {
		// A double would lose digits of a long id.
		return decimal.MatchString(cell) && (len(cell) <= 18 || strings.ContainsAny(cell, ".eE"))
	}},
	{"bool", func(cell string) bool {
		return cell == "t" || cell == "f" || strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false")
	}},
	{"date", func(cell string) bool { return isTime(cell, time.DateOnly) }},
	{"timestamp", func(cell string) bool {
		return len(cell) <= len("2006-01-02 15:04:05.000000") &&
			isTime(strings.Replace(cell, "T", " ", 1), time.DateTime, time.DateOnly, "2006-01-02 15:04")
	}},
}

func isTime(cell string, layouts ...string) bool {
	return slices.ContainsFunc(layouts, func(layout string) bool {
		_, err := time.Parse(layout, cell)
		return err == nil && len(cell) >= len(layout)
	})
}

// sample holds the types that each column may still have. They are nil until it has a value.
type sample struct {
	layout ops.CSV
	names  []string
	left   map[string][]guess
}

// sampleCSV finds the columns of some files from their first rows, and guesses the rows of all.
func sampleCSV(files []string, layout ops.CSV) (columns []catalog.DeclaredColumn, rows int64, err error) {
	var size int64
	for _, path := range files {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil, 0, errors.New("it is not a regular file")
		}
		size += info.Size()
	}
	if strings.HasSuffix(files[0], ".gz") {
		size *= 4
	}
	s := &sample{layout: layout, left: map[string][]guess{}}
	rows, read, err := s.add(files[0], sampledRows)
	if err != nil {
		return nil, 0, err
	}
	for _, path := range files[1:min(len(files), sampledFiles)] {
		if _, _, err := s.add(path, rowsOfOthers); err != nil {
			return nil, 0, fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, name := range s.names {
		best := append(s.left[name], guess{name: "text"})[0]
		columns = append(columns, catalog.DeclaredColumn{Name: name, Type: best.name})
	}
	return columns, rows * size / max(read, 1), nil
}

// add looks at the first rows of a file, and returns how many rows and bytes those are.
func (s *sample) add(path string, limit int64) (rows, read int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = file.Close() }()
	content, err := textOf(file)
	if err != nil {
		return 0, 0, err
	}
	reader := csv.NewReader(content)
	reader.Comma, reader.LazyQuotes, reader.ReuseRecord = []rune(s.layout.Delimiter)[0], true, true
	var names []string
	for ; rows < limit; rows++ {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, 0, withDelimiter(err, names)
		}
		for i, cell := range record {
			if rows == 0 {
				names = append(names, fmt.Sprint("column", i+1))
			}
			if rows == 0 && s.layout.Header {
				names[i] = cmp.Or(cell, names[i])
				continue
			}
			if trimmed := strings.TrimSpace(cell); cell != s.layout.Null && trimmed != "" {
				left := s.left[names[i]]
				if left == nil {
					left = slices.Clone(guesses)
				}
				s.left[names[i]] = slices.DeleteFunc(left, func(g guess) bool { return !g.fits(trimmed) })
			}
		}
	}
	if s.names == nil {
		s.names = names
	}
	return rows, reader.InputOffset(), nil
}

// withDelimiter adds the likely cause to an error.
func withDelimiter(err error, header []string) error {
	if len(header) == 1 {
		if at := strings.IndexAny(header[0], ";\t|,"); at >= 0 {
			return fmt.Errorf("%w; the fields seem to be parted by %q, so give that as the delimiter",
				err, header[0][at])
		}
	}
	return err
}

// textOf is the content of a file as package csv takes it.
func textOf(file *os.File) (content io.Reader, err error) {
	if content = file; strings.HasSuffix(file.Name(), ".gz") {
		if content, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	buffered := bufio.NewReaderSize(content, 1<<16)
	peeked, _ := buffered.Peek(buffered.Size()) // a file may be shorter
	start := string(peeked)
	if strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff") {
		return nil, errors.New("the file is in UTF-16; save it as UTF-8")
	}
	if strings.HasPrefix(start, "\uFEFF") {
		_, _ = buffered.Discard(3) // they have been read
	}
	if strings.Count(start, "\r") > 2*strings.Count(start, "\n") {
		return lineFeeds{buffered}, nil
	}
	return buffered, nil
}

// lineFeeds reads a CR as a line break.
type lineFeeds struct{ io.Reader }

func (r lineFeeds) Read(data []byte) (int, error) {
	count, err := r.Reader.Read(data)
	for i, letter := range data[:count] {
		if letter == '\r' {
			data[i] = '\n'
		}
	}
	return count, err
}
