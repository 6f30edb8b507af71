package helpercalls

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
)

// withoutUnused removes the definitions and imports of the helpers that only some calls use.
func withoutUnused(doc *python.Document, gone []*Stale) (edits []python.Edit) {
	unused := map[string]bool{}
	for _, c := range gone {
		if c.isPrivate {
			unused[doc.Slice(c.name.Range())] = true
		}
	}
	python.Walk(doc.Module, func(n python.Node) bool {
		name, ok := n.(*python.Name)
		if ok && !slices.ContainsFunc(gone, func(c *Stale) bool { return c.name == python.Expr(name) }) {
			delete(unused, name.ID)
		}
		return true
	})
	for _, stmt := range doc.Module.Body {
		switch stmt := stmt.(type) {
		case *python.FunctionDef:
			if unused[stmt.Name] {
				edits = append(edits, python.Edit{Span: withSpaceBelow(doc, stmt.Span)})
			}
		case *python.ImportFrom:
			edits = append(edits, withoutAliases(doc, stmt, unused)...)
		}
	}
	return edits
}

func withoutAliases(doc *python.Document, stmt *python.ImportFrom, unused map[string]bool) []python.Edit {
	var kept []string
	for _, alias := range stmt.Names {
		if !unused[symtable.ImportedName(alias)] {
			kept = append(kept, doc.Slice(alias.Range()))
		}
	}
	switch {
	case len(kept) == len(stmt.Names) || !doc.StandsAlone(stmt) || slices.ContainsFunc(doc.Comments, stmt.Contains):
		return nil
	case kept == nil:
		lines := python.Span{Start: stmt.Start, End: doc.Line(stmt.End).End}
		if above := len(strings.TrimRight(doc.Text[:stmt.Start], " \t\r\n")); above > 0 && !doc.Notebook {
			return []python.Edit{{Span: python.Span{Start: doc.Line(above).End, End: lines.End}}}
		}
		return []python.Edit{{Span: withSpaceBelow(doc, lines)}}
	}
	names := python.Span{Start: stmt.Names[0].Range().Start, End: stmt.Names[len(stmt.Names)-1].Range().End}
	return []python.Edit{{Span: names, Text: strings.Join(kept, ", ")}}
}

func withSpaceBelow(doc *python.Document, code python.Span) python.Span {
	end := len(doc.Text)
	if cell := doc.CellAt(code.Start); cell != nil {
		end = cell.End
	}
	code.End = end - len(strings.TrimLeft(doc.Text[code.End:end], " \t\r\n"))
	return code
}
