// Command magicpush makes pandas scripts faster by moving filters and column selection earlier.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// version is set by the build.
var version = "dev"

// root is the command to which each file adds its own.
var root = &cobra.Command{
	Use:           "magicpush",
	Short:         "Make pandas scripts faster, with every move proved",
	SilenceUsage:  true,
	SilenceErrors: true,
}

// exitStatus ends a command that has already said what it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() {
	root.Version = version
	err := root.Execute()
	var status exitStatus
	if err != nil && !errors.As(err, &status) {
		fmt.Fprintln(os.Stderr, err)
		status = 2
	}
	os.Exit(int(status))
}
