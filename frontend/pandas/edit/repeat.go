package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Repeat is source that does the same work many times. Its edits give way to all others: the next round makes them.
type Repeat struct {
	At python.Node
	// Helper and Variable, a wished name, are what the new code needs. Either may be empty.
	Helper   *pycode.Helper
	Variable string
	// Bound is a name that no other edit may use Within a span, since the new code serves only its present uses.
	Bound  string
	Within python.Span
	// Write gives the code that does the work once.
	Write func(Names) ([]python.Edit, []Line)
}

// Names are those that a Repeat has asked for.
type Names struct {
	Helper, Variable string
	// Quote writes a text in the script's style.
	Quote func(string) string
}

// Line is a new statement beside another.
type Line struct {
	Stmt  python.Stmt
	After bool
	// Apart puts two blank lines below it.
	Apart bool
	Text  string
}

func (r *Repeat) key() siteKey { return siteKey{r.At, "repeat"} }

func (r *Repeat) edits(w *writer, _, _ *pipeline.Node) (edits []python.Edit, ok bool) {
	names := Names{Quote: w.quote}
	if r.Helper != nil {
		if names.Helper, ok = w.useHelper(r.Helper, r.At); !ok {
			return nil, false
		}
	}
	if r.Variable != "" {
		names.Variable = w.variableFor(r.At, r.Variable)
	}
	edits, lines := r.Write(names)
	for _, line := range lines {
		if line.Apart {
			line.Text += strings.Repeat(w.Doc.Newline(line.Stmt.Range().Start), 2)
		}
		edits = append(edits, w.linesAt(line.Stmt, line.After, []string{line.Text}))
	}
	return edits, true
}

// givesWay reports whether a step is a Repeat whose edits cannot be made beside some others.
func givesWay(n *pipeline.Node, own, others []python.Edit) bool {
	r, ok := n.Origin.(*Repeat)
	return ok && len(own) > 0 && slices.ContainsFunc(others, func(other python.Edit) bool {
		return r.Bound != "" && r.Within.Contains(other.Span) && strings.Contains(other.Text, r.Bound) ||
			slices.ContainsFunc(own, func(edit python.Edit) bool {
				return edit.Span.Start < other.Span.End && other.Span.Start < edit.Span.End
			})
	})
}
