package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// chainBreak starts a new line where the next call of a chain does.
func (w *writer) chainBreak(end int) string {
	line := w.Doc.Line(end)
	if line.End != end || end == len(w.Doc.Text) {
		return ""
	}
	next := end + len(w.Doc.Newline(end))
	if indent := w.Doc.Indent(next); strings.HasPrefix(w.Doc.Text[next+len(indent):], ".") {
		return w.Doc.Newline(end) + indent
	}
	return ""
}

// holdsComment reports whether removing a span would remove a comment.
func (w *writer) holdsComment(span python.Span) bool {
	return slices.ContainsFunc(w.Doc.Comments, span.Contains)
}

// writer turns one rewritten plan into edits.
type writer struct {
	*Script
	// rewritten finds a step of that plan by ID.
	rewritten []*pipeline.Node
	// runs holds the steps of each site.
	runs map[siteKey][]*pipeline.Node
	// removed are the statements that go.
	removed map[python.Stmt]bool
	names   map[string]string
	// remarks holds the comments that move, for both the filter and its slot.
	remarks map[siteKey]*remarks
	// served holds the source that each such variable serves, if it serves only one.
	served map[string]python.Node
	// blocksSeen is set when a sum, perhaps in unknown code, may depend on how columns are stored.
	blocksSeen bool
	preamble   preamble
}

func insertion(at int, text string) python.Edit {
	return python.Edit{Span: python.Span{Start: at, End: at}, Text: text}
}

// isCommentLine reports whether an edit only inserts one line of comment.
func isCommentLine(edit python.Edit) bool {
	text := strings.TrimSpace(edit.Text)
	return edit.Span.Start == edit.Span.End && strings.HasPrefix(text, "#") && !strings.ContainsAny(text, "\r\n")
}

func deletion(start, end int) python.Edit {
	return python.Edit{Span: python.Span{Start: start, End: end}}
}

// lineBreak starts a new line some levels deeper than that of an offset.
func (w *writer) lineBreak(offset, levels int) string {
	return w.Doc.Newline(offset) + w.Doc.Indent(offset) + strings.Repeat(w.step(offset), levels)
}

// step is one more level of indentation, in the style of the line that holds an offset.
func (w *writer) step(offset int) string {
	switch indent := w.Doc.Indent(offset); {
	case strings.Contains(indent, "\t"):
		return "\t"
	case indent != "" && w.Style.Indent == "\t":
		return "    "
	}
	return w.Style.Indent
}

// linesAt inserts lines before a statement and the comments that lead up to it, or after it.
func (w *writer) linesAt(stmt python.Stmt, after bool, lines []string) python.Edit {
	span := stmt.Range()
	indent, newline := w.Doc.Indent(span.Start), w.Doc.Newline(span.Start)
	text := indent + strings.Join(lines, newline+indent)
	if after {
		return insertion(w.Doc.Line(span.End).End, newline+text)
	}
	return insertion(w.leadOf(stmt), text+newline)
}

// leadOf is the start of the lines of comment right above a statement, or else of its own line.
func (w *writer) leadOf(stmt python.Stmt) int {
	start, indent := w.Doc.Line(stmt.Range().Start).Start, w.Doc.Indent(stmt.Range().Start)
	for start > 0 && (w.Doc.CellAt(start) == nil || w.Doc.CellAt(start).Start < start) {
		above := w.Doc.Line(start - len(w.Doc.Newline(start-1)))
		_, isComment := slices.BinarySearchFunc(w.Doc.Comments, above.Start+len(indent), func(comment python.Span, at int) int { return comment.Start - at })
		if !isComment || !strings.HasPrefix(w.Doc.Slice(above), indent+"#") || w.Doc.Position(above.Start).Line <= 2 && !w.Doc.Notebook || above.Start >= start {
			break
		}
		start = above.Start
	}
	return start
}

