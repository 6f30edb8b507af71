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
			line = "# The rows with a null are loaded too, since they decide the dtype."
		} else if pycode.ListsBytes(read, test) {
			line = "# Bytes match text, and do not raise on an empty column."
			if test.Args[1].Form == pipeline.Collection && test.Args[1].HasSetting() {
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

func (s *Reader) filters(w *writer, printer *pycode.Printer, n *pipeline.Node) (string, bool) {
	read := n.Op.(*ops.Read)
	own := [][]string{nil}
	// unmarked are the tuples that the script has of its own, or that have moved here.
	var unmarked []string
	if moved, _ := w.splitTests(n); moved != nil {
		part := *read
		part.Filter = pipeline.And(moved...)
		unmarked = slices.Concat(printer.ParquetFilters(&part)...)
	}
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
				if !w.isMarked(tuple) {
					unmarked = append(unmarked, w.Doc.Slice(tuple.Range()))
				}
			}
		}
	}
	var lists []string
	mark, isDerived := w.markAt(s.Call), func(tuple string) bool { return !slices.Contains(unmarked, tuple) }
	for _, theirs := range own {
		for _, ours := range printer.ParquetFilters(read) {
			ours = slices.DeleteFunc(ours, func(tuple string) bool { return slices.Contains(theirs, tuple) })
			all := slices.Concat(theirs, ours)
			tuples := slices.DeleteFunc(slices.Clone(all), isDerived)
			first := len(tuples)
			if tuples = pipeline.Union(tuples, all...); unmarked != nil && first < len(tuples) {
				tuples[first] = mark + tuples[first]
			}
			lists = append(lists, strings.Join(tuples, ", "))
		}
	}
	if unmarked != nil {
		mark = ""
	}
	code := filtersDisplay(mark, lists)
	if checks := printer.BoundChecks(read); checks != nil {
		code += " if " + strings.Join(checks, " and ") + " else " + withoutDerived(own, isDerived)
	}
	return code, len(lists) <= maxAlternatives
}

func filtersDisplay(mark string, lists []string) string {
	if len(lists) == 1 {
		return "[" + mark + lists[0] + "]"
	}
	return "[" + mark + "[" + strings.Join(lists, "], [") + "]]"
}

// withoutDerived writes the filters that the script has of its own.
func withoutDerived(alternatives [][]string, isDerived func(string) bool) string {
	var lists []string
	for _, tuples := range alternatives {
		if tuples = slices.DeleteFunc(slices.Clone(tuples), isDerived); len(tuples) == 0 {
			return "None"
		}
		lists = pipeline.Union(lists, strings.Join(tuples, ", "))
	}
	return filtersDisplay("", lists)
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
	if read.Filter != nil {
		before = w.markAt(s.Call) + before
	}
	if !python.IsPrimary(code) {
		before, after = before+"(", ")"+after
	}
	if trimmed := strings.TrimRight(query, "; \t\r\n"); strings.Contains(query[len(trimmed):], ";") {
		query = trimmed
		after = strings.Replace(after, " + ", ".rstrip("+w.quote("; \t\r\n")+") + ", 1)
	}
	return []python.Edit{insertion(span.Start, before), insertion(span.End, after)}, !strings.Contains(query, ";") && !strings.Contains(query, "/*")
}
