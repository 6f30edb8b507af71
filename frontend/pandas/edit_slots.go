package pandas

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// maxLine is the width past which new code is broken into lines.
const maxLine = 100

// statementSlot is `name = name[...]` before or after a statement.
type statementSlot struct {
	place
	stmt  python.Stmt
	after bool
	name  string
	table *table
}

func (s *statementSlot) key() siteKey { return siteKey{s.stmt, fmt.Sprint(s.after, s.name)} }

func (s *statementSlot) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	var lines []string
	var edits []python.Edit
	if early := after.Inputs[0]; early.ID != before.Inputs[0].ID {
		for ; early.ID != before.Inputs[0].ID; early = early.Inputs[0] {
			lines = slices.Insert(lines, 0, w.doc.Slice(early.Origin.(*columnSite).stmt.Range()))
		}
	}
	if slot := after.Op.(*ops.Slot); slot.Filter != nil {
		printer := s.printer(s.name, after.In())
		for _, repair := range slot.Repairs {
			if repair.Kind == pipeline.PinFormat {
				guess, edit, ok := s.pinFormat(w, printer, repair)
				if !ok {
					return nil, false
				}
				lines, edits = append(lines, guess...), append(edits, edit)
			}
		}
		if lines = append(lines, s.guardedLines(w, printer, slot)...); printer.Err != nil {
			return nil, false
		}
	}
	if lines == nil {
		return nil, true
	}
	return append(edits, w.linesAt(s.stmt, s.after, lines)), true
}

func (s *statementSlot) pinFormat(w *writer, printer *pycode.Printer, repair *pipeline.Repair) ([]string, python.Edit, bool) {
	call, ok := repair.Call.Origin.(*callSite)
	if !ok || w.runs[call.node] != w.runs[s.stmt] || !call.scope.within(s.scope) || repair.Node.Repeated || repair.Call.Arg("yearfirst") != nil {
		return nil, python.Edit{}, false
	}
	variable := w.variableFor(call.node, "date_format")
	edit, ok := w.addArguments(call.node, "format="+variable)
	return append([]string{"# Guess the format from the first date, as to_datetime would before the filter."}, printer.GuessFormat(repair, variable)...), edit, ok
}

func (s *scope) within(outer *scope) bool {
	for ; s != nil; s = s.parent {
		if s == outer {
			return true
		}
	}
	return false
}

// guardedLines puts the filter under the check of its columns' kinds, if it has one.
func (s *statementSlot) guardedLines(w *writer, printer *pycode.Printer, slot *ops.Slot) []string {
	step, room := w.step(s.stmt.Range().Start), maxLine-len(w.doc.Indent(s.stmt.Range().Start))
	kinds := printer.KindConditions(slot)
	if kinds == nil {
		return s.filterLines(w, printer, slot, room)
	}
	lines := []string{kindsComment, "if " + strings.Join(kinds, " and ") + ":"}
	if len(lines[1]) > room && len(kinds) > 1 {
		lines = append(lines[:1], "if (", step+kinds[0])
		for _, condition := range kinds[1:] {
			lines = append(lines, step+"and "+condition)
		}
		lines = append(lines, "):")
	}
	for _, line := range s.filterLines(w, printer, slot, room-len(step)) {
		lines = append(lines, step+line)
	}
	return lines
}

const kindsComment = "# Check the dtype first: another file may have an empty column, or a word among the numbers."

func (s *statementSlot) filterLines(w *writer, printer *pycode.Printer, slot *ops.Slot, room int) []string {
	terms, operator := printer.SlotMask(slot)
	step := w.step(s.stmt.Range().Start)
	enclose := func(open, shut string) []string {
		if line := open + strings.Join(terms, " "+operator+" ") + shut; len(line) <= room || len(terms) == 1 {
			return []string{line}
		}
		lines := []string{open, step + terms[0]}
		for _, term := range terms[1:] {
			lines = append(lines, step+operator+" "+term)
		}
		return append(lines, shut)
	}
	shut := "]"
	if s.table.changedAt > s.time && !w.LowestPandas.AtLeast(3, 0) {
		shut += w.copyCall(!printer.Schema.Series) // or pandas 2 would warn of a change to a slice
	}
	var lines []string
	if comment := repairComment(slot); comment != "" {
		lines = []string{comment}
	}
	keep := w.unusedName("keep")
	guard := printer.Guard(slot, keep)
	if guard == "" {
		return append(lines, enclose(s.name+" = "+s.name+"[", shut)...)
	}
	mask := enclose(keep+" = (", ")")
	if whole := keep + " = " + strings.Join(terms, " "+operator+" "); len(mask) == 1 && !strings.ContainsAny(whole, "\r\n") {
		mask[0] = whole
	}
	return slices.Concat(lines, mask, []string{"if " + guard + ":", step + s.name + " = " + s.name + "[" + keep + shut})
}