// removeStatement deletes a statement that stands alone, and leaves its block one.
func (w *writer) removeStatement(stmt python.Stmt, block []python.Stmt) python.Edit {
	w.removed[stmt] = true
	span, i := stmt.Range(), slices.Index(block, stmt)
	first, last := w.Doc.Line(span.Start), w.Doc.Line(span.End)
	cell := w.Doc.CellAt(span.Start)
	// In a notebook, the expression before it would become the last of its cell, and so be shown.
	endsCell := cell != nil && (i == len(block)-1 || block[i+1].Range().Start > cell.End)
	switch comment := strings.TrimSpace(w.Doc.Text[span.End:last.End]); {
	case endsCell || !slices.ContainsFunc(block, func(other python.Stmt) bool { return !w.removed[other] }):
		return python.Edit{Span: span, Text: "pass"}
	case comment != "":
		return deletion(span.Start, last.End-len(strings.TrimLeft(w.Doc.Text[span.End:last.End], " \t")))
	case last.End == len(w.Doc.Text):
		return deletion(first.Start, last.End)
	}
	return deletion(first.Start, last.End+len(w.Doc.Newline(last.Start)))
}

// addArguments appends arguments to a call, each on a line of its own if the others are.
func (w *writer) addArguments(c *python.Call, texts ...string) (python.Edit, bool) {
	var last python.Span
	for _, arg := range c.Args {
		if generator, ok := arg.(*python.Comprehension); ok && generator.End == c.End {
			return python.Edit{}, false // it shares the call's parentheses
		}
		last = arg.Outer()
	}
	for _, keyword := range c.Keywords {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.HasPrefix(text, keyword.Name+"=") }) {
			return python.Edit{}, false // it is given as None
		}
		if keyword.End > last.End {
			last = keyword.Span
		}
	}
	if last.End == 0 {
		return insertion(c.End-1, strings.Join(texts, ", ")), true
	}
	// A comment behind the last argument stays with it.
	end := w.Doc.Line(last.End).End
	rest, below := w.Doc.Text[last.End:end], w.Doc.Newline(end)+w.Doc.Indent(last.Start)
	if code, _, hasComment := strings.Cut(rest, "#"); hasComment && strings.TrimSpace(code) == "," {
		return insertion(end, below+strings.Join(texts, ","+below)+","), true
	} else if hasComment && strings.TrimSpace(code) == "" {
		text := "," + rest + below + strings.Join(texts, ","+below)
		return python.Edit{Span: python.Span{Start: last.End, End: end}, Text: text}, true
	}
	separator := w.separatorAt(last.Start)
	return insertion(last.End, separator+strings.Join(texts, separator)), true
}

// prependArgument puts an argument before the others, on a line of its own if the first has one.
func (w *writer) prependArgument(c *python.Call, text string) python.Edit {
	start := c.End
	if len(c.Args) > 0 {
		start = c.Args[0].Outer().Start
	}
	if len(c.Keywords) > 0 {
		start = min(start, c.Keywords[0].Start)
	}
	return insertion(start, text+w.separatorAt(start))
}

// separatorAt is what parts the items of a list, by whether the one at an offset starts its line.
func (w *writer) separatorAt(item int) string {
	if strings.TrimSpace(w.Doc.Text[w.Doc.Line(item).Start:item]) == "" {
		return "," + w.Doc.Newline(item) + w.Doc.Indent(item)
	}
	return ", "
}

// statementAround returns the innermost statement that holds a node, if a new variable can be set just before it.
func (w *writer) statementAround(node python.Node) python.Stmt {
	var inner, outer python.Stmt
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		if stmt, ok := n.(python.Stmt); ok && n.Range().Contains(node.Range()) {
			inner, outer = stmt, inner
		}
		_, isExpr := n.(python.Expr)
		return !isExpr
	})
	_, inClass := outer.(*python.ClassDef)
	switch inner.(type) {
	case *python.FunctionDef, *python.ClassDef:
		return nil
	}
	if inClass || !w.Doc.StartsLine(inner) || strings.HasPrefix(w.Doc.Slice(inner.Range()), "elif") || w.Doc.ContinuesLine(inner) {
		return nil
	}
	return inner
}

func (s *Script) newWriter(rewritten *pipeline.Plan) *writer {
	return &writer{
		Script: s, rewritten: rewritten.ByID(), removed: map[python.Stmt]bool{}, names: map[string]string{}, served: map[string]python.Node{},
		preamble: preamble{
			merges: map[*MergeHelper]pycode.MergeHelper{}, imports: map[*python.ImportFrom][]string{},
			widened: map[*python.FunctionDef]*pycode.Helper{}, firstUse: len(s.Doc.Text),
		},
	}
}
