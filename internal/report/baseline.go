package report

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"magicpush/internal/git"
	"magicpush/internal/gitignore"
	"magicpush/internal/session"
	"magicpush/smt"
)

// Baseline leaves out the findings that a commit had already. A nil Baseline leaves out none.
type Baseline struct {
	ref string
	// changes holds a function for each checkout, which asks git once.
	changes sync.Map
}

// Since returns the baseline of a git commit.
func Since(ref string) *Baseline { return &Baseline{ref: ref} }

// Inspect is the function of that name, for the findings that are new.
func (b *Baseline) Inspect(path string, data []byte, options session.Options, solver *smt.Solver) (*File, error) {
	if b == nil {
		return Inspect(path, data, options, solver)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	changes, err := b.changesAt(gitignore.Repository(filepath.Dir(absolute)))
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	} else if changes.Unchanged(absolute) {
		return Stale(path, data, options, solver) // a changed caller can make its filter stale
	}
	file, err := Inspect(path, data, options, solver)
	if err != nil || len(file.Findings) == 0 {
		return file, err
	}
	old, err := changes.Before(absolute)
	if err != nil {
		return nil, &session.FileError{Path: path, Err: err}
	}
	// Of a file that could not be checked then, every finding is new.
	if before, err := Inspect(path, old, options, solver); err == nil {
		file.Findings = without(file.Findings, before.Findings)
	}
	return file, nil
}

func (b *Baseline) changesAt(root string) (*git.Changes, error) {
	if root == "" {
		return nil, errors.New("the files are not in a git repository")
	}
	ask, _ := b.changes.LoadOrStore(root, sync.OnceValues(func() (*git.Changes, error) { return git.Since(root, b.ref) }))
	return ask.(func() (*git.Changes, error))()
}

// without matches findings by their code and line of code, since line numbers shift.
// One that has come to be of high impact is new, and a stale filter is never old.
func without(findings, old []Diagnostic) []Diagnostic {
	return slices.DeleteFunc(findings, func(d Diagnostic) bool {
		at := slices.IndexFunc(old, func(o Diagnostic) bool {
			return !d.IsStale() && o.Code == d.Code && strings.TrimSpace(o.Excerpt) == strings.TrimSpace(d.Excerpt) &&
				(o.Impact == High || d.Impact != High)
		})
		if at >= 0 {
			old = slices.Delete(old, at, at+1)
		}
		return at >= 0
	})
}
