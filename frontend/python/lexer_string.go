package python

import "strings"

// maxSpecNesting is how deep CPython lets fields nest in format specs: f"{a:{b:{c}}}".
const maxSpecNesting = 2

// stringStyle is what the prefix and the opening quote say about a literal.
type stringStyle struct {
	start      int // of the prefix
	bodyStart  int
	quote      string
	raw, bytes bool
	// formatted is set for a literal with fields, and template too if it is a t-string.
	formatted, template bool
}

func isStringPrefix(word string) bool {
	switch strings.ToLower(word) {
	case "r", "u", "b", "f", "t", "rb", "br", "rf", "fr", "rt", "tr":
		return true
	}
	return false
}

// styleAt reads the opening of the literal that starts at text[start].
func styleAt(text string, start int) stringStyle {
	style := stringStyle{start: start}
	i := start
	for ; text[i] != '"' && text[i] != '\''; i++ {
		switch lower(text[i]) {
		case 'r':
			style.raw = true
		case 'b':
			style.bytes = true
		case 'f':
			style.formatted = true
		case 't':
			style.formatted, style.template = true, true
		}
	}
	style.quote = text[i : i+1]
	if i+2 < len(text) && text[i+1] == text[i] && text[i+2] == text[i] {
		style.quote = text[i : i+3]
	}
	style.bodyStart = i + len(style.quote)
	return style
}

func (l *lexer) stringLiteral(start int) {
	style := styleAt(l.text, start)
	l.pos = style.bodyStart
	if style.formatted {
		l.fString(style)
	} else {
		for l.skipPlainText(); !l.atClosingQuote(style); l.skipPlainText() {
			l.stringCharacter(style)
		}
		l.pos += len(style.quote)
		l.emit(tokString, start)
	}
	if l.margin != "" && strings.Contains(l.text[start:l.pos], "\n"+l.margin) {
		fail(start, "IPython would strip the cell's indentation from this string")
	}
}

// mayEndText marks the bytes that need a closer look inside a literal.
var mayEndText = [256]bool{'"': true, '\'': true, '\\': true, '\n': true, '\r': true, '{': true, '}': true}

func (l *lexer) skipPlainText() {
	i := l.pos
	for i < len(l.text) && !mayEndText[l.text[i]] {
		i++
	}
	l.pos = i
}

func (l *lexer) atClosingQuote(style stringStyle) bool {
	return l.peek(0) == style.quote[0] && strings.HasPrefix(l.text[l.pos:], style.quote)
}

// stringCharacter skips one byte of a literal, or one escape.
func (l *lexer) stringCharacter(style stringStyle) {
	c := l.peek(0)
	if l.atEnd() || len(style.quote) == 1 && (c == '\n' || c == '\r') {
		fail(style.start, "unterminated string literal")
	}
	l.pos++
	if c != '\\' || l.atEnd() || l.skipNewline() {
		return
	}
	switch next := l.peek(0); {
	case style.formatted && (next == '{' || next == '}'):
		// A backslash does not hide a brace.
	case style.formatted && !style.raw && next == 'N' && l.peek(1) == '{':
		l.pos += 2
		l.skipPlainText()
		if l.peek(0) == '}' {
			l.pos++
		}
	default:
		l.pos++
	}
}

// fString emits the tokens of PEP 701, except that doubled braces stay within their text token.
func (l *lexer) fString(style stringStyle) {
	l.emit(tokFStringStart, style.start)
	for l.fStringText(style, false); !l.atClosingQuote(style); l.fStringText(style, false) {
		if l.peek(0) == '}' {
			fail(l.pos, "f-string: single '}' is not allowed")
		}
		l.field(style, 0)
	}
	start := l.pos
	l.pos += len(style.quote)
	l.emit(tokFStringEnd, start)
}

// fStringText lexes up to a brace or the closing quote. A line end also ends a one-line format spec.
func (l *lexer) fStringText(style stringStyle, inSpec bool) {
	start := l.pos
	for l.skipPlainText(); !l.atClosingQuote(style); l.skipPlainText() {
		c := l.peek(0)
		if c == '{' || c == '}' {
			if inSpec || l.peek(1) != c {
				break
			}
			l.pos += 2
			continue
		}
		if inSpec && len(style.quote) == 1 && (c == '\n' || c == '\r') {
			break
		}
		l.stringCharacter(style)
	}
	if l.pos > start {
		l.emit(tokFStringText, start)
	}
}

// field lexes a replacement field from its "{" to its "}".
func (l *lexer) field(style stringStyle, nesting int) {
	if nesting > maxSpecNesting {
		fail(l.pos, "f-string: expressions nested too deeply")
	}
	l.operator()
	depth := len(l.brackets)
	for len(l.brackets) >= depth {
		l.skipBlanks()
		switch {
		case l.atEnd():
			l.checkClosed()
		case l.peek(0) == ':' && len(l.brackets) == depth:
			l.formatSpec(style, nesting)
		default:
			l.token()
		}
	}
}

func (l *lexer) formatSpec(style stringStyle, nesting int) {
	l.pos++
	l.emit(tokColon, l.pos-1)
	for l.fStringText(style, true); l.peek(0) == '{'; l.fStringText(style, true) {
		l.field(style, nesting+1)
	}
	if l.atClosingQuote(style) {
		fail(l.pos, "f-string: expected '}'")
	}
}
