package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"magicpush/internal/atomicfile"
	"magicpush/internal/emit"
	"magicpush/internal/engine"
	"magicpush/internal/session"
	"magicpush/smt"
)

func init() {
	var engineName, output string
	command := &cobra.Command{
		Use:   "emit PLAN|SCRIPT",
		Short: "Print a plan or a script as a pandas or Dask program",
		Long: `Emit prints a program that does all that the plan or script does. A script is optimized first, and must be
a whole plan: if it is not, the error names the line. A JSON plan is printed as it is for pandas, and
optimized first for Dask. Give - to read standard input.`,
		Example: `  magicpush emit plan.json
  magicpush emit --engine dask report.py -o report_dask.py`,
		Args: cobra.ExactArgs(1),
	}
	options := addScriptFlags(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if engineName != "pandas" && engineName != "dask" {
			return fmt.Errorf("--engine takes pandas or dask, not %q", engineName)
		}
		program, err := programOf(args[0], *options, func(source *engine.Source, solver *smt.Solver) (string, error) {
			if engineName == "dask" {
				return source.DaskProgram(solver)
			}
			if source.Script == nil {
				solver = nil
			}
			return source.Program(emit.Pandas, solver)
		})
		switch {
		case err != nil:
			return err
		case output != "":
			return atomicfile.Write(output, []byte(program))
		}
		stdout.Print(program)
		return stdout.Err
	}
	command.Flags().StringVar(&engineName, "engine", "pandas", "write the program for `ENGINE`: pandas or dask")
	command.Flags().StringVarP(&output, "output", "o", "", "write the program to `FILE`")
	completeWith(command, "engine", "pandas", "dask")
	command.ValidArgsFunction = completeSources
	root.AddCommand(command)
}

var completeSources = cobra.FixedCompletions([]string{"py", "ipynb", "json"}, cobra.ShellCompDirectiveFilterFileExt)

// programOf loads a script or plan, has write make a program of it, and prints the notes.
func programOf(argument string, options session.Options, write func(*engine.Source, *smt.Solver) (string, error)) (string, error) {
	path, data, err := readScript(argument, "")
	if err != nil {
		return "", err
	}
	source, err := engine.Load(path, data, options)
	if err != nil {
		return "", err
	}
	solver := &smt.Solver{}
	defer solver.Close()
	program, err := write(source, solver)
	if err == nil && source.Script != nil {
		printNotes(path, source.Script.Notes)
	}
	printSolverFailure(solver.Failure())
	return program, err
}
