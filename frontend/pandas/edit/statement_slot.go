package edit

import (
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
)

// StatementSlot is `name = name[...]` before or after a statement.
type StatementSlot struct {
	At    Place
	Stmt  python.Stmt
	After bool
	Name  string
	// ChangedLater is set when the script goes on to change the table in place.
	ChangedLater bool
}

func (s *StatementSlot) key() siteKey { return siteKey{s.Stmt, fmt.Sprint(s.After, s.Name)} }

func (s *StatementSlot) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	var lines []string
	var edits []python.Edit
	if early := after.Inputs[0]; early.ID != before.Inputs[0].ID {
		for ; early.ID != before.Inputs[0].ID; early = early.Inputs[0] {
			line, ok := s.inserted(w, early)
			if !ok {
				return nil, false
			}
			lines = slices.Insert(lines, 0, line)
		}
	}
	if slot := after.Op.(*ops.Slot); slot.Filter != nil {
		printer := w.printer(s.At, s.Name, after.In())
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
	return append(edits, w.linesAt(s.Stmt, s.After, lines)), true
}

func (s *StatementSlot) pinFormat(w *writer, printer *pycode.Printer, repair *pipeline.Repair) ([]string, python.Edit, bool) {
	call, ok := repair.Call.Origin.(*Call)
	if !ok || w.Runs[call.Node] != w.Runs[s.Stmt] || !call.At.Sees(s.At) || repair.Node.Repeated || repair.Call.Arg("yearfirst") != nil {
		return nil, python.Edit{}, false
	}
	variable := w.variableFor(call.Node, "date_format")
	edit, ok := w.addArguments(call.Node, "format="+variable)
	return append([]string{"# Guess the format from the first date, as to_datetime would before the filter."}, printer.GuessFormat(repair, variable)...), edit, ok
}

// guardedLines puts the filter under the check of its columns' kinds, if it has one.
func (s *StatementSlot) guardedLines(w *writer, printer *pycode.Printer, slot *ops.Slot) []string {
	step, room := w.step(s.Stmt.Range().Start), maxLine-len(w.Doc.Indent(s.Stmt.Range().Start))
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

func (s *StatementSlot) filterLines(w *writer, printer *pycode.Printer, slot *ops.Slot, room int) []string {
	terms, operator := printer.SlotMask(slot)
	step := w.step(s.Stmt.Range().Start)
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
	if s.ChangedLater && !w.LowestPandas.AtLeast(3, 0) {
		shut += w.copyCall(!printer.Schema.Series) // or pandas 2 would warn of a change to a slice
	}
	var lines []string
	if comment := repairComment(slot); comment != "" {
		lines = []string{comment}
	}
	keep := w.unusedName("keep")
	guard := printer.Guard(slot, keep)
	if guard == "" {
		return append(lines, enclose(s.Name+" = "+s.Name+"[", shut)...)
	}
	mask := enclose(keep+" = (", ")")
	if whole := keep + " = " + strings.Join(terms, " "+operator+" "); len(mask) == 1 && !strings.ContainsAny(whole, "\r\n") {
		mask[0] = whole
	}
	return slices.Concat(lines, mask, []string{"if " + guard + ":", step + s.Name + " = " + s.Name + "[" + keep + shut})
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
