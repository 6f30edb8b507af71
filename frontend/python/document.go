package python

import (
	"cmp"
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Document is a parsed script or notebook. It is safe for concurrent use.
type Document struct {
	Name string
	// Text is what spans index: UTF-8 without a byte order mark, with the file's own line ends.
	// For a notebook it is the code cells, with one "\n" between each and the next.
	Text     string
	Module   *Module
	Notebook bool
	// Cells lists a notebook's code cells in order.
	Cells    []Cell
	Comments []Span

	data     []byte
	encoding encoding
	// stringStyle takes a pass over a whole notebook.
	stringStyle func() jsonStringStyle

	indexLines sync.Once
	lineStarts []int
}

// Parse reads a notebook if name ends in .ipynb, and a script otherwise. Any error is a
// *SyntaxError. The Document keeps data, so the caller must not change it afterwards.
func Parse(name string, data []byte) (*Document, error) {
	d := &Document{Name: name, Notebook: strings.HasSuffix(name, ".ipynb"), Module: &Module{}, data: data}
	parse := d.parseScript
	if d.Notebook {
		parse = d.parseNotebook
	}
	if err := parse(); err != nil {
		return nil, err
	}
	d.Module.Span = Span{0, len(d.Text)}
	return d, nil
}

func (d *Document) parseScript() error {
	if len(d.data) > MaxCodeBytes {
		return tooLarge(d.Name, "the script", MaxCodeBytes)
	}
	if err := d.decodeScript(); err != nil {
		return err
	}
	failed := try(func() {
		p := newParser(&lexer{text: d.Text})
		d.Module.Body, d.Comments = p.file(), p.comments
	})
	if failed != nil {
		return d.syntaxError(failed.offset, failed.message)
	}
	return nil
}

// Position is a place as an editor shows it. All fields count from 1, and Col counts characters.
// Cell is 0 in a script; in a notebook it counts cells of every type, and Line restarts in each.
type Position struct {
	Cell, Line, Col int
	// File is empty unless the place is in another file than the one under discussion.
	File string
}

func (p Position) String() string {
	if p.Cell == 0 {
		return fmt.Sprintf("%d:%d", p.Line, p.Col)
	}
	return fmt.Sprintf("cell %d:%d:%d", p.Cell, p.Line, p.Col)
}

// Position locates an offset into Text.
func (d *Document) Position(offset int) Position {
	offset = d.clamp(offset)
	line := d.lineIndex(offset)
	position := Position{Line: line + 1, Col: utf8.RuneCountInString(d.Text[d.lineStarts[line]:offset]) + 1}
	if cell := d.CellAt(offset); cell != nil {
		position.Cell = cell.Number
		position.Line -= d.lineIndex(cell.Start)
	}
	return position
}

// Offset is the inverse of Position, by bisection.
func (d *Document) Offset(at Position) int {
	low, high := 0, len(d.Text)
	for low < high {
		middle := (low + high) / 2
		for middle > low && !utf8.RuneStart(d.Text[middle]) {
			middle--
		}
		if p := d.Position(middle); cmp.Or(p.Cell-at.Cell, p.Line-at.Line, p.Col-at.Col) < 0 {
			_, size := utf8.DecodeRuneInString(d.Text[middle:])
			low = middle + size
		} else {
			high = middle
		}
	}
	return low
}

// Slice returns the text of a span.
func (d *Document) Slice(s Span) string { return d.Text[s.Start:s.End] }

// Line returns the line that holds offset, without its line end.
func (d *Document) Line(offset int) Span {
	line := d.lineIndex(d.clamp(offset))
	return Span{d.lineStarts[line], lineEnd(d.Text, d.lineStarts[line])}
}

// Newline returns the end of the line that holds offset. For the last line of a script or a cell,
// which has none, it returns that of the line before, or else "\n".
func (d *Document) Newline(offset int) string {
	within := Span{0, len(d.Text)}
	if cell := d.CellAt(offset); cell != nil {
		within = cell.Span
	}
	line := d.Line(offset)
	if line.End == within.End {
		if line.Start == within.Start {
			return "\n"
		}
		line = d.Line(line.Start - 1)
	}
	return newlineAt(d.Text, line.End)
}

// FileLine returns the line of the file that holds offset. In a notebook that is a line of the JSON.
func (d *Document) FileLine(offset int) int {
	if cell := d.CellAt(offset); cell != nil {
		return cell.fileLine(d.data, offset)
	}
	return d.lineIndex(d.clamp(offset)) + 1
}

// CellAt returns the code cell that holds or ends at offset, or nil if there are no cells.
func (d *Document) CellAt(offset int) *Cell {
	if len(d.Cells) == 0 {
		return nil
	}
	return &d.Cells[sort.Search(len(d.Cells)-1, func(i int) bool { return offset <= d.Cells[i].End })]
}

func (d *Document) clamp(offset int) int { return max(0, min(offset, len(d.Text))) }

// lineIndex counts from 0. The index is built on first need, since most files get no finding.
func (d *Document) lineIndex(offset int) int {
	d.indexLines.Do(func() {
		d.lineStarts = []int{0}
		for end := lineEnd(d.Text, 0); end < len(d.Text); {
			start := end + len(newlineAt(d.Text, end))
			d.lineStarts = append(d.lineStarts, start)
			end = lineEnd(d.Text, start)
		}
	})
	return sort.SearchInts(d.lineStarts, offset+1) - 1
}

// lineEnd returns the offset of the first line end at or after offset, or the length of text.
func lineEnd(text string, offset int) int {
	for offset < len(text) && text[offset] != '\n' && text[offset] != '\r' {
		offset++
	}
	return offset
}

// newlineAt returns the line end that starts at offset, or "".
func newlineAt(text string, offset int) string {
	switch rest := text[offset:]; {
	case strings.HasPrefix(rest, "\n"):
		return "\n"
	case strings.HasPrefix(rest, "\r\n"):
		return "\r\n"
	case strings.HasPrefix(rest, "\r"):
		return "\r"
	}
	return ""
}

// nextLine returns the start of the line after the one that holds offset, or the length of text.
func nextLine(text string, offset int) int {
	end := lineEnd(text, offset)
	return end + len(newlineAt(text, end))
}
