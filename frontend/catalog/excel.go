package catalog

import (
	"errors"
	"fmt"
	"math"
	"strconv"
)

func describeExcel(source Source) (*Table, error) {
	o := optionsOf(source)
	l, values := readLayout(o, false), readSpelling(o)
	values.unknown = values.unknown || l.rowsUnknown
	wanted, given := o.take("sheet_name")
	if !given {
		wanted = int64(0)
	}
	_, named := wanted.(string)
	if _, positioned := count(wanted); !named && !positioned {
		o.refuse("sheet_name", wanted)
	}
	o.only("engine", "openpyxl")
	o.only("engine_kwargs")
	o.only("comment")
	if err := o.finish(); err != nil {
		return nil, err
	}
	file, err := openData(source.Path)
	if err != nil {
		return nil, err
	}
	defer file.release()
	book, err := openWorkbook(file)
	if err != nil {
		return nil, err
	}
	sheet, err := book.sample(wanted, l.skipFirst+len(l.skipSet)+l.header+1)
	if err != nil {
		return nil, err
	}
	return sheet.table(l, values)
}

// table pads every row to the widest, and keeps blank rows, as read_excel does.
func (s *sheetSample) table(l layout, values spelling) (*Table, error) {
	var rows [][]sheetCell
	for line, row := range s.rows {
		if !l.skips(line) {
			rows = append(rows, row)
		}
	}
	first := max(l.header, 0)
	if first >= len(rows) {
		return nil, errNoHeader
	}
	if (l.maxRows >= 0 || l.rowsUnknown) && len(rows[first]) < s.width {
		return nil, errors.New("some columns have no header, so nrows= decides whether they are loaded")
	}
	cells := make([]Column, s.width)
	if l.header >= 0 {
		for i, cell := range rows[first] {
			var err error
			if cells[i], err = cell.label(); err != nil && l.names == nil {
				return nil, fmt.Errorf("the header of column %d %w", i+1, err)
			}
		}
	}
	columns, err := l.columns(cells)
	if err != nil {
		return nil, err
	}
	rows = rows[l.header+1:]
	table := &Table{Columns: columns, Rows: int64(l.loaded(len(rows) + max(s.statedRows-len(s.rows), 0)))}
	if len(columns) != s.width {
		table.Irregular = fmt.Sprintf("names= lists %d names for %d columns", len(columns), s.width)
		return table, nil
	}
	if table.Irregular = misplacedNumber(columns); s.mayWiden {
		table.Irregular = "a column without a header may start below the sampled rows"
	}
	for i := range columns {
		var seen cellClass
		for _, row := range rows[:l.loaded(len(rows))] {
			var cell sheetCell
			if i < len(row) {
				cell = row[i]
			}
			seen |= cell.classify(columns[i].Name, &values)
		}
		columns[i].Kind = seen.kind()
		columns[i].FineTimes = holdsFineTimes(rows, i, func(cell sheetCell) string { return cell.text })
	}
	return table, nil
}

// sheetCell is a cell's text, and its class unless it is a string. The zero cell is empty.
type sheetCell struct {
	text  string
	class cellClass
}

// classify reads strings as CSV fields, since pandas converts a column of "1" and "2" too.
func (c sheetCell) classify(column string, values *spelling) cellClass {
	if c.class == 0 || values.unknown {
		return values.classify(column, c.text)
	}
	if c.class == nullCell {
		return nullCell
	}
	return c.class | foreignCell
}

func (c sheetCell) label() (Column, error) {
	if c.class == 0 {
		return Column{Name: c.text}, nil
	}
	number, err := strconv.ParseFloat(c.text, 64)
	if c.class != numberCell || err != nil || number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
		return Column{}, errors.New("is neither text nor a whole number")
	}
	return numbered(int64(number)), nil
}
