package edit

import (
	"fmt"

	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// InlineSlot is a filter on an operand of a call.
type InlineSlot struct {
	At       Place
	Operand  python.Expr
	Consumer *python.Call
	Stmt     python.Stmt
}

func (s *InlineSlot) key() siteKey { return siteKey{s.Consumer, fmt.Sprint(s.Operand.Range())} }

func (s *InlineSlot) edits(w *writer, _, after *pipeline.Node) ([]python.Edit, bool) {
	slot := after.Op.(*ops.Slot)
	if slot.Filter == nil {
		return nil, after.Inputs[0].ID < after.ID
	}
	frame := w.Doc.Slice(s.Operand.Range())
	if !python.IsName(s.Operand) {
		frame = w.frameParameter()
	}
	printer := w.printer(s.At, frame, after.In())
	mask, isDerived := w.slotMask(printer, after, s.Operand)
	mark := ""
	if isDerived {
		mark = w.markAt(s.Operand)
	}
	guard := printer.WholeGuard(slot, "("+mask+")")
	span := s.Operand.Outer()
	var edits []python.Edit
	switch {
	case guard != "":
		if python.IsName(s.Operand) {
			frame = w.frameParameter()
			printer = w.printer(s.At, frame, after.In())
			mask, _ = w.slotMask(printer, after, s.Operand)
			guard = printer.WholeGuard(slot, "("+mask+")")
		}
		edits = append(edits, insertion(span.End, ".pipe("+mark+"lambda "+frame+": "+frame+"["+mask+"] if "+guard+" else "+frame+")"))
	case python.IsName(s.Operand):
		edits = append(edits, insertion(span.End, "["+mark+mask+"]"))
	default:
		edits = append(edits, insertion(span.End, w.chainBreak(span.End)+".loc["+mark+"lambda "+frame+": "+mask+"]"))
	}
	switch s.Operand.(type) {
	case *python.Name, *python.Attribute, *python.Call, *python.Subscript:
	default:
		if span == s.Operand.Range() {
			return nil, false
		}
	}
	comment := repairComment(slot)
	if comment == "" && guard != "" {
		comment = kindsComment(slot)
	}
	if comment != "" {
		if !w.Doc.StandsAlone(s.Stmt) && !w.Doc.StartsLine(s.Stmt) {
			return nil, false
		}
		edits = append(edits, w.linesAt(s.Stmt, false, []string{comment}))
	}
	return edits, printer.Err == nil
}
