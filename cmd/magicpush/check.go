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
}

func init() {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "List the filters that run late and the readers that load too much",
		Long: `Check looks at scripts and notebooks, by default all under the current folder that git does not ignore.
It changes and runs nothing. The comment "# magicpush: ignore[CODE]" silences a finding.

Exit status: 0 if no finding reaches --fail-on, 1 if one does, 2 if a file could not be checked.`,
		Example: `  magicpush check
  magicpush check --fail-on low jobs/ report.py
  magicpush check --format sarif . > magicpush.sarif`,
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths) },
	}
	flags.Options = addScriptFlags(command)
	flags.format = addChoice(command, "format", "text", "write the findings as `FORMAT`", slices.Sorted(maps.Keys(report.Formats)))
	flags.failOn = addChoice(command, "fail-on", string(report.High), "exit with 1 on a finding of this `IMPACT` or more", report.Thresholds)
	root.AddCommand(command)
}

func (f *checkFlags) run(paths []string) error {
	type checked struct {
		path        string
		findings    []report.Diagnostic
		notes       []pandas.Note
		withCallers bool
	}
	results, err := runBatch(fileset.Find(f.Workspace, orHere(paths), true), func(path string, data []byte, solver *smt.Solver) (checked, error) {
		script, err := session.Load(path, data, *f.Options)
		if err != nil {
			return checked{}, err
		}
		findings, err := f.withCallers(script, solver)
		withCallers := findings != nil
		if !withCallers && err == nil {
			findings, err = report.Check(script, solver)
		}
		return checked{path, findings, script.Notes, withCallers}, err
	})
	if err != nil {
		return err
	}
	all := &report.Report{Tool: version, Files: len(results.Values), FailOn: *f.failOn}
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

// withCallers lists the findings in a module of a project, as its callers use it.
func (f *checkFlags) withCallers(script *session.Script, solver *smt.Solver) ([]report.Diagnostic, error) {
	if !f.Workspace.IsProjectModule(script.Path) {
		return nil, nil
	}
	options := *f.Options
	options.WithCallers = true
	module, err := session.Load(script.Path, script.Data, options)
	if err != nil {
		return nil, err
	}
	findings, err := report.Check(module, solver)
	if !slices.ContainsFunc(findings, func(d report.Diagnostic) bool { return d.Impact != report.Advice }) {
		return nil, err
	}
	return findings, err
}
