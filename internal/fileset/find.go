// Package fileset finds the scripts under the paths that the user names, and works on them in parallel.
package fileset

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/internal/gitignore"
	"magicpush/internal/session"
)

// Files is the result of a search.
type Files struct {
	// Paths are in the order of the arguments, and then of their names.
	Paths []string
	// Excluded are the arguments that magicpush.yaml excludes.
	Excluded []string
	// Notebooks counts those that were passed over.
	Notebooks int
	Errors    []error
}

type finder struct {
	Files
	space     *session.Workspace
	notebooks bool
	seen      map[string]bool
}

// Find lists the files that are named, and the scripts in the folders that are named. In folders it
// passes over what git ignores, and notebooks unless they are wanted. The exclusions of magicpush.yaml
// hold for named files too, since pre-commit names every file.
func Find(space *session.Workspace, arguments []string, notebooks bool) Files {
	f := &finder{space: space, notebooks: notebooks, seen: map[string]bool{}}
	for _, path := range arguments {
		info, err := os.Stat(path)
		absolute, _ := filepath.Abs(path) // without a working directory, Stat has failed
		if err == nil && info.IsDir() {
			space.Include(absolute)
		}
		switch {
		case err != nil:
			f.fail(session.ErrorIn(path, "read", err))
		case f.space.Excludes(absolute):
			f.Excluded = append(f.Excluded, path)
		case info.IsDir():
			f.walk(path, absolute, gitignore.For(absolute))
		default:
			f.add(path, absolute)
		}
	}
	return f.Files
}

func (f *finder) fail(err error) {
	if !slices.ContainsFunc(f.Errors, func(known error) bool { return known.Error() == err.Error() }) {
		f.Errors = append(f.Errors, err)
	}
}

// add takes each file once, however many links lead to it.
func (f *finder) add(path, absolute string) {
	if target, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = target
	}
	// At the start of a line, such a name would be a command to GitHub's runner.
	if strings.HasPrefix(strings.TrimSpace(path), "::") {
		path = "./" + path
	}
	if !f.seen[absolute] {
		f.seen[absolute], f.Paths = true, append(f.Paths, path)
	}
}

// walk follows no link, so that it stays inside the folder and ends.
func (f *finder) walk(folder, absolute string, rules gitignore.Rules) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.fail(session.ErrorIn(folder, "read", err))
	}
	for _, entry := range entries {
		path, full := filepath.Join(folder, entry.Name()), filepath.Join(absolute, entry.Name())
		switch isScript := entry.Type().IsRegular() && session.IsPython(path); {
		case !isScript && !entry.IsDir(), rules.Ignores(full, entry.IsDir()), f.space.Excludes(full):
		case entry.IsDir():
			if !session.IsForeign(full) {
				f.walk(path, full, rules.Within(full))
			}
		case session.IsNotebook(path) && !f.notebooks:
			f.Notebooks++
		default:
			f.add(path, full)
		}
	}
}
