// Package loops finds source that repeats costly work on a table, and says how to write it once: a filter for each
// key, a look-up for each row, a concat in each turn, a workbook that is opened again.
//
// It reads the syntax, so it needs to know neither a table's columns nor where it comes from. What depends on those
// is tested by a helper when the script runs. What must be proved here is that nothing changes the table or the file
// meanwhile. That holds if all the code which runs is known to leave it alone, or if the interpreter has seen so.
package loops

import (
	"slices"

	"magicpush/frontend/pandas/edit"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// Facts is what is known beyond the syntax.
type Facts interface {
	// Steady reports whether a variable holds a table that nothing changes during any run of a statement.
	Steady(stmt python.Stmt, name string) bool
	// Guarded reports whether a caller can catch an error of a statement.
	Guarded(stmt python.Stmt) bool
}

// Options describe the script's surroundings.
type Options struct {
	Facts
	// IsTame reports whether a top-level package only reads what it is given.
	IsTame func(root string) bool
	// IsPandas reports whether a frame or a Series has an attribute of this name.
	IsPandas func(name string) bool
	// IsKept reports whether other files may use a top-level name.
	IsKept func(name string) bool
	// HelperOf is the helper that a rewrite has written as a function, or nil. None changes a table.
	HelperOf func(*python.FunctionDef) *pycode.Helper
}

// Finding is repeated work. It has a Site if it can be done once, and else its step says why not.
type Finding struct {
	At   python.Node
	Step *ops.Repeat
	Site *edit.Repeat
}

// Find lists the repeated work of a file. It asks the same of Facts whenever their answers are false.
func Find(doc *python.Document, options Options) []Finding {
	var filters []*python.Subscript
	var concats []*python.Assign
	var queries, reads []*python.Call
	python.Walk(doc.Module, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.FunctionDef:
			return options.HelperOf(n) == nil
		case *python.Subscript:
			if slices.ContainsFunc(conjuncts(rowsOf(n)), isEquality) {
				filters = append(filters, n)
			}
		case *python.Assign:
			if call, ok := n.Value.(*python.Call); ok && lastName(call.Func) == "concat" {
				concats = append(concats, n)
			}
		case *python.Call:
			switch lastName(n.Func) {
			case "read_excel":
				reads = append(reads, n)
			case "query":
				queries = append(queries, n)
			}
		}
		return true
	})
	if len(filters)+len(concats)+len(queries)+len(reads) == 0 {
		return nil
	}
	f := newFile(doc, options)
	return slices.Concat(f.scans(filters), f.queries(queries), f.concats(concats), f.workbooks(reads))
}

func advice(work ops.Work, at python.Node, why string) Finding {
	return Finding{At: at, Step: &ops.Repeat{Work: work, Why: why}}
}

func fixable(work ops.Work, site *edit.Repeat) Finding {
	return Finding{At: site.At, Step: &ops.Repeat{Work: work}, Site: site}
}

// around replaces the text of whole that lies before, between and after some of its parts. Those stay in place if
// they are in order, so that other rewrites can edit them.
func (f *file) around(whole python.Span, parts []python.Span, texts []string) (edits []python.Edit) {
	at, copied := whole.Start, ""
	for i, part := range parts {
		if part.Start < at {
			copied += texts[i] + f.doc.Slice(part)
			continue
		}
		edits = append(edits, python.Edit{Span: python.Span{Start: at, End: part.Start}, Text: copied + texts[i]})
		at, copied = part.End, ""
	}
	return append(edits, python.Edit{Span: python.Span{Start: at, End: whole.End}, Text: copied + texts[len(parts)]})
}

func (f *file) holdsComment(n python.Node) bool {
	return slices.ContainsFunc(f.doc.Comments, n.Range().Contains)
}

// noRoom is why a rewrite cannot be written.
const noRoom = "the layout of this code leaves no place for the edit"

// takesLineAbove reports whether a variable can be set just before a statement.
func (f *file) takesLineAbove(stmt python.Stmt) bool {
	switch s := stmt.(type) {
	case *python.ClassDef:
		return false
	case *python.FunctionDef:
		if len(s.Decorators) > 0 {
			return false
		}
	case *python.If:
		if f.doc.Text[stmt.Range().Start] == 'e' { // elif
			return false
		}
	}
	_, inClass := f.scopeOf(stmt).(*python.ClassDef)
	return !inClass && f.doc.StartsLine(stmt) && !f.doc.ContinuesLine(stmt)
}
