package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"magicpush/internal/engine"
	"magicpush/smt"
)

func init() {
	request := engine.Request{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	command := &cobra.Command{
		Use:   "run SCRIPT|PLAN [-- ARGS...]",
		Short: "Optimize a script or plan, and run it in one process, on a cluster or in stages",
		Long: `Run optimizes a script or plan and runs it with your Python. The file itself stays as it is.

  central       the rewritten pandas program, in one process
  distributed   on Dask: a local cluster on loopback, or the one at --scheduler
  batch         on Dask, in stages that are saved under --workdir; a second run resumes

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
	command.RunE = func(_ *cobra.Command, args []string) error {
		request.Path, request.Args = args[0], args[1:]
		if err := request.Validate(); err != nil {
			return err
		}
		program, err := programOf(request.Path, *options, func(source *engine.Source, solver *smt.Solver) (string, error) {
			return source.ProgramFor(request.Mode, solver)
		})
		if err != nil {
			return err
		}
		return runProgram(program, request)
	}
	flags := command.Flags()
	flags.StringVar((*string)(&request.Mode), "mode", string(engine.Central), "run in `MODE`: central, distributed or batch")
	flags.StringVar(&request.Python, "python", "", "run with `PROGRAM` (default python3 or python on PATH)")
	flags.StringVar(&request.Scheduler, "scheduler", "", "join the Dask scheduler at `ADDRESS`")
	flags.IntVar(&request.Workers, "workers", 0, "start `N` worker processes or, for batch, threads (default one for each core)")
	flags.StringVar(&request.Workdir, "workdir", "", "keep the stages of a batch run under `FOLDER` (default .magicpush)")
	flags.StringVar(&request.PartitionSize, "partition-size", "", "cut tables into partitions of about `SIZE` (default 64MB)")
	flags.BoolVarP(&request.Quiet, "quiet", "q", false, "show no progress")
	completeWith(command, "mode", engine.Modes...)
	command.ValidArgsFunction = completeSources
	root.AddCommand(command)
}

func runProgram(program string, request engine.Request) error {
	started := time.Now()
	if !request.Quiet {
		stderr.Say("%s: running in %s mode", request.Path, request.Mode)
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
