package edit

import (
	"regexp"
	"slices"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// dropColumns writes the call that follows a reader which loads all columns.
func (s *Reader) dropColumns(w *writer, printer *pycode.Printer, read *ops.Read) ([]python.Edit, bool) {
	method, argument, ok := ".filter(", "", false
	if read.Except || !read.Loads.Open {
		argument, ok = s.unusedList(w, printer, read)
		method, argument = ".drop(columns=", argument+", errors="+w.quote("ignore")
	} else {
		argument, ok = s.keptList(w, printer, read, read.Columns)
	}
	return []python.Edit{insertion(s.Call.End, method+argument+")")}, ok && printer.Err == nil
}

const skipComment = "# Load one byte of these, then drop them: usecols would hide bad lines."

// skipColumns has a reader cut the cells of unused columns to a byte, and drops those.
func (s *Reader) skipColumns(w *writer, printer *pycode.Printer, read *ops.Read) (edits []python.Edit, ok bool) {
	if len(read.Skipped) > 0 {
		unused, ok := s.unusedList(w, printer, read)
		list := s.skipList(w)
		if list == nil {
			return nil, false
		}
		return []python.Edit{{Span: list.Outer(), Text: unused}}, ok && printer.Err == nil
	}
	edits, unused, ok := s.cutColumns(w, printer, read)
	return append(edits, insertion(s.Call.End, w.dropCall(unused))), ok
}

// cutColumns writes the dtype argument, and returns the code of the list of unused columns.
func (s *Reader) cutColumns(w *writer, printer *pycode.Printer, read *ops.Read) (edits []python.Edit, unused string, ok bool) {
	unused, ok = s.unusedList(w, printer, read)
	// One list serves both places, so that a column taken off it is loaded in full.
	if stmt := w.statementAround(s.Call); stmt != nil && !w.ListsNames {
		name := w.unusedListName(s.Call, stmt)
		lines := []string{skipComment, name + " = " + unused}
		edits, unused = append(edits, w.linesAt(stmt, false, lines)), name
	}
	fromKeys := printer.Name("builtins.dict.fromkeys")
	dtypes := fromKeys + "(" + unused + ", " + w.quote(ops.SkipDtype) + ")"
	written, given := s.Written["dtype"]
	switch display, isDisplay := written.(*python.Dict); {
	case !given:
		more, appended := w.addArguments(s.Call, "dtype="+dtypes)
		edits, ok = append(edits, more), ok && appended
	case written == nil:
		return nil, "", false
	case !s.Reader.Given("dtype"):
		edits = append(edits, python.Edit{Span: written.Outer(), Text: dtypes})
	case isDisplay && len(display.Values) > 0:
		edits = append(edits, insertion(display.Values[len(display.Values)-1].Outer().End, ", **"+dtypes))
	case read.OneDtype:
		all := printer.FileLabels(slices.Concat(read.IndexColumns, read.Loads.Names()))
		edits = append(edits, insertion(written.Outer().Start, "{**"+fromKeys+"("+all+", "), insertion(written.Outer().End, "), **"+dtypes+"}"))
	default:
		before, after := "{**", ", **"+dtypes+"}"
		if !python.IsPrimary(written) {
			before, after = before+"(", ")"+after
		}
		edits = append(edits, insertion(written.Outer().Start, before), insertion(written.Outer().End, after))
	}
	return edits, unused, ok && printer.Err == nil
}

var skipsByName = regexp.MustCompile(`dict\.fromkeys\(\s*(\w+),\s*["']` + ops.SkipDtype)

// skipListName is the variable of the list that an earlier rewrite has made for the call, or "".
func (s *Reader) skipListName(w *writer) string {
	if s.Call == nil {
		return ""
	}
	if match := skipsByName.FindStringSubmatch(w.Doc.Slice(s.Call.Span)); match != nil {
		return match[1]
	}
	return ""
}

// skipList finds that list, or returns nil.
func (s *Reader) skipList(w *writer) (list python.Expr) {
	variable := s.skipListName(w)
	if variable == "" {
		return nil
	}
	drops := regexp.MustCompile(`^\s*\.drop\(\s*columns=` + variable + `\b`).MatchString(w.Doc.Text[s.Call.End:])
	mentions := 0
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		if name, ok := n.(*python.Name); ok && name.ID == variable {
			mentions++
		} else if assign, ok := n.(*python.Assign); ok && w.Doc.Slice(assign.Targets[0].Range()) == variable {
			list = assign.Value
		}
		return true
	})
	if !drops || mentions != 3 || list == nil || w.holdsComment(list.Range()) {
		return nil
	}
	return list
}
