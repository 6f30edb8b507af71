package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// remarks are the comments of a filter's statement, which go with it when it moves whole to another statement.
type remarks struct {
	stmt python.Stmt
	// above are the lines before it, and behind is the comment that ends its last line, or "".
	above  []string
	behind string
	// whole is the statement's lines with both.
	whole python.Span
}

// pairRemarks finds, for each slot that takes all tests of one statement, the comments of that statement.
func (w *writer) pairRemarks(keys []siteKey, steps map[siteKey][]*pipeline.Node) {
	w.remarks = map[siteKey]*remarks{}
	var slots []siteKey
	for _, key := range keys {
		if _, ok := steps[key][0].Origin.(*StatementSlot); ok && testsOf(w.rewritten[steps[key][0].ID]) != nil {
			slots = append(slots, key)
		}
	}
	for _, key := range keys {
		late := steps[key][0]
		site, ok := late.Origin.(*Filter)
		if !ok || slots == nil || !w.differs(late) || len(w.rewritten[late.ID].Op.Exprs()) > 0 || !site.goesWhole(w) {
			continue
		}
		tests := pipeline.Conjuncts(pipeline.Normal(pipeline.And(late.Op.Exprs()...)))
		takers := slices.DeleteFunc(slices.Clone(slots), func(slot siteKey) bool {
			op := w.rewritten[steps[slot][0].ID].Op.(*ops.Slot)
			made := pipeline.Conjuncts(pipeline.Normal(op.Filter))
			lacks := func(test *pipeline.Expr) bool { return !slices.ContainsFunc(made, test.Equal) }
			return w.remarks[slot] != nil || len(op.Repairs) > 0 || slices.ContainsFunc(tests, lacks)
		})
		if own := w.remarksOf(site.Removal.Stmt); own != nil && len(takers) == 1 {
			w.remarks[key], w.remarks[takers[0]] = own, own
		}
	}
}

// goesWhole reports whether a filter without tests leaves nothing of its statement.
func (s *Filter) goesWhole(w *writer) bool {
	r := s.Removal
	return !s.Selects && !r.Copies && w.assignsBack(r.Stmt, s.Whole, s.Receiver) && w.Doc.StandsAlone(r.Stmt)
}

// remarksOf gives nil for a statement without comments.
func (w *writer) remarksOf(stmt python.Stmt) *remarks {
	span := stmt.Range()
	first, last := w.Doc.Line(span.Start), w.Doc.Line(span.End)
	own := &remarks{
		stmt: stmt, whole: python.Span{Start: first.Start, End: last.End},
		behind: strings.TrimSpace(w.Doc.Text[span.End:last.End]),
	}
	// A comment that opens a paragraph of several statements may be about all of them.
	start := w.leadOf(stmt)
	before, after := strings.TrimRight(w.Doc.Text[:start], " \t"), w.Doc.Text[last.End:]
	newline := w.Doc.Newline(span.Start)
	next, _, _ := strings.Cut(strings.TrimPrefix(after, newline), newline)
	opens := strings.HasSuffix(before, newline+newline) || strings.HasSuffix(before, ":"+newline)
	if next = strings.TrimSpace(next); !opens || next == "" || next[0] == '#' {
		own.whole.Start = start
		for line := range strings.Lines(w.Doc.Text[start:first.Start]) {
			own.above = append(own.above, strings.TrimSpace(line))
		}
	}
	// Those of tools, such as a cell's marker or an ignore, hold for the place where they are.
	isForTool := func(comment string) bool {
		return strings.Contains(comment, "magicpush:") || strings.Contains(comment, "fmt:") ||
			strings.Contains(comment, "%%") || strings.Contains(comment, "COMMAND ---")
	}
	if own.above == nil && own.behind == "" || isForTool(own.behind) || slices.ContainsFunc(own.above, isForTool) {
		return nil
	}
	return own
}

// around puts the comments around the one line of a filter.
func (r *remarks) around(lines []string) []string {
	if r == nil {
		return lines
	}
	if r.behind != "" {
		lines[len(lines)-1] += "  " + r.behind
	}
	return slices.Concat(r.above, lines)
}

// removal widens the edit that removes their statement.
func (r *remarks) removal(w *writer, edit python.Edit) python.Edit {
	if edit.Text != "" {
		return python.Edit{Span: python.Span{Start: r.whole.Start, End: r.whole.End},
			Text: w.Doc.Indent(r.stmt.Range().Start) + edit.Text}
	}
	if r.whole.End == len(w.Doc.Text) {
		return deletion(r.whole.Start, r.whole.End)
	}
	return deletion(r.whole.Start, r.whole.End+len(w.Doc.Newline(r.whole.End)))
}
