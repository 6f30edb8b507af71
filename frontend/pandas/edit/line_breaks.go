package edit

import (
	"strings"

	"magicpush/frontend/python"
)

// lineBreak starts a new line some levels deeper than that of an offset.
func (w *writer) lineBreak(offset, levels int) string {
	return w.Doc.Newline(offset) + w.Doc.Indent(offset) + strings.Repeat(w.step(offset), levels)
}

// growth is how much longer some edits make the text.
func growth(edits []python.Edit) (total int) {
	for _, edit := range edits {
		total += len(edit.Text) - (edit.Span.End - edit.Span.Start)
	}
	return total
}

// overflows reports whether some edits, and some more text, make the line of an offset too long.
// A line in an f-string cannot be broken, and so never is.
func (w *writer) overflows(offset int, edits []python.Edit, more int) bool {
	line, inText := w.Doc.Line(offset), false
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		_, isText := n.(*python.JoinedStr)
		inText = inText || isText && n.Range().Start < offset && offset < n.Range().End
		return !inText
	})
	return !inText && line.End-line.Start+growth(edits)+more > maxLine
}

// onOneLine reports whether a call's parentheses open and close on one line.
func (w *writer) onOneLine(call *python.Call) bool {
	return w.Doc.Line(call.Func.Outer().End).End >= call.End
}

// oneToALine gives each argument of a call a line of its own, if they share one.
func (w *writer) oneToALine(call *python.Call, levels int) []python.Edit {
	opening := call.Func.Outer().End
	if !w.onOneLine(call) || w.Doc.Text[opening] != '(' {
		return nil
	}
	var items []python.Span
	for _, arg := range call.Args {
		items = append(items, arg.Outer())
	}
	for _, keyword := range call.Keywords {
		items = append(items, keyword.Span)
	}
	return w.itemsToLines(opening+1, items, call.End-1, levels)
}

// itemsToLines breaks a line before each of the items between two brackets, and behind the last.
func (w *writer) itemsToLines(start int, items []python.Span, end, levels int) (edits []python.Edit) {
	comma := ""
	for _, item := range items {
		gap := python.Span{Start: start, End: item.Start}
		edits = append(edits, python.Edit{Span: gap, Text: comma + w.lineBreak(start, levels)})
		start, comma = item.End, ","
	}
	gap := python.Span{Start: start, End: end}
	return append(edits, python.Edit{Span: gap, Text: comma + w.lineBreak(start, levels-1)})
}
