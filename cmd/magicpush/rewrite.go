package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"magicpush/frontend/pandas"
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
  magicpush rewrite --allow labels report.py let printed row labels change
  magicpush rewrite - --stdin-filename jobs/report.py < draft.py`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths) },
	}
	flags.Options = addScriptFlags(command)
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
	outcome, err := rewriteScript(path, data, *f.Options)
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
}

// rewriteAll writes only once all files are analysed, since one may import another.
func (f *rewriteFlags) rewriteAll(paths []string, several bool) error {
	files := fileset.Find(f.Workspace, paths, f.notebooks)
	results, err := runBatch(files, func(path string, data []byte, solver *smt.Solver) (rewrittenFile, error) {
		outcome, err := session.Rewrite(path, data, solver, *f.Options)
		if err != nil {
			return rewrittenFile{}, err
		}
		file := rewrittenFile{path: path, summary: outcome.Summary(), notes: outcome.Script.Notes}
		if outcome.Changed() {
			file.before, file.after, file.diff = data, outcome.Output(), f.diffOf(outcome)
		}
		return file, nil
	})
	if err != nil {
		return err
	}
	changed := 0
	for _, file := range results.Values {
		printNotes(file.path, file.notes)
		if file.after != nil && f.write {
			if err := atomicfile.Replace(file.path, file.before, file.after); err != nil {
				results.Errors = append(results.Errors, session.ErrorIn(file.path, "write", err))
				continue
			}
		}
		if file.after != nil {
			changed++
			printDiff(file.diff)
		}
		if file.after != nil || !several {
			stderr.Say("%s: %s", file.path, file.summary)
		}
	}
	for _, path := range files.Excluded {
		stderr.Say("%s: excluded by magicpush.yaml", path)
	}
	if files.Notebooks > 0 {
		stderr.Say("note: left %s alone; --notebooks rewrites them too", rules.Count(files.Notebooks, "notebook"))
	}
	status := printErrors(results.Errors)
	if several {
		verb := "Would rewrite"
		if f.write {
			verb = "Rewrote"
		}
		stderr.Say("%s %d of %s.", verb, changed, rules.Count(len(results.Values), "file"))
	}
	return status
}
