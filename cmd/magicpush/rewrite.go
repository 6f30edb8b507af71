package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"magicpush/frontend/pandas"
	"magicpush/frontend/python"
	"magicpush/internal/atomicfile"
	"magicpush/internal/fileset"
	"magicpush/internal/session"
	"magicpush/search/rules"
	"magicpush/smt"
)

type rewriteFlags struct {
	*session.Options
	diff, write, notebooks bool
	output, stdinName      string
}

func init() {
	var flags rewriteFlags
	command := &cobra.Command{
		Use:   "rewrite FILE | -w PATH... | --diff PATH...",
		Short: "Move filters and column selection earlier, with the same output",
		Long: `Rewrite prints a script or notebook with its filters moved above the costly steps, and its
readers loading only what is used. A script with nothing to move comes back unchanged.
A summary goes to standard error. The script is never run.`,
		Example: `  magicpush rewrite --diff report.py         show what would change
  magicpush rewrite -o fast.py report.py     write the result to another file
  magicpush rewrite -w jobs/                 change the scripts in a folder
  magicpush rewrite -w --helpers jobs/pandas_helpers.py jobs/
  magicpush rewrite --allow labels report.py let printed row labels change
  magicpush rewrite - --stdin-filename jobs/report.py < draft.py`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths) },
	}
	flags.Options = addScriptFlags(command)
	addEngineFlags(command, flags.Options)
	addHelpersFlag(command, flags.Options)
	command.Flags().BoolVar(&flags.diff, "diff", false, "print a unified diff in place of the script")
	command.Flags().BoolVarP(&flags.write, "write", "w", false, "replace the files")
	command.Flags().StringVarP(&flags.output, "output", "o", "", "write the script to `FILE`")
	command.Flags().BoolVar(&flags.notebooks, "notebooks", false, "in folders, rewrite notebooks too")
	command.Flags().StringVar(&flags.stdinName, "stdin-filename", "", "treat standard input as the file `PATH`")
	root.AddCommand(command)
}

func (f *rewriteFlags) run(paths []string) error {
	info, err := os.Stat(paths[0])
	several := len(paths) > 1 || paths[0] != "-" && err == nil && info.IsDir()
	switch piped := slices.Contains(paths, "-") || f.stdinName != ""; {
	case f.write && f.output != "":
		return errors.New("-w and -o cannot be used together")
	case piped && (f.write || several):
		return errors.New("standard input cannot be used with -w or with other paths")
	case several && f.output != "":
		return errors.New("-o takes one script, not a folder or several")
	case several && !f.write && !f.diff:
		return errors.New("a folder or several files need -w to change them, or --diff to see the changes")
	case several || f.write:
		return f.rewriteAll(paths, several)
	}
	return f.rewriteOne(paths[0])
}

func (f *rewriteFlags) rewriteOne(argument string) error {
	path, data, err := readScript(argument, f.stdinName)
	if err != nil {
		return err
	}
	whyInline := ""
	if argument == "-" || f.output != "" || !f.diff {
		whyInline = "only -w, or --diff of a file, can change their module too"
	}
	outcome, modules, err := rewriteScript(path, data, *f.Options, whyInline)
	if err == nil {
		err = f.deliver(modules)
	}
	if err != nil {
		return err
	}
	if f.output != "" && f.output != "-" {
		if err := atomicfile.Write(f.output, outcome.Output()); err != nil {
			return session.ErrorIn(f.output, "write", err)
		}
	} else if !f.diff {
		stdout.Print(string(outcome.Output()))
	}
	if f.diff {
		printDiff(f.diffOf(outcome))
	}
	stderr.Say("%s: %s", path, outcome.Summary())
	if f.diff && argument != "-" {
		suggestHelperModule(outcome.ShareableLines())
	}
	return nil
}

func (f *rewriteFlags) diffOf(outcome *session.Outcome) string {
	switch {
	case !f.diff:
		return ""
	case stdout.Terminal:
		return outcome.TextDiff()
	}
	return outcome.Diff()
}

// printDiff keeps every byte unless a person reads it, so that patch can apply it.
func printDiff(diff string) {
	if stdout.Terminal {
		stdout.Diff("", diff)
	} else {
		stdout.Print(diff)
	}
}

