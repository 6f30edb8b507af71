package pandas

import (
	"slices"
	"strings"

	"magicpush/frontend/pandas/reader"
	"magicpush/frontend/python"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// scope holds the variables of a module, a class, or one run of a function or comprehension.
type scope struct {
	doc    *python.Document
	parent *scope
	// bindings is nil for a module, in which every name is its own.
	bindings *bindings
	isClass  bool
	class    *class
	cells    map[string]*cell
	born     int
	// pkg is the package in which a module's relative imports start.
	pkg string
	// shadowed is set once a star import may have replaced builtins, and open once unknown code may use any name.
	shadowed func(name string) bool
	open     bool
	// definitions holds the statement that bound each name last.
	definitions map[string]python.Stmt
}

// bindings is what a function's own code says about names.
type bindings struct {
	local, global, nonlocal words.Set
	// free lists all names that it or the functions in it mention and do not bind.
	free      []string
	generates bool
}

func (in *interpreter) moduleScope(doc *python.Document) *scope {
	return &scope{doc: doc, cells: map[string]*cell{}, born: in.now() - 1, definitions: map[string]python.Stmt{}}
}

func (in *interpreter) innerScope(parent *scope, names *bindings) *scope {
	for parent.isClass {
		parent = parent.parent
	}
	return &scope{doc: parent.doc, parent: parent, bindings: names, cells: map[string]*cell{}, born: in.now()}
}

func (s *scope) names() []string { return sortedKeys(s.cells) }

func (s *scope) module() *scope {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

// owner is the scope whose variable a name is.
func (s *scope) owner(name string) *scope {
	for ; s.parent != nil; s = s.parent {
		if s.bindings.global[name] {
			return s.module()
		}
		if s.bindings.local[name] {
			break
		}
	}
	return s
}

func (s *scope) cell(name string) *cell {
	s = s.owner(name)
	c, ok := s.cells[name]
	if !ok {
		c = &cell{born: s.born, exposed: s.open}
		s.cells[name] = c
	}
	return c
}

// bindingsOf analyses a function, lambda, class or comprehension.
func (in *interpreter) bindingsOf(node python.Node) *bindings {
	if known, ok := in.facts.locals[node]; ok {
		return known
	}
	b := &bindings{local: words.Set{}, global: words.Set{}, nonlocal: words.Set{}}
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
			for _, name := range queryVariables(n.Text) {
				mentioned[name] = true
			}
		case *python.FunctionDef, *python.ClassDef, *python.Lambda, *python.Comprehension:
			if n == node {
				return true
			}
			inner := in.bindingsOf(n)
			for _, name := range inner.free {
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
		if _, isClass := node.(*python.ClassDef); !b.local[name] || b.global[name] || b.nonlocal[name] || isClass {
			b.free = append(b.free, name)
		}
	}
	for name := range b.nonlocal {
		delete(b.local, name)
	}
	slices.Sort(b.free)
	in.facts.locals[node] = b
	return b
}

// absorb records the names that a nested definition binds here.
func (b *bindings) absorb(nested python.Node, inComprehension bool) {
	switch nested := nested.(type) {
	case *python.FunctionDef:
		b.local[nested.Name] = true
	case *python.ClassDef:
		b.local[nested.Name] = true
	case *python.Comprehension:
		python.Walk(nested, func(n python.Node) bool {
			if walrus, ok := n.(*python.NamedExpr); ok && !inComprehension {
				b.bind(walrus.Target)
			}
			return true
		})
	}
}

func (b *bindings) declare(n python.Node) {
	switch n := n.(type) {
	case *python.Param:
		b.local[n.Name] = true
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
		b.local[n.Name] = true
	case *python.Pattern:
		b.local[n.Name] = true
	case *python.Alias:
		b.local[importedName(n)] = true
	case *python.Global:
		for _, name := range n.Names {
			b.global[name] = true
		}
	case *python.Nonlocal:
		for _, name := range n.Names {
			b.nonlocal[name] = true
		}
	case *python.Yield, *python.Await:
		b.generates = true
	}
}

func importedName(alias *python.Alias) string {
	if alias.As != "" {
		return alias.As
	}
	root, _, _ := strings.Cut(alias.Name, ".")
	return root
}

func (b *bindings) bind(targets ...python.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *python.Name:
			b.local[target.ID] = true
		case *python.Tuple:
			b.bind(target.Elts...)
		case *python.List:
			b.bind(target.Elts...)
		case *python.Starred:
			b.bind(target.Value)
		}
	}
}

