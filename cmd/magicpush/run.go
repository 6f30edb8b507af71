package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"magicpush/internal/engine"
	"magicpush/search/rules"
	"magicpush/smt"
)

func init() {
	request := engine.Request{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	command := &cobra.Command{
		Use:   "run SCRIPT|PLAN|QUERY [-- ARGS...]",
		Short: "Optimize a script or plan, and run it in one process, on a cluster or in stages",
		Long: `Run optimizes a script or plan and runs it with your Python. The file itself stays as it is.

  central       the rewritten pandas program, in one process
  distributed   on Dask: a local cluster on loopback, or the one at --scheduler
  batch         on Dask, in stages that are saved under --workdir; a second run resumes
  auto          the one that suits the size of the data and the free memory

Any script runs in any mode: its costly parts go to Dask, and the rest runs as written.
Progress goes to standard error. The exit status is that of the program, or 2 if it could not start.`,
		Example: `  magicpush run report.py
  magicpush run report.py --mode distributed --workers 8
  magicpush run plan.json --mode batch --workdir stages`,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) != 1) {
				return errors.New("run takes one script or plan; put the script's own arguments after --")
			}
			return nil
		},
	}
	options := addScriptFlags(command)
	addEngineFlags(command, options)
	options.Connect = true
	command.RunE = func(_ *cobra.Command, args []string) error {
		request.Path, request.Args = args[0], args[1:]
		options.Ignore = append(options.Ignore, rules.StaleCodes...) // their fixes change the output
		if err := request.Validate(); err != nil {
			return err
		}
		if options.Engine == "polars" && (request.Mode == engine.Distributed || request.Mode == engine.Batch) {
			return errors.New("--engine polars needs --mode central or auto")
		}
		var why string
		write := func(source *engine.Source, solver *smt.Solver) (*engine.Program, error) {
			if request.Mode == engine.Auto {
				need, err := source.Demand(request.Args, solver)
				if err != nil {
					return nil, err
				}
				request.Mode, why = engine.Choose(need, engine.ThisMachine(), request.Scheduler)
			}
			return source.ProgramFor(request, solver)
		}
		program, err := programOf(request.Path, *options, write)
		if err != nil {
			return err
		}
		return runProgram(program, request, why)
	}
	flags := command.Flags()
	flags.StringVar((*string)(&request.Mode), "mode", string(engine.Central),
		"run in `MODE`: central, distributed, batch or auto")
	flags.StringVar(&request.Python, "python", "", "run with `PROGRAM` (default python3 or python on PATH)")
	flags.StringVar(&request.Scheduler, "scheduler", "", "join the Dask scheduler at `ADDRESS`")
	flags.IntVar(&request.Workers, "workers", 0, "start `N` worker processes or, for batch, threads (default one for each core)")
	flags.StringVar(&request.Workdir, "workdir", "", "keep the stages of a batch run under `FOLDER` (default .magicpush)")
	flags.StringVar(&request.PartitionSize, "partition-size", "",
		"cut tables into partitions of about `SIZE` (default 64MB, or less to fit)")
	flags.BoolVarP(&request.Quiet, "quiet", "q", false, "show no progress")
	completeWith(command, "mode", engine.Modes...)
	command.ValidArgsFunction = completeSources
	root.AddCommand(command)
}

// runProgram runs it. why is the reason for a mode that magicpush has chosen.
func runProgram(program *engine.Program, request engine.Request, why string) error {
	started := time.Now()
	if why != "" {
		why = ", since " + why
	}
	if !request.Quiet {
		stderr.Say("%s: running in %s mode%s", request.Path, request.Mode, why)
	}
	if !request.Quiet && program.Gap != "" {
		stderr.Say("%s: it is no whole plan (%s), so each line that no stage names runs as written, in pandas",
			request.Path, program.Gap)
	}
	status, err := engine.Run(program, request)
	switch {
	case err != nil:
		return err
	case status != 0:
		return exitStatus(status)
	case !request.Quiet:
		stderr.Say("%s: finished in %.1f s", request.Path, time.Since(started).Seconds())
	}
	return nil
}
