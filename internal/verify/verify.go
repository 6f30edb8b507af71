// Package verify runs a script and its rewrite with the user's Python, and compares all that the user could see.
//
// Neither run changes the user's files: writes, moves and deletions land in a temporary overlay, which later
// reads see. A script is stopped before any effect that the overlay cannot hold. This guards against a
// script's ordinary work, and is no sandbox for hostile code.
package verify

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Request names the two forms of one script or notebook.
type Request struct {
	Script              string // the path that both forms believe they have; ".ipynb" marks a notebook
	Original, Rewritten []byte
	Python              string // empty means python3, or else python, on PATH
	Args                []string
	// Unconfined lets databases, the network, subprocesses and unknown native code act for real, once in each run.
	// Files that Python and pyarrow write still land in the overlay.
	Unconfined bool
}

// Result is the comparison of two finished runs.
type Result struct {
	Original, Rewritten Cost
	Differences         []string
	// Unrepeatable says that two runs of the original differ too, so Differences prove nothing.
	Unrepeatable bool
	// What the original showed, and so what was compared.
	PrintedLines, Figures int
	Files                 []string
}

// Cost is what one run took. The clock starts after pandas is imported.
type Cost struct {
	Time      time.Duration
	PeakBytes int64 // zero where the platform does not tell
}

// Same reports whether the two forms gave the same output.
func (r *Result) Same() bool { return len(r.Differences) == 0 }

// Refusal is the error for a script that was stopped before an effect that cannot be confined.
type Refusal struct {
	Position string // "file:line" or "file:cell N:line"
	Effect   string // completes "the script ..."
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s: the script %s; verify cannot confine that", r.Position, r.Effect)
}

// Run runs both forms from the current folder, or a notebook from its own, with empty standard input.
// It is an error if the original fails, and a difference if only the rewrite does.
func Run(ctx context.Context, request Request) (_ *Result, err error) {
	space, err := newWorkspace(request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, space.remove()) }()

	original, err := space.run(ctx, "original", request.Original)
	if err != nil {
		return nil, err
	}
	if original.Error != "" {
		return nil, fmt.Errorf("the original script fails: %s", original.Error)
	}
	rewritten, err := space.run(ctx, "rewritten", request.Rewritten)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Original: original.cost(), Rewritten: rewritten.cost(),
		PrintedLines: len(original.stdout) + len(original.stderr), Figures: len(original.Figures),
		Files: original.fileNames(),
	}
	if result.Differences, err = space.differences(ctx, original, rewritten); err != nil {
		return nil, err
	}
	// A third run would repeat an unconfined script's effects once more than the user agreed to.
	if result.Same() || rewritten.Error != "" || request.Unconfined {
		return result, nil
	}
	again, err := space.run(ctx, "again", request.Original)
	if err != nil {
		return nil, err
	}
	noise, err := space.differences(ctx, original, again)
	if err != nil {
		return nil, err
	}
	result.Unrepeatable = len(noise) > 0
	return result, nil
}
