package catalog

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

const byteOrderMark = "\ufeff"

var (
	errOpenQuote      = errors.New("a quoted field is never closed")
	errCarriageReturn = errors.New("a line ends in a lone carriage return where pandas versions disagree on the next one")
	errSkippedQuote   = errors.New("a skipped line has a quote that runs past its end")
)

// scanner splits text into the rows that pandas sees. Where pandas is erratic, it gives an error.
type scanner struct {
	dialect
	skips func(line int) bool
	nulls []string
	text  string
	at    int
	// line counts as skiprows does: blank and comment lines count, line breaks within quotes do not.
	line int
	// afterReturn is set when the last line ended in a lone "\r", and dropped when it gave no row.
	afterReturn, dropped bool
}

// next returns the next row, or io.EOF.
func (s *scanner) next() ([]string, error) {
	if s.at == 0 && s.engine != pythonEngine && strings.HasPrefix(s.text, byteOrderMark) {
		s.at = len(byteOrderMark)
	}
	read := s.cRow
	if s.engine != cEngine {
		read = s.pythonRow
	}
	for !s.atEnd() {
		row, kept, err := read()
		s.dropped = !kept
		s.endLine()
		if kept || err != nil {
			return row, err
		}
	}
	return nil, io.EOF
}

func (s *scanner) atEnd() bool { return s.at >= len(s.text) }

// sees reports whether the next byte is a character that is in use.
func (s *scanner) sees(c byte) bool { return c != 0 && !s.atEnd() && s.text[s.at] == c }

func (s *scanner) atLineEnd() bool {
	if s.terminator != 0 {
		return s.atEnd() || s.sees(s.terminator)
	}
	return s.atEnd() || s.sees('\n') || s.sees('\r')
}

func (s *scanner) atBlank() bool { return s.sees(' ') || s.sees('\t') }

func (s *scanner) atDelimiter() bool { return s.sees(s.delimiter) || s.blanks && s.atBlank() }

func (s *scanner) atComment() bool { return s.engine == cEngine && s.sees(s.comment) }

func (s *scanner) restOfLine() string {
	start := s.at
	for !s.atLineEnd() {
		s.at++
	}
	return s.text[start:s.at]
}

func (s *scanner) endLine() {
	s.restOfLine()
	s.afterReturn = s.terminator == 0 && s.sees('\r')
	s.at = min(s.at+1, len(s.text))
	if s.afterReturn && s.sees('\n') {
		s.at++
		s.afterReturn = false
	}
	s.line++
}

// cRow reads one line as the C engine does.
func (s *scanner) cRow() (row []string, kept bool, err error) {
	skipped := s.skips(s.line)
	if s.afterReturn && (s.atDelimiter() && (s.dropped || skipped || s.blanks) || s.atBlank() && !s.atDelimiter()) {
		return nil, false, errCarriageReturn
	}
	if skipped {
		return nil, false, s.passSkippedLine()
	}
	if s.atComment() {
		return nil, false, nil
	}
	start := s.at
	for s.atBlank() && !s.sees(s.delimiter) {
		s.at++
	}
	switch {
	case s.atLineEnd() && s.skipBlankLines:
		return nil, false, nil
	case !s.blanks:
		s.at = start
	case s.at > start && s.atEnd():
		return nil, false, errors.New("the last line holds only blanks")
	}
	if s.atLineEnd() || s.atComment() {
		return nil, true, nil
	}
	row, err = s.fields()
	return row, true, err
}

// passSkippedLine follows quotes but not escapes, and misses a quote after a leading delimiter.
func (s *scanner) passSkippedLine() error {
	if s.terminator == 0 && s.sees('\r') && !strings.HasPrefix(s.text[s.at:], "\r\n") {
		return errCarriageReturn
	}
	start := s.at
	for fieldStart := true; !s.atLineEnd(); s.at++ {
		if !fieldStart || !s.sees(s.quote) {
			fieldStart = s.at > start && s.atDelimiter()
			continue
		}
		length := strings.IndexByte(s.text[s.at+1:], s.quote)
		if length < 0 {
			s.at = len(s.text)
			return errSkippedQuote
		}
		s.at += length + 1
		fieldStart = s.doubleQuote
	}
	return nil
}

