package emit

import (
	"strings"
	"unicode"
)

const (
	indentation = "    "
	// maxWidth leaves room for the assignment and the indentation around a piece of code.
	maxWidth = 88
)

// bracketed writes items between brackets: on one line if they fit, and else one on each.
func bracketed(open string, items []string, closing string) string {
	line := strings.Join(items, ", ")
	switch wraps := strings.Contains(line, "\n"); {
	case len(items) == 0 || !wraps && len(lastLine(open))+len(line) < maxWidth:
		return open + line + closing
	case !wraps && len(line) < maxWidth:
		return open + "\n" + indent(line) + "\n" + closing
	}
	return open + "\n" + indent(strings.Join(items, ",\n")) + ",\n" + closing
}

// filled is bracketed with as many items on each line as fit.
func filled(open string, items []string, closing string) string {
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(item) < maxWidth {
			lines[last] += ", " + item
		} else {
			lines = append(lines, item)
		}
	}
	return bracketed(open, lines, closing)
}

func call(function string, args ...string) string { return bracketed(function+"(", args, ")") }

// joined writes terms with an operator between them, for use inside brackets.
func joined(terms []string, operator string) string {
	if line := strings.Join(terms, " "+operator+" "); len(line) < maxWidth-16 {
		return line
	}
	return "\n" + indent(strings.Join(terms, "\n"+operator+" ")) + "\n"
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// indent must not be given code that has a line break inside a string.
func indent(code string) string {
	lines := strings.Split(code, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = indentation + line
		}
	}
	return strings.Join(lines, "\n")
}

// printable replaces all that could end a comment or move a terminal's cursor.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

func comment(text string) string { return "# " + printable(text) }

// spaced joins top-level statements, with blank lines around definitions.
func spaced(statements []string) string {
	var text strings.Builder
	for i, statement := range statements {
		if i > 0 && (defines(statement) || defines(statements[i-1])) {
			text.WriteString("\n\n")
		}
		text.WriteString(statement + "\n")
	}
	return text.String()
}

func defines(statement string) bool {
	return strings.HasPrefix(statement, "def ") || strings.HasPrefix(statement, "class ") || strings.HasPrefix(statement, "@")
}

func pyBool(value bool) string {
	if value {
		return "True"
	}
	return "False"
}

// option is the argument name=value, or none unless it is wanted.
func option(wanted bool, name, value string) []string {
	if !wanted {
		return nil
	}
	return []string{name + "=" + value}
}

func mapped[T, U any](items []T, change func(T) U) []U {
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
