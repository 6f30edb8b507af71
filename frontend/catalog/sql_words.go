package catalog

import (
	"slices"
	"strings"
)

// quotedMark starts a word that was quoted, so that no name or literal passes for a keyword.
const quotedMark = `"`

// sqlWords splits a statement into upper-case words and single signs, without blanks and comments.
func sqlWords(query string) []string {
	var words []string
	for rest := strings.ToUpper(query); rest != ""; {
		switch first := rest[0]; {
		case strings.HasPrefix(rest, "--"):
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			_, rest, _ = strings.Cut(rest[2:], "*/")
		case first == '[':
			var name string
			name, rest, _ = strings.Cut(rest[1:], "]")
			words = append(words, quotedMark+name)
		case first == '\'' || first == '"' || first == '`':
			var parts []string
			for rest != "" && rest[0] == first {
				var part string
				part, rest, _ = strings.Cut(rest[1:], string(first))
				parts = append(parts, part)
			}
			words = append(words, quotedMark+strings.Join(parts, string(first)))
		case first <= ' ':
			rest = rest[1:]
		default:
			end := 1
			for isWordByte(first) && end < len(rest) && (isWordByte(rest[end]) || rest[end] == '$') {
				end++
			}
			words, rest = append(words, rest[:end]), rest[end:]
		}
	}
	return words
}

// isOneSelect also refuses WITH ... DELETE and its like. INTO marks both INSERT and REPLACE.
func isOneSelect(words []string) bool {
	if len(words) > 0 && words[len(words)-1] == ";" {
		words = words[:len(words)-1]
	}
	return len(words) > 0 && hasAny(words[:1], "SELECT", "WITH") && !hasAny(words, ";", "INTO", "UPDATE", "DELETE")
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}
