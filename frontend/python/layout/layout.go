// Package layout lays out the code that an edit has touched as `ruff format` would, and leaves all other bytes alone.
//
// So an edit may be written on one long line. A statement keeps its form if its syntax tree or its comments would
// change, which is checked by parsing it again.
package layout

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"magicpush/frontend/python"
)

// Style is how a project writes its code.
type Style struct {
	// Width is the longest line, and TabWidth what a tab adds to it.
	Width, TabWidth int
	// Indent is one level.
	Indent string
	// Quote is the character around texts, or 0 to leave each as it is.
	Quote byte
	// SkipsMagicComma joins the items of a list although a comma follows the last.
	SkipsMagicComma bool
	// LineEnd is that of a new file, or "" if the project leaves it open.
	LineEnd string
}

// Default is the style of ruff and Black without settings.
var Default = Style{Width: 88, TabWidth: 4, Indent: "    ", Quote: '"'}

// Of is the style with the indentation that a file has.
func (s Style) Of(doc *python.Document) Style {
	for _, stmt := range doc.Module.Body {
		if _, isMatch := stmt.(*python.Match); isMatch {
			continue // its blocks stand two levels in
		}
		for _, block := range python.Blocks(stmt) {
			if indent := doc.Indent(block[0].Range().Start); indent != "" && doc.StartsLine(block[0]) {
				s.Indent = indent
				return s
			}
		}
	}
	return s
}

// quoteOf is the character that all the plain texts of a file have, or 0 if they differ.
func (s Style) quoteOf(doc *python.Document) byte {
	var quotes []byte
	python.Walk(doc.Module, func(n python.Node) bool {
		switch n.(type) {
		case *python.Constant, *python.JoinedStr:
			if code := doc.Slice(n.Range()); simpleText.MatchString(code) &&
				!slices.Contains(quotes, code[len(code)-1]) {
				quotes = append(quotes, code[len(code)-1])
			}
			return false
		}
		return len(quotes) < 2
	})
	if len(quotes) > 1 {
		return 0
	}
	return append(quotes, s.Quote)[0]
}

// Tidy returns the edits of after that lay out the statements, comments and blank lines which before does not have.
func Tidy(before, after *python.Document, style Style) []python.Edit {
	style.Quote = style.quoteOf(before)
	style = style.Of(before)
	old, edited := &file{style, before, headsOf(before), func() bool { return false }}, &file{style, after,
		headsOf(after), nil}
	edited.packsLists = sync.OnceValue(old.isLaidOutByHand)
	gone := old.lacking(edited)
	var edits []python.Edit
	for _, h := range edited.lacking(old) {
		if code, ok := edited.laidOut(h); ok && code != after.Slice(h.Span) && !edited.keepsOwnLayout(h, old, gone) {
			edits = append(edits, python.Edit{Span: h.Span, Text: code})
		}
	}
	for _, edit := range slices.Concat(blankLines(before, after), edited.wrappedComments(before)) {
		if !slices.ContainsFunc(edits, func(other python.Edit) bool { return other.Span.Contains(edit.Span) }) {
			edits = append(edits, edit)
		}
	}
	return edits
}

// file is a document with its statements.
type file struct {
	Style
	doc        *python.Document
	heads      []head
	packsLists func() bool
}

// head is a simple statement or the first lines of a compound one. Its span takes in the comment behind it.
type head struct {
	python.Span
	stmt    python.Stmt
	codeEnd int
}

// headsOf lists the statements that have their lines to themselves.
func headsOf(doc *python.Document) (heads []head) {
	python.Walk(doc.Module, func(n python.Node) bool {
		if stmt, ok := n.(python.Stmt); ok && doc.StartsLine(stmt) && !doc.ContinuesLine(stmt) {
			end := headEnd(doc, stmt)
			line := doc.Line(end)
			if rest := strings.TrimSpace(doc.Text[end:line.End]); rest == "" || rest[0] == '#' {
				heads = append(heads, head{python.Span{Start: stmt.Range().Start, End: line.End}, stmt, end})
			}
		}
		_, isExpr := n.(python.Expr)
		return !isExpr
	})
	return heads
}

// headEnd is the end of a simple statement, or of the colon of a compound one.
func headEnd(doc *python.Document, stmt python.Stmt) int {
	blocks := python.Blocks(stmt)
	if blocks == nil {
		return stmt.Range().End
	}
	at, body := stmt.Range().Start, blocks[0][0].Range().Start
	python.Walk(stmt, func(n python.Node) bool {
		if _, isStmt := n.(python.Stmt); isStmt {
			return n == python.Node(stmt)
		} else if n.Range().End < body {
			at = max(at, n.Range().End)
			return true
		}
		return false
	})
	for ; doc.Text[at] != ':'; at++ {
		if doc.Text[at] == '#' {
			at = doc.Line(at).End
		}
	}
	return at + 1
}

