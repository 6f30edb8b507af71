package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// sampleRows bounds the rows from which kinds are guessed.
const sampleRows = 1000

// layout says where the names and the data are in a CSV file or a sheet.
type layout struct {
	// header is the position of the names among the rows that are not skipped, or -1.
	header    int
	names     []Column
	skipFirst int
	skipSet   map[int]bool
	// maxRows is nrows, or -1.
	maxRows int
	footer  int
	// rowsUnknown is set when nrows or skipfooter is only known at run time.
	rowsUnknown bool
}

// readLayout takes the options that CSV and Excel share. Given names, only CSV assumes no header row.
func readLayout(o *options, namesReplaceHeader bool) layout {
	l := layout{names: givenNames(o), maxRows: -1}
	header, given := o.take("header")
	if rows, ok := header.([]any); ok && len(rows) == 1 && l.names == nil {
		header = rows[0]
	}
	if row, ok := count(header); ok {
		l.header = row
	} else if !given || header == "infer" && namesReplaceHeader {
		if l.names != nil && namesReplaceHeader {
			l.header = -1
		}
	} else if header == nil {
		l.header = -1
	} else {
		o.refuse("header", header)
	}
	l.readSkipped(o)
	for name, target := range map[string]*int{"nrows": &l.maxRows, "skipfooter": &l.footer} {
		value := o.optional(name)
		if rows, ok := count(value); ok {
			*target = rows
		} else if value != nil {
			l.rowsUnknown = true
		}
	}
	return l
}

func count(value any) (int, bool) {
	number, ok := value.(int64)
	return int(min(number, 1<<30)), ok && number >= 0
}

func (l *layout) readSkipped(o *options) {
	value := o.optional("skiprows")
	if rows, ok := value.([]any); ok {
		l.skipSet = make(map[int]bool, len(rows))
		for _, item := range rows {
			row, ok := count(item)
			if !ok {
				o.refuse("skiprows", value)
			}
			l.skipSet[row] = true
		}
	} else if first, ok := count(value); ok {
		l.skipFirst = first
	} else if value != nil {
		o.refuse("skiprows", value)
	}
}

func (l *layout) skips(line int) bool { return line < l.skipFirst || l.skipSet[line] }

func givenNames(o *options) []Column {
	value := o.optional("names")
	if value == nil {
		return nil
	}
	items, _ := value.([]any)
	var names []Column
	for _, item := range items {
		switch item := item.(type) {
		case string:
			names = append(names, Column{Name: item})
		case int64:
			names = append(names, numbered(item))
		}
	}
	if len(names) == 0 || len(names) != len(items) || repeatedName(names) != nil {
		o.refuse("names", value)
	}
	return names
}

func numbered(label int64) Column {
	return Column{Name: strconv.FormatInt(label, 10), Numbered: true}
}

func repeatedName(columns []Column) error {
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		if seen[column.Name] {
			return fmt.Errorf("two columns are named %q", column.Name)
		}
		seen[column.Name] = true
	}
	return nil
}

var errNoHeader = errors.New("the file ends before the row that names its columns")

// columns names the columns of a table whose header row, or else first row, has the given cells.
func (l *layout) columns(cells []Column) ([]Column, error) {
	switch {
	case l.names != nil:
		return slices.Clone(l.names), nil
	case len(cells) == 0:
		return nil, errors.New("the row that names the columns is blank")
	case l.header < 0:
		columns := make([]Column, len(cells))
		for i := range columns {
			columns[i] = numbered(int64(i))
		}
		return columns, nil
	}
	columns := distinctLabels(cells)
	return columns, repeatedName(columns)
}

// misplacedNumber says why usecols cannot list these labels, if one is an int that is not its position.
func misplacedNumber(columns []Column) string {
	allNumbered := !slices.ContainsFunc(columns, func(column Column) bool { return !column.Numbered })
	for i, column := range columns {
		if column.Numbered && (!allNumbered || column.Name != strconv.Itoa(i)) {
			return "usecols= would take the label " + column.Name + " for a position"
		}
	}
	return ""
}

// distinctLabels renames blanks and repeats as pandas does. A repeat takes the first suffix that no
// other label has, and written labels choose before blank ones: a, a, a.1 gives a, a.2, a.1.
func distinctLabels(cells []Column) []Column {
	labels := slices.Clone(cells)
	var written, blank []int
	taken := make(map[Column]bool, len(labels))
	for i := range labels {
		if labels[i].Name == "" {
			labels[i].Name = "Unnamed: " + strconv.Itoa(i)
			blank = append(blank, i)
		} else {
			written = append(written, i)
		}
		taken[labels[i]] = true
	}
	nextSuffix := make(map[Column]int, len(labels))
	for _, i := range append(written, blank...) {
		label := labels[i]
		suffix := nextSuffix[label]
		for ; suffix > 0; suffix++ {
			labels[i] = Column{Name: label.Name + "." + strconv.Itoa(suffix)}
			if !taken[labels[i]] {
				break
			}
		}
		taken[labels[i]] = true
		nextSuffix[label] = suffix + 1
	}
	return labels
}

// loaded returns how many of the first data rows pandas is sure to load.
func (l *layout) loaded(rows int) int {
	rows = max(rows-l.footer, 0)
	if l.maxRows >= 0 {
		rows = min(rows, l.maxRows)
	}
	return rows
}

// OnlyMisplacesNumbers reports whether all that is irregular is such a label.
func (t *Table) OnlyMisplacesNumbers() bool {
	return t.Irregular != "" && t.Irregular == misplacedNumber(t.Columns)
}
