package gitignore

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Pattern is one line of a file.
type Pattern struct {
	matcher *regexp.Regexp
	// anchored is set for a pattern of the whole path. Any other is for the last name.
	anchored, negated, foldersOnly bool
}

// Patterns are in the order of their file.
type Patterns []Pattern

// unescapedSpaces are those that git drops from the end of a line.
var unescapedSpaces = regexp.MustCompile(`^((?:\\.|[^\\])*?) +$`)

// Parse reads a file's content. As in git, a malformed pattern matches nothing.
func Parse(content string) (patterns Patterns) {
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		glob := unescapedSpaces.ReplaceAllString(strings.TrimRight(line, "\r\n"), "$1")
		if pattern, err := ParsePattern(glob); err == nil && glob[0] != '#' {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

var (
	errMalformed = errors.New("malformed pattern")
	// element is a run of stars, a set with its closing bracket if it has one, an escape or a byte.
	element = regexp.MustCompile(`(?s)\*+|\[[!^]?\]?(?:\[:\w*:\]|\\.|[^\\\]])*(\])?|\\.|.`)
	// member is a class, or a byte or a range of them, within a set.
	member = regexp.MustCompile(`(?s)(\[:\w*:\])|\\?(.)(?:-\\?(.))?`)
)

// ParsePattern reads one pattern.
func ParsePattern(glob string) (pattern Pattern, err error) {
	glob, pattern.negated = strings.CutPrefix(glob, "!")
	glob, pattern.foldersOnly = strings.CutSuffix(glob, "/")
	pattern.anchored = strings.Contains(glob, "/")
	elements := element.FindAllStringSubmatch(bytewise(strings.TrimPrefix(glob, "/")), -1)
	expression := ""
	for i := 0; i < len(elements); i++ {
		e, closed, last := elements[i][0], elements[i][1] != "", i == len(elements)-1
		wholeName := (i == 0 || elements[i-1][0] == "/") && (last || elements[i+1][0] == "/")
		switch {
		case strings.HasPrefix(e, "**") && wholeName && last:
			expression += ".*"
		case strings.HasPrefix(e, "**") && wholeName:
			expression += "(?:.*/)?"
			i++
		case e[0] == '*':
			expression += "[^/]*"
		case e == "?":
			expression += "[^/]"
		case e == `\` || e[0] == '[' && !closed:
			return pattern, errMalformed
		case e[0] == '[':
			expression += setExpression(e[1 : len(e)-1])
		default:
			expression += regexp.QuoteMeta(strings.TrimPrefix(e, `\`))
		}
	}
	if expression == "" {
		return pattern, errMalformed
	}
	pattern.matcher, err = regexp.Compile("(?s)^" + expression + "$")
	return pattern, err
}

func setExpression(set string) string {
	expression := "["
	if set[0] == '!' || set[0] == '^' {
		expression, set = "[^/", set[1:]
	}
	for _, m := range member.FindAllStringSubmatch(set, -1) {
		if class, first, last := m[1], m[2], max(m[2], m[3]); class != "" {
			expression += class
		} else {
			expression += fmt.Sprintf(`\x%02x-\x%02x`, []rune(first)[0], []rune(last)[0])
		}
	}
	return expression + "]"
}

// bytewise makes a character of each byte, since git's ? and sets match one byte.
func bytewise(text string) string {
	characters := make([]rune, len(text))
	for i := range len(text) {
		characters[i] = rune(text[i])
	}
	return string(characters)
}

// Match judges a path with forward slashes, relative to the file, but not the folders above it.
// The last pattern that matches decides.
func (patterns Patterns) Match(relative string, folder bool) (ignored, decided bool) {
	whole := bytewise(relative)
	for _, pattern := range slices.Backward(patterns) {
		subject := whole
		if !pattern.anchored {
			subject = path.Base(whole)
		}
		if (folder || !pattern.foldersOnly) && pattern.matcher.MatchString(subject) {
			return !pattern.negated, true
		}
	}
	return false, false
}
