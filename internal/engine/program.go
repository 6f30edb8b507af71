// Package engine turns a script or a JSON plan into a program for one way of running it, and runs that
// with the user's Python. There is one front end and one search, and the mode is chosen last.
package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/plan"
	"magicpush/internal/emit"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/smt"
)

// Source is a script, a notebook or a JSON plan.
type Source struct {
	Path string
	// Script is nil for a JSON plan.
	Script *session.Script

	plan    *pipeline.Plan
	options search.Options
}

// IsPlan tells a JSON plan by its name or, where that says nothing, by its first character.
func IsPlan(path string, data []byte) bool {
	return filepath.Ext(path) == ".json" || !session.IsPython(path) && strings.HasPrefix(strings.TrimSpace(string(data)), "{")
}

// Load reads a source. The options that only a script can have are an error for a plan.
func Load(path string, data []byte, options session.Options) (*Source, error) {
	if !IsPlan(path, data) {
		options.AsPlan = true
		script, err := session.Load(path, data, options)
		if err != nil {
			return nil, err
		}
		return &Source{Path: path, Script: script, plan: script.Analysis.Plan, options: script.SearchOptions()}, nil
	}
	if len(options.Keep) > 0 {
		return nil, errors.New("--keep names a variable of a script, and a plan has none")
	}
	decoded, err := plan.Decode(path, data)
	if err != nil {
		return nil, err
	}
	source := &Source{Path: path, plan: decoded}
	for _, allowance := range options.Allow {
		source.options.Allow = append(source.options.Allow, pipeline.Property(allowance))
	}
	return source, nil
}

// Emitter is emit.Pandas or emit.Dask.
type Emitter func(*pipeline.Plan) (string, error)

// Program writes the source with an emitter. With no solver it is written as it is, and else optimized first.
func (s *Source) Program(emitter Emitter, solver *smt.Solver) (program string, err error) {
	work := func() error {
		// A source that cannot be written is refused before any proof is tried.
		if program, err = emitter(s.plan); err != nil || solver == nil {
			return err
		}
		result, err := search.Optimize(s.plan, solver, s.options)
		if err != nil {
			return err
		}
		program, err = emitter(result.Plan)
		return err
	}
	if s.Script != nil {
		err = s.Script.Shielded(work)
	} else {
		err = work()
	}
	if refusal, refused := errors.AsType[*emit.Refusal](err); refused {
		err = fmt.Errorf("%s:%w", s.Path, refusal)
	}
	return program, err
}

// DaskProgram is Program for Dask, whose sums are equal up to rounding in any case.
func (s *Source) DaskProgram(solver *smt.Solver) (string, error) {
	rounding := *s
	rounding.options.Allow = append(slices.Clone(s.options.Allow), pipeline.Rounding)
	return rounding.Program(emit.Dask, solver)
}

// ProgramFor is the optimized program that a mode runs. In the central mode a script need not be a
// whole plan, since its own rewritten text runs.
func (s *Source) ProgramFor(mode Mode, solver *smt.Solver) (string, error) {
	switch {
	case mode != Central:
		return s.DaskProgram(solver)
	case s.Script == nil || s.Script.Doc.Notebook:
		return s.Program(emit.Pandas, solver)
	}
	outcome, err := s.Script.Rewrite(solver)
	if err != nil {
		return "", err
	}
	return string(outcome.Output()), nil
}