// lines is the text of a statement with its indentation.
func (f *file) lines(h head) string { return f.doc.Text[f.doc.Line(h.Start).Start:h.End] }

// lacking lists the statements that another file does not have.
func (f *file) lacking(other *file) []head {
	known := map[string]bool{}
	for _, h := range other.heads {
		known[other.lines(h)] = true
	}
	return slices.DeleteFunc(slices.Clone(f.heads), func(h head) bool { return known[f.lines(h)] })
}

var formatSwitch = regexp.MustCompile(`#\s*fmt:\s*(on|off|skip)\b`)

// isExempt reports whether a comment tells formatters to leave a statement.
func (f *file) isExempt(h head) (exempt bool) {
	if !strings.Contains(f.doc.Text, "fmt:") {
		return false
	}
	for _, match := range formatSwitch.FindAllStringSubmatchIndex(f.doc.Text[:h.End], -1) {
		if word := f.doc.Text[match[2]:match[3]]; word != "skip" || match[0] >= h.Start {
			exempt = word != "on"
		}
	}
	return exempt
}

// commentsIn lists those that start in a span.
func commentsIn(doc *python.Document, span python.Span) []python.Span {
	at := func(offset int) int {
		i, _ := slices.BinarySearchFunc(doc.Comments, offset, func(c python.Span, at int) int { return c.Start - at })
		return i
	}
	return doc.Comments[at(span.Start):at(span.End)]
}

// laidOut is the text for the span of a statement, unless it must stay as it is.
func (f *file) laidOut(h head) (code string, ok bool) {
	for _, keepsParentheses := range []bool{false, true} {
		b := &builder{Style: f.Style, doc: f.doc, comments: commentsIn(f.doc, python.Span{Start: h.Start,
			End: h.codeEnd}),
			keepsParentheses: keepsParentheses, packsLists: f.packsLists}
		whole := b.statement(h.stmt, h.codeEnd)
		if whole == nil || len(b.comments) > 0 {
			continue
		}
		if comment := strings.TrimSpace(f.doc.Text[h.codeEnd:h.End]); comment != "" {
			whole = join(whole, remark(comment))
		}
		p := &printer{Style: f.Style, margin: f.doc.Indent(h.Start), lineEnd: f.doc.Newline(h.Start)}
		if code = p.print(whole); code == f.doc.Slice(h.Span) || isSameCode(h.stmt, code, f.doc.Slice(h.Span)) {
			return code, !f.isExempt(h)
		}
	}
	return "", false
}

// isSameCode reports whether two texts of a statement parse to the same tree, and to as many comments.
func isSameCode(stmt python.Stmt, a, b string) bool {
	outline := func(code string) (marks []any) {
		if _, ok := stmt.(*python.If); ok {
			code = strings.TrimPrefix(code, "el")
		}
		doc, err := python.Parse("", []byte("\n\n"+code+when(python.Blocks(stmt) != nil, "\n pass")))
		if err != nil {
			return nil
		}
		python.Walk(doc.Module, func(n python.Node) bool {
			if marks = append(marks, reflect.TypeOf(n)); reflect.TypeOf(n) == reflect.TypeFor[*python.Constant]() {
				marks = append(marks, n.(*python.Constant).Text)
			}
			return true
		})
		return append(marks, len(doc.Comments))
	}
	first := outline(a)
	return first != nil && slices.Equal(first, outline(b))
}

// differs reports whether a formatter would change a statement.
func (f *file) differs(h head) bool {
	code, ok := f.laidOut(h)
	return ok && code != f.doc.Slice(h.Span)
}

// isLaidOutByHand reports whether no formatter has been over the file. Where comments stand within a statement, or
// texts side by side, we may part from ruff ourselves.
func (f *file) isLaidOutByHand() bool {
	return f.Quote == 0 || slices.ContainsFunc(f.heads, func(h head) bool {
		return !doubtful.MatchString(f.doc.Slice(h.Span)) && f.differs(h)
	})
}

var doubtful = regexp.MustCompile(`#|["']\s*\n\s*\w?["']|"""|'''`)

// keepsOwnLayout reports whether an edit fits into the lines that the user has broken in a way of their own.
func (f *file) keepsOwnLayout(h head, old *file, gone []head) bool {
	lines := slices.Collect(strings.Lines(f.lines(h)))
	return len(lines) > 1 && slices.ContainsFunc(gone, func(was head) bool {
		own := slices.Collect(strings.Lines(old.lines(was)))
		added := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(own, line) })
		return len(own) <= len(lines) && 2*len(added) <= len(lines) && old.differs(was) &&
			!slices.ContainsFunc(added, func(line string) bool {
				opened := strings.Count(line, "(") - strings.Count(line, ")")
				return opened > 1 || f.widthOf(strings.TrimRight(line, "\r\n")) > f.Width
			})
	})
}