func (s *scanner) fields() ([]string, error) {
	var row []string
	for {
		field, err := s.field()
		if err != nil {
			return nil, err
		}
		row = append(row, field)
		if !s.atDelimiter() {
			return row, nil
		}
		for s.at++; s.blanks && s.atBlank(); {
			s.at++
		}
		if s.blanks && (s.atLineEnd() || s.atComment()) {
			return row, nil
		}
	}
}

func (s *scanner) field() (string, error) {
	for s.skipInitialSpace && s.sees(' ') {
		s.at++
	}
	var text []byte
	if s.sees(s.quote) {
		var err error
		if text, err = s.quoted(); err != nil {
			return "", err
		}
		if !s.atLineEnd() && !s.atDelimiter() {
			if s.engine != cEngine {
				return "", errors.New("text follows a closing quote")
			}
			if s.doubleQuote { // this one byte is literal, even if it would start a comment
				text = append(text, s.text[s.at])
				s.at++
			}
		}
	}
	start := s.at
	for ; !s.atLineEnd() && !s.atDelimiter() && !s.atComment(); s.at++ {
		if s.sees(s.escape) {
			text = append(text, s.text[start:s.at]...)
			if s.at++; s.atEnd() || s.engine != cEngine && s.atLineEnd() {
				return "", errors.New("a line ends in the escape character")
			}
			start = s.at
		}
	}
	if text == nil {
		return s.text[start:s.at], nil
	}
	return string(text) + s.text[start:s.at], nil
}

func (s *scanner) quoted() ([]byte, error) {
	var text []byte
	for s.at++; !s.atEnd(); s.at++ {
		if s.sees(s.escape) {
			if s.at++; s.atEnd() {
				break
			}
		} else if s.sees(s.quote) {
			if s.at++; !s.doubleQuote || !s.sees(s.quote) {
				return text, nil
			}
		}
		text = append(text, s.text[s.at])
	}
	return nil, errOpenQuote
}

// pythonRow reads one line as the Python engine does: it splits first, and only then looks for
// comments, blank lines and the byte order mark.
func (s *scanner) pythonRow() (row []string, kept bool, err error) {
	start := s.at
	if row, err = s.split(); err != nil {
		return nil, false, err
	}
	if s.skips(s.line) {
		if s.dropped && !s.skips(s.line-1) {
			return nil, false, errors.New("the Python engine overlooks skiprows= right after a blank or comment line")
		}
		if strings.ContainsAny(s.text[start:s.at], "\r\n") {
			return nil, false, errSkippedQuote
		}
		return nil, false, nil
	}
	if s.engine == arrowEngine {
		return row, len(row) > 0, nil
	}
	written := slices.ContainsFunc(row, func(field string) bool { return field != "" })
	if row, err = s.withoutComment(row); err != nil {
		return nil, false, err
	}
	if s.skipBlankLines {
		kept = len(row) > 1 || len(row) == 1 && strings.TrimSpace(row[0]) != ""
	} else {
		kept = len(row) > 0 || !written
	}
	if s.line == 0 && len(row) > 0 && strings.HasPrefix(row[0], byteOrderMark) {
		row[0] = row[0][len(byteOrderMark):]
		if quote := string(s.quote); strings.HasPrefix(row[0], quote) {
			row[0] = strings.Replace(row[0], quote, "", 2)
		} else if s.quote == 0 && strings.ContainsAny(row[0], `"'`) {
			return nil, false, errors.New("a quote follows the byte order mark although quoting is off")
		}
	}
	return row, kept, nil
}

func (s *scanner) split() ([]string, error) {
	if s.pattern == nil {
		if s.atLineEnd() {
			return nil, nil
		}
		return s.fields()
	}
	line := s.restOfLine()
	rareSpace := func(r rune) bool { return r != ' ' && r != '\t' && unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }
	if strings.ContainsFunc(line, rareSpace) {
		return nil, errors.New("a line holds an unusual space, which a pattern separator may or may not match")
	}
	return s.pattern.Split(strings.TrimSpace(line), -1), nil
}

func (s *scanner) withoutComment(row []string) ([]string, error) {
	if s.comment == 0 {
		return row, nil
	}
	for i, field := range row {
		at := strings.IndexByte(field, s.comment)
		switch {
		case at < 0:
		case slices.Contains(defaultNulls, field) || slices.Contains(s.nulls, field):
			return nil, errors.New("a null marker holds the comment character")
		case at == 0:
			return row[:i], nil
		default:
			return append(row[:i], field[:at]), nil
		}
	}
	return row, nil
}
