package catalog

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
)

const (
	// XML is slow to parse, so a sheet's sample is smaller than a CSV file's.
	sheetSampleRows = 200
	maxSheetBytes   = 2 << 20
	maxPartBytes    = 32 << 20
	maxSheetRows    = 1 << 20
	maxSheetColumns = 1 << 14
	maxSampleCells  = 4 << 20
)

// workbook reads an xlsx file as openpyxl does, which two libraries were seen not to. The row stream of
// excelize 2.11 has no cell types, so the label 2024 is "2024". xlsxreader 1.2.8 takes a duration or a time
// of day for a date and an error for text, and counts chart sheets.
type workbook struct {
	archive *zip.Reader
	// sheets leaves out chart sheets, which sheet_name does not count.
	sheets      []worksheet
	stringsPart string
	strings     *sharedStrings
	// styleClasses says what a number turns into under each cell style.
	styleClasses []cellClass
}

type worksheet struct{ name, part string }

func openWorkbook(file *dataFile) (*workbook, error) {
	archive, err := zip.NewReader(file, file.size)
	if err != nil {
		return nil, errors.New("it is not an xlsx workbook")
	}
	book := &workbook{archive: archive}
	var contents struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			Link string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		Items []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := errors.Join(book.decode("xl/workbook.xml", &contents), book.decode("xl/_rels/workbook.xml.rels", &links)); err != nil {
		return nil, errors.New("it is not an xlsx workbook, or it is damaged")
	}
	sheetParts := map[string]string{}
	for _, link := range links.Items {
		part, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		if role := path.Base(link.Type); role == "sharedStrings" {
			book.stringsPart = part
		} else if role != "chartsheet" {
			sheetParts[link.ID] = part
		}
	}
	for _, sheet := range contents.Sheets {
		if part := sheetParts[sheet.Link]; part != "" {
			book.sheets = append(book.sheets, worksheet{sheet.Name, part})
		}
	}
	return book, book.readStyles()
}

// stream needs no closing: a zip entry holds only memory.
func (b *workbook) stream(part string) (*xml.Decoder, error) {
	entry, err := b.archive.Open(part)
	if err != nil {
		return nil, err
	}
	return xml.NewDecoder(io.LimitReader(entry, maxPartBytes)), nil
}

func (b *workbook) decode(part string, into any) error {
	decoder, err := b.stream(part)
	if err != nil {
		return err
	}
	return decoder.Decode(into)
}

// nextElement returns io.EOF after the last element.
func nextElement(decoder *xml.Decoder) (xml.StartElement, error) {
	for {
		token, err := decoder.Token()
		if element, ok := token.(xml.StartElement); ok || err != nil {
			return element, err
		}
	}
}

func (b *workbook) readStyles() error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := b.decode("xl/styles.xml", &styles); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the workbook's styles are damaged: %w", err)
	}
	// Of the built-in formats, 14 to 22 show dates and times of day, and 45 to 47 show minutes.
	classes := map[int]cellClass{45: doubtfulCell, 46: doubtfulCell, 47: doubtfulCell}
	for id := 14; id <= 22; id++ {
		classes[id] = timeCell
	}
	elapsed := regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	literal := regexp.MustCompile(`".*?"|\[[^\]]*\]|[_\\].`)
	for _, format := range styles.Formats {
		code, _, _ := strings.Cut(format.Code, ";")
		switch {
		case elapsed.MatchString(code):
			classes[format.ID] = doubtfulCell
		case strings.ContainsAny(literal.ReplaceAllString(code, ""), "dmhysDMHYS"):
			classes[format.ID] = timeCell
		default:
			classes[format.ID] = numberCell
		}
	}
	for _, style := range styles.Cells {
		b.styleClasses = append(b.styleClasses, classes[style.Format])
	}
	return nil
}

// richText leaves out phonetic hints.
type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return t.Plain + strings.Join(t.Runs, "") }

type xmlRow struct {
	Number int       `xml:"r,attr"`
	Cells  []xmlCell `xml:"c"`
}

type xmlCell struct {
	Reference string   `xml:"r,attr"`
	Type      string   `xml:"t,attr"`
	Style     int      `xml:"s,attr"`
	Value     string   `xml:"v"`
	Inline    richText `xml:"is"`
}

// sheetSample is the top of a sheet, from cell A1, without trailing empty cells and rows.
type sheetSample struct {
	rows  [][]sheetCell
	width int
	// statedRows is the sheet's own claim, which counts rows that are only styled.
	statedRows int
	mayWiden   bool
}

