// Package engine turns a script or a JSON plan into a program for one way of running it, and runs that
// with the user's Python. There is one front end and one search, and the mode is chosen last.
package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"magicpush/frontend/catalog"
	"magicpush/frontend/plan"
	"magicpush/frontend/sql"
	"magicpush/internal/emit"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/pipeline/ops"
	"magicpush/search"
	"magicpush/search/regions"
	"magicpush/smt"
)

// Source is a script, a notebook, a JSON plan or a file of SQL.
type Source struct {
	Path string
	// Script is nil for a JSON plan and for SQL.
	Script *session.Script

	plan    *pipeline.Plan
	options search.Options
	// given are the user's options, and outcomes the rewrites of a script's text under them, once they are made.
	given    session.Options
	outcomes []*session.Outcome
}

// Program is what a mode runs.
type Program struct {
	Code []byte
	// OnDask is set if Code is a whole plan for Dask. Otherwise it runs in the script's place.
	OnDask bool
	// Notebook is set if Code stands for the cells of one.
	Notebook bool
	// Modules holds the rewritten code of the other files that the script runs, by their paths without links.
	Modules map[string][]byte
	// Runtime is set if Code or Modules offer Dask some of their work.
	Runtime string
	// Gap says why a script is no whole plan, if the mode has asked.
	Gap string `json:"-"`
}

// IsPlan tells a JSON plan by its name or, where that says nothing, by its first character.
func IsPlan(path string, data []byte) bool {
	return filepath.Ext(path) == ".json" || !session.IsPython(path) && strings.HasPrefix(strings.TrimSpace(string(data)), "{")
}

// Load reads a source. The options that only a script can have are an error for a plan.
func Load(path string, data []byte, options session.Options) (*Source, error) {
	if sql.IsQuery(path) {
		return loadQuery(path, data, options)
	}
	if !IsPlan(path, data) {
		given := options
		options.AsPlan = true
		script, err := session.Load(path, data, options)
		if err != nil {
			return nil, err
		}
		source := &Source{Path: path, Script: script, plan: script.Analysis.Plan, given: given}
		source.options = script.SearchOptions()
		return source, nil
	}
	if len(options.Keep) > 0 {
		return nil, errors.New("--keep names a variable of a script, and a plan has none")
	}
	decoded, err := plan.Decode(path, data)
	if err != nil {
		return nil, err
	}
	source := &Source{Path: path, plan: decoded, given: options, options: search.Options{Selection: options.Selection}}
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

// TakesRegions reports whether the flags or magicpush.yaml ask for another engine than pandas.
func (s *Source) TakesRegions() bool {
	_, wanted := s.regionRequest()
	return wanted
}

func (s *Source) regionRequest() (regions.Request, bool) {
	if s.Script != nil {
		return s.Script.RegionRequest()
	}
	return s.given.RegionRequest("")
}

// Central is the Emitter for one process: pandas, with the regions that another engine takes.
func (s *Source) Central(p *pipeline.Plan) (string, error) {
	request, wanted := s.regionRequest()
	if !wanted || p == s.plan {
		return emit.Pandas(p)
	}
	// A plan need not say how large its files are, nor in which types they store their columns.
	p = p.Clone()
	for _, n := range p.Nodes {
		read, ok := n.Op.(*ops.Read)
		if ok && s.Script == nil && (read.Function == "read_parquet" || read.Scan != nil && read.Scan.Format == "parquet") {
			if table, err := catalog.Describe(catalog.Source{Format: catalog.Parquet, Path: read.Path}); err == nil {
				described := *read
				described.Described, n.Op = table, &described
			}
		}
	}
	return emit.WithRegions(p, func(passage *pipeline.Passage) []*pipeline.Region {
		request.Passages = []*pipeline.Passage{passage}
		return search.Regions(p, request, s.options).Plan.Regions
	})
}

// DaskProgram is Program for Dask, whose sums are equal up to rounding in any case.
func (s *Source) DaskProgram(solver *smt.Solver) (string, error) {
	rounding := *s
	rounding.options.Allow = append(slices.Clone(s.options.Allow), pipeline.Rounding)
	return rounding.Program(emit.Dask, solver)
}

// ProgramFor is the optimized program that a mode runs. A script that is no whole plan runs as it is written, and so
// does any but a notebook in the central mode.
func (s *Source) ProgramFor(request Request, solver *smt.Solver) (*Program, error) {
	mode := request.Mode
	var code string
	var err error
	switch {
	case mode != Central:
		code, err = s.DaskProgram(solver)
	case s.Script == nil || s.Script.Doc.Notebook:
		code, err = s.Program(s.Central, solver)
	default:
		return s.asWritten(request, solver)
	}
	refusal, refused := errors.AsType[*emit.Refusal](err)
	if !refused || s.Script == nil {
		return &Program{Code: []byte(code), OnDask: mode != Central}, err
	}
	program, err := s.asWritten(request, solver)
	if err == nil && mode != Central {
		program.Gap = refusal.Pos.Where() + ": " + refusal.Why
	}
	return program, err
}
