package verify

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Measurement is one run of a script, statement by statement.
type Measurement struct {
	Cost
	Statements []Statement
	// ImportSeconds is the part of the time in which modules were loaded. No statement counts it.
	ImportSeconds float64
	// Failure is the error with which the script has ended, or "".
	Failure string
}

// Statement is a simple statement, the head of a compound one, or a whole loop over rows. Its time includes that of
// the functions which pandas calls for it, and not that of the user's functions which it calls itself.
type Statement struct {
	// File is the request's Script, or the absolute path of another of the user's files.
	File                string
	Cell, Line, EndLine int
	SlowestLine         int
	Seconds             float64
	// GrownBytes is the most by which the process has grown in one run of it.
	GrownBytes int64
	// RowsIn and RowsOut are those of the largest table that it reads and of the one that it gives, over all Runs.
	// Runs is 0 if it has neither.
	RowsIn, RowsOut *int64
	Runs            int
}

// Measure runs the original once, confined as by Run. What it prints and writes is thrown away.
func Measure(ctx context.Context, request Request) (_ *Measurement, err error) {
	request.profile = true
	space, err := newWorkspace(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, space.Remove()) }()
	run, err := space.run(ctx, request.Original)
	if err != nil {
		return nil, err
	}
	for i := range run.Statements {
		s := &run.Statements[i]
		if _, err := fmt.Sscanf(s.File, "<cell %d>", &s.Cell); err == nil || s.File == space.Path(space.script) {
			s.File = request.Script
		} else if s.File = strings.TrimPrefix(s.File, space.Tree); !filepath.IsAbs(s.File) {
			s.File = filepath.Join(space.dir, s.File)
		}
	}
	return &Measurement{run.cost(), run.Statements, run.ImportSeconds, run.Error}, nil
}
