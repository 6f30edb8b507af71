package interp

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/pipeline"
)

// Place is a point of the run at which new code could stand. It finds what the script calls a value there.
type Place struct {
	in    *Interpreter
	Scope *Scope
	Frame *Frame
	// Time is on the clock of the heap, and Branch is as in Context.
	Time, Branch int
}

// Here is the present one.
func (in *Interpreter) Here() Place {
	return Place{in, in.frame.scope, in.frame, in.Now(), in.branch}
}

// SameScope reports whether two places have the same variables.
func (p Place) SameScope(other Place) bool { return p.Scope == other.Scope }

// Within reports whether a place can read the variables of another.
func (p Place) Within(outer Place) bool {
	s := p.Scope
	for s != nil && s != outer.Scope {
		s = s.parent
	}
	return s != nil
}

// Variables visits the names that can be read, with their values, until visit returns true.
func (p Place) Variables(visit func(name string, v Value) bool) bool {
	for s := p.Scope; s != nil; s = s.parent {
		for _, name := range s.names() {
			c := s.cells[name]
			if v := c.SurelyAt(p.Time); v != nil && !c.Volatile && p.Scope.Owner(name) == s && p.MayRead(c, v) &&
				visit(name, v) {
				return true
			}
		}
	}
	return false
}

// MayRead reports whether new code may read a variable, which it must not from within a sealed function.
func (p Place) MayRead(c *Cell, v Value) bool {
	for frame := p.Frame; frame != nil && !All[Library]([]Value{v}); frame = frame.caller {
		if frame.function != nil && frame.function.Sealed && c.Born < frame.scope.born {
			return false
		}
	}
	return true
}

// IsOverridable reports whether one of some calls is running here, and could have other arguments from outside.
func (p Place) IsOverridable(calls []*Frame) bool {
	return slices.ContainsFunc(calls, func(call *Frame) bool { return p.Frame.Within(call) && !call.IsHelper })
}

// Library writes a dotted name through the script's own imports, or returns "".
func (p Place) Library(dotted string) string {
	if name, ok := strings.CutPrefix(dotted, "builtins."); ok {
		root, _, _ := strings.Cut(name, ".")
		shadowed := p.Scope.Module().Shadowed
		if p.Scope.Owner(root).parent != nil || len(p.Scope.Cell(root).History) > 0 || shadowed != nil && shadowed(root) {
			return ""
		}
		return name
	}
	best, longest := "", 0
	p.Variables(func(name string, v Value) bool {
		imported, _ := v.(Library)
		if rest, ok := strings.CutPrefix(dotted+".", string(imported)+"."); ok && len(imported) > longest {
			best, longest = strings.TrimSuffix(name+"."+rest, "."), len(imported)
		}
		return false
	})
	return best
}

// SpeltAs notes that e is the content of the data, which an argument gave.
func (d *Data) SpeltAs(e *pipeline.Expr, arg Argument) *pipeline.Expr {
	spelling := Spelling{}
	if arg.Spelling != nil {
		spelling = *arg.Spelling
	}
	spelling.Of = d
	return e.WithOrigin(&spelling)
}

// Spelling is how a value was spelt, and what that spelling read.
type Spelling struct {
	Node  python.Expr
	Text  string
	Scope *Scope
	Reads []Read
	// Began is when its evaluation did.
	Began int
	// Before is how the value was spelt when it was stored.
	Before *Spelling
	// Of is the container whose content the value is.
	Of *Data
	// List is the list that the value is, and Setting is set for a named constant.
	List    *List
	Setting *Setting
	// PassedTo is the run of a helper that was given the value as a literal.
	PassedTo *Frame
}

// FromImport is a top-level statement that imports names from one of the user's modules.
type FromImport struct {
	Stmt  *python.ImportFrom
	Scope *Scope
	Time  int
}

// Imports lists those of the whole run.
func (p Place) Imports() []*FromImport { return p.in.facts.imports }

// MayAddName reports whether the script would not notice one more variable of that name.
func (p Place) MayAddName(name string) bool {
	return !p.in.facts.listsNames && !p.in.doc.Mentions(name)
}

// ScopeOf holds the variables of one of the user's modules, and is nil for any other value.
func ScopeOf(v Value) *Scope {
	if m, ok := v.(*module); ok {
		return m.scope
	}
	return nil
}
