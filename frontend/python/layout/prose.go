package layout

import (
	"strings"

	"magicpush/frontend/python"
)

// wrapped fills lines that each start with a margin.
func (s Style) wrapped(margin string, words []string) []string {
	lines := []string{margin + words[0]}
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; s.widthOf(*last+" "+word) > s.Width {
			lines = append(lines, margin+word)
		} else {
			*last += " " + word
		}
	}
	return lines
}

// Docstring writes a summary and a paragraph, which may be empty. The margin is of tabs.
func (s Style) Docstring(margin, summary, paragraph string) []string {
	const quotes = `"""`
	s.TabWidth = s.widthOf(s.Indent)
	if paragraph == "" {
		return s.FitRemarks([]string{margin + quotes + summary + quotes})
	}
	lines := append(s.wrapped(margin, strings.Fields(quotes+summary)), "")
	return append(append(lines, s.wrapped(margin, strings.Fields(paragraph))...), margin+quotes)
}

// wrappedComments breaks the new comments that stand alone and are too long.
func (f *file) wrappedComments(before *python.Document) (edits []python.Edit) {
	for _, span := range f.doc.Comments {
		text, indent := f.doc.Slice(span), f.doc.Indent(span.Start)
		words := strings.Fields(text[1:])
		if f.widthOf(indent+text) <= f.Width || !startsLine(f.doc, span.Start) || len(words) == 0 ||
			strings.Contains(before.Text, text) {
			continue
		}
		lines := strings.Join(f.wrapped(indent+"# ", words), f.doc.Newline(span.Start))
		edits = append(edits, python.Edit{Span: span, Text: lines[len(indent):]})
	}
	return edits
}

// FitRemarks breaks the docstring of a helper, whose lines are indented by tabs, if it is too long. A comment that
// does not fit behind its code gets a line of its own, since a formatter would break the code for it.
func (s Style) FitRemarks(lines []string) (fitted []string) {
	const quotes = `"""`
	s.TabWidth = s.widthOf(s.Indent)
	for _, line := range lines {
		text := strings.TrimLeft(line, "\t")
		margin := line[:len(line)-len(text)]
		switch code, comment, hasComment := strings.Cut(line, "  # "); {
		case s.Width == 0 || s.widthOf(line) <= s.Width:
			fitted = append(fitted, line)
		case strings.HasPrefix(text, quotes) && strings.HasSuffix(text[len(quotes):], quotes):
			fitted = append(fitted, s.wrapped(margin, strings.Fields(text))...)
		case hasComment && strings.HasSuffix(code, ":"):
			fitted = append(fitted, code, margin+"\t# "+comment)
		case hasComment:
			fitted = append(fitted, margin+"# "+comment, code)
		default:
			fitted = append(fitted, line)
		}
	}
	return fitted
}
