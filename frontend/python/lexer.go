package python

import (
	"strings"
	"unicode/utf8"
)

// lexer splits text[pos:] into tokens. Offsets index text, so a cell is lexed where it lies.
type lexer struct {
	text     string
	pos      int
	tokens   []token
	comments []Span
	brackets []int // offsets of the open ones
	indents  []indentation

	// margin is the indentation that IPython strips from each line of a cell.
	margin  string
	ipython bool
	// lineStart is the index of the first token of the logical line.
	lineStart int
	// assigned is set after the logical line's first "=" outside brackets.
	assigned bool
}

// indentation is measured with two tab sizes; code that depends on the size is an error.
type indentation struct{ wide, narrow int }

func (l *lexer) run() {
	// Real code has about one token in seven bytes.
	l.tokens = make([]token, 0, (len(l.text)-l.pos)/6+8)
	l.indents = []indentation{{}}
	for l.startLine() {
		l.logicalLine()
	}
	for range l.indents[1:] {
		l.emit(tokDedent, l.pos)
	}
	l.emit(tokEnd, l.pos)
}

// emit adds the token that runs from start to the current position.
func (l *lexer) emit(kind tokenKind, start int) {
	l.tokens = append(l.tokens, token{kind, int32(start), int32(l.pos)})
}

// peek returns the byte that lies ahead by the given distance, or 0 past the end.
func (l *lexer) peek(ahead int) byte {
	if l.pos+ahead < len(l.text) {
		return l.text[l.pos+ahead]
	}
	return 0
}

func (l *lexer) atEnd() bool { return l.pos >= len(l.text) }

func (l *lexer) skipNewline() bool {
	size := len(newlineAt(l.text, l.pos))
	l.pos += size
	return size > 0
}

// startLine moves to the next line that holds code, if any, and emits its indents or dedents.
func (l *lexer) startLine() bool {
	for {
		level := l.measureIndentation()
		if l.peek(0) == '#' {
			l.comment()
		}
		if l.atEnd() {
			return false
		}
		if !l.skipNewline() {
			l.changeIndentation(level)
			return true
		}
	}
}

func (l *lexer) measureIndentation() indentation {
	if strings.HasPrefix(l.text[l.pos:], l.margin) {
		l.pos += len(l.margin)
	}
	var level indentation
	beforeBackslash := 0
	for {
		switch l.peek(0) {
		case ' ':
			level = indentation{level.wide + 1, level.narrow + 1}
		case '\t':
			level = indentation{level.wide/8*8 + 8, level.narrow + 1}
		case '\f':
			level = indentation{}
		case '\\':
			if beforeBackslash == 0 {
				beforeBackslash = level.wide
			}
			l.continuation()
			continue
		default:
			if beforeBackslash > 0 {
				return indentation{beforeBackslash, beforeBackslash}
			}
			return level
		}
		l.pos++
	}
}

func (l *lexer) changeIndentation(level indentation) {
	const mixed = "inconsistent use of tabs and spaces in indentation"
	current := l.indents[len(l.indents)-1]
	if level.wide > current.wide {
		if level.narrow <= current.narrow {
			fail(l.pos, mixed)
		}
		if len(l.indents) == MaxIndents {
			failLimit(l.pos, "too many levels of indentation", MaxIndents)
		}
		l.indents = append(l.indents, level)
		l.emit(tokIndent, l.pos)
		return
	}
	for level.wide < current.wide {
		l.indents = l.indents[:len(l.indents)-1]
		current = l.indents[len(l.indents)-1]
		l.emit(tokDedent, l.pos)
	}
	if level.wide != current.wide {
		fail(l.pos, "unindent does not match any outer indentation level")
	}
	if level.narrow != current.narrow {
		fail(l.pos, mixed)
	}
}

func (l *lexer) logicalLine() {
	l.lineStart, l.assigned = len(l.tokens), false
	for l.skipBlanks(); !l.atEnd() && l.peek(0) != '\n' && l.peek(0) != '\r'; l.skipBlanks() {
		if !l.ipython || !l.magic() {
			l.token()
		}
	}
	l.checkClosed()
	l.emit(tokNewline, l.pos)
	l.skipNewline()
}

func (l *lexer) checkClosed() {
	if n := len(l.brackets); n > 0 {
		fail(l.brackets[n-1], "'%c' was never closed", l.text[l.brackets[n-1]])
	}
}

// skipBlanks moves to the next token or to the end of the logical line.
func (l *lexer) skipBlanks() {
	for {
		switch l.peek(0) {
		case ' ', '\t', '\f':
			l.pos++
		case '\n', '\r':
			if len(l.brackets) == 0 {
				return
			}
			l.pos++
		case '#':
			l.comment()
		case '\\':
			l.continuation()
		default:
			return
		}
	}
}

func (l *lexer) comment() {
	start := l.pos
	l.pos = lineEnd(l.text, start)
	l.comments = append(l.comments, Span{start, l.pos})
}

