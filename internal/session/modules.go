package session

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"weak"

	"magicpush/frontend/python"
)

// importPath finds the modules of one program.
type importPath struct {
	space *Workspace
	// folders starts with the program's own, where Python looks first. The others are those from which the
	// project is likely to be run or installed.
	folders []string
	// pkg is the package that holds the program, or "".
	pkg string
	// open is a file that is being edited, and openPath its path without links.
	open     *python.Document
	openPath string
	// probes, unless nil, respells the other files.
	probes *probes
}

func (w *Workspace) importPathOf(file string) *importPath {
	home := filepath.Dir(resolved(file))
	p := &importPath{space: w, folders: []string{home}}
	top := home
	for top != filepath.Dir(top) && isRegular(filepath.Join(top, "__init__.py")) &&
		python.IsIdentifier(filepath.Base(top)) {
		p.pkg, top = strings.TrimSuffix(filepath.Base(top)+"."+p.pkg, "."), filepath.Dir(top)
	}
	others := []string{top}
	if root := w.rootOf(home); root != "" {
		others = append(others, root, filepath.Join(root, "src"))
	}
	for _, folder := range others {
		if !slices.Contains(p.folders, folder) {
			p.folders = append(p.folders, folder)
		}
	}
	return p
}

// rootOf is the nearest folder that starts a project or a repository, or else one that the user has named, or "".
func (w *Workspace) rootOf(folder string) string {
	repository, named := w.repository(folder), ""
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if startsProject(folder) || folder == repository || isRegular(filepath.Join(folder, "setup.py")) {
			return folder
		}
		if slices.ContainsFunc(w.named, func(other string) bool { return resolved(other) == folder }) {
			named = folder
		}
	}
	return named
}

// module looks for a package and then for a module. It returns nil and no error if there is neither.
func (p *importPath) module(name string) (found *python.Document, err error) {
	parts := strings.Split(name, ".")
	if slices.ContainsFunc(parts, func(part string) bool { return !python.IsIdentifier(part) }) {
		return nil, nil
	}
	for i, folder := range p.folders {
		stem := filepath.Join(folder, filepath.Join(parts...))
		doc, err := p.file(filepath.Join(stem, "__init__.py"))
		if doc == nil && err == nil {
			doc, err = p.file(stem + ".py")
		}
		// A package's own name means the package, though one of its modules may have that name too.
		ownsName := i == 0 && p.pkg != "" && parts[0] == strings.Split(p.pkg, ".")[0]
		switch {
		case ownsName:
		case err != nil || doc != nil && i == 0:
			return doc, err
		case doc != nil && found != nil:
			return nil, fmt.Errorf("it may be %s or %s", Relative(found.Name), Relative(doc.Name))
		case doc != nil:
			found = doc
		}
	}
	return found, nil
}

func (p *importPath) file(path string) (*python.Document, error) {
	// An edit is filed under the path without links.
	actual := p.space.actualPaths.value(path, func() string {
		if !exists(path) {
			return path // as for most imports, and far faster to find out
		}
		return resolved(path)
	})
	if p.open != nil && actual == p.openPath {
		return p.open, nil
	}
	if _, edited := p.space.edited.Load(actual); edited {
		path = actual
	}
	doc, err := p.space.module(path)
	return p.probes.of(doc), err
}

// eachImport visits the dotted names that a file's import statements may load, with the number of functions
// around each. pkg is the package that holds the file.
func (w *Workspace) eachImport(doc *python.Document, pkg string, visit func(dotted string, depth int)) {
	type key struct {
		doc weak.Pointer[python.Document]
		pkg string
	}
	type imported struct {
		dotted string
		depth  int
	}
	// Each file that imports a module asks again.
	list, known := w.importLists.Load(key{weak.Make(doc), pkg})
	if !known {
		var found []imported
		walkImports(doc, pkg, func(dotted string, depth int) {
			found = append(found, imported{strings.Clone(dotted), depth})
		})
		list, _ = w.importLists.LoadOrStore(key{weak.Make(doc), pkg}, found)
	}
	for _, entry := range list.([]imported) {
		visit(entry.dotted, entry.depth)
	}
}

func walkImports(doc *python.Document, pkg string, visit func(dotted string, depth int)) {
	var walk func(root python.Node, depth int)
	walk = func(root python.Node, depth int) {
		python.Walk(root, func(n python.Node) bool {
			switch n := n.(type) {
			case python.Expr:
				return false
			case *python.FunctionDef:
				if python.Node(n) != root {
					walk(n, depth+1)
					return false
				}
			case *python.Import:
				for _, alias := range n.Names {
					visit(alias.Name, depth)
				}
			case *python.ImportFrom:
				from := n.Module
				if outer := strings.Split(pkg, "."); n.Level > 0 {
					from = strings.Join(append(outer[:max(0, len(outer)-n.Level+1)], n.Module), ".")
				}
				for _, alias := range n.Names {
					visit(strings.Trim(strings.Trim(from, ".")+"."+alias.Name, "."), depth)
				}
			}
			return true
		})
	}
	walk(doc.Module, 0)
}

// eachModule visits the modules that importing a dotted name runs, with the package that holds each.
func (p *importPath) eachModule(dotted string, visit func(doc *python.Document, pkg string)) {
	parts := strings.Split(dotted, ".")
	for i := range parts {
		// One that cannot be read gives nothing that we follow.
		if doc, _ := p.module(strings.Join(parts[:i+1], ".")); doc != nil && filepath.Base(doc.Name) == "__init__.py" {
			visit(doc, strings.Join(parts[:i+1], "."))
		} else if doc != nil {
			visit(doc, strings.Join(parts[:i], "."))
		}
	}
}

// reaches reports whether a program, or a module that it imports in any number of steps, passes a test.
func (p *importPath) reaches(program *python.Document, test func(*python.Document) bool) (found bool) {
	seen := map[*python.Document]bool{}
	var visit func(*python.Document, string)
	visit = func(doc *python.Document, pkg string) {
		if found || seen[doc] {
			return
		}
		if seen[doc], found = true, test(doc); !found {
			p.space.eachImport(doc, pkg, func(dotted string, _ int) { p.eachModule(dotted, visit) })
		}
	}
	visit(program, p.pkg)
	return found
}

// IsFromModule reports whether an import at the top of the script binds a name to a module of its project, or to
// something in one.
func (s *Script) IsFromModule(name string) bool {
	return slices.ContainsFunc(s.Doc.Module.Body, func(statement python.Stmt) bool {
		var from string
		var aliases []*python.Alias
		switch statement := statement.(type) {
		case *python.Import:
			aliases = statement.Names
		case *python.ImportFrom:
			from, aliases = statement.Module+".", statement.Names
		}
		return slices.ContainsFunc(aliases, func(alias *python.Alias) (found bool) {
			if first, _, _ := strings.Cut(alias.Name, "."); cmp.Or(alias.As, first) == name {
				s.around.path.eachModule(from+alias.Name, func(*python.Document, string) { found = true })
			}
			return found
		})
	})
}
