package python

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// cellTexts returns the source of each code cell after the edits.
func (d *Document) cellTexts(edits []Edit) (texts []string, err error) {
	if edits, err = d.sorted(edits); err != nil {
		return nil, err
	}
	for _, cell := range d.Cells {
		count := 0
		for ; count < len(edits) && edits[count].Span.Start <= cell.End; count++ {
			// An edit of a cell's last line may take in the "\n" that Text has after the cell.
			if edits[count].Span.End > cell.End+1 {
				return nil, d.editError(edits[count], "runs from one cell into the next")
			}
		}
		texts, edits = append(texts, d.splice(cell.Span, edits[:count])), edits[count:]
	}
	if len(edits) > 0 {
		return nil, d.editError(edits[0], "lies in no code cell")
	}
	return texts, nil
}

func (d *Document) editedNotebook(edits []Edit) (*Document, error) {
	texts, err := d.cellTexts(edits)
	if err != nil {
		return nil, err
	}
	edited := &Document{Name: d.Name, Notebook: true, Text: strings.Join(texts, "\n")}
	edited.Module = &Module{Span: Span{0, len(edited.Text)}}
	start := 0
	for i, text := range texts {
		edited.Cells = append(edited.Cells, Cell{Span: Span{start, start + len(text)}, Number: d.Cells[i].Number})
		start += len(text) + len("\n")
	}
	return edited, edited.parseCells()
}

// JSONEdits turns edits of a notebook's Text into edits of its file, in order. Each replaces a cell's "source".
func (d *Document) JSONEdits(edits []Edit) (patches []Edit, err error) {
	texts, err := d.cellTexts(edits)
	for i, text := range texts {
		if cell := &d.Cells[i]; text != d.Slice(cell.Span) {
			patches = append(patches, Edit{cell.source, cell.sourceJSON(d.data, text, d.stringStyle())})
		}
	}
	return patches, err
}

func patched(data []byte, patches []Edit) []byte {
	var parts [][]byte
	copied := 0
	for _, patch := range patches {
		parts, copied = append(parts, data[copied:patch.Span.Start], []byte(patch.Text)), patch.Span.End
	}
	return bytes.Join(append(parts, data[copied:]), nil)
}

// sourceJSON spells text as the cell's "source". Lines that the cell had keep their old escapes.
func (c *Cell) sourceJSON(data []byte, text string, style jsonStringStyle) string {
	known := c.escapedLines(data)
	var lines []string
	for line := range strings.Lines(text) {
		escaped, ok := known[line]
		if !ok {
			escaped = style.escape(line)
		}
		lines = append(lines, escaped)
	}
	if data[c.source.Start] == '"' {
		return `"` + strings.Join(lines, "") + `"`
	}
	if len(lines) == 0 {
		return "[]"
	}
	layout := c.listLayout(data)
	return "[" + layout.first + `"` + strings.Join(lines, `"`+layout.between+`"`) + `"` + layout.last + "]"
}

var escapedLine = regexp.MustCompile(`(?:[^\\]|\\[^n])*(?:\\n|$)`)

// escapedLines maps each line of the cell to its spelling in the file, without quotes.
func (c *Cell) escapedLines(data []byte) map[string]string {
	lines := map[string]string{}
	for _, chunk := range c.chunks {
		for _, escaped := range escapedLine.FindAll(data[chunk.inFile.Start+1:chunk.inFile.End-1], -1) {
			lines[gjson.Parse(`"`+string(escaped)+`"`).Str] = string(escaped)
		}
	}
	return lines
}

// listLayout is the text before, between and after the items of a JSON list.
type listLayout struct{ first, between, last string }

const jsonBlanks = " \t\r\n"

func leadingBlanks(data []byte) string {
	return string(data[:len(data)-len(bytes.TrimLeft(data, jsonBlanks))])
}

func trailingBlanks(data []byte) string { return string(data[len(bytes.TrimRight(data, jsonBlanks)):]) }

// listLayout copies the cell's own layout, and takes what a short list cannot show from its key.
func (c *Cell) listLayout(data []byte) listLayout {
	inside := data[c.source.Start+1 : c.source.End-1]
	layout := listLayout{first: leadingBlanks(inside), last: trailingBlanks(inside)}
	if len(layout.first) == len(inside) {
		layout = emptyListLayout(data[:c.source.Start])
	}
	layout.between = "," + layout.first
	if layout.first == "" {
		layout.between += trailingBlanks(data[:c.source.Start])
	}
	if len(c.chunks) > 1 {
		gap := data[c.chunks[0].inFile.End:c.chunks[1].inFile.Start]
		layout.between = leadingBlanks(gap) + "," + trailingBlanks(gap)
	}
	return layout
}

// emptyListLayout indents items one level past the key, which is three levels deep.
func emptyListLayout(before []byte) listLayout {
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	indent := leadingBlanks(before[lineStart:])
	if lineStart == 0 || !bytes.HasPrefix(before[lineStart+len(indent):], []byte(`"source"`)) {
		return listLayout{}
	}
	newline := "\n"
	if bytes.HasSuffix(before[:lineStart], []byte("\r\n")) {
		newline = "\r\n"
	}
	return listLayout{first: newline + indent + indent[:len(indent)/3], last: newline + indent}
}

// jsonStringStyle says which optional escapes the program that wrote a notebook uses.
type jsonStringStyle struct{ ascii, html bool }

func stringStyleOf(data []byte) jsonStringStyle {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	return jsonStringStyle{
		ascii: IsASCII(data) && escapesNonASCII(data),
		html:  bytes.Contains(data, []byte(`\u003e`)) && !bytes.ContainsAny(data, "<>&"),
	}
}

// escapesNonASCII looks through valid JSON for an escape of U+0080 or above.
func escapesNonASCII(data []byte) bool {
	for {
		_, escape, found := bytes.Cut(data, []byte(`\`))
		if !found || escape[0] == 'u' && string(escape[1:4]) >= "008" {
			return found
		}
		data = escape[1:]
	}
}

// escape spells text as a JSON string without its quotes.
func (s jsonStringStyle) escape(text string) string {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(s.html)
	_ = encoder.Encode(text) // neither a string nor a Builder can fail
	for _, r := range encoded.String()[1 : encoded.Len()-len("\"\n")] {
		if r < utf8.RuneSelf || !s.ascii {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
