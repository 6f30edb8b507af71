package python

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// IsIdentifier reports whether s can name a variable: it is valid and not a keyword.
func IsIdentifier(s string) bool {
	return s != "" && invalidNameOffset(s) < 0 && wordKind(s) == tokName
}

// isWordByte marks the bytes of names and numbers. Those past ASCII are checked later, as characters.
var isWordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= utf8.RuneSelf || isNameCharacter(rune(c), false)
	}
	return table
}()

// invalidNameOffset finds the first character that a name cannot have there, or returns -1.
func invalidNameOffset(word string) int {
	for offset, r := range word {
		if !isNameCharacter(r, offset == 0) {
			return offset
		}
		// XID_Start and XID_Continue also demand that the NFKC form is valid.
		for i, part := range norm.NFKC.String(string(r)) {
			if !isNameCharacter(part, offset+i == 0) {
				return offset
			}
		}
	}
	return -1
}

// isNameCharacter tests Unicode's ID_Start, with "_", or ID_Continue.
func isNameCharacter(r rune, first bool) bool {
	if r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) {
		return !unicode.Is(unicode.Pattern_Syntax, r)
	}
	return !first && unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc, unicode.Other_ID_Continue)
}

func normalName(word string) string {
	if IsASCII(word) {
		return word
	}
	return norm.NFKC.String(word)
}

// IsASCII reports whether text needs no encoding but ASCII.
func IsASCII[T string | []byte](s T) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isOctalDigit(c byte) bool { return '0' <= c && c <= '7' }

func isBinaryDigit(c byte) bool { return c == '0' || c == '1' }

func isHexDigit(c byte) bool { return isDigit(c) || 'a' <= lower(c) && lower(c) <= 'f' }

// lower folds the case of an ASCII letter, and makes a letter of nothing else.
func lower(c byte) byte { return c | 0x20 }
