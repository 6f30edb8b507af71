package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
)

// preamble is what the edits need at the top of the file.
type preamble struct {
	// merges holds the helpers that must be written anew, by the one that they replace or by nil.
	merges map[*MergeHelper]pycode.MergeHelper
	// helpers are the others that must be defined.
	helpers []*pycode.Helper
	// widened holds the variants that take the place of those that the script has.
	widened map[*python.FunctionDef]*pycode.Helper
	// imports holds the names that each statement must import too.
	imports map[*python.ImportFrom][]string
	// firstUse is the offset of the first code that needs any of it.
	firstUse int
}

// preambleEdits writes the preamble, or fails.
func (w *writer) preambleEdits() (edits []python.Edit, ok bool) {
	for _, stmt := range w.Doc.Module.Body {
		if from, ok := stmt.(*python.ImportFrom); ok && w.preamble.imports[from] != nil {
			edits = append(edits, w.importNames(from, w.preamble.imports[from]))
		}
	}
	for used, helper := range w.preamble.merges {
		if used != nil && helper != used.MergeHelper {
			span := used.Definition.Span
			edits = append(edits, python.Edit{Span: span, Text: w.definition(helper.Lines(used.Definition.Name), span.Start)})
		}
	}
	for own, helper := range w.preamble.widened {
		lines := helper.Lines(own.Name, 0 < w.PdFrom() && w.PdFrom() <= own.Start)
		edits = append(edits, python.Edit{Span: own.Span, Text: w.definition(lines, own.Start)})
	}
	var lines []string
	if helper, needed := w.preamble.merges[nil]; needed {
		lines = append([]string{"", ""}, helper.Lines(w.unusedName(pycode.MergeHelperName))...)
	}
	for _, helper := range w.preamble.helpers {
		from := w.PdFrom()
		lines = slices.Concat(lines, []string{"", ""}, helper.Lines(w.unusedName(helper.Name), 0 < from && from <= w.preamble.firstUse))
	}
	if lines == nil {
		return edits, true
	}
	edit, ok := w.defineAtTop(lines[2:])
	return append(edits, edit), ok
}

// definition writes lines that are indented by tabs in the style of the file.
func (w *writer) definition(lines []string, at int) string {
	lines = w.Style.FitRemarks(lines)
	code := strings.ReplaceAll(strings.Join(lines, w.Doc.Newline(at)), "\t", w.step(at))
	if w.quote("") == "''" {
		code = strings.ReplaceAll(strings.ReplaceAll(code, `"`, "'"), "'''", `"""`)
	}
	return code
}

// defineAtTop puts a definition below the last import that comes before its first use.
func (w *writer) defineAtTop(lines []string) (python.Edit, bool) {
	var last python.Stmt
	for _, stmt := range w.Doc.Module.Body {
		if stmt.Range().End > w.preamble.firstUse {
			if last == nil {
				newline := w.Doc.Newline(stmt.Range().Start)
				return w.linesAt(stmt, false, []string{w.definition(lines, stmt.Range().Start) + newline + newline}), w.Doc.StartsLine(stmt)
			}
			break
		}
		if python.IsImport(stmt) && w.Doc.StandsAlone(stmt) {
			last = stmt
		}
	}
	end := w.Doc.Line(last.Range().End).End
	newline := w.Doc.Newline(end)
	code := strings.Repeat(newline, 3) + w.definition(lines, end)
	if cell := w.Doc.CellAt(end); cell == nil || strings.TrimSpace(w.Doc.Text[end:cell.End]) != "" {
		// Two blank lines follow a definition.
		for blank := 3; blank > 0 && !strings.HasPrefix(w.Doc.Text[end:], strings.Repeat(newline, blank)); blank-- {
			code += newline
		}
	}
	return insertion(end, code), true
}

// importNames puts the names first, where sorted imports have their constants.
func (w *writer) importNames(stmt *python.ImportFrom, names []string) python.Edit {
	start := stmt.Names[0].Range().Start
	separator := w.separatorAt(start)
	return insertion(start, strings.Join(slices.Sorted(slices.Values(names)), separator)+separator)
}
