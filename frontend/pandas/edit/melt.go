package edit

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// Melt is a call of melt, whose lists may get shorter.
type Melt struct {
	At          Place
	Call        *python.Call
	IDs, Values python.Expr
}

func (s *Melt) key() siteKey { return siteKey{s.Call, "melt"} }

func (s *Melt) edits(w *writer, before, after *pipeline.Node) (edits []python.Edit, ok bool) {
	old, narrowed := before.Op.(*ops.Melt), after.Op.(*ops.Melt)
	printer := w.printer(s.At, "", nil)
	for _, list := range []struct {
		code     python.Expr
		was, now []pipeline.Name
	}{{s.IDs, old.IDs, narrowed.IDs}, {s.Values, old.Values, narrowed.Values}} {
		if slices.Equal(list.was, list.now) {
			continue
		}
		if list.code == nil || !python.Repeatable(list.code) {
			return nil, false
		}
		if python.IsDisplay(list.code) {
			edits = append(edits, python.Edit{Span: list.code.Outer(), Text: printer.List(list.now)})
			continue
		}
		// A list that has a name keeps it.
		c, gone := w.loopVariable(), slices.DeleteFunc(slices.Clone(list.was), func(name pipeline.Name) bool { return slices.Contains(list.now, name) })
		if _, isLabel := list.code.(*python.Constant); isLabel || len(list.was) == 1 {
			edits = append(edits, python.Edit{Span: list.code.Outer(), Text: printer.List(list.now)})
			continue
		}
		edits = append(edits, insertion(list.code.Outer().Start, "["+c+" for "+c+" in "), insertion(list.code.Outer().End, " if "+c+" not in "+printer.FileLabels(gone)+"]"))
	}
	return edits, printer.Err == nil
}
