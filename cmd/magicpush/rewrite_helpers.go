package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"magicpush/internal/atomicfile"
	"magicpush/internal/session"
	"magicpush/smt"
)

func addHelpersFlag(command *cobra.Command, options *session.Options) {
	command.Flags().StringVar(&options.Helpers, "helpers", "", "keep the helpers in the module `FILE`, and not in each script")
}

// manyHelperLines is the count from which the user is told of --helpers.
const manyHelperLines = 40

func suggestHelperModule(lines int) {
	if lines >= manyHelperLines {
		stderr.Say("note: %d of the new lines are helpers; --helpers FILE keeps those in one module", lines)
	}
}

// shareHelpers has the rewritten files import their helpers.
func (f *rewriteFlags) shareHelpers(groups []rewrittenGroup) error {
	solver := &smt.Solver{}
	defer solver.Close()
	var modules session.HelperModules
	for _, group := range groups {
		for i, file := range group.files {
			if file.unfinished == nil {
				continue
			}
			if err := modules.Share(file.unfinished, solver); err != nil {
				return err
			}
			group.files[i] = f.fileOf(file.path, file.unfinished)
		}
	}
	return f.deliver(modules.Changed)
}

// deliver shows the modules, and writes them before any file can need them.
func (f *rewriteFlags) deliver(modules []*session.HelperModule) error {
	for _, module := range modules {
		if f.write {
			if err := writeModule(module); err != nil {
				return fmt.Errorf("%w; no file is changed", session.ErrorIn(session.Relative(module.Path), "write", err))
			}
		}
		if f.diff {
			printDiff(module.Diff())
		}
	}
	return nil
}

func writeModule(module *session.HelperModule) error {
	if module.Before == nil {
		return atomicfile.Write(module.Path, module.After)
	}
	return atomicfile.Replace(module.Path, module.Before, module.After)
}
