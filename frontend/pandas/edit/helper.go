package edit

import (
	"slices"
	"strings"

	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
)

// useHelper names a helper for code that is written at a node, and has the preamble define it if need be.
func (w *writer) useHelper(helper *pycode.Helper, at python.Node) (name string, ok bool) {
	if own := w.Helpers[helper]; own != nil && own.End <= at.Range().Start {
		return own.Name, true
	}
	if !slices.Contains(w.preamble.helpers, helper) {
		w.preamble.helpers = append(w.preamble.helpers, helper)
	}
	w.preamble.firstUse = min(w.preamble.firstUse, at.Range().Start)
	return w.unusedName(helper.Name), !slices.ContainsFunc(strings.Fields(helper.Builtins), func(builtin string) bool {
		return w.TopLevel.Library("builtins."+builtin) == ""
	})
}

// MatchHelper reports whether a definition is a helper as an earlier rewrite has written it.
func MatchHelper(doc *python.Document, s *python.FunctionDef, helper *pycode.Helper, hasPd bool) bool {
	code := python.WithoutLayout(doc.Slice(s.Span))
	return slices.ContainsFunc([]bool{hasPd, false}, func(hasPd bool) bool {
		return code == python.WithoutLayout(strings.Join(helper.Lines(s.Name, hasPd), "\n"))
	})
}
