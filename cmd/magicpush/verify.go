package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"magicpush/internal/session"
	"magicpush/internal/verify"
)

func init() {
	var request verify.Request
	command := &cobra.Command{
		Use:   "verify FILE [-- ARGS...]",
		Short: "Run a script and its rewrite, and compare their output",
		Long: `Verify runs the original and the rewrite with your Python, compares what they print, write and draw,
and reports time and peak memory. Each run has a private view of your files, so they stay as they are.
It stops a script that would use the network or start a program.

Exit status: 0 if the output is the same, 1 if it differs, 2 if not all of it could be compared.`,
		Example: `  magicpush verify report.py
  magicpush verify --python .venv/bin/python report.py -- --month 2024-05`,
		Args: scriptAndItsArguments,
	}
	options := addScriptFlags(command)
	addEngineFlags(command, options)
	addHelpersFlag(command, options)
	command.RunE = func(command *cobra.Command, args []string) error {
		request.Script, request.Args = args[0], args[1:]
		return runVerify(command, request, *options)
	}
	addRunFlags(command, &request)
	root.AddCommand(command)
}

func scriptAndItsArguments(command *cobra.Command, args []string) error {
	if dash := command.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) != 1) {
		return errors.New(command.Name() + " takes one script; put the script's own arguments after --")
	}
	return nil
}

// addRunFlags adds the options of a command that runs a script in the sandbox.
func addRunFlags(command *cobra.Command, request *verify.Request) {
	command.Flags().StringVar(&request.Python, "python", "",
		"run the script with `PROGRAM` (default python3 or python on PATH)")
	command.Flags().BoolVar(&request.Unconfined, "unconfined", false,
		"let the script use the network and start programs, in each run")
}

func runVerify(command *cobra.Command, request verify.Request, options session.Options) (err error) {
	if request.Original, err = session.ReadFile(request.Script); err != nil {
		return err
	}
	outcome, modules, err := rewriteScript(request.Script, request.Original, options, "")
	if err != nil {
		return err
	}
	request.Modules = map[string][]byte{}
	for _, module := range modules {
		request.Modules[module.Path] = module.After
	}
	if outcome.Changed() {
		stderr.Say("%s: %s", request.Script, outcome.Summary())
		request.Rewritten = outcome.Output()
	}
	// An interrupt must still remove the temporary folder.
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	result, err := verify.Run(ctx, request)
	if refusal, refused := errors.AsType[*verify.Refusal](err); refused && refusal.Liftable {
		return fmt.Errorf("%w\nWith --unconfined it runs anyway, and does that in each run", err)
	} else if ctx.Err() != nil {
		return errors.New("interrupted")
	} else if err != nil {
		return err
	}
	var rendered strings.Builder
	result.Render(&rendered)
	for line := range strings.Lines(rendered.String()) {
		stdout.Say("%s", strings.TrimSuffix(line, "\n"))
	}
	switch {
	case result.Same():
		return nil
	case !result.Differs():
		return exitError
	case len(outcome.Script.Allow) > 0:
		stderr.Say("note: you allow %s to change, which may be the cause", strings.Join(outcome.Script.Allow, ", "))
	}
	return exitFindings
}
