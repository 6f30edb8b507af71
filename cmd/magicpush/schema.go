package main

import (
	"slices"

	"github.com/spf13/cobra"

	"magicpush/frontend/catalog"
	"magicpush/frontend/pandas"
	"magicpush/internal/fileset"
	"magicpush/internal/schemas"
	"magicpush/internal/session"
	"magicpush/search/rules"
	"magicpush/smt"
)

func init() {
	var check, connect bool
	var python string
	command := &cobra.Command{
		Use:   "schema [PATH...]",
		Short: "Record the columns of the scripts' data in magicpush.yaml",
		Long: `Schema records the column names and kinds that the scripts' readers load, so that a machine without
the data makes the same rewrites. It stores no cell values, and keeps your comments.

With --connect it runs the statements that a script's connection settings depend on, and has PostgreSQL
plan each query in a read-only transaction. It stores no credential.

Exit status: 0, or 1 if --check finds drift, or 2 on an error.`,
		Example: `  magicpush schema
  magicpush schema --connect
  magicpush schema --check jobs/`,
		ValidArgsFunction: completeScripts,
		RunE: func(_ *cobra.Command, paths []string) error {

			return runSchema(orHere(paths), check, connect, python)
		},
	}
	command.Flags().BoolVar(&check, "check", false, "write nothing, and report where the data differs from the file")
	command.Flags().BoolVar(&connect, "connect", false, "also ask PostgreSQL, over each script's own connection settings")
	command.Flags().StringVar(&python, "python", "", "compute those settings with `PROGRAM` (default python3 or python on PATH)")
	root.AddCommand(command)
}

func runSchema(paths []string, check, connect bool, python string) error {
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
		if connect {
			entries, more := schemas.Connect(script, python)
			found.Entries, notes = append(found.Entries, entries...), append(notes, more...)
		} else if slices.ContainsFunc(script.Sources, func(source session.Source) bool {
			return source.Format == catalog.PostgreSQL && !source.Declared
		}) {
			notes = append(notes, pandas.Note{Text: "if its database is PostgreSQL, --connect records the queries' columns"})
		}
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
