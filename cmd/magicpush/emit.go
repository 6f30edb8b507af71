package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"magicpush/frontend/sql"
	"magicpush/internal/atomicfile"
	"magicpush/internal/engine"
	"magicpush/internal/session"
	"magicpush/smt"
)

func init() {
	var engineName, output string
	command := &cobra.Command{
		Use:   "emit PLAN|SCRIPT|QUERY",
		Short: "Print a plan or a script as a pandas, Polars or Dask program",
		Long: `Emit prints a program that does all that the plan or script does. A script is optimized first, and must be
a whole plan: if it is not, the error names the line. A JSON plan is printed as it is for pandas, and
optimized first for Polars and Dask. Give - to read standard input.`,
		Example: `  magicpush emit plan.json
  magicpush emit --engine dask report.py -o report_dask.py`,
		Args: cobra.ExactArgs(1),
	}
	options := addScriptFlags(command)
	addConnectFlag(command, options)
	command.RunE = func(_ *cobra.Command, args []string) error {
		switch options.Engine = engineName; engineName {
		case "", "pandas", "polars":
		case "dask":
			options.Engine = "pandas"
		default:
			return fmt.Errorf("--engine takes pandas, polars or dask, not %q", engineName)
		}
		program, err := programOf(args[0], *options, func(source *engine.Source, solver *smt.Solver) (string, error) {
			if engineName == "dask" {
				return source.DaskProgram(solver)
			}
			if source.Script == nil && !sql.IsQuery(source.Path) && !source.TakesRegions() {
				solver = nil
			}
			return source.Program(source.Central, solver)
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
	command.Flags().StringVar(&engineName, "engine", "", "write the program for `ENGINE`: pandas (default), polars or dask")
	addRegionsFlag(command, options)
	command.Flags().StringVarP(&output, "output", "o", "", "write the program to `FILE`")
	completeWith(command, "engine", "pandas", "polars", "dask")
	command.ValidArgsFunction = completeSources
	root.AddCommand(command)
}

var completeSources = cobra.FixedCompletions([]string{"py", "ipynb", "json", "sql"}, cobra.ShellCompDirectiveFilterFileExt)

// programOf loads a script or plan, has write make a program of it, and prints the notes.
func programOf[P any](
	argument string, options session.Options, write func(*engine.Source, *smt.Solver) (P, error),
) (none P, _ error) {
	path, data, err := readScript(argument, "")
	if err != nil {
		return none, err
	}
	source, err := engine.Load(path, data, options)
	if err != nil {
		return none, err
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
