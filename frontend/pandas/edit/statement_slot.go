package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"magicpush/frontend/pandas/derived"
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
		if lines = append(lines, w.remarks[s.key()].around(s.guardedLines(w, printer, after))...); printer.Err != nil {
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
	variable := w.variableBeside(call.Node, "date_format")
	edit, added := w.addArguments(call.Node, "format="+variable)
	helper, ok := w.useHelper(pycode.GuessDateFormat, s.Stmt)
	arguments := printer.Print(repair.Exprs[0]).Text
	if dayFirst := repair.Call.Arg("dayfirst"); dayFirst != nil {
		arguments += ", dayfirst=" + printer.Print(dayFirst).Text
	}
	return []string{variable + " = " + helper + "(" + arguments + ")"}, edit, added && ok
}

// guardedLines puts the filter under its mark, and under the check of its columns' kinds if it has one.
func (s *StatementSlot) guardedLines(w *writer, printer *pycode.Printer, n *pipeline.Node) (lines []string) {
	mask, isDerived := w.slotMask(printer, n, s.Stmt)
	if isDerived {
		lines = []string{w.Mark}
	}
	slot := n.Op.(*ops.Slot)
	kinds := printer.KindConditions(slot)
	if kinds == nil {
		return append(lines, s.filterLines(w, printer, slot, mask)...)
	}
	lines = append(lines, kindsComment(slot), "if "+strings.Join(kinds, " and ")+":")
	for _, line := range s.filterLines(w, printer, slot, mask) {
		lines = append(lines, w.step(s.Stmt.Range().Start)+line)
	}
	return lines
}

// kindsComment says why a filter looks at whole columns first.
func kindsComment(slot *ops.Slot) string {
	switch {
	case slices.ContainsFunc(slot.Repairs, func(r *pipeline.Repair) bool { return r.Why == pipeline.SortedSums }):
		return "# Filter only full columns: " + pipeline.SortedSums + "."
	case slot.Asks(pipeline.Complete, nil):
		return "# Filter only full columns: a NaN in a group's first row decides its result."
	case slot.Asks(pipeline.Unmixed, nil):
		return "# Check for words among numbers: without them, pandas 2 converts and warns."
	case slot.Asks(pipeline.OfFloats, nil):
		return "# Filter only floats: with ints, other groups decide whether a result is 1 or 1.0."
	}
	return "# Check the dtype first: other data may leave it empty, or mix in words."
}

// slotMask writes the mask of a slot at some code. Unless all of it is derived, it marks the tests that are.
func (w *writer) slotMask(printer *pycode.Printer, n *pipeline.Node, at python.Node) (mask string, isDerived bool) {
	moved, repeated := w.splitTests(n)
	if moved == nil || repeated == nil || pipeline.MixesBackends(pipeline.And(testsOf(n)...), n.In(), false) {
		terms, operator := printer.SlotMask(n.Op.(*ops.Slot))
		return strings.Join(terms, " "+operator+" "), moved == nil
	}
	write := func(tests []*pipeline.Expr) string {
		if len(tests) == 1 {
			return printer.Print(tests[0]).At(pycode.Sum)
		}
		return strings.Join(printer.Terms(pipeline.And(tests...)), " & ")
	}
	return write(moved) + cmp.Or(w.markAt(at), " ") + "& " + write(repeated), false
}

func (s *StatementSlot) filterLines(w *writer, printer *pycode.Printer, slot *ops.Slot, mask string) (lines []string) {
	shut := "]"
	if s.ChangedLater && !w.LowestPandas.AtLeast(3, 0) {
		shut += w.copyCall(!printer.Schema.Series) // or pandas 2 would warn of a change to a slice
	}
	if strings.HasSuffix(shut, ".assign()") && w.remarks[s.key()] == nil {
		shut += "  " + derived.Copies
	}
	if comment := repairComment(slot); comment != "" {
		lines = []string{comment}
	}
	var onKeys []string
	if keepsLargeKeys(slot) && lines[0] != keysComment {
		onKeys = []string{keysComment}
	}
	keep, start := w.nameBeside(s.Stmt, "keep"), s.Name+" = "+s.Name+"["
	guard := printer.Guard(slot, keep)
	if guard == "" {
		return slices.Concat(onKeys, lines, []string{start + mask + shut})
	}
	guarded := []string{"if " + guard + ":", w.step(s.Stmt.Range().Start) + start + keep + shut}
	return slices.Concat(onKeys, []string{keep + " = " + enclosed(mask)}, lines, guarded)
}

// enclosed puts parentheses around the value of an assignment if it spans lines.
func enclosed(code string) string {
	if strings.ContainsAny(code, "\r\n") {
		return "(" + code + ")"
	}
	return code
}

// repairComment says why a filter has a guard or a witness. Package derived knows this comment, and that of
// kindsComment, by their first words.
func repairComment(slot *ops.Slot) string {
	if i := slices.IndexFunc(slot.Repairs, func(r *pipeline.Repair) bool { return r.Sums != nil }); i >= 0 {
		if slot.Repairs[i].Sums.Keys == nil {
			return "# Filter only if ints are summed: pandas 3.1 could round floats otherwise."
		}
		return "# Filter only if unsorted rows stay: pandas 3.1 sums sorted rows otherwise."
	}
	for _, kind := range []pipeline.RepairKind{pipeline.KeepDistinct, pipeline.KeepAny} {
		if i := slices.IndexFunc(slot.Repairs, func(r *pipeline.Repair) bool { return r.Kind == kind }); i >= 0 {
			lead := map[pipeline.RepairKind]string{pipeline.KeepDistinct: "# A few other rows stay for now, one of each kind: ", pipeline.KeepAny: "# Filter only if a row stays: "}[kind]
			why := slot.Repairs[i].Why
			if rest, isOfNone := strings.CutPrefix(why, "with no "); isOfNone && kind == pipeline.KeepAny {
				lead, why = "# With no ", rest
			} else if slot.Repairs[i].Leading > 0 {
				lead = "# A few other rows stay for now: "
			}
			// The reason may quote a column's name, which must not end the comment or upset the file's encoding.
			return lead + strings.Map(func(r rune) rune {
				if r < ' ' || r > '~' {
					return '?'
				}
				return r
			}, why) + "."
		}
	}
	if keepsLargeKeys(slot) {
		return keysComment
	}
	return ""
}

const keysComment = "# Keep the keys that can match. From 2**53 on, merge may round them."

func keepsLargeKeys(slot *ops.Slot) bool {
	return slot.Filter.Has(pipeline.Members) &&
		slot.Filter.Any(func(part *pipeline.Expr) bool { return part.Value == int64(pipeline.ExactLimit) })
}
