package edit

import (
	"fmt"
	"slices"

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
	if edits, ok := s.hoisted(w, after); ok {
		return edits, true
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

// hoisted filters a side of a merge, such as self.orders, in a variable above the statement. A merge gives no slice
// of its sides, so nothing can tell that the variable keeps one alive.
func (s *InlineSlot) hoisted(w *writer, after *pipeline.Node) ([]python.Edit, bool) {
	attribute, isAttribute := s.Operand.(*python.Attribute)
	method, isMethod := s.Consumer.Func.(*python.Attribute)
	function := w.functionAround(s.Stmt)
	if !isAttribute || !isMethod || method.Attr != "merge" || function == nil || !onlyNames(s.Consumer) ||
		w.statementLedBy(s.Consumer) != s.Stmt || w.printer(s.At, "d", after.In()).WholeGuard(after.Op.(*ops.Slot), "d") != "" {
		return nil, false
	}
	name := w.localFor(attribute, function)
	printer := w.printer(s.At, name, after.In())
	lines := (&StatementSlot{At: s.At, Stmt: s.Stmt, Name: name}).guardedLines(w, printer, after)
	lines = slices.Insert(lines, 0, name+" = "+w.Doc.Slice(attribute.Span))
	return []python.Edit{w.linesAt(s.Stmt, false, lines), {Span: attribute.Span, Text: name}}, printer.Err == nil
}
