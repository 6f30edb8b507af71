// Package symtable finds which names a piece of code binds, takes from outside or changes, without running it.
package symtable

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

// Bindings is what a function's own code says about names.
type Bindings struct {
	Local, Global, nonlocal words.Set
	// Free lists all names that it or the functions in it mention and do not bind.
	Free      []string
	Generates bool
}

// Cache analyses each piece of code once.
type Cache struct {
	known       map[python.Node]*Bindings
	variablesIn func(text string) []string
}

// NewCache takes a function that lists the variables which a text would read if a library ran it.
func NewCache(variablesIn func(text string) []string) *Cache {
	return &Cache{map[python.Node]*Bindings{}, variablesIn}
}

// Of analyses a function, lambda, class or comprehension.
func (c *Cache) Of(node python.Node) *Bindings {
	if known, ok := c.known[node]; ok {
		return known
	}
	b := &Bindings{Local: words.Set{}, Global: words.Set{}, nonlocal: words.Set{}}
	mentioned := words.Set{}
	comprehension, isComprehension := node.(*python.Comprehension)
	if isComprehension {
		for _, clause := range comprehension.Clauses {
			b.bind(clause.Target)
		}
	}
	python.Walk(node, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Name:
			mentioned[n.ID] = true
		case *python.Constant:
			for _, name := range c.variablesIn(n.Text) {
				mentioned[name] = true
			}
		case *python.FunctionDef, *python.ClassDef, *python.Lambda, *python.Comprehension:
			if n == node {
				return true
			}
			inner := c.Of(n)
			for _, name := range inner.Free {
				mentioned[name] = true
			}
			b.absorb(n, isComprehension)
			return false
		}
		if !isComprehension {
			b.declare(n)
		}
		return true
	})
	for name := range mentioned {
		if _, isClass := node.(*python.ClassDef); !b.Local[name] || b.Global[name] || b.nonlocal[name] || isClass {
			b.Free = append(b.Free, name)
		}
	}
	for name := range b.nonlocal {
		delete(b.Local, name)
	}
	slices.Sort(b.Free)
	c.known[node] = b
	return b
}

// absorb records the names that a nested definition binds here.
func (b *Bindings) absorb(nested python.Node, inComprehension bool) {
	switch nested := nested.(type) {
	case *python.FunctionDef:
		b.Local[nested.Name] = true
	case *python.ClassDef:
		b.Local[nested.Name] = true
	case *python.Comprehension:
		python.Walk(nested, func(n python.Node) bool {
			if walrus, ok := n.(*python.NamedExpr); ok && !inComprehension {
				b.bind(walrus.Target)
			}
			return true
		})
	}
}

func (b *Bindings) declare(n python.Node) {
	switch n := n.(type) {
	case *python.Param:
		b.Local[n.Name] = true
	case *python.Assign:
		b.bind(n.Targets...)
	case *python.Delete:
		b.bind(n.Targets...)
	case *python.AugAssign:
		b.bind(n.Target)
	case *python.AnnAssign:
		b.bind(n.Target)
	case *python.For:
		b.bind(n.Target)
	case *python.NamedExpr:
		b.bind(n.Target)
	case *python.TypeAlias:
		b.bind(n.Name)
	case *python.WithItem:
		b.bind(n.Target)
	case *python.Handler:
		b.Local[n.Name] = true
	case *python.Pattern:
		b.Local[n.Name] = true
	case *python.Alias:
		b.Local[ImportedName(n)] = true
	case *python.Global:
		for _, name := range n.Names {
			b.Global[name] = true
		}
	case *python.Nonlocal:
		for _, name := range n.Names {
			b.nonlocal[name] = true
		}
	case *python.Yield, *python.Await:
		b.Generates = true
	}
}

// ImportedName is the variable that an import sets.
func ImportedName(alias *python.Alias) string {
	if alias.As != "" {
		return alias.As
	}
	root, _, _ := strings.Cut(alias.Name, ".")
	return root
}

func (b *Bindings) bind(targets ...python.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *python.Name:
			b.Local[target.ID] = true
		case *python.Tuple:
			b.bind(target.Elts...)
		case *python.List:
			b.bind(target.Elts...)
		case *python.Starred:
			b.bind(target.Value)
		}
	}
}

