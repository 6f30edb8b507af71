package report

import (
	"slices"

	"magicpush/frontend/pandas"
	"magicpush/frontend/pandas/derived"
	"magicpush/frontend/pandas/helpercalls"
	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/smt"
)

// File is the findings of one script or notebook.
type File struct {
	Findings []Diagnostic
	Notes    []pandas.Note
	// WithCallers is set when the findings rest on how other files use the module.
	WithCallers bool

	script *session.Script
}

// MaxFixes bounds the searches on one file, each of which takes as long as the file is.
const MaxFixes = 50

// Inspect lists a file's findings, without their fixes. A module of a project is read as its callers use it.
func Inspect(path string, data []byte, options session.Options, solver *smt.Solver) (*File, error) {
	script, err := session.Load(path, data, options)
	if err != nil {
		return nil, err
	}
	file := &File{Notes: script.Notes, script: script}
	if options.Workspace.IsProjectModule(path) {
		options.WithCallers = true
		module, err := session.Load(path, data, options)
		if err != nil {
			return nil, err
		}
		if file.Findings, err = findingsOf(module, solver); err != nil {
			return nil, err
		}
		file.WithCallers = slices.ContainsFunc(file.Findings, func(d Diagnostic) bool { return d.search != nil })
	}
	if !file.WithCallers {
		file.Findings, err = findingsOf(script, solver)
	}
	return file, err
}

// FindFixes gives the first MaxFixes findings their fixes.
func (f *File) FindFixes() error {
	for i := range f.Findings {
		if i >= MaxFixes {
			f.Findings[i].search = nil
		} else if err := f.script.Shielded(f.Findings[i].FindFix); err != nil {
			return err
		}
	}
	return nil
}

// Stale is Inspect for the marked filters and the calls of helpers alone. It costs nothing for a file without any.
func Stale(path string, data []byte, options session.Options, solver *smt.Solver) (*File, error) {
	if !derived.MayBeIn(data) && !helpercalls.MayBeIn(data) {
		return &File{}, nil
	}
	file, err := Inspect(path, data, options, solver)
	if err != nil {
		return nil, err
	}
	file.Findings, file.Notes = slices.DeleteFunc(file.Findings, func(d Diagnostic) bool { return !d.IsStale() }), nil
	return file, nil
}

// Doc is the code that the findings are about.
func (f *File) Doc() *python.Document { return f.script.Doc }
