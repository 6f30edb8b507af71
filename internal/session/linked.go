package session

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/helperfile"
	"magicpush/frontend/python"
	"magicpush/search"
	"magicpush/smt"
)

// IsProjectModule reports whether a file is edited for the callers that it has: others import it, it lies in a
// folder that the user has named, and frames may pass through it.
func (w *Workspace) IsProjectModule(path string) bool {
	absolute, err := filepath.Abs(path)
	if err != nil || filepath.Ext(path) != ".py" || !slices.ContainsFunc(w.named, func(folder string) bool {
		relative, err := filepath.Rel(folder, absolute)
		return err == nil && filepath.IsLocal(relative)
	}) {
		return false
	}
	// The cheaper tests come first, since most files of a repository fail them.
	if !w.mentionsPandas(filepath.Dir(absolute)) || !w.importsOf(resolved(absolute)).imported {
		return false
	}
	doc, _ := w.module(resolved(absolute)) // loading it reports the error
	if doc == nil || helperfile.IsModule(doc) || !mayHoldFrames(doc) && !takesItems(doc) {
		return false
	}
	return slices.ContainsFunc(w.importsOf(resolved(absolute)).uses, func(use use) bool {
		if !IsPython(use.file) {
			return false
		}
		return w.usingPandas.value(use.file, func() bool {
			importer, _ := w.module(resolved(use.file))
			return importer != nil && w.importPathOf(use.file).reaches(importer, mayHoldFrames)
		})
	})
}

// mentionsPandas reports whether any file of a folder's project may do so.
func (w *Workspace) mentionsPandas(folder string) bool {
	return slices.ContainsFunc(w.projectOf(folder), func(t *tree) bool {
		return w.usingPandas.value(t.root, func() bool {
			wanted := queryFor("pandas")
			return slices.ContainsFunc(t.files, func(f *importer) bool { return f.mayMention(wanted) })
		})
	})
}

// takesItems reports whether a function of a file subscripts one of its parameters, as it would a frame.
func takesItems(doc *python.Document) (found bool) {
	python.Walk(doc.Module, func(n python.Node) bool {
		if f, ok := n.(*python.FunctionDef); ok {
			found = found || slices.ContainsFunc(f.Params, func(p *python.Param) bool {
				return strings.Contains(doc.Slice(f.Span), p.Name+"[")
			})
		}
		_, isExpr := n.(python.Expr)
		return !found && !isExpr
	})
	return found
}

// Linked parts files into the groups whose edits may rest on each other: each module of a project, with all
// that import it. Any other file is a group by itself.
func (w *Workspace) Linked(paths []string) (groups [][]string) {
	leaders := map[string]string{}
	var leader func(string) string
	leader = func(file string) string {
		if next, ok := leaders[file]; ok && next != file {
			leaders[file] = leader(next)
			return leaders[file]
		}
		return file
	}
	visited := map[string]bool{}
	var link func(string)
	link = func(file string) {
		if !visited[file] {
			visited[file] = true
			for _, use := range w.importsOf(file).uses {
				leaders[leader(resolved(use.file))] = leader(file)
				link(resolved(use.file))
			}
		}
	}
	for _, path := range paths {
		if w.IsProjectModule(path) {
			link(canonical(path))
		}
	}
	at := map[string]int{}
	for _, path := range paths {
		first := leader(canonical(path))
		if _, known := at[first]; !known {
			at[first], groups = len(groups), append(groups, nil)
		}
		groups[at[first]] = append(groups[at[first]], path)
	}
	return groups
}

func canonical(path string) string {
	absolute, _ := filepath.Abs(path) // without a working directory, no file has been found
	return resolved(absolute)
}

// RewriteLinked rewrites one of the groups that Linked gives. Each edit is right for the other files as they are
// by then, so all must be written or none. A file gives an outcome or an error.
func RewriteLinked(paths []string, solver *smt.Solver, options Options) ([]*Outcome, []error) {
	g := &group{paths: paths, solver: solver, options: options, outcomes: make([]*Outcome, len(paths)),
		failures: make([]error, len(paths))}
	for i, path := range paths {
		var data []byte
		if data, g.failures[i] = ReadFile(path); g.failures[i] == nil {
			var script *Script
			if script, g.failures[i] = Load(path, data, options); g.failures[i] == nil {
				g.outcomes[i] = script.leftAlone()
			}
		}
	}
	// Regions come last, since no filter can enter one.
	g.options.onlyPandas = true
	err := g.mendAll()
	if g.options.mended = true; err == nil {
		err = g.addParameters()
	}
	if err == nil {
		err = search.Settle(g.pass)
	}
	if g.options.onlyPandas = false; err == nil && slices.ContainsFunc(g.outcomes, (*Outcome).takesRegions) {
		err = search.Settle(g.pass)
	}
	for i, outcome := range g.outcomes {
		// What one file has been given may rest on the edits of another that has failed.
		if outcome != nil && err != nil {
			g.outcomes[i] = outcome.Script.leftAlone()
		}
		if outcome != nil && errors.Is(err, search.ErrUnsettled) {
			outcome.Script.note(fmt.Sprintf("left as it is: the rewrite does not settle in %d rounds",
				search.MaxRounds))
		}
	}
	return g.outcomes, g.failures
}

// group is the state of such a rewrite.
type group struct {
	paths    []string
	solver   *smt.Solver
	options  Options
	outcomes []*Outcome
	failures []error
}

// pass takes first the modules that read data, so that a filter is placed once, as early as it can be.
func (g *group) pass() (changed bool, err error) {
	var modules, all []int
	for i, outcome := range g.outcomes {
		switch {
		case outcome == nil:
			continue
		case !g.options.Workspace.IsProjectModule(g.paths[i]):
		case strings.Contains(outcome.Script.Doc.Text, "read_"):
			modules = slices.Insert(modules, 0, i)
		default:
			modules = append(modules, i)
		}
		all = append(all, i)
	}
	// By itself, a module may allow an edit on which its callers do not agree.
	for step, i := range slices.Concat(modules, all) {
		options := g.options
		options.WithCallers = step < len(modules)
		more, err := Rewrite(g.paths[i], g.outcomes[i].output, g.solver, options)
		if err != nil {
			return false, g.fail(i, err)
		}
		if more.Changed() {
			g.take(i, more)
			changed = true
		}
	}
	return changed, nil
}

func (g *group) fail(i int, err error) error {
	g.outcomes[i], g.failures[i] = nil, err
	return err
}

// take adds a further rewrite to a file's outcome, and has the other files see it.
func (g *group) take(i int, more *Outcome) {
	outcome := g.outcomes[i]
	if !outcome.Changed() {
		outcome.Rounds = nil
	}
	outcome.Rounds, outcome.output = append(outcome.Rounds, more.Rounds...), more.output
	g.options.Workspace.edit(canonical(g.paths[i]), more.output)
}
