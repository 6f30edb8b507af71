package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"magicpush/frontend/pandas"
	"magicpush/internal/config"
	"magicpush/internal/console"
	"magicpush/internal/fileset"
	"magicpush/internal/session"
	"magicpush/search/rules"
	"magicpush/smt"
)

// The exit codes besides 0.
const (
	exitFindings exitStatus = 1
	exitError    exitStatus = 2
)

var stdout, stderr = console.New(os.Stdout), console.New(os.Stderr)

// addScriptFlags adds --keep, --allow and those of a selection, and returns the options that they fill.
func addScriptFlags(command *cobra.Command) *session.Options {
	options := &session.Options{Workspace: session.NewWorkspace()}
	command.Flags().StringSliceVar(&options.Keep, "keep", nil, "treat the variable `NAME` as an output")
	command.Flags().StringSliceVar(&options.Allow, "allow", nil, "let `WHAT` change: "+strings.Join(session.Allowances, ", "))
	completeWith(command, "keep")
	completeWith(command, "allow", session.Allowances...)
	addSelectionFlags(command, &options.Selection)
	command.PreRunE = func(*cobra.Command, []string) error { return options.Validate() }
	command.ValidArgsFunction = completeScripts
	return options
}

// addEngineFlags adds --engine and --all-regions.
func addEngineFlags(command *cobra.Command, options *session.Options) {
	command.Flags().StringVar(&options.Engine, "engine", "", "run the parts that gain by it on `ENGINE`: pandas or polars")
	completeWith(command, "engine", config.Engines...)
	addRegionsFlag(command, options)
}

func addRegionsFlag(command *cobra.Command, options *session.Options) {
	command.Flags().BoolVar(&options.AllRegions, "all-regions", false,
		"give Polars all that it does exactly, even if the data here is too small to gain")
}

func addSelectionFlags(command *cobra.Command, selection *rules.Selection) {
	command.Flags().StringSliceVar(&selection.Select, "select", nil, "take only the findings with this `CODE`")
	command.Flags().StringSliceVar(&selection.Ignore, "ignore", nil, "leave out the findings with this `CODE`")
	command.Flags().BoolVar(&selection.Plain, "plain", false, "make only the edits that need no guard, witness or helper")
	completeWith(command, "select", rules.Codes()...)
	completeWith(command, "ignore", rules.Codes()...)
}

func completeWith(command *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

var completeScripts = cobra.FixedCompletions([]string{"py", "ipynb"}, cobra.ShellCompDirectiveFilterFileExt)

// readScript reads a file, or for "-" standard input, which then goes by stdinName.
func readScript(argument, stdinName string) (path string, data []byte, err error) {
	switch {
	case argument != "-" && stdinName != "":
		return "", nil, errors.New("--stdin-filename needs - in place of the file")
	case argument != "-":
		data, err = session.ReadFile(argument)
		return argument, data, err
	case stdinName == "":
		stdinName = "<stdin>"
	}
	data, err = session.Read(stdinName, os.Stdin)
	return stdinName, data, err
}

// rewriteScript rewrites one file, and prints its notes. Its helpers go to their module, unless whyInline gives a reason.
func rewriteScript(path string, data []byte, options session.Options, whyInline string) (*session.Outcome, []*session.HelperModule, error) {
	solver := &smt.Solver{}
	defer solver.Close()
	outcome, err := session.Rewrite(path, data, solver, options)
	if err != nil {
		return nil, nil, err
	}
	var modules session.HelperModules
	if whyInline != "" {
		outcome.KeepHelpers(whyInline)
	} else if err := modules.Share(outcome, solver); err != nil {
		return nil, nil, err
	}
	printNotes(path, outcome.Script.Notes)
	printSolverFailure(solver.Failure())
	return outcome, modules.Changed, nil
}

// runBatch works on the files under some paths. The results' errors include those of the search.
func runBatch[T any](files fileset.Files, work func(string, []byte, *smt.Solver) (T, error)) (fileset.Results[T], error) {
	advance, finish := stderr.Progress()
	results, err := fileset.Run(files.Paths, advance, work)
	finish()
	printSolverFailure(results.SolverFailure)
	results.Errors = append(files.Errors, results.Errors...)
	return results, err
}

func printNotes(path string, notes []pandas.Note) {
	for _, note := range notes {
		if note.Pos.Line == 0 {
			stderr.Say("%s: note: %s", path, note.Text)
		} else {
			stderr.Say("%s:%s: note: %s", path, note.Pos, note.Text)
		}
	}
}

func printSolverFailure(failure error) {
	if failure != nil {
		stderr.Say("note: some moves were not proved, and so not made: %v", failure)
	}
}

// printErrors returns the exit status that they call for.
func printErrors(failures []error) error {
	for _, err := range failures {
		stderr.Say("%v", err)
	}
	if len(failures) > 0 {
		return exitError
	}
	return nil
}

// orHere makes the current folder the default path.
func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	choices []string
}

func addChoice(command *cobra.Command, name, byDefault, usage string, choices []string) *string {
	flag := &choice{byDefault, choices}
	command.Flags().Var(flag, name, usage+": "+strings.Join(choices, ", "))
	completeWith(command, name, choices...)
	return &flag.value
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.choices, value) {
		return errors.New("choose from " + strings.Join(c.choices, ", "))
	}
	c.value = value
	return nil
}
