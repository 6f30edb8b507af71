package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"magicpush/frontend/sql"
	"magicpush/internal/explain"
	"magicpush/internal/session"
	"magicpush/search/rules"
	"magicpush/smt"
)

type explainFlags struct {
	*session.Options
	format               *string
	smtFolder, stdinName string
	fullPlans            bool
}

func init() {
	var flags explainFlags
	command := &cobra.Command{
		Use:   "explain FILE",
		Short: "Say why each filter, reader and costly step changes or stays",
		Long: `For every filter, reader and costly step, explain says what changes, or which line blocks it and what
would lift the block. It then shows the script's plan before and after. It changes and runs nothing.`,
		Example: `  magicpush explain report.py
  magicpush explain --format html report.py > report.html
  magicpush explain --smt proofs/ report.py`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths[0]) },
	}
	flags.Options = addScriptFlags(command)
	addEngineFlags(command, flags.Options)
	flags.Explain = true
	addConnectFlag(command, flags.Options)
	flags.format = addChoice(command, "format", "text", "write the explanation as `FORMAT`", slices.Sorted(maps.Keys(explain.Formats)))
	command.Flags().StringVar(&flags.smtFolder, "smt", "", "write each claim that the solver got into `DIR`, as SMT-LIB")
	cobra.CheckErr(command.MarkFlagDirname("smt"))
	command.Flags().BoolVar(&flags.WithCallers, "with-callers", false,
		"read a module as the programs of its project use it")
	command.Flags().BoolVar(&flags.fullPlans, "full-plans", false, "show the unchanged steps of a plan too")
	command.Flags().StringVar(&flags.stdinName, "stdin-filename", "", "treat standard input as the file `PATH`")
	root.AddCommand(command)
}

func (f *explainFlags) run(argument string) error {
	path, data, err := readScript(argument, f.stdinName)
	if err != nil {
		return err
	}
	solver, proofs := &smt.Solver{}, &explain.Proofs{}
	defer solver.Close()
	if f.smtFolder != "" {
		solver.Observe = proofs.Observe
	}
	explainer := explainScript
	if sql.IsQuery(path) {
		explainer = explainQuery
	}
	explanation, err := explainer(path, data, solver, *f.Options)
	if err != nil {
		return err
	}
	printSolverFailure(solver.Failure())
	if f.smtFolder != "" {
		count, err := proofs.Write(f.smtFolder)
		if err != nil {
			return err
		}
		stderr.Say("Wrote %s to %s.", rules.Count(count, "claim"), f.smtFolder)
	}
	explanation.Unfolded = f.fullPlans
	explain.Formats[*f.format](explanation, stdout)
	return nil
}

func explainScript(path string, data []byte, solver *smt.Solver, o session.Options) (*explain.Explanation, error) {
	outcome, err := session.Rewrite(path, data, solver, o)
	if err != nil {
		return nil, err
	}
	solver.Observe = nil // the searches with other options prove nothing about this rewrite
	explanation, err := explain.Explain(outcome, solver)
	if err == nil {
		printNotes(path, outcome.Script.Notes)
	}
	return explanation, err
}
