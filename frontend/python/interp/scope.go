package interp

import (
	"maps"
	"slices"

	"magicpush/frontend/python"
	"magicpush/frontend/python/heap"
	"magicpush/frontend/python/scalar"
	"magicpush/frontend/python/symtable"
	"magicpush/frontend/words"
	"magicpush/pipeline"
)

// Scope holds the variables of a module, a class, or one run of a function or comprehension.
type Scope struct {
	Doc    *python.Document
	parent *Scope
	// bindings is nil for a module, in which every name is its own.
	bindings *symtable.Bindings
	isClass  bool
	class    *class
	cells    map[string]*Cell
	born     int
	// pkg is the package in which a module's relative imports start.
	pkg string
	// Shadowed is set once a star import may have replaced builtins, and open once unknown code may use any name.
	Shadowed func(name string) bool
	open     bool
	// Definitions holds the statement that bound each name last.
	Definitions map[string]python.Stmt
}

func (in *Interpreter) moduleScope(doc *python.Document) *Scope {
	s := &Scope{Doc: doc, cells: map[string]*Cell{}, born: in.Now() - 1, Definitions: map[string]python.Stmt{}}
	if doc == in.doc {
		in.own = s
	}
	return s
}

func (in *Interpreter) innerScope(parent *Scope, names *symtable.Bindings) *Scope {
	for parent.isClass {
		parent = parent.parent
	}
	return &Scope{Doc: parent.Doc, parent: parent, bindings: names, cells: map[string]*Cell{}, born: in.Now()}
}

func (s *Scope) names() []string { return sortedKeys(s.cells) }

// Knows reports whether the code of a scope has set or read a name.
func (s *Scope) Knows(name string) bool { return s.cells[name] != nil }

// Module is the outermost scope around s.
func (s *Scope) Module() *Scope {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

// Owner is the scope whose variable a name is.
func (s *Scope) Owner(name string) *Scope {
	for ; s.parent != nil; s = s.parent {
		if s.bindings.Global[name] {
			return s.Module()
		}
		if s.bindings.Local[name] {
			break
		}
	}
	return s
}

// Cell is the variable that a name means in s.
func (s *Scope) Cell(name string) *Cell {
	s = s.Owner(name)
	c, ok := s.cells[name]
	if !ok {
		c = &Cell{Born: s.born, Exposed: s.open}
		s.cells[name] = c
	}
	return c
}

// Lookup gives the value of a name.
func (in *Interpreter) Lookup(name string) Value {
	s := in.frame.scope
	c := s.Cell(name)
	if c.Value == nil && s.isClass {
		s = s.parent
		c = s.Cell(name)
	}
	in.NoteRead(c, name)
	owner := s.Owner(name)
	switch {
	case c.Volatile:
		return &Unknown{Name: name}
	case c.Value == nil:
		return in.builtin(name, s.Module())
	case in.generic && owner.born < in.frame.outermost().scope.born && in.mayHaveChanged(name, c):
		in.Escape(c.Value, "a function that others call")
		return &Unknown{Name: name}
	}
	return in.Resolve(c.Value)
}

// Resolve reads a value that may be one of several.
func (in *Interpreter) Resolve(v Value) Value {
	if deferred, ok := v.(*Lazy); ok {
		return deferred.Force()
	}
	choice, ok := v.(*Either)
	if !ok {
		return v
	}
	choice.read = true
	for _, alternative := range choice.Values {
		in.Escape(alternative, "a value that depends on the path taken")
	}
	return &Unknown{}
}

// mayHaveChanged reports whether a function that runs at an unknown time could find another value in a variable.
func (in *Interpreter) mayHaveChanged(name string, c *Cell) bool {

	if slices.ContainsFunc(c.History, func(s heap.Stamp) bool { return s.Value != nil && !SameValue(s.Value, c.Value) }) {
		return true
	}
	if _, isModelled := c.Value.(interface{ IsModelledFunction() }); isModelled {
		return in.changedNames(in.File())["global "+name]
	}
	if _, isCode := c.Value.(*Function); in.options.Imported && in.isKept(name) && !isCode && !All[Library]([]Value{c.Value}) {
		return true // the file that imports it may set it
	}
	changed := in.changedNames(in.File())
	switch v := c.Value.(type) {
	case Library, *Function, *class, *module, *pipeline.Expr, FilePath, WorkingPath, *Connection, *Data:
		return changed["global "+name]
	case *List:
		return changed[name] || len(v.Content.History) > 1 || in.AsData(v) == nil
	case *Dict:
		return changed[name] || len(v.Content.History) > 1 || in.AsData(v) == nil
	}
	return true
}

func isIterator(v Value) bool {
	switch v := v.(type) {
	case *List:
		return v.Once
	case *Data:
		return v.Once
	case *Sequence:
		return true
	}
	return false
}

// BindName sets a variable.
func (in *Interpreter) BindName(name string, v Value) {
	s := in.frame.scope
	c := s.Cell(name)
	if l, ok := v.(*List); ok && l.Shows != nil {
		// It would follow the changes of its dict.
		in.Escape(l.Shows, "a view of a dict")
		l.Escaped = true
	}
	if isIterator(v) {
		in.Escape(v, "an iterator") // each use moves it on
		v = &Unknown{Name: name}
	}
	in.Set(c, v)
	if scalar.AsConstant(v) != nil || IsContainer(v) {
		in.facts.settingNames[name] = true
	}
	if owner := s.Owner(name); owner.Definitions != nil && in.statement != nil {
		owner.Definitions[name] = in.statement.Node
	}
	if c.Exposed {
		in.Escape(v, "code that can read "+name)
	}
}

// Variable is what a name holds, or nil. Unlike Lookup, it does not count as a read.
func (in *Interpreter) Variable(name string) Value { return in.frame.scope.Cell(name).Value }

// PrivateVariable is Variable for a name of the running scope that is sure to be set and that no unknown code can use.
func (in *Interpreter) PrivateVariable(name string) Value {
	if c := in.PrivateCell(name); c != nil {
		return c.SurelyAt(in.Now())
	}
	return nil
}

// PrivateCell is a variable of the running scope that no unknown code can use, or nil.
func (in *Interpreter) PrivateCell(name string) *Cell {
	if s := in.frame.scope; s.Owner(name) == s && !s.Cell(name).Exposed && !s.Cell(name).Volatile {
		return s.Cell(name)
	}
	return nil
}

// changedNames are those that some code of a file sets from a function, or changes in place.
func (in *Interpreter) changedNames(doc *python.Document) words.Set {
	if in.facts.changedNames[doc] == nil {
		in.facts.changedNames[doc] = symtable.ChangedNames(doc.Module, Mutators, in.onlyReads)
	}
	return in.facts.changedNames[doc]
}

// onlyReads reports whether a callee is, by its name, one that leaves a list or dict as it is.
func (in *Interpreter) onlyReads(callee python.Expr) bool {
	switch callee := callee.(type) {
	case *python.Name:
		return symtable.Builtins[callee.ID]
	case *python.Attribute:
		return in.host.OnlyReads(callee.Attr) || callee.Attr == "format"
	}
	return false
}

// FreeNames lists the names that a piece of code takes from the scopes around it.
func (in *Interpreter) FreeNames(code python.Node) []string { return in.symbols.Of(code).Free }

// NameOfCell is the name of a variable in reach, or "".
func (in *Interpreter) NameOfCell(c *Cell) string {
	for s := in.frame.scope; s != nil; s = s.parent {
		for _, name := range s.names() {
			if s.cells[name] == c {
				return name
			}
		}
	}
	return ""
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
