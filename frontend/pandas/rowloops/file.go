package rowloops

import (
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
)

// file is a document with the links that its tree lacks. They are made when first asked for.
type file struct {
	*python.Document
	parents map[python.Node]python.Node
	// binders holds the code that binds each name: a Name that is a target, a definition, a Param or an Alias.
	binders map[string][]python.Node
	symbols *symtable.Cache
}

func (f *file) link() {
	if f.parents != nil {
		return
	}
	f.parents, f.binders = map[python.Node]python.Node{}, map[string][]python.Node{}
	f.symbols = symtable.NewCache(func(string) []string { return nil })
	python.WalkWithParents(f.Module, func(n, parent python.Node) {
		f.parents[n] = parent
		if name := f.bound(n); name != "" {
			f.binders[name] = append(f.binders[name], n)
		}
	})
}

func (f *file) parent(n python.Node) python.Node {
	f.link()
	return f.parents[n]
}

// bound is the name that a node binds, or "".
func (f *file) bound(n python.Node) string {
	switch n := n.(type) {
	case *python.Name:
		if f.isTarget(n) {
			return n.ID
		}
	case *python.FunctionDef:
		return n.Name
	case *python.ClassDef:
		return n.Name
	case *python.Param:
		return n.Name
	case *python.Handler:
		return n.Name
	case *python.Pattern:
		return n.Name
	case *python.Alias:
		return symtable.ImportedName(n)
	}
	return ""
}

// isTarget reports whether code is assigned to or deleted.
func (f *file) isTarget(e python.Expr) bool {
	switch parent := f.parent(e).(type) {
	case *python.Tuple, *python.List, *python.Starred:
		return f.isTarget(parent.(python.Expr))
	case *python.Assign:
		return parent.Value != e
	case *python.AugAssign:
		return parent.Target == e
	case *python.AnnAssign:
		return parent.Target == e
	case *python.For:
		return parent.Target == e
	case *python.Clause:
		return parent.Target == e
	case *python.WithItem:
		return parent.Target == e
	case *python.NamedExpr:
		return parent.Value != e
	case *python.Delete, *python.Magic:
		return true
	}
	return false
}

// scopeOf is the function, class, comprehension or module in which some code is evaluated.
func (f *file) scopeOf(n python.Node) python.Node {
	for child, outer := n, f.parent(n); outer != nil; child, outer = outer, f.parent(outer) {
		switch scope := outer.(type) {
		case *python.FunctionDef, *python.ClassDef:
			if _, inBody := child.(python.Stmt); inBody {
				return scope
			}
		case *python.Lambda:
			if child == python.Node(scope.Body) {
				return scope
			}
		case *python.Comprehension:
			if !scope.Clauses[0].Iter.Range().Contains(n.Range()) {
				return scope
			}
		}
	}
	return f.Module
}

// owner is the scope whose variable a name is at some code.
func (f *file) owner(name string, at python.Node) python.Node {
	if _, isParam := at.(*python.Param); isParam {
		return f.parent(at)
	}
	first := f.scopeOf(at)
	for scope := first; scope != python.Node(f.Module); scope = f.scopeOf(scope) {
		_, isClass := scope.(*python.ClassDef)
		switch names := f.symbols.Of(scope); {
		case names.Global[name]:
			return f.Module
		case names.Local[name] && (!isClass || scope == first):
			return scope
		}
	}
	return f.Module
}

// bindersOf lists the code that binds the variable which a name means.
func (f *file) bindersOf(name *python.Name) []python.Node {
	owner := f.owner(name.ID, name)
	return slices.DeleteFunc(slices.Clone(f.binders[name.ID]), func(n python.Node) bool {
		return f.owner(name.ID, n) != owner
	})
}

// isBuiltin reports whether code is a name that the file does not bind, and no star import could.
func (f *file) isBuiltin(e python.Expr, names ...string) bool {
	name, ok := e.(*python.Name)
	return ok && slices.Contains(names, name.ID) && len(f.bindersOf(name)) == 0 && len(f.binders["*"]) == 0
}

// reads lists the places at which a variable of a scope is read.
func (f *file) reads(name string, scope python.Node) (found []*python.Name) {
	python.Walk(scope, func(n python.Node) bool {
		if use, ok := n.(*python.Name); ok && use.ID == name && f.owner(name, use) == scope {
			if _, updates := f.parent(use).(*python.AugAssign); updates || !f.isTarget(use) {
				found = append(found, use)
			}
		}
		return true
	})
	return found
}

// assigned is the value that a binder is given by `name = value`, or nil.
func (f *file) assigned(binder python.Node) python.Expr {
	switch stmt := f.parent(binder).(type) {
	case *python.Assign:
		return stmt.Value
	case *python.AnnAssign:
		return stmt.Value
	}
	return nil
}

func holds(code python.Node, test func(python.Node) bool) (found bool) {
	python.Walk(code, func(n python.Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

func within(block []python.Stmt, n python.Node) bool {
	return slices.ContainsFunc(block, func(stmt python.Stmt) bool { return stmt.Range().Contains(n.Range()) })
}
