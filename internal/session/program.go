package session

import (
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/python"
	"magicpush/smt"
)

// RewriteProgram rewrites a script along with the files of its project that it may run, as `rewrite -w` on its folder
// would. The script comes first. Another file that cannot be rewritten is left out.
func RewriteProgram(path string, data []byte, solver *smt.Solver, options Options) ([]*Outcome, error) {
	doc, err := python.Parse(path, data)
	if err != nil {
		return nil, err
	}
	space := NewWorkspace()
	space.Include(filepath.Dir(canonical(path)))
	options.Workspace = space
	paths := []string{path}
	// A module is edited for the callers that its project has, so the script must be one of those.
	if IsPython(path) && isRegular(path) {
		paths = append(paths, space.filesRunBy(path, doc)...)
	}
	var outcomes []*Outcome
	for _, group := range space.Linked(paths) {
		var found []*Outcome
		var failures []error
		if len(group) > 1 || group[0] != path {
			found, failures = RewriteLinked(group, solver, options)
		} else {
			outcome, err := Rewrite(path, data, solver, options)
			found, failures = []*Outcome{outcome}, []error{err}
		}
		if group[0] == path && found[0] == nil {
			return nil, failures[0]
		}
		outcomes = append(outcomes, slices.DeleteFunc(found, func(o *Outcome) bool { return o == nil })...)
	}
	return outcomes, solver.Err()
}

// Reload analyses the rewritten file.
func (o *Outcome) Reload() (*Script, error) { return Load(o.Script.Path, o.output, o.Script.options) }

// filesRunBy lists the files that a script imports in any number of steps, or names in a text as a module or a script.
func (w *Workspace) filesRunBy(path string, script *python.Document) (files []string) {
	own := canonical(path)
	imports, seen := w.importPathOf(own), map[string]bool{own: true}
	var visit func(*python.Document, string)
	add := func(doc *python.Document, pkg string) {
		if file := canonical(doc.Name); !seen[file] {
			seen[file] = true
			if config, err := w.Config(filepath.Dir(file)); err == nil && !config.Excludes(file) {
				files = append(files, file)
			}
			visit(doc, pkg)
		}
	}
	visit = func(doc *python.Document, pkg string) {
		walkImports(doc, pkg, func(dotted string, _ int) { imports.eachModule(dotted, add) })
		python.Walk(doc.Module, func(n python.Node) bool {
			call, _ := n.(*python.Call)
			if call == nil || len(call.Args) == 0 {
				return true
			}
			constant, ok := call.Args[0].(*python.Constant)
			if !ok {
				return true
			}
			switch text := constant.Text; {
			case strings.HasSuffix(text, ".py") && filepath.IsLocal(text):
				if named, _ := w.module(filepath.Join(filepath.Dir(own), text)); named != nil {
					add(named, "")
				}
			case strings.Contains(doc.Slice(call.Func.Range()), "import"):
				imports.eachModule(text, add)
			}
			return true
		})
	}
	visit(script, imports.pkg)
	return files
}
