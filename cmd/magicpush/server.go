package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"magicpush/internal/lsp"
)

func init() {
	command := &cobra.Command{
		Use:   "server",
		Short: "Show findings, fixes and reasons in an editor",
		Long: `Server is a language server on standard input and output, for an editor to start.
It checks scripts as they are typed, and never runs them.`,
		Args: cobra.NoArgs,
	}
	options := addScriptFlags(command)
	command.ValidArgsFunction = cobra.NoFileCompletions
	command.Flags().Bool("stdio", true, "use standard input and output; some editors pass this")
	command.RunE = func(command *cobra.Command, _ []string) error {
		editor := struct {
			io.ReadCloser
			io.Writer
		}{os.Stdin, os.Stdout}
		return lsp.Serve(command.Context(), editor, version, *options)
	}
	root.AddCommand(command)
}
