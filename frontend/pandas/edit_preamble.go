package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// preamble is what the edits need at the top of the file.
type preamble struct {
	// merges holds the helpers that must be written anew, by the one that they replace or by nil.
	merges map[*mergeHelper]pycode.MergeHelper
	// firstUse is the offset of the first code that needs any of it.
	firstUse int
}

// useMergeHelper names a function that avoids the accidents of a merge. used is the one that the call has, or nil.
func (w *writer) useMergeHelper(join *ops.Join, used *mergeHelper, at python.Node) (name string, ok bool) {
	if own := w.facts.mergeHelper; used == nil && own != nil && own.definition.End <= at.Range().Start {
		used = own
	}
	var helper pycode.MergeHelper
	if used != nil {
		name, helper = used.definition.Name, used.MergeHelper
	} else {
		name, w.preamble.firstUse = w.unusedName(pycode.MergeHelperName), min(w.preamble.firstUse, at.Range().Start)
	}
	if planned, ok := w.preamble.merges[used]; ok {
		helper = planned
	}
	w.preamble.merges[used] = helper.With(join)
	return name, !slices.ContainsFunc(pycode.MergeHelperBuiltins, func(builtin string) bool {
		return place{in: w.interpreter, scope: w.main}.library("builtins."+builtin) == ""
	})
}

// preambleEdits writes the preamble, or fails.
func (w *writer) preambleEdits() (edits []python.Edit, ok bool) {
	for _, statement := range w.facts.imports {
		edits = append(edits, statement.edits(w)...)
	}
	for used, helper := range w.preamble.merges {
		if used != nil && helper != used.MergeHelper {
			span := used.definition.Span
			edits = append(edits, python.Edit{Span: span, Text: w.definition(helper.Lines(used.definition.Name), span.Start)})
		}
	}
	if helper, needed := w.preamble.merges[nil]; needed {
		edit, ok := w.defineAtTop(helper.Lines(w.unusedName(pycode.MergeHelperName)))
		return append(edits, edit), ok
	}
	return edits, true
}

// definition writes lines that are indented by tabs in the style of the file.
func (w *writer) definition(lines []string, at int) string {
	code := strings.ReplaceAll(strings.Join(lines, w.doc.Newline(at)), "\t", w.step(at))
	if w.quote("") == "''" {
		code = strings.ReplaceAll(strings.ReplaceAll(code, `"`, "'"), "'''", `"""`)
	}
	return code
}

// defineAtTop puts a definition below the last import that comes before its first use.
func (w *writer) defineAtTop(lines []string) (python.Edit, bool) {
	var last python.Stmt
	for _, stmt := range w.doc.Module.Body {
		if stmt.Range().End > w.preamble.firstUse {
			if last == nil {
				newline := w.doc.Newline(stmt.Range().Start)
				return w.linesAt(stmt, false, []string{w.definition(lines, stmt.Range().Start) + newline + newline}), w.doc.StartsLine(stmt)
			}
			break
		}
		if isImport(stmt) && w.doc.StandsAlone(stmt) {
			last = stmt
		}
	}
	end := w.doc.Line(last.Range().End).End
	newline := w.doc.Newline(end)
	code := strings.Repeat(newline, 3) + w.definition(lines, end)
	if cell := w.doc.CellAt(end); cell == nil || strings.TrimSpace(w.doc.Text[end:cell.End]) != "" {
		// Two blank lines follow a definition.
		for blank := 3; blank > 0 && !strings.HasPrefix(w.doc.Text[end:], strings.Repeat(newline, blank)); blank-- {
			code += newline
		}
	}
	return insertion(end, code), true
}

func isImport(stmt python.Stmt) bool {
	switch stmt.(type) {
	case *python.Import, *python.ImportFrom:
		return true
	}
	return false
}
