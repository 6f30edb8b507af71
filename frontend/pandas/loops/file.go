package loops

import (
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
	"magicpush/pipeline"
)

// variable is a name in the scope that owns it.
type variable struct {
	scope python.Node
	name  string
}

// binding is one place that sets a variable.
type binding struct {
	// at is the statement, clause, parameter or alias.
	at python.Node
	// value is set for `name = value`, and source for a target that takes a part of it.
	value, source python.Expr
}

// file is a script with its names resolved.
type file struct {
	Options
	doc      *python.Document
	symbols  *symtable.Cache
	parent   map[python.Node]python.Node
	bindings map[variable][]binding
	mentions map[variable][]*python.Name
	// methods are the functions of the script's classes, by name.
	methods    map[string][]*python.FunctionDef
	generators []*python.FunctionDef
	effects    map[python.Node]*effects
}

func newFile(doc *python.Document, options Options) *file {
	f := &file{
		Options: options, doc: doc, symbols: symtable.NewCache(func(string) []string { return nil }),
		parent: map[python.Node]python.Node{}, bindings: map[variable][]binding{},
		mentions: map[variable][]*python.Name{},
		methods:  map[string][]*python.FunctionDef{}, effects: map[python.Node]*effects{},
	}
	python.WalkWithParents(doc.Module, func(n, parent python.Node) { f.parent[n] = parent })
	python.Walk(doc.Module, func(n python.Node) bool { f.declare(n); return true })
	return f
}

func (f *file) declare(n python.Node) {
	named := func(name string) {
		v := f.resolve(n, name)
		f.bindings[v] = append(f.bindings[v], binding{at: n})
	}
	switch n := n.(type) {
	case *python.Name:
		f.mentions[f.variableOf(n)] = append(f.mentions[f.variableOf(n)], n)
	case *python.Assign:
		if len(n.Targets) == 1 {
			f.bind(binding{at: n, value: n.Value}, n.Targets...)
		} else {
			f.bind(binding{at: n, source: n.Value}, n.Targets...) // the names share one object
		}
	case *python.AnnAssign:
		if n.Value != nil {
			f.bind(binding{at: n, value: n.Value}, n.Target)
		}
	case *python.AugAssign:
		f.bind(binding{at: n}, n.Target)
	case *python.NamedExpr:
		f.bind(binding{at: n, source: n.Value}, n.Target)
	case *python.For:
		f.bind(binding{at: n.Target, source: n.Iter}, n.Target)
	case *python.Clause:
		f.bind(binding{at: n.Target, source: n.Iter}, n.Target)
	case *python.WithItem:
		f.bind(binding{at: n, source: n.Context}, n.Target)
	case *python.Delete:
		f.bind(binding{at: n}, n.Targets...)
	case *python.Magic:
		f.bind(binding{at: n}, n.Targets...)
	case *python.Param:
		named(n.Name)
	case *python.Handler:
		named(n.Name)
	case *python.Pattern:
		named(n.Name)
	case *python.Alias:
		named(symtable.ImportedName(n))
	case *python.ClassDef:
		named(n.Name)
	case *python.FunctionDef:
		named(n.Name)
		if _, isMethod := f.scopeOf(n).(*python.ClassDef); isMethod {
			f.methods[n.Name] = append(f.methods[n.Name], n)
		}
		if f.symbols.Of(n).Generates {
			f.generators = append(f.generators, n)
		}
	}
}

func (f *file) bind(b binding, targets ...python.Expr) {
	part := binding{at: b.at, source: b.source}
	if b.value != nil {
		part.source = b.value
	}
	for _, target := range targets {
		switch target := target.(type) {
		case *python.Name:
			f.bindings[f.variableOf(target)] = append(f.bindings[f.variableOf(target)], b)
		case *python.Tuple:
			f.bind(part, target.Elts...)
		case *python.List:
			f.bind(part, target.Elts...)
		case *python.Starred:
			f.bind(part, target.Value)
		}
	}
}

// scopeOf is the innermost function, class, comprehension or module around a node.
func (f *file) scopeOf(n python.Node) python.Node {
	for n = f.parent[n]; ; n = f.parent[n] {
		switch n.(type) {
		case *python.FunctionDef, *python.Lambda, *python.ClassDef, *python.Comprehension, *python.Module:
			return n
		}
	}
}

// functionOf is scopeOf without the comprehensions.
func (f *file) functionOf(n python.Node) python.Node {
	for n = f.scopeOf(n); is[*python.Comprehension](n); {
		n = f.scopeOf(n)
	}
	return n
}

func (f *file) resolve(at python.Node, name string) variable {
	first := f.scopeOf(at)
	for scope := first; !is[*python.Module](scope); scope = f.scopeOf(scope) {
		names := f.symbols.Of(scope)
		if names.Global[name] {
			break
		}
		if names.Local[name] && (scope == first || !is[*python.ClassDef](scope)) {
			return variable{scope, name}
		}
	}
	return variable{f.doc.Module, name}
}

func (f *file) variableOf(name *python.Name) variable { return f.resolve(name, name.ID) }

// statementOf is the innermost statement that is or holds a node.
func (f *file) statementOf(n python.Node) python.Stmt {
	for !is[python.Stmt](n) {
		n = f.parent[n]
	}
	return n.(python.Stmt)
}

