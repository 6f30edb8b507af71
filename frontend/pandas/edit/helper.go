package edit

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/pycode"
	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// useHelper names a helper for code that is written at a node, and has the preamble define it if need be.
func (w *writer) useHelper(helper *pycode.Helper, at python.Node) (name string, ok bool) {
	if w.Plain {
		return helper.Name, false
	}
	ok = !slices.ContainsFunc(strings.Fields(helper.Builtins), func(builtin string) bool {
		return w.TopLevel.Library("builtins."+builtin) == ""
	})
	if own, variant := w.definitionOf(helper, at); own != nil {
		wider := cmp.Or(w.preamble.widened[own], variant).With(helper)
		if wider != variant {
			w.preamble.widened[own] = wider
		}
		return own.Name, ok || wider == variant
	}
	if i := slices.IndexFunc(w.preamble.helpers, func(h *pycode.Helper) bool { return h.With(helper) != nil }); i >= 0 {
		w.preamble.helpers[i] = w.preamble.helpers[i].With(helper)
	} else {
		w.preamble.helpers = append(w.preamble.helpers, helper)
	}
	w.preamble.firstUse = min(w.preamble.firstUse, at.Range().Start)
	return w.unusedName(helper.Name), ok
}

// definitionOf finds the last variant of a helper that the script defines above a node.
func (w *writer) definitionOf(helper *pycode.Helper, at python.Node) (own *python.FunctionDef, variant *pycode.Helper) {
	for defined, s := range w.Helpers {
		if defined.With(helper) != nil && s.End <= at.Range().Start && (own == nil || s.End > own.End) {
			own, variant = s, defined
		}
	}
	return own, variant
}

// MatchHelper reports whether a definition is a helper as an earlier rewrite has written it, whatever its
// docstring says.
func MatchHelper(doc *python.Document, s *python.FunctionDef, helper *pycode.Helper, hasPd bool) bool {
	if !grouped.IsDocstring(s.Body[0]) {
		return false
	}
	docstring := s.Body[0].Range()
	code := python.WithoutLayout(doc.Text[s.Start:docstring.Start] + doc.Text[docstring.End:s.End])
	return slices.ContainsFunc([]bool{hasPd, false}, func(hasPd bool) bool {
		return code == python.WithoutLayout(strings.Join(slices.Delete(helper.Lines(s.Name, hasPd), 1, 2), "\n"))
	})
}

// HelperNameTest tells whether a function's name may be that of a helper. It spares most functions a comparison with
// each of the many variants. The helpers are listed at the first test.
func HelperNameTest(helpers iter.Seq[*pycode.Helper]) func(string) bool {
	names := sync.OnceValue(func() (names []string) {
		for helper := range helpers {
			names = pipeline.Union(names, helper.Name)
		}
		return names
	})
	return func(name string) bool {
		return slices.ContainsFunc(names(), func(part string) bool { return strings.Contains(name, part) })
	}
}