func (l *lexer) continuation() {
	start := l.pos
	l.pos++
	if !l.skipNewline() && !l.atEnd() {
		fail(start, "unexpected character after line continuation character")
	}
	if l.atEnd() {
		fail(start, "the code ends after a line continuation character")
	}
}

func (l *lexer) token() {
	switch c := l.peek(0); {
	case isDigit(c), c == '.' && isDigit(l.peek(1)):
		l.number()
	case isWordByte[c]:
		l.word()
	case c == '"', c == '\'':
		l.stringLiteral(l.pos)
	default:
		l.operator()
	}
}

func (l *lexer) word() {
	start, end := l.pos, l.pos
	var bits byte
	for end < len(l.text) && isWordByte[l.text[end]] {
		bits |= l.text[end]
		end++
	}
	l.pos = end
	word := l.text[start:end]
	if c := l.peek(0); (c == '"' || c == '\'') && isStringPrefix(word) {
		l.stringLiteral(start)
		return
	}
	if bits >= utf8.RuneSelf {
		if offset := invalidNameOffset(word); offset >= 0 {
			l.invalidCharacter(start + offset)
		}
	}
	l.emit(wordKind(word), start)
}

func (l *lexer) invalidCharacter(offset int) {
	r, _ := utf8.DecodeRuneInString(l.text[offset:])
	fail(offset, "invalid character %q (%U)", r, r)
}

func (l *lexer) operator() {
	start := l.pos
	for _, i := range spellingsByFirstByte[l.text[start]] {
		operator := spellings[i]
		if len(operator.text) > 1 && !strings.HasPrefix(l.text[start:], operator.text) {
			continue
		}
		switch operator.kind {
		case tokLeftParen, tokLeftBracket, tokLeftBrace:
			l.openBracket()
		case tokRightParen, tokRightBracket, tokRightBrace:
			l.closeBracket()
		}
		l.pos += len(operator.text)
		l.emit(operator.kind, start)
		return
	}
	l.invalidCharacter(start)
}

func (l *lexer) openBracket() {
	if len(l.brackets) == MaxBrackets {
		failLimit(l.pos, "too many nested brackets", MaxBrackets)
	}
	l.brackets = append(l.brackets, l.pos)
}

func (l *lexer) closeBracket() {
	closer, n := l.peek(0), len(l.brackets)
	if n == 0 {
		fail(l.pos, "unmatched '%c'", closer)
	}
	opener := l.text[l.brackets[n-1]]
	if strings.IndexByte("([{", opener) != strings.IndexByte(")]}", closer) {
		fail(l.pos, "closing '%c' does not match opening '%c'", closer, opener)
	}
	l.brackets = l.brackets[:n-1]
}

func (l *lexer) number() {
	start := l.pos
	switch prefixed, base := l.peek(0) == '0', lower(l.peek(1)); {
	case prefixed && base == 'x':
		l.prefixedInteger(isHexDigit)
	case prefixed && base == 'o':
		l.prefixedInteger(isOctalDigit)
	case prefixed && base == 'b':
		l.prefixedInteger(isBinaryDigit)
	default:
		l.decimal()
	}
	if isWordByte[l.peek(0)] && !l.atKeywordAfterNumber() {
		fail(start, "invalid number")
	}
	l.emit(tokNumber, start)
}

// atKeywordAfterNumber allows `1if x else 2`, which Python deprecates but still runs.
func (l *lexer) atKeywordAfterNumber() bool {
	for _, keyword := range [...]string{"and", "else", "for", "if", "in", "is", "not", "or"} {
		if strings.HasPrefix(l.text[l.pos:], keyword) && !isWordByte[l.peek(len(keyword))] {
			return true
		}
	}
	return false
}

func (l *lexer) prefixedInteger(isValid func(byte) bool) {
	start := l.pos
	l.pos += 2
	if l.peek(0) == '_' {
		l.pos++
	}
	if !l.digits(isValid) {
		fail(start, "invalid number")
	}
}

func (l *lexer) decimal() {
	start := l.pos
	l.digits(isDigit)
	whole := l.text[start:l.pos]
	if l.peek(0) == '.' {
		l.pos++
		l.digits(isDigit)
	}
	if lower(l.peek(0)) == 'e' {
		marker := 1
		if sign := l.peek(1); sign == '+' || sign == '-' {
			marker++
		}
		if isDigit(l.peek(marker)) {
			l.pos += marker
			l.digits(isDigit)
		}
	}
	if lower(l.peek(0)) == 'j' {
		l.pos++
	}
	if l.pos == start+len(whole) && whole[0] == '0' && strings.Trim(whole, "0_") != "" {
		fail(start, "leading zeros are not allowed in a decimal integer; use 0o for octal")
	}
}

// digits skips digits with single underscores between them, and reports whether there were any.
func (l *lexer) digits(isValid func(byte) bool) bool {
	start := l.pos
	for isValid(l.peek(0)) {
		l.pos++
		if l.peek(0) == '_' && isValid(l.peek(1)) {
			l.pos++
		}
	}
	return l.pos > start
}
