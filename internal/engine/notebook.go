package engine

import (
	"fmt"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// quietMagics change nothing that a run shows.
var quietMagics = words.Of("matplotlib config autoreload pwd who whos")

// asScript turns a notebook into a script that shows what its cells do. The launcher has the names that it uses.
func asScript(doc *python.Document) (*python.Document, error) {
	var edits []python.Edit
	var unknown *python.Magic
	python.Walk(doc.Module, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Magic:
			code := pythonFor(n)
			if edits = append(edits, python.Edit{Span: n.Span, Text: code}); code == "" && unknown == nil {
				unknown = n
			}
		case *python.ExprStmt:
			if n.Displayed {
				edits = append(edits, insertion(n.Start, "__show__(("), insertion(n.End, "))"))
			}
		}
		_, isExpr := n.(python.Expr)
		return !isExpr
	})
	for _, cell := range doc.Cells {
		edits = append(edits, insertion(cell.End, "\n__end_of_cell__()"))
	}
	if unknown != nil {
		at := doc.Position(unknown.Start)
		if unknown.Prefix == "%%" && unknown.Name == "" {
			return nil, fmt.Errorf("%s:%s: cannot be run: the cell is not valid Python", doc.Name, at)
		}
		magic := unknown.Prefix + unknown.Name
		return nil, fmt.Errorf("%s:%s: cannot be run: this %s needs IPython", doc.Name, at, magic)
	}
	return python.Parse(doc.Name+".py", []byte(spliced(doc.Text, edits)))
}

// pythonFor does what a line of IPython does, or gives "".
func pythonFor(m *python.Magic) string {
	switch {
	case len(m.Targets) > 0:
		return ""
	case m.Prefix == "!" && !strings.ContainsAny(m.Args, "{$"):
		return "__shell__(" + python.Quote(m.Args, '"') + ")"
	case m.Prefix == "%" && m.Name == "time" && m.Args != "":
		return m.Args
	case m.Prefix == "?", m.Name == "time", m.Prefix == "%" && quietMagics[m.Name],
		m.Prefix == "%" && strings.HasSuffix(m.Name, "load_ext") && m.Args == "autoreload":
		return "pass"
	}
	return ""
}
