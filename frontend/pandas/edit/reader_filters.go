package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// explainFilters comments on the spellings that would puzzle a reader.
func (s *Reader) explainFilters(w *writer, read *ops.Read) []python.Edit {
	var lines []string
	for _, literal := range pipeline.Literals(read.Filter) {
		var line string
		if test, _ := pipeline.Atom(literal); test.Is("isna") {
			line = "# The rows with a null are loaded too, since they decide the dtype of their column."
		} else if pycode.ListsBytes(read, test) {
			line = "# Bytes match text, and unlike text they do not raise on a column without values."
			if test.Args[1].Form == pipeline.Collection && test.Args[1].Any((*pipeline.Expr).IsNamed) {
				line += ` \xff matches none.`
			}
		}
		if line != "" && !slices.Contains(lines, line) && !strings.Contains(w.Doc.Text, line) {
			lines = append(lines, line)
		}
	}
	if stmt := w.statementAround(s.Call); stmt != nil && lines != nil {
		return []python.Edit{w.linesAt(stmt, false, lines)}
	}
	return nil
}

// maxAlternatives bounds the lists in a filters argument.
const maxAlternatives = 256

func (s *Reader) filters(w *writer, printer *pycode.Printer, read *ops.Read) (string, bool) {
	own := [][]string{nil}
	if s.Reader.Given("filters") {
		display, ok := s.Written["filters"].(*python.List)
		if !ok {
			return "", false
		}
		lists := display.Elts
		if _, nested := lists[0].(*python.List); !nested {
			lists = []python.Expr{display}
		}
		own = nil
		for _, tests := range lists {
			tuples, ok := tests.(*python.List)
			if !ok || slices.ContainsFunc(tuples.Elts, func(e python.Expr) bool { _, ok := e.(*python.Tuple); return !ok }) {
				return "", false
			}
			own = append(own, nil)
			for _, tuple := range tuples.Elts {
				own[len(own)-1] = append(own[len(own)-1], w.Doc.Slice(tuple.Range()))
			}
		}
	}
	var lists []string
	for _, theirs := range own {
		for _, ours := range printer.ParquetFilters(read) {
			ours = slices.DeleteFunc(ours, func(tuple string) bool { return slices.Contains(theirs, tuple) })
			lists = append(lists, "["+strings.Join(slices.Concat(theirs, ours), ", ")+"]")
		}
	}
	if len(lists) == 1 {
		return lists[0], true
	}
	return "[" + strings.Join(lists, ", ") + "]", len(lists) <= maxAlternatives
}

func (s *Reader) wrapQuery(w *writer, read *ops.Read) ([]python.Edit, bool) {
	code := s.Written["sql"]
	query, _ := s.Reader.Args["sql"].Text()
	if code == nil {
		return nil, false
	}
	selecting := *read
	if kept := s.keptNames(w, w.printer(s.At, "", nil), read); read.Columns != nil && (kept.items != nil || kept.unspelt) {
		return nil, false
	}
	if read.Columns != nil {
		selecting.Columns = slices.Concat(read.IndexColumns, read.Columns)
	}
	span, before, after := code.Outer(), w.quote(catalog.SQLPrefix)+" + ", " + "+w.quote(pycode.SQLSuffix(&selecting))
	if !python.IsPrimary(code) {
		before, after = before+"(", ")"+after
	}
	if trimmed := strings.TrimRight(query, "; \t\r\n"); strings.Contains(query[len(trimmed):], ";") {
		query = trimmed
		after = strings.Replace(after, " + ", ".rstrip("+w.quote("; \t\r\n")+") + ", 1)
	}
	return []python.Edit{insertion(span.Start, before), insertion(span.End, after)}, !strings.Contains(query, ";") && !strings.Contains(query, "/*")
}
