package main

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"magicpush/frontend/pandas"
	"magicpush/internal/fileset"
	"magicpush/internal/report"
	"magicpush/internal/session"
	"magicpush/smt"
)

type checkFlags struct {
	*session.Options
	format, failOn *string
	since          string
	addIgnores     bool
	notebooks      bool
}

func init() {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "List the filters that run late and the readers that load too much",
		Long: `Check looks at scripts and notebooks, by default all under the current folder that git does not ignore.
It runs nothing. The comment "# magicpush: ignore[CODE]" silences a finding.

Exit status: 0 if no finding reaches --fail-on, 1 if one does, 2 if a file could not be checked.`,
		Example: `  magicpush check
  magicpush check --fail-on low jobs/ report.py
  magicpush check --format sarif . > magicpush.sarif
  magicpush check --since origin/main
  magicpush check --add-ignores`,
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths) },
	}
	flags.Options = addScriptFlags(command)
	flags.format = addChoice(command, "format", "text", "write the findings as `FORMAT`", slices.Sorted(maps.Keys(report.Formats)))
	flags.failOn = addChoice(command, "fail-on", string(report.High), "exit with 1 on a finding of this `IMPACT` or more", report.Thresholds)
	command.Flags().BoolVar(&flags.notebooks, "notebooks", false, "let a finding of high impact in a notebook fail the run too")
	command.Flags().StringVar(&flags.since, "since", "", "report only the findings that are new since the git commit `REF`")
	command.Flags().BoolVar(&flags.addIgnores, "add-ignores", false, "silence today's findings by comments in the files")
	command.MarkFlagsMutuallyExclusive("add-ignores", "since")
	command.MarkFlagsMutuallyExclusive("add-ignores", "format")
	root.AddCommand(command)
}

func (f *checkFlags) run(paths []string) error {
	type checked struct {
		path        string
		findings    []report.Diagnostic
		notes       []pandas.Note
		withCallers bool
	}
	files := fileset.Find(f.Workspace, orHere(paths), true)
	if f.addIgnores {
		return f.silence(files)
	}
	var baseline *report.Baseline
	if f.since != "" {
		baseline = report.Since(f.since)
	}
	results, err := runBatch(files, func(path string, data []byte, solver *smt.Solver) (checked, error) {
		file, err := baseline.Inspect(path, data, *f.Options, solver)
		if err != nil {
			return checked{}, err
		}
		err = file.FindFixes()
		return checked{path, file.Findings, file.Notes, file.WithCallers}, err
	})
	if err != nil {
		return err
	}
	all := &report.Report{Tool: version, Files: len(results.Values), FailOn: *f.failOn, Notebooks: f.notebooks}
	for _, file := range results.Values {
		printNotes(file.path, file.notes)
		all.Findings, all.Project = append(all.Findings, file.findings...), all.Project || file.withCallers
	}
	for _, err := range results.Errors {
		all.Problems = append(all.Problems, report.ProblemOf(err))
	}
	report.Formats[*f.format](all, stdout)
	status := printErrors(results.Errors)
	if summary := all.Summary(); summary != "" {
		stderr.Say("%s", summary)
	}
	if status == nil && all.Failed() {
		return exitFindings
	}
	return status
}
