package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// maxShown bounds the characters of a line in an error.
const maxShown = 120

var (
	libraryPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
	password      = regexp.MustCompile(`(://[^/:@\s]*:|password=)[^@\s]+`)
)

// mistakeAt shows the line, with names for the characters that cannot be seen.
func mistakeAt(path string, content []byte, line int, cause string) error {
	lines := strings.Split(strings.TrimPrefix(string(content), "\uFEFF"), "\n")
	text := strings.TrimSuffix(lines[max(1, min(line, len(lines)))-1], "\r")
	var shown strings.Builder
	for _, r := range fmt.Sprintf("%.*s", maxShown, password.ReplaceAllString(text, "$1***")) {
		switch {
		case r == '\t':
			shown.WriteString("<tab>")
		case r == '\u00a0':
			shown.WriteString("<no-break space>")
		case r == utf8.RuneError:
			shown.WriteString("<not UTF-8>")
		case !strconv.IsPrint(r):
			fmt.Fprintf(&shown, "<%U>", r)
		default:
			shown.WriteRune(r)
		}
	}
	return fmt.Errorf("%s:%d: %s (the line is `%s`)", path, line, cause, shown.String())
}

// syntaxMistake finds the first line by which the error arises, since the library often names where its block starts.
func syntaxMistake(path string, content []byte, err error) error {
	lines := bytes.SplitAfter(content, []byte("\n"))
	line := 1 + sort.Search(len(lines)-1, func(last int) bool {
		_, early := documents(bytes.Join(lines[:last+1], nil))
		return early != nil && early.Error() == err.Error()
	})
	// An unquoted >=3.1 starts a block of text.
	cause := strings.Replace(libraryPrefix.ReplaceAllString(err.Error(), ""),
		"did not find expected comment or line break", "a value that starts with > or | needs quotes", 1)
	if start := reservedStart.FindSubmatch(quoted.ReplaceAll(lines[line-1], []byte("text"))); start != nil &&
		reservedErrors.MatchString(cause) {
		value := bytes.TrimSpace(start[1])
		cause = fmt.Sprintf("a value that starts with %c needs quotes, as in %q", value[0], value)
	}
	return mistakeAt(path, content, line, cause)
}

// YAML takes a plain *_old.py for an alias, and reserves some other first characters.
var (
	reservedStart  = regexp.MustCompile("(?:^\\s*|[\\[{,]\\s*|[:-]\\s+)([*&@%`][^,\\]}#:]*)")
	reservedErrors = regexp.MustCompile(`alphabetic or numeric|unknown anchor|cannot start any token`)
	quoted         = regexp.MustCompile(`"[^"]*"|'[^']*'`)
)

// invisibleStart is a line whose first character, after its indentation, looks like more of that or like nothing.
var invisibleStart = regexp.MustCompile(`(?m)^[ -]*(?:[^\P{Zs} ]|\p{Cf})[\p{Zs}\p{Cf}]*`)

// invisibleIndent blames such a line for a file that cannot be read, since YAML takes the character for part of a key
// and fails elsewhere. It is nil if the mistake is another: the name of a column may really start so.
func invisibleIndent(path string, content []byte) error {
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	first := invisibleStart.FindIndex(content)
	if first == nil {
		return nil
	}
	mended := invisibleStart.ReplaceAllFunc(content, func(start []byte) []byte {
		return bytes.Map(func(r rune) rune {
			switch {
			case unicode.Is(unicode.Cf, r):
				return -1
			case unicode.Is(unicode.Zs, r):
				return ' '
			}
			return r
		}, start)
	})
	_, malformed := documents(content)
	if _, err := parseAsWritten(path, mended); err != nil && malformed == nil && content[first[0]] == ' ' {
		return nil
	}
	return mistakeAt(path, content, 1+bytes.Count(content[:first[0]], []byte("\n")),
		"the line starts with an invisible character; indent with plain spaces")
}

func documents(content []byte) (all []*yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, &document)
	}
}
