package session

import (
	"maps"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/search/rules"
)

// IgnoreEdits adds the comments that rule out some codes at some offsets, unless a comment does so already.
func IgnoreEdits(doc *python.Document, codes map[int][]rules.Kind) (edits []python.Edit) {
	present, _ := findIgnores(doc)
	byStatement, statements := map[int][]string{}, map[int]python.Span{}
	for offset, kinds := range codes {
		statement := statementAt(doc, offset)
		for _, kind := range kinds {
			if !present.cover(kind, pipeline.Position(doc.Position(offset))) {
				statements[statement.Start] = statement
				byStatement[statement.Start] = append(byStatement[statement.Start], string(kind))
			}
		}
	}
	for _, start := range slices.Sorted(maps.Keys(byStatement)) {
		edits = append(edits, ignoreEdit(doc, statements[start], byStatement[start]))
	}
	return edits
}

// statementAt is the innermost statement at an offset, or else the first of the file.
func statementAt(doc *python.Document, offset int) python.Span {
	found := doc.Module.Body[0].Range()
	python.Walk(doc.Module, func(n python.Node) bool {
		span := n.Range()
		holds := span.Start <= offset && offset < span.End
		if _, isStatement := n.(python.Stmt); isStatement && holds {
			found = span
		}
		return holds
	})
	return found
}

// ignoreEdit puts the comment on a line of its own where it can, so that no line grows.
func ignoreEdit(doc *python.Document, statement python.Span, codes []string) python.Edit {
	comment := func(others ...string) string {
		all := slices.Compact(slices.Sorted(slices.Values(append(others, codes...))))
		return "# magicpush: ignore[" + strings.Join(all, ", ") + "]"
	}
	at := func(offset int) python.Span { return python.Span{Start: offset, End: offset} }
	line := doc.Line(statement.Start)
	indent := doc.Text[line.Start:statement.Start]
	if strings.TrimSpace(indent) != "" || coversFile(doc, line.Start) {
		return python.Edit{Span: at(logicalLineEnd(doc, statement.End)), Text: "  " + comment()}
	}
	if line.Start > 0 {
		above := doc.Line(len(strings.TrimRight(doc.Text[:line.Start], "\r\n")))
		match := ignoreComment.FindStringSubmatch(doc.Slice(above))
		if match != nil && indent+match[0] == doc.Slice(above) && match[1] != "" {
			return python.Edit{Span: above, Text: indent + comment(namesIn(match[1])...)}
		}
	}
	return python.Edit{Span: at(line.Start), Text: indent + comment() + doc.Newline(line.Start)}
}

// logicalLineEnd is the end of the line on which a statement, and those that follow it after semicolons, end.
func logicalLineEnd(doc *python.Document, end int) int {
	python.Walk(doc.Module, func(n python.Node) bool {
		if _, isStatement := n.(python.Stmt); isStatement && end <= n.Range().Start && n.Range().Start < doc.Line(end).End {
			end = n.Range().End
		}
		return true
	})
	return doc.Line(end).End
}