func (b *workbook) sample(wanted any, preambleRows int) (*sheetSample, error) {
	for position, sheet := range b.sheets {
		if wanted == sheet.name || wanted == int64(position) {
			sample, err := b.readSheet(sheet.part, preambleRows+sheetSampleRows)
			if err != nil {
				return nil, fmt.Errorf("sheet %q cannot be read: %w", sheet.name, err)
			}
			return sample, nil
		}
	}
	return nil, fmt.Errorf("the workbook has no sheet %s", spell(wanted))
}

// readSheet goes on past enough rows while the sheet states that it is wider than they are.
func (b *workbook) readSheet(part string, enough int) (*sheetSample, error) {
	decoder, err := b.stream(part)
	if err != nil {
		return nil, err
	}
	sample := &sheetSample{}
	statedWidth, line := -1, 0
	for {
		sample.mayWiden = sample.width != statedWidth
		if len(sample.rows) >= enough && !sample.mayWiden || decoder.InputOffset() > maxSheetBytes {
			return sample, nil
		}
		element, err := nextElement(decoder)
		if errors.Is(err, io.EOF) {
			sample.mayWiden, sample.statedRows = false, 0
			return sample, nil
		} else if err != nil {
			return nil, err
		}
		switch element.Name.Local {
		case "dimension":
			for _, attribute := range element.Attr {
				_, corner, _ := strings.Cut(attribute.Value, ":")
				statedWidth, sample.statedRows = cellPosition(corner)
			}
		case "row":
			row := xmlRow{Number: line + 1}
			if err := decoder.DecodeElement(&row, &element); err != nil {
				return nil, err
			}
			if row.Number <= line || row.Number > maxSheetRows {
				return nil, errors.New("its rows are out of order")
			}
			line = row.Number
			cells, err := b.cells(row)
			if err != nil {
				return nil, err
			}
			if len(cells) > 0 {
				sample.rows = append(append(sample.rows, make([][]sheetCell, line-1-len(sample.rows))...), cells)
				sample.width = max(sample.width, len(cells))
			}
			if sample.width*len(sample.rows) > maxSampleCells {
				return nil, errors.New("its cells are spread too far to sample")
			}
		}
	}
}

// cellPosition reads "B3" as column 2, row 3.
func cellPosition(reference string) (column, row int) {
	letters := strings.TrimRight(reference, "0123456789")
	for _, letter := range strings.ToUpper(letters) {
		column = min(column*26+int(letter-'A')+1, maxSheetColumns+1)
	}
	row, _ = strconv.Atoi(reference[len(letters):])
	return column, row
}

func (b *workbook) cells(row xmlRow) ([]sheetCell, error) {
	var cells []sheetCell
	column := 0
	for _, raw := range row.Cells {
		if column++; raw.Reference != "" {
			column, _ = cellPosition(raw.Reference)
		}
		if column <= len(cells) || column > maxSheetColumns {
			return nil, errors.New("its cells are out of order")
		}
		cell, err := b.cell(raw)
		if err != nil {
			return nil, err
		}
		if cell != (sheetCell{}) {
			cells = append(append(cells, make([]sheetCell, column-1-len(cells))...), cell)
		}
	}
	return cells, nil
}

func (b *workbook) cell(raw xmlCell) (sheetCell, error) {
	switch {
	case raw.Type == "inlineStr":
		return sheetCell{text: raw.Inline.String()}, nil
	case raw.Value == "" || raw.Type == "str":
		return sheetCell{text: raw.Value}, nil
	case raw.Type == "s":
		text, err := b.sharedString(raw.Value)
		return sheetCell{text: text}, err
	case raw.Type == "b":
		return sheetCell{raw.Value, boolCell}, nil
	case raw.Type == "e":
		return sheetCell{raw.Value, nullCell}, nil
	}
	class := numberCell
	if 0 <= raw.Style && raw.Style < len(b.styleClasses) && b.styleClasses[raw.Style] != 0 {
		class = b.styleClasses[raw.Style]
	}
	// Below one day a date is a time of day, and past the year 2262 it does not fit nanoseconds.
	number, err := strconv.ParseFloat(raw.Value, 64)
	if err != nil || number >= 1<<63 || number <= -1<<63 || class == timeCell && (number < 1 || number > 130_000) {
		class = doubtfulCell
	}
	return sheetCell{raw.Value, class}, nil
}
