// Package rowloops finds the code for which pandas makes an object for each row or cell, and decides from its
// syntax alone whether it can do without. It knows nothing of the frame: the helpers that replace such code test at
// run time that they have an ordinary one. So it also judges code that the interpreter cannot follow.
package rowloops

import (
	"fmt"
	"slices"

	"magicpush/frontend/python"
	"magicpush/pipeline/ops"
)

// Loop is one such piece of code.
type Loop struct {
	Form ops.LoopForm
	// Node is the call of the method, or else the loop.
	Node python.Node
	// Why says what needs pandas' own objects, or is empty.
	Why string
	// Use is the pycode.RowUse or, for an index loop, the pycode.CellUse that its helper must allow for.
	Use uint16
	// Implied is the argument of the method that its helper does not take, or nil.
	Implied python.Node
	// Frames is the frame's variable in each look-up of an index loop, and LookUps the first subscript of each.
	Frames  []*python.Name
	LookUps []python.Node
}

// Facts is what the run of a script adds to its syntax.
type Facts struct {
	// These report whether an attribute of a row or a frame is something other than a cell or a column.
	IsSeriesAttribute, IsFrameAttribute func(name string) bool
	// IsKept reports whether code outside the file can use a top-level name.
	IsKept func(name string) bool
	// IsFrame reports whether a call of a method, or a subscript, is known to be one of a frame.
	IsFrame func(python.Node) bool
	// Imported finds the user's function that a dotted name from an import means, or gives nil.
	Imported func(python.Expr) (*python.Document, python.Node)
	// Library gives the dotted name that code means at the top level, or "".
	Library func(python.Expr) string
	// Skipped are the definitions of the helpers.
	Skipped []python.Node
}

type finder struct {
	Facts
	main  *file
	files map[*python.Document]*file
	// claimed holds the look-ups that an outer loop takes care of.
	claimed map[*python.Name]bool
}

// Find lists the loops of a script in the order of its text.
func Find(doc *python.Document, facts Facts) (loops []*Loop) {
	f := &finder{Facts: facts, main: &file{Document: doc}, claimed: map[*python.Name]bool{}}
	f.files = map[*python.Document]*file{doc: f.main}
	python.Walk(doc.Module, func(n python.Node) bool {
		var loop *Loop
		switch n := n.(type) {
		case *python.FunctionDef:
			return !slices.Contains(f.Skipped, python.Node(n))
		case *python.Call:
			loop = f.ofCall(n)
		case *python.For:
			loop = f.index(n, n.Iter)
		case *python.Comprehension:
			loop = f.index(n, n.Clauses[0].Iter)
		}
		if loop != nil && !f.isIdle(loop) {
			loops = append(loops, loop)
		}
		return true
	})
	return loops
}

func (f *finder) ofCall(call *python.Call) *Loop {
	switch name := methodName(call); {
	case name == "iterrows" && len(call.Args)+len(call.Keywords) == 0:
		return f.iterrows(call)
	case name == "apply" && len(call.Args) == 1 && len(call.Keywords) == 0:
		return f.spread(call)
	case name == "apply", (name == "agg" || name == "aggregate") && f.IsFrame(call):
		return f.apply(call)
	}
	return nil
}

// isKept reports whether code outside the file can use a variable.
func (f *finder) isKept(name *python.Name) bool {
	return f.main.owner(name.ID, name) == python.Node(f.main.Module) && f.IsKept(name.ID)
}

func methodName(call *python.Call) string {
	if method, ok := call.Func.(*python.Attribute); ok {
		return method.Attr
	}
	return ""
}

// calleeName is the last part of the name of what is called, or "".
func calleeName(call *python.Call) string {
	if name, ok := call.Func.(*python.Name); ok {
		return name.ID
	}
	return methodName(call)
}

func isText(e python.Expr, values ...string) bool {
	c, ok := e.(*python.Constant)
	return ok && c.Kind == python.TextConstant && (values == nil || slices.Contains(values, c.Text))
}

// where names the place of some code in a sentence.
func (f *finder) where(in *file, n python.Node) string {
	at := in.Position(n.Range().Start)
	switch {
	case in != f.main:
		return "another file"
	case at.Cell > 0:
		return fmt.Sprintf("line %d of cell %d", at.Line, at.Cell)
	}
	return fmt.Sprintf("line %d", at.Line)
}
