package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Filter is a filter whose tests a rewrite may remove.
type Filter struct {
	Removal  *Removal
	Whole    python.Node
	Receiver python.Expr
	// Mask is the code between the brackets, Joined the part of it that joins the tests, and Tests the code of each.
	Mask, Joined python.Expr
	Tests        []python.Expr
	// Selects is set for loc[mask, columns].
	Selects bool
}

func (s *Filter) key() siteKey { return siteKey{s.Whole, "filter"} }

func (s *Filter) edits(w *writer, before, after *pipeline.Node) ([]python.Edit, bool) {
	tests, left := before.Op.Exprs(), after.Op.Exprs()
	var kept []string
	switch {
	case len(left) == len(tests):
		return nil, true
	case w.holdsComment(python.Span{Start: s.Receiver.Outer().End, End: s.Whole.Range().End}):
		return nil, false
	case w.remarks[s.key()] != nil:
		return []python.Edit{w.remarks[s.key()].removal(w, w.removeStatement(s.Removal.Stmt, s.Removal.Block))}, true
	case len(left) == 0 && s.Selects:
		return []python.Edit{{Span: s.Mask.Outer(), Text: ":"}}, !s.Removal.Copies
	case len(left) == 0:
		// A lambda that only returned its argument would puzzle a reader.
		wholeBody := s.Whole.Range().Start > s.Removal.Stmt.Range().Start && strings.HasSuffix(strings.TrimSpace(w.Doc.Text[:s.Whole.Range().Start]), ":")
		return s.withRemark(w, s.Removal.edits(w, s.Whole, s.Receiver)), !wholeBody || !python.IsName(s.Receiver)
	case s.Joined == nil || !s.Mask.Outer().Contains(s.Joined.Range()):
		return nil, false
	case len(left) == 1:
		// Beside another test, a missing value counts as false. Alone, it raises.
		if t := left[0].TypeIn(after.In()); t.Kind != pipeline.Bool || !t.NotNull && t.Logic != pipeline.NALogic && !left[0].IsComparison() {
			return nil, false
		}
	}
	for i, test := range tests {
		if span := s.Tests[i].Outer(); slices.Contains(left, test) {
			if len(left) == 1 {
				span = s.Tests[i].Range()
			}
			kept = append(kept, w.Doc.Slice(span))
		}
	}
	separator := " & "
	if between := w.Doc.Text[s.Tests[0].Outer().End:s.Tests[1].Outer().Start]; strings.Trim(between, " \t\r\n") == "&" {
		separator = between
	}
	return []python.Edit{{Span: s.Joined.Range(), Text: strings.Join(kept, separator)}}, true
}

// withRemark says why a statement that has lost its filter only gives a table a second name.
func (s *Filter) withRemark(w *writer, removal []python.Edit) []python.Edit {
	assign, ok := s.Removal.Stmt.(*python.Assign)
	if ok && python.Node(assign.Value) == s.Whole && python.IsDotted(s.Receiver) && !s.goesWhole(w) &&
		w.Doc.StartsLine(assign) && w.Doc.Line(assign.End).End == s.Whole.Range().End {
		removal[0].Text += "  # already filtered"
	}
	return removal
}
