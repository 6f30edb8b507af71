package main

import (
	"fmt"

	"magicpush/internal/atomicfile"
	"magicpush/internal/session"
	"magicpush/smt"
)

// manyHelperLines is the count from which the user is told of --helpers.
const manyHelperLines = 40

func suggestHelperModule(lines int) {
	if lines >= manyHelperLines {
		stderr.Say("note: %d of the new lines are helpers; --helpers FILE keeps those in one module", lines)
	}
}

// shareHelpers has some rewritten files import their helpers. It shows the modules, and writes them before any file
// can need them.
func (f *rewriteFlags) shareHelpers(outcomes ...*session.Outcome) error {
	solver := &smt.Solver{}
	defer solver.Close()
	var modules session.HelperModules
	for _, outcome := range outcomes {
		if err := modules.Share(outcome, solver); err != nil {
			return err
		}
	}
	for _, module := range modules.Changed {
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