// rewrittenFile is what a run on many files keeps of each.
type rewrittenFile struct {
	path, summary, diff string
	notes               []pandas.Note
	// before and after are nil if nothing changes.
	before, after []byte
	helperLines   int
	hasEffect     bool
	// unfinished is the whole outcome, if its helpers are still to be moved.
	unfinished *session.Outcome
}

func (f *rewriteFlags) fileOf(path string, outcome *session.Outcome) rewrittenFile {
	file := rewrittenFile{path: path, summary: outcome.Summary(), notes: outcome.Script.Notes}
	if file.hasEffect = outcome.HasEffect(); outcome.Changed() {
		file.before, file.after, file.diff = outcome.Script.Data, outcome.Output(), f.diffOf(outcome)
		file.helperLines = outcome.ShareableLines()
	}
	if outcome.HasHelpersToShare() {
		file.unfinished = outcome
	}
	return file
}

// rewrittenGroup is the files whose edits are written together.
type rewrittenGroup struct {
	files    []rewrittenFile
	failures []error
}

func (f *rewriteFlags) rewriteGroup(paths []string, data []byte, solver *smt.Solver) (group rewrittenGroup, err error) {
	outcomes := make([]*session.Outcome, 1)
	if len(paths) > 1 || f.Workspace.IsProjectModule(paths[0]) {
		outcomes, group.failures = session.RewriteLinked(paths, solver, *f.Options)
		group.failures = slices.DeleteFunc(group.failures, func(err error) bool {
			return err == nil || errors.Is(err, python.ErrNotPython)
		})
		err = solver.Err()
	} else {
		outcomes[0], err = session.Rewrite(paths[0], data, solver, *f.Options)
	}
	for i, outcome := range outcomes {
		if outcome != nil {
			group.files = append(group.files, f.fileOf(paths[i], outcome))
		}
	}
	return group, err
}

// write replaces all the files of a group that have changed, or none.
func (g rewrittenGroup) write() error {
	var changes []atomicfile.Change
	for _, file := range g.files {
		if file.after != nil {
			changes = append(changes, atomicfile.Change{Path: file.path, Old: file.before, New: file.after})
		}
	}
	err := atomicfile.ReplaceAll(changes)
	failed, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok:
		return err
	case len(changes) == 1:
		return session.ErrorIn(failed.Path, "write", err)
	}
	return fmt.Errorf("%w; the edits of %s rest on each other, so none is made",
		session.ErrorIn(failed.Path, "write", err), rules.Count(len(changes), "file"))
}

// rewriteAll writes only once all files are analysed, since one may import another.
func (f *rewriteFlags) rewriteAll(paths []string, several bool) error {
	files, groups := fileset.Find(f.Workspace, paths, f.notebooks), map[string][]string{}
	linked := f.Workspace.Linked(files.Paths)
	files.Paths = nil
	for _, group := range linked {
		files.Paths, groups[group[0]] = append(files.Paths, group[0]), group
	}
	results, err := runBatch(files, func(path string, data []byte, solver *smt.Solver) (rewrittenGroup, error) {
		return f.rewriteGroup(groups[path], data, solver)
	})
	if err == nil {
		err = f.shareHelpers(results.Values)
	}
	if err != nil {
		return err
	}
	changed, read, helperLines := 0, 0, 0
	for _, group := range results.Values {
		var failure error
		if f.write {
			failure = group.write()
		}
		if results.Errors = append(results.Errors, group.failures...); failure != nil {
			results.Errors = append(results.Errors, failure)
		}
		for _, file := range group.files {
			printNotes(file.path, file.notes)
			if read++; file.hasEffect && failure == nil {
				changed, helperLines = changed+1, helperLines+file.helperLines
				printDiff(file.diff)
			}
			if failure == nil && (file.hasEffect || !several) {
				stderr.Say("%s: %s", file.path, file.summary)
			}
		}
	}
	for _, path := range files.Excluded {
		stderr.Say("%s: excluded by magicpush.yaml", path)
	}
	if files.Notebooks > 0 {
		stderr.Say("note: left %s alone; --notebooks rewrites them too", rules.Count(files.Notebooks, "notebook"))
	}
	suggestHelperModule(helperLines)
	status := printErrors(results.Errors)
	if several {
		verb := "Would rewrite"
		if f.write {
			verb = "Rewrote"
		}
		stderr.Say("%s %d of %s.", verb, changed, rules.Count(read, "file"))
	}
	return status
}
