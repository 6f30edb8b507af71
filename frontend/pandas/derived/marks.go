// Package derived finds the filters that a rewrite has marked as following from the code below them.
//
// A mark is a comment on a line of its own. Above a statement it covers that filter with its guards, and between
// brackets all that follows it there. The package knows only syntax: it says how to take such a filter out, and how
// to spell it so that the front end reads it as one plain step.
package derived

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/python"
)

// Mark is one derived filter.
type Mark struct {
	// Comments are its marks, of which a reader may have several, and Start is the first code that they cover.
	Comments []python.Span
	Start    int
	// Step is where the front end places its step.
	Step  int
	Allow []string
	// InReader is set when the rows are never loaded.
	InReader bool
	// HasCheck is set when it filters under any condition, HasGuard when that is about the rows that stay, and
	// HasWitness when other rows always do.
	HasCheck, HasGuard, HasWitness bool
	// Removal takes the filter out with its marks.
	Removal []python.Edit
	// Tuples are those that it covers of a reader's filters.
	Tuples []python.Expr

	// probe spells it as a plain step, which stands at offset at in the text of the first edit.
	probe []python.Edit
	at    int
	// columns are the assignments that run on its rows alone, if it drops none.
	columns   []python.Span
	witnesses []witnessed
}

// Find lists the marks that stand above a filter.
func Find(doc *python.Document) (marks []*Mark) {
	if !strings.Contains(doc.Text, "magicpush") {
		return nil
	}
	for _, comment := range doc.Comments {
		match := markPattern.FindStringSubmatch(doc.Slice(comment))
		if match == nil || doc.Line(comment.Start).Start+len(doc.Indent(comment.Start)) != comment.Start ||
			slices.ContainsFunc(marks, func(m *Mark) bool { return slices.Contains(m.Comments, comment) }) {
			continue
		}
		f := &finder{Document: doc, Mark: &Mark{Comments: []python.Span{comment}, Start: codeAfter(doc, comment.End)}}
		if f.Allow = strings.Fields(strings.ReplaceAll(match[1], ",", " ")); f.find() {
			marks = append(marks, f.Mark)
		}
	}
	return marks
}

// Strays lists the comments that look like marks, but belong to none of those found.
func Strays(doc *python.Document, found []*Mark) (strays []python.Span) {
	if !strings.Contains(doc.Text, "magicpush") {
		return nil
	}
	for _, comment := range doc.Comments {
		if IsComment(doc.Slice(comment)) &&
			!slices.ContainsFunc(found, func(m *Mark) bool { return slices.Contains(m.Comments, comment) }) {
			strays = append(strays, comment)
		}
	}
	return strays
}

// codeAfter skips blanks and comments.
func codeAfter(doc *python.Document, offset int) int {
	for ; offset < len(doc.Text) && strings.ContainsRune(" \t\f\r\n#", rune(doc.Text[offset])); offset++ {
		if doc.Text[offset] == '#' {
			offset = doc.Line(offset).End - 1
		}
	}
	return offset
}

// finder works out one mark.
type finder struct {
	*python.Document
	*Mark
	// around lists the nodes that hold its comment, the innermost first.
	around []python.Node
}

func (f *finder) find() bool {
	python.Walk(f.Module, func(n python.Node) bool {
		holds := n.Range().Contains(f.Mark.Comments[0])
		if holds {
			f.around = slices.Insert(f.around, 0, n)
		}
		return holds
	})
	if block, i := f.statementAt(f.Start); block != nil {
		return f.statements(block, i)
	}
	for i, n := range f.around {
		switch n := n.(type) {
		case *python.Keyword:
			return n.Name == "filters" && f.readerFilters(f.around[i+1], n)
		case *python.Subscript:
			return f.subscript(n)
		case *python.Call:
			return f.guardedPipe(n) || f.query(f.around[i:])
		}
	}
	return false
}

func (f *finder) code(e python.Expr) string { return f.Slice(e.Outer()) }

func (f *finder) isSameName(a, b python.Expr) bool {
	return python.IsDotted(a) && f.Slice(a.Range()) == f.Slice(b.Range())
}

// stepOf is where the front end places the step of a call or a subscript.
func stepOf(e python.Expr) int {
	switch e := e.(type) {
	case *python.Subscript:
		if !python.IsName(e.Value) {
			return e.Value.Outer().End
		}
	case *python.Call:
		if method, ok := e.Func.(*python.Attribute); ok {
			return method.End - len(method.Attr)
		}
	}
	return e.Range().Start
}

func replacement(start, end int, text string) python.Edit {
	return python.Edit{Span: python.Span{Start: start, End: end}, Text: text}
}

// Probed is a Mark, with its places in the file that Probe gives.
type Probed struct {
	*Mark
	// Step is the filter or the reader, and Code is all that spells its tests.
	Step    int
	Code    python.Span
	Columns []python.Span
}

// Probe spells each marked filter as a plain step that has only the derived tests.
func Probe(doc *python.Document) (probed *python.Document, marks []Probed, err error) {
	found := Find(doc)
	if found == nil {
		return doc, nil, nil
	}
	var edits []python.Edit
	for _, m := range found {
		edits = append(edits, m.probe...)
	}
	slices.SortStableFunc(edits, func(a, b python.Edit) int {
		return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End)
	})
	// moved is an offset after those edits that end at or before it, up to one that is left out.
	moved := func(offset int, except python.Edit) int {
		growth := 0
		for _, edit := range edits {
			if edit == except || edit.Span.End > offset {
				break
			}
			growth += len(edit.Text) - (edit.Span.End - edit.Span.Start)
		}
		return offset + growth
	}
	for _, m := range found {
		start := moved(m.probe[0].Span.Start, m.probe[0])
		p := Probed{Mark: m, Step: start + m.at, Code: python.Span{Start: start, End: start + len(m.probe[0].Text)}}
		if m.Tuples != nil {
			p.Step = moved(m.Step, m.probe[0])
		}
		for _, span := range m.columns {
			p.Columns = append(p.Columns, python.Span{Start: moved(span.Start, python.Edit{}), End: moved(span.End,
				python.Edit{})})
		}
		marks = append(marks, p)
	}
	probed, err = doc.Edited(edits)
	return probed, marks, err
}