// ChangedNames finds the names that some code sets from a function, or changes in place.
// One that a function sets is listed as "global NAME" too. mutators are the methods that change their receiver.
func ChangedNames(module *python.Module, mutators words.Set, onlyReads func(callee python.Expr) bool) words.Set {
	names := words.Set{}
	root := func(e python.Expr) {
		for {
			switch part := e.(type) {
			case *python.Subscript:
				e = part.Value
			case *python.Attribute:
				e = part.Value
			case *python.Name:
				names[part.ID] = true
				return
			default:
				return
			}
		}
	}
	aliased := func(parts []python.Expr) {
		for _, part := range parts {
			if python.IsName(part) {
				root(part)
			}
		}
	}
	python.Walk(module, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Global:
			for _, name := range n.Names {
				names[name], names["global "+name] = true, true
			}
		case *python.Assign:
			for _, target := range n.Targets {
				if _, plain := target.(*python.Name); !plain {
					root(target)
				}
			}
			if _, aliases := n.Value.(*python.Name); aliases {
				root(n.Value)
			}
		case *python.AugAssign:
			root(n.Target)
		case *python.Delete:
			for _, target := range n.Targets {
				root(target)
			}
		case *python.Call:
			if !onlyReads(n.Func) {
				for _, arg := range n.Args {
					root(arg)
				}
				for _, keyword := range n.Keywords {
					root(keyword.Value)
				}
			}
		case *python.List:
			aliased(n.Elts)
		case *python.Tuple:
			aliased(n.Elts)
		case *python.Dict:
			aliased(n.Values)
		case *python.Return:
			if _, aliases := n.Value.(*python.Name); aliases {
				root(n.Value)
			}
		case *python.Attribute:
			if mutators[n.Attr] {
				root(n.Value)
			}
		}
		return true
	})
	return names
}

// Assignments counts those of each name in a file. One with an operator counts twice.
func Assignments(module *python.Module) map[string]int {
	counts := map[string]int{}
	python.Walk(module, func(n python.Node) bool {
		var targets []python.Expr
		switch n := n.(type) {
		case *python.Assign:
			targets = n.Targets
		case *python.AugAssign:
			targets = []python.Expr{n.Target, n.Target}
		}
		for _, target := range targets {
			if variable, ok := target.(*python.Name); ok {
				counts[variable.ID]++
			}
		}
		return true
	})
	return counts
}

// OnlyTested reports whether a loop does nothing with its one variable but compare it, print it or put it in a record.
func OnlyTested(loop *python.For) bool {
	variable, only := loop.Target.(*python.Name)
	harmless := []python.Expr{variable}
	python.Walk(loop, func(n python.Node) bool {
		switch n := n.(type) {
		case *python.Compare:
			if !slices.Contains(n.Ops, "in") && !slices.Contains(n.Ops, "not in") {
				harmless = append(append(harmless, n.Left), n.Comparators...)
			}
		case *python.Dict:
			harmless = append(harmless, n.Values...)
		case *python.Call:
			if callee, ok := n.Func.(*python.Name); ok && callee.ID == "print" {
				harmless = append(harmless, n.Args...)
			}
		case *python.JoinedStr:
			for _, part := range n.Values {
				if field, ok := part.(*python.FormattedValue); ok && slices.Contains(harmless, python.Expr(n)) {
					harmless = append(harmless, field.Value)
				}
			}
		case *python.Name:
			only = only && (n.ID != variable.ID || slices.Contains(harmless, python.Expr(n)))
		}
		return only
	})
	return only
}

// BindingsOf counts the statements and parameters that bind a name, in any scope of a module.
func BindingsOf(module *python.Module, name string) (count int) {
	b := &Bindings{Local: words.Set{}, Global: words.Set{}, nonlocal: words.Set{}}
	python.Walk(module, func(n python.Node) bool {
		b.declare(n)
		if b.absorb(n, true); b.Local[name] {
			count++
			delete(b.Local, name)
		}
		return true
	})
	return count
}
