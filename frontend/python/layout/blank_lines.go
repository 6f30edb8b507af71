package layout

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// interval is a run of blank lines, perhaps of none, above a statement and its comments or at the end of the code.
type interval struct {
	python.Span
	// least and most bound its lines.
	least, most int
}

// sides tell an interval by its bounds, and by the line above it or the one below it.
type side struct {
	least, most int
	text        string
}

func (i interval) sides(doc *python.Document) [2]side {
	return [2]side{
		{i.least, i.most, doc.Text[doc.Line(i.Start-len(doc.Newline(i.Start-1))).Start:i.End]},
		{i.least, i.most, doc.Text[i.Start:doc.Line(i.End).End]},
	}
}

// blankLines mends the intervals that new or removed statements have made.
func blankLines(before, after *python.Document) (edits []python.Edit) {
	known := map[side]bool{}
	for _, i := range intervalsOf(before) {
		sides := i.sides(before)
		known[sides[0]], known[sides[1]] = true, true
	}
	for _, i := range intervalsOf(after) {
		lineEnd := after.Newline(i.Start)
		count := strings.Count(after.Slice(i.Span), lineEnd)
		if wanted := min(max(count, i.least), i.most); wanted != count {
			if sides := i.sides(after); !known[sides[0]] && !known[sides[1]] {
				edits = append(edits, python.Edit{Span: i.Span, Text: strings.Repeat(lineEnd, wanted)})
			}
		}
	}
	return edits
}

func intervalsOf(doc *python.Document) (all []interval) {
	var visit func(block []python.Stmt, apart int)
	visit = func(block []python.Stmt, apart int) {
		for n, stmt := range block {
			for _, inner := range python.Blocks(stmt) {
				visit(inner, 1)
			}
			if !doc.StartsLine(stmt) {
				continue
			}
			i := interval{Span: blanksAbove(doc, firstLineOf(doc, stmt)), most: 1}
			switch {
			case n == 0 && apart == 2:
				continue
			case n == 0 && python.IsDefinition(stmt):
			case n == 0 || doc.CellAt(i.End) != doc.CellAt(block[n-1].Range().Start):
				i.most = 0
			case python.IsDefinition(stmt) || python.IsDefinition(block[n-1]):
				i.least, i.most = apart, apart
			case python.IsImport(block[n-1]) && !python.IsImport(stmt):
				i.least = 1
			}
			all = append(all, i)
		}
	}
	visit(doc.Module.Body, 2)
	if end := len(doc.Text); !doc.Notebook && doc.Line(end).Start == end {
		all = append(all, interval{Span: blanksAbove(doc, end)})
	}
	return all
}

// lineAbove fails at the start of a file or a cell.
func lineAbove(doc *python.Document, start int) (line python.Span, ok bool) {
	if cell := doc.CellAt(start); start == 0 || cell != nil && cell.Start >= start {
		return line, false
	}
	return doc.Line(start - 1), true
}

// firstLineOf finds the start of the decorators and comments that lead up to a statement.
func firstLineOf(doc *python.Document, stmt python.Stmt) int {
	start := stmt.Range().Start
	indent := doc.Indent(start)
	python.Walk(stmt, func(n python.Node) bool {
		start = min(start, n.Range().Start)
		return n == python.Node(stmt) && python.IsDefinition(stmt)
	})
	start = doc.Line(start).Start
	for line, ok := lineAbove(doc, start); ok; line, ok = lineAbove(doc, line.Start) {
		if at := line.Start + len(indent); at < line.End && startsLine(doc, at) && doc.Text[at] == '#' &&
			slices.Contains(commentsIn(doc, line), python.Span{Start: at, End: line.End}) {
			start = line.Start
		} else if strings.TrimSpace(doc.Slice(line)) != "" {
			break
		}
	}
	return start
}

func blanksAbove(doc *python.Document, end int) python.Span {
	span := python.Span{Start: end, End: end}
	for line, ok := lineAbove(doc, end); ok &&
		strings.TrimSpace(doc.Slice(line)) == ""; line, ok = lineAbove(doc, line.Start) {
		span.Start = line.Start
	}
	return span
}