// blockOf lists a statement and those beside it.
func (f *file) blockOf(stmt python.Stmt) []python.Stmt {
	var blocks [][]python.Stmt
	switch outer := f.parent[stmt].(type) {
	case *python.Module:
		return outer.Body
	case *python.FunctionDef:
		return outer.Body
	case *python.ClassDef:
		return outer.Body
	case *python.With:
		return outer.Body
	case *python.Handler:
		return outer.Body
	case *python.MatchCase:
		return outer.Body
	case *python.For:
		blocks = [][]python.Stmt{outer.Body, outer.Else}
	case *python.While:
		blocks = [][]python.Stmt{outer.Body, outer.Else}
	case *python.If:
		blocks = [][]python.Stmt{outer.Body, outer.Else}
	case *python.Try:
		blocks = [][]python.Stmt{outer.Body, outer.Else, outer.Finally}
	}
	return blocks[slices.IndexFunc(blocks, func(block []python.Stmt) bool { return slices.Contains(block, stmt) })]
}

// reaching lists the bindings whose value a variable may hold at a node. With sure, it holds one of them.
func (f *file) reaching(v variable, at python.Node) (found []binding, sure bool) {
	all := f.bindings[v]
	if f.functionOf(at) != v.scope {
		return all, false
	}
	span := python.Span{End: at.Range().Start}
	for n := at; n != v.scope && !sure; n = f.parent[n] {
		if n != at && isLoop(n) {
			span.End = n.Range().End
		}
		stmt, ok := n.(python.Stmt)
		if !ok {
			continue
		}
		for _, b := range all {
			above, isStmt := b.at.(python.Stmt)
			precedes := isStmt && b.value != nil && f.parent[above] == f.parent[stmt] &&
				above.Range().End <= stmt.Range().Start && slices.Contains(f.blockOf(stmt), above)
			if precedes {
				span.Start, sure = above.Range().Start, true
			}
		}
	}
	for _, b := range all {
		// A statement around the node binds only after the node has run.
		if span.Contains(b.at.Range()) || f.functionOf(b.at) != v.scope {
			found, sure = append(found, b), sure || is[*python.Param](b.at)
		}
	}
	return found, sure && !slices.ContainsFunc(found, func(b binding) bool { return is[*python.Delete](b.at) })
}

// setWithin reports whether code in a span may bind a variable, also through a function.
func (f *file) setWithin(v variable, span python.Span) bool {
	return slices.ContainsFunc(f.bindings[v], func(b binding) bool {
		return span.Contains(b.at.Range()) || f.scopeOf(b.at) != v.scope && f.functionOf(b.at) != v.scope
	})
}

// variesIn reports whether code reads a variable that is set within a node.
func (f *file) variesIn(code, within python.Node) bool {
	return holds(code, func(name *python.Name) bool { return f.setWithin(f.variableOf(name), within.Range()) })
}

// library is the dotted name of what code has from an import or the builtins, or "".
func (f *file) library(code python.Expr) (dotted string) {
	switch code := code.(type) {
	case *python.Attribute:
		if dotted = f.library(code.Value); dotted != "" {
			dotted += "." + code.Attr
		}
	case *python.Name:
		all := f.bindings[f.variableOf(code)]
		if len(all) == 0 {
			return "builtins." + code.ID
		}
		for i, b := range all {
			alias, ok := b.at.(*python.Alias)
			if !ok || i > 0 && f.imported(alias) != dotted {
				return ""
			}
			dotted = f.imported(alias)
		}
	}
	return dotted
}

func (f *file) imported(alias *python.Alias) string {
	if from, ok := f.parent[alias].(*python.ImportFrom); ok {
		return strings.Repeat(".", from.Level) + from.Module + "." + alias.Name
	}
	if alias.As == "" {
		return symtable.ImportedName(alias)
	}
	return alias.Name
}

// definition is the function that a name always means, or nil.
func (f *file) definition(code python.Expr) *python.FunctionDef {
	if name, ok := code.(*python.Name); ok {
		if all := f.bindings[f.variableOf(name)]; len(all) == 1 {
			if def, ok := all[0].at.(*python.FunctionDef); ok && len(def.Decorators) == 0 {
				return def
			}
		}
	}
	return nil
}

func (f *file) callsHelper(call *python.Call) bool {
	def := f.definition(call.Func)
	return def != nil && f.HelperOf(def) != nil
}

func (f *file) text(n python.Node) string { return f.doc.Slice(n.Range()) }

func (f *file) line(n python.Node) string {
	return pipeline.Position(f.doc.Position(n.Range().Start)).Where()
}

func is[T any](n python.Node) bool {
	_, ok := n.(T)
	return ok
}

func isLoop(n python.Node) bool { return is[*python.For](n) || is[*python.While](n) }

// holds reports whether code has a part of some type that passes a test.
func holds[T any](code python.Node, test func(T) bool) (found bool) {
	python.Walk(code, func(n python.Node) bool {
		part, ok := n.(T)
		found = found || ok && test(part)
		return !found
	})
	return found
}

func always[T any](T) bool { return true }

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// lastName is a bare name, or the last attribute, or "".
func lastName(code python.Expr) string {
	switch code := code.(type) {
	case *python.Name:
		return code.ID
	case *python.Attribute:
		return code.Attr
	}
	return ""
}

// rootOf strips attributes and subscripts.
func rootOf(code python.Expr) python.Expr {
	switch part := code.(type) {
	case *python.Attribute:
		return rootOf(part.Value)
	case *python.Subscript:
		return rootOf(part.Value)
	}
	return code
}

func textOf(code python.Expr) (string, bool) {
	if c, ok := code.(*python.Constant); ok && c.Kind == python.TextConstant && !c.Inexact {
		return c.Text, true
	}
	return "", false
}

func keyword(call *python.Call, name string) python.Expr {
	for _, k := range call.Keywords {
		if k.Name == name {
			return k.Value
		}
	}
	return nil
}
