package python

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Quote returns a Python literal for text. It uses the given quote character, ' or ", unless the
// other one spares all escaped quotes, and it keeps printable characters as they are.
func Quote(text string, quote byte) string { return quoteUpTo(text, quote, unicode.MaxRune) }

// QuoteASCII is Quote with every character past ASCII escaped.
func QuoteASCII(text string, quote byte) string { return quoteUpTo(text, quote, unicode.MaxASCII) }

func quoteUpTo(text string, preferred byte, highest rune) string {
	quote, other := '"', '\''
	if preferred == '\'' {
		quote, other = other, quote
	}
	if strings.ContainsRune(text, quote) && !strings.ContainsRune(text, other) {
		quote = other
	}
	var out strings.Builder
	out.WriteRune(quote)
	for _, r := range text {
		switch {
		case r == quote, r == '\\', r == '\n', r == '\r', r == '\t':
			out.WriteByte('\\')
			out.WriteByte(escapeLetters[strings.IndexRune(escapeValues, r)])
		case r <= highest && unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	out.WriteRune(quote)
	return out.String()
}

// FormatFloat is Python's repr of a float.
func FormatFloat(value float64) string {
	switch size := math.Abs(value); {
	case math.IsNaN(value):
		return "nan"
	case math.IsInf(value, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(value)), "+")
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
