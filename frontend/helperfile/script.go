package helperfile

import (
	"cmp"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/layout"
	"magicpush/frontend/python/symtable"
)

// Import says how a script gets the helpers.
type Import struct {
	// From is what follows that word, with its dots.
	From string
	// IsLocal reports whether an import is one of the project's own, which sorted imports have last.
	IsLocal func(python.Stmt) bool
	// OthersMayName reports whether another file may see a name of the script.
	OthersMayName func(string) bool
}

// Importing returns a script with one import in place of its definitions.
func Importing(doc *python.Document, definitions []Definition, in Import, style layout.Style) (*python.Document, error) {
	var gone []python.Stmt
	var aliases []python.Alias
	for _, stmt := range doc.Module.Body {
		if from, ok := stmt.(*python.ImportFrom); ok && sourceOf(from) == in.From && doc.StandsAlone(from) &&
			!slices.ContainsFunc(doc.Comments, from.Contains) && from.Names[0].Name != "*" {
			gone = append(gone, stmt)
			for _, alias := range from.Names {
				aliases = append(aliases, *alias)
			}
		}
	}
	var edits []python.Edit
	for _, d := range definitions {
		alias := in.aliasFor(doc, d, aliases)
		if !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
		gone, edits = append(gone, d.FunctionDef), append(edits, renaming(doc, d.Name, cmp.Or(alias.As, alias.Name))...)
	}
	slices.SortFunc(gone, func(a, b python.Stmt) int { return a.Range().Start - b.Range().Start })
	edited, err := doc.Edited(append(edits, in.replacing(doc, gone, statement(in.From, aliases))...))
	if err != nil {
		return nil, err
	}
	return edited.Edited(layout.Tidy(doc, edited, style))
}

// aliasFor gives a helper its own name, unless that is taken or another file may use the one that it has.
func (in Import) aliasFor(doc *python.Document, d Definition, imported []python.Alias) python.Alias {
	name := d.Helper.Name
	at := slices.IndexFunc(imported, func(alias python.Alias) bool { return alias.Name == name })
	switch {
	case d.Name == name:
		return python.Alias{Name: name}
	case in.OthersMayName(d.Name):
	case at >= 0 && symtable.BindingsOf(doc.Module, cmp.Or(imported[at].As, name)) == 1:
		return imported[at]
	case !doc.Mentions(name) && !in.OthersMayName(name):
		return python.Alias{Name: name}
	}
	return python.Alias{Name: name, As: d.Name}
}

func renaming(doc *python.Document, old, new string) (edits []python.Edit) {
	python.Walk(doc.Module, func(n python.Node) bool {
		if name, ok := n.(*python.Name); ok && name.ID == old {
			edits = append(edits, python.Edit{Span: name.Span, Text: new})
		}
		return old != new
	})
	return edits
}

func sourceOf(from *python.ImportFrom) string { return strings.Repeat(".", from.Level) + from.Module }

func statement(from string, aliases []python.Alias) string {
	var names []string
	for _, alias := range aliases {
		names = append(names, strings.TrimSuffix(alias.Name+" as "+alias.As, " as "))
	}
	slices.Sort(names)
	return "from " + from + " import " + strings.Join(slices.Compact(names), ", ")
}

// replacing removes some statements, and writes an import no later than the first.
func (in Import) replacing(doc *python.Document, gone []python.Stmt, code string) (edits []python.Edit) {
	body, newline := doc.Module.Body, doc.Newline(0)
	first := slices.Index(body, gone[0])
	if _, isDefinition := gone[0].(*python.FunctionDef); isDefinition && first > 0 && python.IsImport(body[first-1]) {
		edits = append(edits, in.among(doc, body[:first], code))
	} else {
		edits, gone = append(edits, python.Edit{Span: gone[0].Range(), Text: code}), gone[1:]
	}
	for _, stmt := range gone {
		above := len(strings.TrimRight(doc.Text[:stmt.Range().Start], " \t\r\n"))
		edits = append(edits, python.Edit{Span: python.Span{Start: doc.Line(above).End, End: doc.Line(stmt.Range().End).End}})
	}
	// One blank line follows imports, where two have followed the definitions.
	next := first + 1
	for next < len(body) && slices.Contains(gone, body[next]) {
		next++
	}
	end := doc.Line(body[next-1].Range().End).End
	if next < len(body) && !python.IsDefinition(body[next]) && !python.IsImport(body[next-1]) &&
		strings.HasPrefix(doc.Text[end:], strings.Repeat(newline, 3)) {
		edits = append(edits, python.Edit{Span: python.Span{Start: end, End: end + len(newline)}})
	}
	return edits
}

// among adds an import to those that end some statements, where isort would have it.
func (in Import) among(doc *python.Document, above []python.Stmt, code string) python.Edit {
	newline, isRelative := doc.Newline(0), strings.HasPrefix(in.From, ".")
	isAlike := func(stmt python.Stmt) bool {
		from, ok := stmt.(*python.ImportFrom)
		return python.IsImport(stmt) && in.IsLocal(stmt) && (ok && from.Level > 0) == isRelative
	}
	at := len(above) - 1
	if !isAlike(above[at]) {
		code = newline + code
	}
	for ; at >= 0 && isAlike(above[at]) && doc.StandsAlone(above[at]) && sortsAfter(above[at], in.From); at-- {
		if at == 0 || !isAlike(above[at-1]) || !sortsAfter(above[at-1], in.From) {
			start := above[at].Range().Start
			return python.Edit{Span: python.Span{Start: start, End: start}, Text: code + newline}
		}
	}
	end := doc.Line(above[len(above)-1].Range().End).End
	return python.Edit{Span: python.Span{Start: end, End: end}, Text: newline + code}
}

// sortsAfter needs no rule for levels, since a dot sorts before any letter.
func sortsAfter(stmt python.Stmt, source string) bool {
	from, ok := stmt.(*python.ImportFrom)
	return ok && strings.ToLower(sourceOf(from)) > strings.ToLower(source)
}
