package interp

import "magicpush/frontend/python"

// DefinitionOf finds the user's function that a dotted name means once the script has run, or gives nil.
// It must be the only thing that its file ever calls by that name.
func (in *Interpreter) DefinitionOf(e python.Expr) (*python.Document, python.Node) {
	if f, ok := in.Member(e).(*Function); ok && f.Scope.parent == nil && len(f.Scope.Cell(f.Name).History) == 1 {
		return f.Scope.Doc, f.Node
	}
	return nil, nil
}

// Member is the value of a top-level name, or of a name in one of the user's modules.
func (in *Interpreter) Member(e python.Expr) Value {
	var c *Cell
	switch e := e.(type) {
	case *python.Name:
		c = in.main.cells[e.ID]
	case *python.Attribute:
		if m, ok := in.Member(e.Value).(*module); ok {
			c = m.scope.cells[e.Attr]
		}
	}
	if c == nil || c.Volatile {
		return nil
	}
	return c.Value
}
