package pandas

import (
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/frontend/words"
)

func (in *interpreter) importModules(s *python.Import) {
	for _, alias := range s.Names {
		name := alias.Name
		if alias.As == "" {
			name = importedName(alias)
		}
		v := in.load(name)
		if sibling, ok := in.load(alias.Name).(*module); ok && name != alias.Name {
			in.escape(sibling, "a package")
			v = &unknown{}
		}
		in.bindName(importedName(alias), v)
	}
}

// load gives a module beside the script, which runs when first imported, or else a library.
func (in *interpreter) load(name string) value {
	in.noteImport(name)
	outer, last := splitDotted(name)
	var parent value
	if outer != "" {
		parent = in.load(outer)
	}
	m, known := in.modules[name]
	if !known {
		m = in.runModule(name)
		if within, ok := parent.(*module); ok && m != nil {
			in.set(within.scope.cell(last), m)
			if within.scope.open {
				in.escape(m, "its package")
			}
		}
	}
	if m == nil {
		return library(name)
	}
	if m.loaded > in.now() || m.loaded > 0 && !m.intact() {
		return &unknown{name: name} // it was loaded on a path that has been left
	}
	return m
}

func splitDotted(name string) (outer, last string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

// runModule follows the first import of a name, or returns nil.
func (in *interpreter) runModule(name string) *module {
	in.modules[name] = nil
	if root, _, _ := strings.Cut(name, "."); in.facts.importsAnything && !tameLibraries[root] {
		in.loseModules()
		return nil
	}
	doc := in.Surroundings.Module(name)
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
		m.scope.pkg, _ = splitDotted(name)
	}
	in.modules[name] = m
	caller, udf := in.frame, in.udf
	in.frame, in.udf = &activation{scope: m.scope, caller: caller, depth: caller.depth + 1}, nil
	in.block(doc.Module.Body)
	in.frame, in.udf = caller, udf
	m.loaded = in.now()
	return m
}

// loseModules allows for a module of the user's that is not followed, and that may import those that are.
func (in *interpreter) loseModules() {
	in.facts.importsAnything = true
	for _, name := range sortedKeys(in.modules) {
		if m := in.modules[name]; m != nil {
			in.escape(m, "a module that magicpush cannot follow")
		}
	}
}

// absoluteName resolves the module of a relative import. The script's own folder is the empty name.
func (in *interpreter) absoluteName(s *python.ImportFrom) (name string, ok bool) {
	if s.Level == 0 {
		return s.Module, true
	}
	name = in.frame.scope.module().pkg
	for range s.Level - 1 {
		if name == "" {
			return "", false
		}
		name, _ = splitDotted(name)
	}
	return strings.Trim(name+"."+s.Module, "."), true
}

// intact reports whether the module's variables are still set.
func (m *module) intact() bool {
	return len(m.scope.cells) == 0 || slices.ContainsFunc(m.scope.names(), func(name string) bool { return m.scope.cells[name].value != nil })
}

func (in *interpreter) importNames(s *python.ImportFrom) {
	var from value = &unknown{}
	name, resolved := in.absoluteName(s)
	if name != "" {
		from = in.load(name)
	}
	if m, ok := from.(*module); ok && slices.Contains(in.doc.Module.Body, python.Stmt(s)) && s.Names[0].Name != "*" {
		defer func() {
			in.facts.imports = append(in.facts.imports, &fromImport{stmt: s, scope: m.scope, time: in.now()})
		}()
	}
	for _, alias := range s.Names {
		inner := strings.TrimPrefix(name+"."+alias.Name, ".")
		m, isFollowed := from.(*module)
		_, isLibrary := from.(library)
		lost := s.Level > 0 && (isLibrary || name == "")
		switch {
		case alias.Name == "*" && lost:
			in.loseModules()
			in.importAll(&unknown{}, "")
		case alias.Name == "*":
			in.importAll(from, s.Module)
		case resolved && (!isFollowed || m.scope.cell(alias.Name).value == nil) && in.Surroundings.Module(inner) != nil:
			in.bindName(importedName(alias), in.load(inner))
		case lost:
			in.loseModules()
			in.bindName(importedName(alias), &unknown{})
		default:
			in.bindName(importedName(alias), in.attribute(from, alias.Name, nil))
		}
	}
}

// numericNames are the builtins that numeric libraries replace.
var numericNames = words.Of("sum min max round abs any all pow divmod bool")

func (in *interpreter) importAll(from value, name string) {
	here := in.frame.scope.module()
	m, isSibling := from.(*module)
	root, _, _ := strings.Cut(name, ".")
	switch {
	case isSibling && m.scope.shadowed == nil && m.scope.cell("__all__").value == nil && !m.scope.open:
		for _, name := range m.scope.names() {
			if v := m.scope.cells[name].value; v != nil && !strings.HasPrefix(name, "_") {
				in.bindName(name, v)
			}
		}
	case !isSibling && here.shadowed == nil && (tameLibraries[root] || root == "pylab"):
		here.shadowed = func(name string) bool { return numericNames[name] }
		in.mayRebindAll(here)
	default:
		in.escape(from, "a star import")
		here.shadowed = func(string) bool { return true }
		in.mayRebindAll(here)
	}
}

func (in *interpreter) mayRebindAll(s *scope) {
	for _, name := range s.names() {
		if c := s.cells[name]; c.value != nil && !all[library]([]value{c.value}) && !strings.HasPrefix(name, "__") {
			in.escape(c.value, "a star import")
			in.set(c, &unknown{})
		}
	}
}
