package main

import (
	"github.com/spf13/cobra"

	"magicpush/frontend/plan"
	"magicpush/frontend/sql"
	"magicpush/internal/session"
)

func init() {
	var stdinName string
	options := session.Options{}
	command := &cobra.Command{
		Use:   "plan SCRIPT|QUERY",
		Short: "Print a script's operator DAG as a JSON plan",
		Long: `Print a script's operator DAG as a JSON plan, which optimize and emit can read. The script is not run.

What a plan cannot hold is listed under "gaps". Such a plan can be optimized, but not emitted.`,
		Example: `  magicpush plan report.py > report.json
  magicpush plan report.py | magicpush optimize - | magicpush emit -`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeScripts,
		RunE: func(_ *cobra.Command, args []string) error {
			path, data, err := readScript(args[0], stdinName)
			if err != nil {
				return err
			}
			if sql.IsQuery(path) {
				return printQueryPlan(path, data, options)
			}
			options.AsPlan = true
			script, err := session.Load(path, data, options)
			if err != nil {
				return err
			}
			printNotes(path, script.Notes)
			return script.Shielded(func() error {
				written, err := plan.Encode(script.Analysis.Plan)
				if err != nil {
					return &session.FileError{Path: path, Err: err}
				}
				stdout.Print(string(written))
				return nil
			})
		},
	}
	command.Flags().StringSliceVar(&options.Keep, "keep", nil, "treat the variable `NAME` as an output")
	command.Flags().StringVar(&stdinName, "stdin-filename", "", "the `PATH` of the script that - reads")
	addConnectFlag(command, &options)
	root.AddCommand(command)
}
