// Command magicpush makes pandas scripts faster by moving filters and column selection earlier.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the build.
var version = "dev"

// root is the command to which each file adds its own.
var root = &cobra.Command{
	Use:   "magicpush",
	Short: "Make pandas scripts faster, with every move proved",
	Example: `  magicpush check .                    list what could run earlier or load less
  magicpush profile report.py          run it, and list the slowest steps with their fixes
  magicpush rewrite --diff report.py   show the rewrite
  magicpush explain report.py          say why each filter moves or stays
  magicpush verify report.py           run both forms and compare their output
  magicpush rewrite -w report.py       change the file`,
	SilenceUsage:  true,
	SilenceErrors: true,
}

// exitStatus ends a command that has already said what it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// flagError is a flag that cannot be parsed.
type flagError struct{ error }

func main() { os.Exit(int(execute())) }

func execute() exitStatus {
	root.Version = version
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return flagError{err} })
	command, err := root.ExecuteC()
	if stdout.Err != nil {
		err = fmt.Errorf("cannot write the output: %w", stdout.Err)
	}
	var status exitStatus
	if err == nil || errors.As(err, &status) {
		return status
	}
	for line := range strings.Lines(err.Error()) {
		stderr.Say("%s", strings.TrimSuffix(line, "\n"))
	}
	if _, badFlag := errors.AsType[flagError](err); badFlag || command == root || command.ValidateArgs(command.Flags().Args()) != nil {
		stderr.Say("Run '%s --help' for usage.", command.CommandPath())
	}
	return exitError
}