// lookup gives the value of a name.
func (in *interpreter) lookup(name string) value {
	s := in.frame.scope
	c := s.cell(name)
	if c.value == nil && s.isClass {
		s = s.parent
		c = s.cell(name)
	}
	in.reads = append(in.reads, read{c, c.value, name})
	owner := s.owner(name)
	switch {
	case c.volatile:
		return &unknown{name: name}
	case c.value == nil:
		return in.builtin(name, s.module())
	case in.generic && owner.born < in.frame.outermost().scope.born && in.mayHaveChanged(name, c):
		in.escape(c.value, "a function that others call")
		return &unknown{name: name}
	}
	return in.decided(c.value)
}

// decided reads a value that may be one of several.
func (in *interpreter) decided(v value) value {
	if label, ok := v.(*lazyLabel); ok {
		return label.of.label(in)
	}
	choice, ok := v.(*either)
	if !ok {
		return v
	}
	choice.read = true
	for _, alternative := range choice.values {
		in.escape(alternative, "a value that depends on the path taken")
	}
	return &unknown{}
}

// mayHaveChanged reports whether a function that runs at an unknown time could find another value in a variable.
func (in *interpreter) mayHaveChanged(name string, c *cell) bool {
	if in.facts.changedNames == nil {
		in.facts.changedNames = changedNames(in.doc.Module)
	}
	if slices.ContainsFunc(c.history, func(s stamp) bool { return s.value != nil && !sameValue(s.value, c.value) }) {
		return true
	}
	if _, isCode := c.value.(*function); in.Imported && (in.KeepAll || slices.Contains(in.Keep, name)) && !isCode && !all[library]([]value{c.value}) {
		return true // the file that imports it may set it
	}
	switch v := c.value.(type) {
	case library, *function, *class, *module, *pipeline.Expr, filePath, workingPath, *connection, *data:
		return in.facts.changedNames["global "+name]
	case *list:
		return in.facts.changedNames[name] || len(v.content.history) > 1 || in.asData(v) == nil
	case *dict:
		return in.facts.changedNames[name] || len(v.content.history) > 1 || in.asData(v) == nil
	}
	return true
}

// changedNames finds the names that some code sets from a function, or changes in place.
func changedNames(module *python.Module) words.Set {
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

// onlyReads reports whether a callee is, by its name, one that leaves a list or dict as it is.
func onlyReads(callee python.Expr) bool {
	switch callee := callee.(type) {
	case *python.Name:
		return builtins[callee.ID]
	case *python.Attribute:
		return reader.Knows(callee.Attr) || frameAPI[callee.Attr] || constructors[callee.Attr] || tableFunctions[callee.Attr] || callee.Attr == "format"
	}
	return false
}

func isIterator(v value) bool {
	switch v := v.(type) {
	case *list:
		return v.once
	case *data:
		return v.once
	case *sequence:
		return true
	}
	return false
}

// bindName sets a variable.
func (in *interpreter) bindName(name string, v value) {
	s := in.frame.scope
	c := s.cell(name)
	if l, ok := v.(*list); ok && l.shows != nil {
		// It would follow the changes of its dict.
		in.escape(l.shows, "a view of a dict")
		l.escaped = true
	}
	if isIterator(v) {
		in.escape(v, "an iterator") // each use moves it on
		v = &unknown{name: name}
	}
	in.set(c, v)
	if scalar.AsConstant(v) != nil || isContainer(v) {
		in.facts.settingNames[name] = true
	}
	if owner := s.owner(name); owner.definitions != nil && in.statement != nil {
		owner.definitions[name] = in.statement.node
	}
	if c.exposed {
		in.escape(v, "code that can read "+name)
	}
}

// holders counts the places that refer to a table, or share its memory.
func (in *interpreter) holders(t *table) int {
	count := 0
	in.eachReference(func(held *table) {
		if held.shares(t) {
			count++
		}
	})
	return count
}

// eachReference visits a table once for each place that refers to it.
func (in *interpreter) eachReference(found func(*table)) {
	seen := map[any]bool{}
	var visitScope func(*scope)
	var visit func(value)
	visit = func(v value) {
		switch v := v.(type) {
		case nil, *pipeline.Expr, library, *data:
		case *table:
			found(v)
		case *function:
			visitScope(v.scope)
			for _, fallback := range v.defaults {
				visit(fallback)
			}
		case *class:
			for ; v != nil; v = v.parent {
				visitScope(v.scope)
			}
		case *module:
			visitScope(v.scope)
		default:
			if !seen[v] {
				seen[v] = true
				for _, part := range in.parts(v) {
					visit(part)
				}
			}
		}
	}
	visitScope = func(s *scope) {
		for ; s != nil && !seen[s]; s = s.parent {
			seen[s] = true
			for _, c := range s.cells {
				visit(c.value)
			}
		}
	}
	for frame := in.frame; frame != nil; frame = frame.caller {
		visitScope(frame.scope)
		for _, v := range frame.inFlight {
			visit(v)
		}
	}
	for _, m := range in.modules {
		if m != nil {
			visitScope(m.scope)
		}
	}
}
