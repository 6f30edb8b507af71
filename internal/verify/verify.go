// Package verify runs a script and its rewrite with the user's Python, and compares all that the user could see.
//
// Each run has a private view of the user's files (see package sandbox), and all that it changes there is compared.
// A script is stopped before an effect that the view cannot hold. Whatever was not compared is in the result.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"magicpush/internal/verify/sandbox"
)

// Request names the two forms of one script or notebook.
type Request struct {
	Script              string // the file in whose place both forms run; ".ipynb" marks a notebook
	Original, Rewritten []byte // without Rewritten, the original runs once
	Python              string // empty means python3, or else python, on PATH
	Args                []string
	// Modules holds, by their real paths, files that the rewrite imports. Both forms find them.
	Modules map[string][]byte
	// Unconfined lets the script use the network and start programs, in each run. Its files stay private.
	Unconfined bool

	view    sandbox.View // the first to try
	profile bool
}

// Result is the comparison of two finished runs.
type Result struct {
	Original, Rewritten Cost
	Differences         []string
	// Unrepeatable says that two runs of the original differ too, so Differences prove nothing.
	Unrepeatable bool
	// Uncompared lists what a script did, or was denied, outside its view.
	Uncompared []Effect
	// Alone says that there was no rewrite to compare with.
	Alone bool
	// What the original showed, and so what was compared.
	PrintedLines, Figures int
	Files                 []string
}

// Cost is what one run took. The clock starts after pandas is imported.
type Cost struct {
	Time      time.Duration
	PeakBytes int64 // zero where the platform does not tell
}

// Same reports whether all output was compared, and the two forms gave the same.
func (r *Result) Same() bool { return len(r.Differences) == 0 && len(r.Uncompared) == 0 }

// Differs reports whether the rewrite is to blame for a difference.
func (r *Result) Differs() bool { return len(r.Differences) > 0 && !r.Unrepeatable }

// Effect is something that a script does outside its view.
type Effect struct {
	Position string // "file", "file:line" or "file:cell N:line"
	Action   string // completes "the script ..."
}

func (e Effect) String() string { return e.Position + ": the script " + e.Action }

// Refusal is the error for a script that was stopped before an effect.
type Refusal struct {
	Effect
	Liftable bool // whether Unconfined lets it happen
}

func (r *Refusal) Error() string { return r.String() + "; verify cannot confine that" }

// Run runs both forms from the current folder, or a notebook from its own, with empty standard input.
// It is an error if the original fails, and a difference if only the rewrite does.
func Run(ctx context.Context, request Request) (_ *Result, err error) {
	space, err := newWorkspace(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, space.Remove()) }()

	original, err := space.run(ctx, request.Original)
	if err != nil {
		return nil, err
	}
	if original.Error != "" {
		if space.View == sandbox.Copy {
			original.Error += "\nOn this system it runs in a copy of its folder, and all else is read-only"
		}
		return nil, fmt.Errorf("the original script fails: %s", original.Error)
	}
	result := &Result{
		Original: original.cost(), Alone: request.Rewritten == nil,
		PrintedLines: len(original.stdout) + len(original.stderr), Figures: len(original.figures),
		Files: original.fileNames(),
	}
	if result.Alone {
		return result, nil
	}
	rewritten, err := space.run(ctx, request.Rewritten)
	if err != nil {
		return nil, err
	}
	result.Rewritten, result.Uncompared = rewritten.cost(), original.uncompared
	for _, effect := range rewritten.uncompared {
		if !slices.ContainsFunc(result.Uncompared, func(e Effect) bool { return e.Action == effect.Action }) {
			result.Uncompared = append(result.Uncompared, effect)
		}
	}
	if result.Differences, err = space.differences(ctx, original, rewritten); err != nil {
		return nil, err
	}
	// A third run would repeat the script's outside effects once more than the user agreed to.
	if len(result.Differences) == 0 || rewritten.Error != "" || len(result.Uncompared) > 0 {
		return result, nil
	}
	again, err := space.run(ctx, request.Original)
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