// repairComment says why a filter has a guard or a witness.
func repairComment(slot *ops.Slot) string {
	if i := slices.IndexFunc(slot.Repairs, func(r *pipeline.Repair) bool { return r.Sums != nil }); i >= 0 {
		if slot.Repairs[i].Sums.Keys == nil {
			return "# Filter only if ints are summed: in pandas 3.1, other rows decide how a group's floats round."
		}
		return "# Filter only if unsorted rows stay: pandas 3.1 rounds the sums of sorted rows differently."
	}
	for _, kind := range []pipeline.RepairKind{pipeline.KeepDistinct, pipeline.KeepAny} {
		if i := slices.IndexFunc(slot.Repairs, func(r *pipeline.Repair) bool { return r.Kind == kind }); i >= 0 {
			lead := map[pipeline.RepairKind]string{pipeline.KeepDistinct: "# A few other rows stay for now: ", pipeline.KeepAny: "# Filter only if a row stays: "}[kind]
			// The reason may quote a column's name, which must not end the comment or upset the file's encoding.
			return lead + strings.Map(func(r rune) rune {
				if r < ' ' || r > '~' {
					return '?'
				}
				return r
			}, slot.Repairs[i].Why) + "."
		}
	}
	if slot.Filter.Any(func(part *pipeline.Expr) bool { return part.Value == int64(pipeline.ExactLimit) }) && slot.Filter.Has(pipeline.Members) {
		return "# Keep the keys that can match. From 2**53 on, merge may round them."
	}
	return ""
}

// inlineSlot is a filter on an operand of a call.
type inlineSlot struct {
	place
	operand  python.Expr
	consumer *python.Call
	stmt     python.Stmt
}

func (s *inlineSlot) key() siteKey { return siteKey{s.consumer, fmt.Sprint(s.operand.Range())} }

func (s *inlineSlot) edits(w *writer, _, after *pipeline.Node) ([]python.Edit, bool) {
	slot := after.Op.(*ops.Slot)
	if slot.Filter == nil {
		return nil, after.Inputs[0].ID < after.ID
	}
	frame := w.doc.Slice(s.operand.Range())
	if !python.IsName(s.operand) {
		frame = w.unusedName("d")
	}
	printer := s.printer(frame, after.In())
	terms, operator := printer.SlotMask(slot)
	mask := strings.Join(terms, " "+operator+" ")
	guard := printer.WholeGuard(slot, "("+mask+")")
	span := s.operand.Outer()
	var edits []python.Edit
	switch {
	case guard != "":
		if python.IsName(s.operand) {
			frame = w.unusedName("d")
			printer = s.printer(frame, after.In())
			terms, operator = printer.SlotMask(slot)
			mask = strings.Join(terms, " "+operator+" ")
			guard = printer.WholeGuard(slot, "("+mask+")")
		}
		edits = append(edits, insertion(span.End, ".pipe(lambda "+frame+": "+frame+"["+mask+"] if "+guard+" else "+frame+")"))
	case python.IsName(s.operand):
		edits = append(edits, insertion(span.End, "["+mask+"]"))
	default:
		edits = append(edits, insertion(span.End, w.chainBreak(span.End)+".loc[lambda "+frame+": "+mask+"]"))
	}
	switch s.operand.(type) {
	case *python.Name, *python.Attribute, *python.Call, *python.Subscript:
	default:
		if span == s.operand.Range() {
			return nil, false
		}
	}
	comment := repairComment(slot)
	if comment == "" && guard != "" {
		comment = kindsComment
	}
	if comment != "" {
		if !w.doc.StandsAlone(s.stmt) && !w.doc.StartsLine(s.stmt) {
			return nil, false
		}
		edits = append(edits, w.linesAt(s.stmt, false, []string{comment}))
	}
	return edits, printer.Err == nil
}

// chainBreak starts a new line where the next call of a chain does.
func (w *writer) chainBreak(end int) string {
	line := w.doc.Line(end)
	if line.End != end || end == len(w.doc.Text) {
		return ""
	}
	next := end + len(w.doc.Newline(end))
	if indent := w.doc.Indent(next); strings.HasPrefix(w.doc.Text[next+len(indent):], ".") {
		return w.doc.Newline(end) + indent
	}
	return ""
}
