package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"magicpush/frontend/sql"
	"magicpush/frontend/sql/source"
	"magicpush/internal/config"
	"magicpush/internal/postgres"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/smt"
)

// loadQuery reads a file of SQL, over the tables that magicpush.yaml and its folder have.
func loadQuery(path string, data []byte, options session.Options) (loaded *Source, err error) {
	if len(options.Keep) > 0 {
		return nil, errors.New("--keep names a variable of a script, and a query has none")
	}
	settings, err := config.Find(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	finder := &source.Finder{Folder: filepath.Dir(path), Entries: settings.Tables}
	if options.Connect {
		finder.Connect = postgres.DescribeTable
	}
	if os.Getenv("MAGICPUSH_DEBUG") != "1" {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("internal error: %v (MAGICPUSH_DEBUG=1 shows where)", cause)
				err = &session.FileError{Path: path, Err: err}
			}
		}()
	}
	plan, err := sql.Read(path, data, finder)
	// SQL adds the numbers of a sum in no order.
	searched := search.Options{Allow: []pipeline.Property{pipeline.Rounding}, Selection: options.Selection}
	options.Engine = cmp.Or(options.Engine, settings.Engine)
	return &Source{Path: path, plan: plan, given: options, options: searched}, err
}

// Plan is the source's plan as it is written.
func (s *Source) Plan() *pipeline.Plan { return s.plan }

// Explained searches the plan, and also finds why each filter stops.
func (s *Source) Explained(solver *smt.Solver) (*search.Result, error) {
	options := s.options
	options.Explain = true
	return search.Optimize(s.plan, solver, options)
}
