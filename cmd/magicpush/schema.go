package main

import (
	"github.com/spf13/cobra"

	"magicpush/frontend/pandas"
	"magicpush/internal/fileset"
	"magicpush/internal/schemas"
	"magicpush/internal/session"
	"magicpush/search/rules"
	"magicpush/smt"
)

func init() {
	var check bool
	command := &cobra.Command{
		Use:   "schema [PATH...]",
		Short: "Record the columns of the scripts' data in magicpush.yaml",
		Long: `Schema records the column names and kinds that the scripts' readers load, so that a machine without
the data makes the same rewrites. It stores no cell values, and keeps your comments.

Exit status: 0, or 1 if --check finds drift, or 2 on an error.`,
		Example: `  magicpush schema
  magicpush schema --check jobs/`,
		ValidArgsFunction: completeScripts,
		RunE:              func(_ *cobra.Command, paths []string) error { return runSchema(orHere(paths), check) },
	}
	command.Flags().BoolVar(&check, "check", false, "write nothing, and report where the data differs from the file")
	root.AddCommand(command)
}

func runSchema(paths []string, check bool) error {
	type described struct {
		path  string
		found schemas.Found
		notes []pandas.Note
	}
	options := session.Options{Workspace: session.NewWorkspace()}
	results, err := runBatch(fileset.Find(options.Workspace, paths, true), func(path string, data []byte, _ *smt.Solver) (described, error) {
		script, err := session.Load(path, data, options)
		if err != nil {
			return described{}, err
		}
		found, notes := schemas.Of(script)
		return described{path, found, notes}, nil
	})
	if err != nil {
		return err
	}
	var all []schemas.Found
	for _, file := range results.Values {
		printNotes(file.path, file.notes)
		all = append(all, file.found)
	}
	groups, drifted := schemas.Group(all), false
	for _, group := range groups {
		if check {
			for _, line := range group.Config.Drift(group.Entries) {
				stdout.Say("%s: %s", group.Name(), line)
				drifted = true
			}
		} else if changed, err := group.Record(); err != nil {
			results.Errors = append(results.Errors, err)
		} else if changed {
			stderr.Say("%s: recorded the columns of %s", group.Name(), rules.Count(group.Sources(), "source"))
		} else {
			stderr.Say("%s: up to date", group.Name())
		}
	}
	if len(groups) == 0 {
		stderr.Say("Found no reader whose data is here.")
	}
	if status := printErrors(results.Errors); status != nil || !drifted {
		return status
	}
	stderr.Say("`magicpush schema` records the data as it is now.")
	return exitFindings
}
