// Package codec converts text as Python's codecs do, for scripts and for data files alike.
package codec

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// Codec is one of Python's text encodings.
type Codec struct {
	// names are in the form that Lookup gives them.
	names    string
	encoding encoding.Encoding
	// swapped holds pairs of characters: what x/text reads, and what Python reads from the same bytes.
	swapped string
	// doubtful marks what x/text reads where Python may read something else.
	doubtful func(rune) bool
}

// UTF8 is the default of scripts and of pandas.
var UTF8 = Lookup("utf-8")

var (
	punctuation = regexp.MustCompile(`[^a-z0-9]`)
	codePage    = regexp.MustCompile(`^(?:(?:cs)?(?:windows|ibm)|ms|cp)?0*(\d{2,5})$`)
)

// Lookup returns the codec that Python knows by a name, or nil. It also takes some spellings that Python refuses.
func Lookup(name string) *Codec {
	name = codePage.ReplaceAllString(punctuation.ReplaceAllString(strings.ToLower(name), ""), "cp$1")
	for _, c := range codecs {
		if slices.Contains(strings.Fields(c.names), name) {
			return c
		}
	}
	return nil
}

// Decode gives U+FFFD for bytes that stand for no character.
func (c *Codec) Decode(data []byte) (string, error) {
	text, err := c.encoding.NewDecoder().Bytes(data)
	return c.swap(string(text)), err
}

// Encode fails for a character that the encoding lacks.
func (c *Codec) Encode(text string) ([]byte, error) {
	return c.encoding.NewEncoder().Bytes([]byte(c.swap(text)))
}

// Exact reports whether Python reads the same text from the bytes that were decoded to this one.
func (c *Codec) Exact(text string) bool {
	return !strings.ContainsRune(text, utf8.RuneError) && (c.doubtful == nil || !strings.ContainsFunc(text, c.doubtful))
}

// swap is its own inverse.
func (c *Codec) swap(text string) string {
	if c.swapped == "" {
		return text
	}
	pairs := []rune(c.swapped)
	return strings.Map(func(r rune) rune {
		if at := slices.Index(pairs, r); at >= 0 {
			return pairs[at^1]
		}
		return r
	}, text)
}
