package session

import (
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/helperfile"
	"magicpush/frontend/pandas/grouped"
	"magicpush/frontend/python"
)

// This file shows that a script can import the module of helpers however it is run.

// importOf says how code at an offset can import a module, or else why that is not known to work.
func (s *Script) importOf(module string, doc *python.Document, offset int) (in helperfile.Import, why string) {
	if why := s.whyAlone(doc); why != "" {
		return in, why
	}
	absolute, _ := filepath.Abs(s.Path) // loading it has done the same
	r := &reach{Script: s, doc: doc, file: canonical(s.Path), module: module, users: s.options.Workspace.importsOf(absolute)}
	for _, stmt := range doc.Module.Body {
		if stmt.Range().End <= offset {
			r.above = append(r.above, stmt)
		}
	}
	stem := strings.TrimSuffix(module, ".py")
	if exists(stem) {
		return in, Relative(stem) + " has the module's name too"
	} else if !exists(module) && slices.ContainsFunc(doc.Module.Body, importsFrom(filepath.Base(stem))) {
		return in, "it imports another module called " + filepath.Base(stem)
	}
	for _, find := range []func() string{r.inOwnPackage, r.inImportedPackage, r.inOwnFolder} {
		if in.From = find(); in.From != "" {
			in.IsLocal = r.isLocal
			in.OthersMayName = func(name string) bool {
				return r.users.all || slices.Contains(slices.Concat(r.users.names, s.options.Keep, s.Config.Keep), name)
			}
			return in, ""
		}
	}
	return in, "nothing shows that it can import " + Relative(module) + " however it is run"
}

// whyAlone says why a file must hold all its code wherever the module is, or is "".
func (s *Script) whyAlone(doc *python.Document) string {
	isModel := func(stmt python.Stmt) bool {
		f, ok := stmt.(*python.FunctionDef)
		return ok && f.Name == "model" && len(f.Params) == 2 && f.Params[0].Name == "dbt"
	}
	switch {
	case doc.Notebook || strings.HasPrefix(doc.Text, "# Databricks notebook source"):
		return "what a notebook can import depends on where its kernel starts"
	case slices.ContainsFunc(doc.Module.Body, isModel):
		return "dbt runs the code of a model by itself"
	case strings.Contains(doc.Text, "# /// script"):
		return "its metadata makes it a script that stands alone"
	}
	return ""
}

// reach is a script, and the module that it should import.
type reach struct {
	*Script
	doc *python.Document
	// file and module are paths without links.
	file, module string
	// above holds the statements before the import.
	above []python.Stmt
	users imports
}

func (r *reach) name() string { return strings.TrimSuffix(filepath.Base(r.module), ".py") }

// inOwnPackage gives a relative import, for a file that only runs as a part of its package.
func (r *reach) inOwnPackage() string {
	level, folder := 1, filepath.Dir(r.file)
	for ; folder != filepath.Dir(r.module); folder, level = filepath.Dir(folder), level+1 {
		if !isRegular(filepath.Join(folder, "__init__.py")) || folder == filepath.Dir(folder) {
			return ""
		}
	}
	hasOne := slices.ContainsFunc(r.doc.Module.Body, func(stmt python.Stmt) bool {
		from, ok := stmt.(*python.ImportFrom)
		return ok && from.Level >= level
	})
	// The name of a package's own file is that of its folder.
	parts := level + 1
	if filepath.Base(r.file) == "__init__.py" {
		parts = level
	}
	byPackage := r.users.uses != nil && !r.isProgram() && !slices.ContainsFunc(r.users.uses, func(u use) bool {
		return u.byText || len(u.parts)-len(u.rest) < parts
	})
	if !hasOne && !byPackage {
		return ""
	}
	return strings.Repeat(".", level) + r.name()
}

// inImportedPackage gives the dotted name, for a file that has imported the module's package already. So no
// __init__.py runs that did not.
func (r *reach) inImportedPackage() (from string) {
	for _, stmt := range r.above {
		for _, dotted := range absoluteImports(stmt) {
			r.around.path.eachModule(dotted, func(doc *python.Document, pkg string) {
				if pkg != "" && resolved(filepath.Dir(doc.Name)) == filepath.Dir(r.module) {
					from = pkg + "." + r.name()
				}
			})
		}
	}
	return from
}

// inOwnFolder gives the bare name, for a file whose own folder Python searches.
func (r *reach) inOwnFolder() string {
	folder := filepath.Dir(r.file)
	if folder != filepath.Dir(r.module) || r.doc.Mentions("sys.path") {
		return ""
	}
	hasOne := slices.ContainsFunc(r.doc.Module.Body, func(stmt python.Stmt) bool {
		return slices.ContainsFunc(absoluteImports(stmt), func(dotted string) bool {
			first, _, _ := strings.Cut(dotted, ".")
			return isRegular(filepath.Join(folder, first+".py")) && first != filepath.Base(folder)
		})
	})
	// Airflow and Streamlit load files from folders that they do not put on the path.
	byTool := r.doc.Mentions("airflow") || r.doc.Mentions("streamlit") && filepath.Base(folder) == "pages"
	byOtherName := slices.ContainsFunc(r.users.uses, func(u use) bool {
		return u.byText || len(u.parts)-len(u.rest) > 1
	})
	isBare := r.users.uses != nil || r.isProgram() && !r.mayRunFromAbove(folder)
	if hasOne || r.around.path.pkg == "" && !byTool && !byOtherName && isBare {
		return r.name()
	}
	return ""
}

// mayRunFromAbove reports whether `python -m folder.script` may start a file, which leaves its folder off the path.
// No one does that from above the project, whose top has its settings or its repository, or else is where we run.
func (r *reach) mayRunFromAbove(folder string) bool {
	repository := r.options.Workspace.repository(folder)
	isTop := folder == repository || startsProject(folder) || repository == "" && folder == canonical(".")
	return !isTop && python.IsIdentifier(filepath.Base(folder))
}

// isProgram reports whether running the file does more than define names.
func (r *reach) isProgram() bool {
	return slices.ContainsFunc(r.doc.Module.Body, func(stmt python.Stmt) bool {
		switch stmt := stmt.(type) {
		case *python.Import, *python.ImportFrom, *python.FunctionDef, *python.ClassDef, *python.Assign, *python.AnnAssign:
			return false
		case *python.If:
			return !strings.HasSuffix(r.doc.Slice(stmt.Test.Range()), "TYPE_CHECKING")
		}
		return !grouped.IsDocstring(stmt)
	})
}

func (r *reach) isLocal(stmt python.Stmt) (found bool) {
	for _, dotted := range absoluteImports(stmt) {
		r.around.path.eachModule(dotted, func(*python.Document, string) { found = true })
	}
	return found || absoluteImports(stmt) == nil
}

// absoluteImports lists the dotted names that a statement may load, unless it is a relative import.
func absoluteImports(stmt python.Stmt) (names []string) {
	switch stmt := stmt.(type) {
	case *python.Import:
		for _, alias := range stmt.Names {
			names = append(names, alias.Name)
		}
	case *python.ImportFrom:
		for _, alias := range stmt.Names {
			if stmt.Level == 0 {
				names = append(names, stmt.Module+"."+alias.Name)
			}
		}
	}
	return names
}

// importsFrom makes the test for an import of a top-level module.
func importsFrom(module string) func(python.Stmt) bool {
	return func(stmt python.Stmt) bool {
		return slices.ContainsFunc(absoluteImports(stmt), func(dotted string) bool {
			return strings.HasPrefix(dotted+".", module+".")
		})
	}
}
