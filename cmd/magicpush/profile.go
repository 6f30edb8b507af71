package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"magicpush/internal/profile"
	"magicpush/internal/session"
	"magicpush/internal/verify"
	"magicpush/smt"
)

type profileFlags struct {
	*session.Options
	request verify.Request
	format  *string
	top     int
}

func init() {
	var flags profileFlags
	command := &cobra.Command{
		Use:   "profile FILE [-- ARGS...]",
		Short: "Run a script, and list its slowest steps with their fixes",
		Long: `Profile runs a script or notebook once with your Python, as safely as verify does. It lists the slowest
statements, also of your own modules, with their rows and memory, and for each the fix or the reason for none.
Your files stay as they are, and what the script prints is not shown.

Exit status: 0 if the script has run to its end, 2 if not.`,
		Example: `  magicpush profile report.py
  magicpush profile --python .venv/bin/python report.py -- --month 2024-05
  magicpush profile --format html report.py > profile.html`,
		Args: scriptAndItsArguments,
		RunE: flags.run,
	}
	flags.Options = addScriptFlags(command)
	flags.format = addChoice(command, "format", "text", "write the profile as `FORMAT`",
		slices.Sorted(maps.Keys(profile.Formats)))
	command.Flags().IntVar(&flags.top, "top", 10, "list the `N` slowest steps")
	addRunFlags(command, &flags.request)
	root.AddCommand(command)
}

func (f *profileFlags) run(command *cobra.Command, args []string) (err error) {
	if f.top < 1 {
		return errors.New("--top takes a number from 1 on")
	}
	script := args[0]
	f.request.Script, f.request.Args = script, args[1:]
	if f.request.Original, err = session.ReadFile(script); err != nil {
		return err
	}
	// An interrupt must still remove the temporary folder.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	run, err := verify.Measure(ctx, f.request)
	if refusal, refused := errors.AsType[*verify.Refusal](err); refused && refusal.Liftable {
		return fmt.Errorf("%s; profile cannot confine that\nWith --unconfined it runs anyway", refusal.Effect)
	} else if refused {
		return fmt.Errorf("%s; profile cannot confine that", refusal.Effect)
	} else if ctx.Err() != nil {
		return errors.New("interrupted")
	} else if err != nil {
		return err
	}
	stop()
	// The modules of the project are read as `check .` reads them.
	for _, folder := range []string{".", filepath.Dir(script)} {
		if absolute, err := filepath.Abs(folder); err == nil {
			f.Workspace.Include(absolute)
		}
	}
	solver := &smt.Solver{}
	defer solver.Close()
	if run.Failure == "" || len(run.Statements) > 0 {
		profile.Formats[*f.format](profile.New(script, run, f.top, *f.Options, solver), stdout)
		printSolverFailure(solver.Failure())
	}
	if run.Failure != "" {
		return fmt.Errorf("the script fails: %s", run.Failure)
	}
	return nil
}
