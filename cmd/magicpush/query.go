package main

import (
	"github.com/spf13/cobra"

	"magicpush/frontend/plan"
	"magicpush/internal/engine"
	"magicpush/internal/explain"
	"magicpush/internal/session"
	"magicpush/smt"
)

func addConnectFlag(command *cobra.Command, options *session.Options) {
	command.Flags().BoolVar(&options.Connect, "connect", false, "ask PostgreSQL for the columns of a query's tables")
}

func printQueryPlan(path string, data []byte, options session.Options) error {
	source, err := engine.Load(path, data, options)
	if err != nil {
		return err
	}
	written, err := plan.Encode(source.Plan())
	if err != nil {
		return &session.FileError{Path: path, Err: err}
	}
	stdout.Print(string(written))
	return stdout.Err
}

func explainQuery(path string, data []byte, solver *smt.Solver, o session.Options) (*explain.Explanation, error) {
	source, err := engine.Load(path, data, o)
	if err != nil {
		return nil, err
	}
	result, err := source.Explained(solver)
	if err != nil {
		return nil, err
	}
	return explain.Query(path, data, source.Plan(), result), nil
}
