package fileset

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"magicpush/frontend/python"
	"magicpush/internal/session"
	"magicpush/smt"
)

// maxWorkers bounds the number of Z3 processes.
const maxWorkers = 8

// maxReplacements bounds the time that a worker loses to a solver that always hangs.
const maxReplacements = 3

// gcPercent suits a run in which each file's tree is garbage soon, and little stays.
const gcPercent = 400

// Results is what came of a run.
type Results[T any] struct {
	// Values and Errors are in the order of the paths. A file gives one or the other.
	Values []T
	Errors []error
	// SolverFailure is a reason why Z3 left some claim unanswered, or nil.
	SolverFailure error
}

// Run reads each file and calls work, with a solver that no other goroutine has. One bad file does not
// stop the rest, and notebooks in other languages are passed over. The only error is smt.ErrNoZ3.
// progress is called by one goroutine at a time.
func Run[T any](paths []string, progress func(done, total int), work func(path string, data []byte, solver *smt.Solver) (T, error)) (Results[T], error) {
	var (
		results  Results[T]
		values   = make([]T, len(paths))
		failures = make([]error, len(paths))
		taken    atomic.Int64
		workers  sync.WaitGroup
		mutex    sync.Mutex
		done     int
	)
	if os.Getenv("GOGC") == "" && len(paths) > 1 {
		defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	}
	for range min(len(paths), runtime.GOMAXPROCS(0), maxWorkers) {
		workers.Go(func() {
			solver, replaced := &smt.Solver{}, 0
			defer func() { solver.Close() }()
			for i := int(taken.Add(1)) - 1; i < len(paths) && solver.Err() == nil; i = int(taken.Add(1)) - 1 {
				var data []byte
				if data, failures[i] = session.ReadFile(paths[i]); failures[i] == nil {
					values[i], failures[i] = work(paths[i], data, solver)
				}
				mutex.Lock()
				done++
				progress(done, len(paths))
				if solver.Failure() != nil {
					results.SolverFailure = solver.Failure()
				}
				mutex.Unlock()
				// A solver gives up after a few failures, which one hard file must not pass on to the rest.
				if solver.Failure() != nil && replaced < maxReplacements {
					solver.Close()
					solver, replaced = &smt.Solver{}, replaced+1
				}
			}
		})
	}
	workers.Wait()
	// The files under one faulty magicpush.yaml all give the same error.
	reported := map[string]bool{}
	for i, err := range failures {
		switch {
		case err == nil:
			results.Values = append(results.Values, values[i])
		case errors.Is(err, smt.ErrNoZ3):
			return Results[T]{}, err
		case !errors.Is(err, python.ErrNotPython) && !reported[err.Error()]:
			reported[err.Error()], results.Errors = true, append(results.Errors, err)
		}
	}
	return results, nil
}
