package python

import (
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// number gives the value of a number token, whose form the lexer has checked.
func (p *parser) number() *Constant {
	span := p.expect(tokNumber).span()
	digits := strings.ReplaceAll(p.text[span.Start:span.End], "_", "")
	c := &Constant{expr: expr{Span: span}, Kind: IntConstant}
	if small, err := strconv.ParseInt(digits, 0, 64); err == nil {
		c.Int = big.NewInt(small)
		return c
	}
	switch {
	case strings.ContainsAny(digits, "xXoObB") && digits[0] == '0':
		c.Int = bigInteger(span, digits, 0)
	case strings.ContainsAny(digits, ".eEjJ"):
		c.Kind = FloatConstant
		if lower(digits[len(digits)-1]) == 'j' {
			c.Kind, digits = ImaginaryConstant, digits[:len(digits)-1]
		}
		// The only error left is overflow, for which Python also gives infinity.
		c.Float, _ = strconv.ParseFloat(digits, 64)
	default:
		c.Int = bigInteger(span, digits, 10)
	}
	return c
}

func bigInteger(span Span, digits string, base int) *big.Int {
	// Decimal and octal take quadratic time.
	if len(digits) > MaxIntDigits && (base == 10 || lower(digits[1]) == 'o') {
		failLimit(span.Start, "too many digits in an integer", MaxIntDigits)
	}
	value, _ := new(big.Int).SetString(digits, base)
	return value
}

// literalText is the value of a stretch of a string literal.
type literalText struct {
	value   string
	inexact bool
}

var lineEndsAsLF = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decodeText resolves escapes and line ends in text[span], and doubled braces in an f-string.
func decodeText(text string, span Span, style stringStyle) literalText {
	body := text[span.Start:span.End]
	if style.bytes && !IsASCII(body) {
		fail(style.start, "bytes can only contain ASCII characters")
	}
	if !strings.Contains(body, `\`) && !strings.Contains(body, "\r") &&
		(!style.formatted || !strings.ContainsAny(body, "{}")) {
		return literalText{value: body}
	}
	d := textDecoder{text: text[:span.End], pos: span.Start, style: style, out: make([]byte, 0, len(body))}
	for d.pos < span.End {
		c := text[d.pos]
		switch {
		case c == '\\' && !style.raw && d.pos+1 < span.End:
			d.escape()
			continue
		case c == '\r':
			d.pos += len(newlineAt(d.text, d.pos))
			c = '\n'
		case style.formatted && (c == '{' || c == '}'):
			d.pos += 2
		default:
			d.pos++
		}
		d.out = append(d.out, c)
	}
	return literalText{string(d.out), d.inexact}
}

type textDecoder struct {
	text    string
	pos     int
	style   stringStyle
	out     []byte
	inexact bool
}

const (
	escapeLetters = `\'"abfnrtv`
	escapeValues  = "\\'\"\a\b\f\n\r\t\v"
)

func (d *textDecoder) escape() {
	d.pos++
	c := d.text[d.pos]
	switch simple := strings.IndexByte(escapeLetters, c); {
	case simple >= 0:
		d.out = append(d.out, escapeValues[simple])
		d.pos++
	case c == '\n' || c == '\r':
		d.pos += len(newlineAt(d.text, d.pos))
	case isOctalDigit(c):
		d.octalEscape()
	case c == 'x':
		d.hexEscape(2)
	case c == 'u' && !d.style.bytes:
		d.hexEscape(4)
	case c == 'U' && !d.style.bytes:
		d.hexEscape(8)
	case c == 'N' && !d.style.bytes:
		d.namedEscape()
	default:
		d.out = append(d.out, '\\')
	}
}

func (d *textDecoder) octalEscape() {
	var value rune
	for end := min(d.pos+3, len(d.text)); d.pos < end && isOctalDigit(d.text[d.pos]); d.pos++ {
		value = value*8 + rune(d.text[d.pos]-'0')
	}
	d.add(value)
}

func (d *textDecoder) hexEscape(width int) {
	digits := d.text[d.pos+1 : min(d.pos+1+width, len(d.text))]
	value, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || len(digits) < width {
		fail(d.pos-1, `\%c needs %d hexadecimal digits`, d.text[d.pos], width)
	}
	if value > utf8.MaxRune {
		fail(d.pos-1, `\U%s is not a Unicode character`, digits)
	}
	d.pos += 1 + width
	d.add(rune(value))
}

// namedEscape does not look the name up: the table would add a megabyte to the program.
func (d *textDecoder) namedEscape() {
	end := strings.IndexByte(d.text[d.pos:], '}')
	if end <= len("N{") || d.text[d.pos+1] != '{' {
		fail(d.pos-1, `malformed \N character escape`)
	}
	d.pos += end + 1
	d.add(utf8.RuneError)
	d.inexact = true
}

func (d *textDecoder) add(r rune) {
	if d.style.bytes {
		d.out = append(d.out, byte(r))
		return
	}
	d.inexact = d.inexact || !utf8.ValidRune(r)
	d.out = utf8.AppendRune(d.out, r)
}
