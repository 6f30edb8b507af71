package python

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Indent is the space that starts the line of an offset.
func (d *Document) Indent(offset int) string {
	line := d.Slice(d.Line(offset))
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// StartsLine reports whether nothing but indentation comes before a statement on its line.
func (d *Document) StartsLine(stmt Stmt) bool {
	start := stmt.Range().Start
	return d.Line(start).Start+len(d.Indent(start)) == start
}

// StandsAlone reports whether a statement has its lines to itself.
func (d *Document) StandsAlone(stmt Stmt) bool {
	end := stmt.Range().End
	rest := strings.TrimSpace(d.Text[end:d.Line(end).End])
	return d.StartsLine(stmt) && (rest == "" || rest[0] == '#') && !d.ContinuesLine(stmt)
}

// ContinuesLine reports whether the line above a statement ends in a backslash.
func (d *Document) ContinuesLine(stmt Stmt) bool {
	return strings.HasSuffix(strings.TrimRight(d.Text[:d.Line(stmt.Range().Start).Start], "\r\n"), `\`)
}

// Mentions reports whether a name stands anywhere in the text.
func (d *Document) Mentions(name string) bool {
	inWord := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }
	for from := 0; from < len(d.Text); from++ {
		at := strings.Index(d.Text[from:], name)
		if at < 0 {
			break
		}
		from += at
		if !inWord(utf8.DecodeLastRuneInString(d.Text[:from])) &&
			!inWord(utf8.DecodeRuneInString(d.Text[from+len(name):])) {
			return true
		}
	}
	return false
}

// WithoutLayout drops from code all that a formatter may change.
func WithoutLayout(code string) string {
	kept, inComment := make([]byte, 0, len(code)), false
	for _, b := range []byte(code) {
		switch b {
		case '#', '\n':
			inComment = b == '#'
		case ' ', '\t', '\r', '\f', '"', '\'', '(', ')', ',':
		default:
			if !inComment {
				kept = append(kept, b)
			}
		}
	}
	return string(kept)
}
