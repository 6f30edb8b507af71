package interp

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/python/symtable"
	"magicpush/frontend/words"
)

func (in *Interpreter) importModules(s *python.Import) {
	for _, alias := range s.Names {
		name := alias.Name
		if alias.As == "" {
			name = symtable.ImportedName(alias)
		}
		v := in.load(name)
		_, inPackage := v.(*module)
		if sibling, ok := in.load(alias.Name).(*module); ok && name != alias.Name && !inPackage {
			in.mayMissCallers()
			in.Escape(sibling, "a package")
			v = &Unknown{}
		}
		in.BindName(symtable.ImportedName(alias), v)
	}
}

// load gives a module beside the script, which runs when first imported, or else a library.
func (in *Interpreter) load(name string) Value {
	in.noteImport(name)
	outer, last := SplitDotted(name)
	var parent Value
	if outer != "" {
		parent = in.load(outer)
	}
	m, known := in.modules[name]
	if !known {
		m = in.runModule(name)
		if within, ok := parent.(*module); ok && m != nil {
			in.Set(within.scope.Cell(last), m)
			if within.scope.open {
				in.Escape(m, "its package")
			}
		}
	}
	if m == nil {
		return Library(name)
	}
	if m.loaded > in.Now() || m.loaded > 0 && !m.intact() {
		in.mayMissCallers()
		return &Unknown{Name: name} // it was loaded on a path that has been left
	}
	return m
}

// SplitDotted cuts a dotted name at its last dot.
func SplitDotted(name string) (outer, last string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// runModule follows the first import of a name, or returns nil.
func (in *Interpreter) runModule(name string) *module {
	in.modules[name] = nil
	if in.facts.importsAnything && !in.libraryIs(name, Tame) {
		in.loseModules()
		return nil
	}
	doc := in.options.Module(name)
	if doc == nil {
		return nil
	}
	if len(in.modules) >= MaxUnrolled {
		in.loseModules()
		return nil
	}
	in.noteLineNumbers(doc)
	m := &module{scope: in.moduleScope(doc)}
	if m.scope.pkg = name; filepath.Base(doc.Name) != "__init__.py" {
		m.scope.pkg, _ = SplitDotted(name)
	}
	if in.modules[name] = m; in.project != nil {
		in.project.loaded[doc] = true
	}
	caller, udf := in.frame, in.callback
	in.frame, in.callback = &Frame{scope: m.scope, caller: caller, depth: caller.depth + 1}, nil
	in.block(doc.Module.Body)
	in.frame, in.callback = caller, udf
	m.loaded = in.Now()
	return m
}

// loseModules allows for a module of the user's that is not followed, and that may import those that are.
func (in *Interpreter) loseModules() {
	in.mayMissCallers()
	in.facts.importsAnything = true
	for _, name := range sortedKeys(in.modules) {
		if m := in.modules[name]; m != nil {
			in.Escape(m, "a module that magicpush cannot follow")
		}
	}
}

// absoluteName resolves the module of a relative import. The script's own folder is the empty name.
func (in *Interpreter) absoluteName(s *python.ImportFrom) (name string, ok bool) {
	if s.Level == 0 {
		return s.Module, true
	}
	name = in.frame.scope.Module().pkg
	for range s.Level - 1 {
		if name == "" {
			return "", false
		}
		name, _ = SplitDotted(name)
	}
	return strings.Trim(name+"."+s.Module, "."), true
}

// intact reports whether the module's variables are still set.
func (m *module) intact() bool {
	cells := slices.Collect(maps.Values(m.scope.cells))
	return !slices.ContainsFunc(cells, func(c *Cell) bool { return len(c.History) > 0 }) ||
		slices.ContainsFunc(cells, func(c *Cell) bool { return c.Value != nil })
}

func (in *Interpreter) importNames(s *python.ImportFrom) {
	var from Value = &Unknown{}
	name, resolved := in.absoluteName(s)
	if name != "" {
		from = in.load(name)
	}
	if m, ok := from.(*module); ok && slices.Contains(in.doc.Module.Body, python.Stmt(s)) && s.Names[0].Name != "*" {
		defer func() {
			in.facts.imports = append(in.facts.imports, &FromImport{Stmt: s, Scope: m.scope, Time: in.Now()})
		}()
	}
	for _, alias := range s.Names {
		inner := strings.TrimPrefix(name+"."+alias.Name, ".")
		m, isFollowed := from.(*module)
		_, isLibrary := from.(Library)
		lost := s.Level > 0 && (isLibrary || name == "")
		switch {
		case alias.Name == "*" && lost:
			in.loseModules()
			in.importAll(&Unknown{}, "")
		case alias.Name == "*":
			in.importAll(from, s.Module)
		case resolved && (!isFollowed || m.scope.Cell(alias.Name).Value == nil) && in.options.Module(inner) != nil:
			in.BindName(symtable.ImportedName(alias), in.load(inner))
		case lost:
			in.loseModules()
			in.BindName(symtable.ImportedName(alias), &Unknown{})
		default:
			in.BindName(symtable.ImportedName(alias), in.attribute(from, alias.Name, nil))
		}
	}
}

// numericNames are the builtins that numeric libraries replace.
var numericNames = words.Of("sum min max round abs any all pow divmod bool")

func (in *Interpreter) importAll(from Value, name string) {
	here := in.frame.scope.Module()
	m, isSibling := from.(*module)
	root, _, _ := strings.Cut(name, ".")
	switch {
	case isSibling && m.scope.Shadowed == nil && m.scope.Cell("__all__").Value == nil && !m.scope.open:
		for _, name := range m.scope.names() {
			if v := m.scope.cells[name].Value; v != nil && !strings.HasPrefix(name, "_") {
				in.BindName(name, v)
			}
		}
	case !isSibling && here.Shadowed == nil && (in.libraryIs(root, Tame) || root == "pylab"):
		here.Shadowed = func(name string) bool { return numericNames[name] }
		in.mayRebindAll(here)
	default:
		in.Escape(from, "a star import")
		here.Shadowed = func(string) bool { return true }
		in.mayRebindAll(here)
	}
}

func (in *Interpreter) mayRebindAll(s *Scope) {
	for _, name := range s.names() {
		if c := s.cells[name]; c.Value != nil && !All[Library]([]Value{c.Value}) && !strings.HasPrefix(name, "__") {
			in.Escape(c.Value, "a star import")
			in.Set(c, &Unknown{})
		}
	}
}
