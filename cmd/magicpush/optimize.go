package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"magicpush/frontend/plan"
	"magicpush/internal/session"
	"magicpush/pipeline"
	"magicpush/search"
	"magicpush/smt"
)

func init() {
	var allow []string
	var options search.Options
	allowances := []string{string(pipeline.Labels), string(pipeline.Order), string(pipeline.Dtypes), string(pipeline.Rounding), string(pipeline.Errors)}
	command := &cobra.Command{
		Use:   "optimize PLAN",
		Short: "Print a JSON plan with its filters and column selection moved earlier",
		Long: `Print a JSON plan with its filters and column selection moved earlier, and the list of decisions.
PLAN is a file, or - for standard input. No data file is opened, and none of the plan's code is run.`,
		Example: `  magicpush optimize report.json > faster.json
  magicpush plan report.py | magicpush optimize --allow labels - | magicpush emit -`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := options.Validate(); err != nil {
				return err
			}
			for _, allowance := range allow {
				if !slices.Contains(allowances, allowance) {
					return fmt.Errorf("--allow takes %s, not %q", strings.Join(allowances, ", "), allowance)
				}
				options.Allow = append(options.Allow, pipeline.Property(allowance))
			}
			name, data, err := readPlan(args[0])
			if err != nil {
				return err
			}
			solver := &smt.Solver{}
			defer solver.Close()
			return (&session.Script{Path: name}).Shielded(func() error {
				optimized, err := plan.Optimize(name, data, solver, options)
				printSolverFailure(solver.Failure())
				stdout.Print(string(optimized))
				if errors.Is(err, search.ErrUnsettled) {
					stderr.Say("%s: note: %v", name, err)
					return nil
				}
				return err
			})
		},
	}
	command.Flags().StringSliceVar(&allow, "allow", nil, "let `WHAT` change: "+strings.Join(allowances, ", "))
	completeWith(command, "allow", allowances...)
	addSelectionFlags(command, &options.Selection)
	root.AddCommand(command)
}

// readPlan reads a file, or for "-" standard input. It stops just past the decoder's limit.
func readPlan(argument string) (name string, data []byte, err error) {
	name, file := "<stdin>", os.Stdin
	if argument != "-" {
		if file, err = os.Open(argument); err != nil {
			return "", nil, session.ErrorIn(argument, "read", err)
		}
		name = argument
		defer func() { _ = file.Close() }()
	}
	if data, err = io.ReadAll(io.LimitReader(file, plan.MaxBytes+1)); err != nil {
		return "", nil, session.ErrorIn(name, "read", err)
	}
	return name, data, nil
}
