package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// IndexLoop is a for statement or a comprehension that looks cells up in a frame which it leaves alone.
type IndexLoop struct {
	Loop python.Node
	// Frames is the frame's variable in each look-up.
	Frames []*python.Name
	Helper *pycode.Helper
}

func (s *IndexLoop) key() siteKey { return siteKey{s.Loop, "index loop"} }

func (*IndexLoop) everyRun() {}

func (s *IndexLoop) edits(w *writer, _, _ *pipeline.Node) ([]python.Edit, bool) {
	stmt := w.statementAround(s.Loop)
	if stmt == nil || w.ListsNames || w.editedByOthers(stmt.Range()) ||
		slices.ContainsFunc(s.Frames, func(use *python.Name) bool { return w.isShownAsText(use) }) {
		return nil, false
	}
	helper, ok := w.useHelper(s.Helper, stmt)
	frame := w.Doc.Slice(s.Frames[0].Span)
	name := w.variableFor(s.Loop, frame+"_cells")
	// It goes right above the loop, below any filter that is put there.
	start := stmt.Range().Start
	edits := []python.Edit{insertion(start, name+" = "+helper+"("+frame+")"+w.Doc.Newline(start)+w.Doc.Indent(start))}
	for _, use := range s.Frames {
		edits = append(edits, python.Edit{Span: use.Span, Text: name})
	}
	return edits, ok
}

// isShownAsText reports whether code lies in a field such as f"{x=}", which prints its own text.
func (w *writer) isShownAsText(code python.Node) (shown bool) {
	python.Walk(w.Doc.Module, func(n python.Node) bool {
		if field, ok := n.(*python.FormattedValue); ok && field.Value.Outer().Contains(code.Range()) {
			shown = shown || strings.HasPrefix(strings.TrimSpace(w.Doc.Text[field.Value.Outer().End:]), "=")
		}
		_, isExpr := n.(python.Expr)
		return !isExpr || n.Range().Contains(code.Range())
	})
	return shown
}
