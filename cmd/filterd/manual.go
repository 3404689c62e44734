package main

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// overview is the Markdown of filterd(1). The other pages are the commands' help.
const overview = `filterd attaches to Postfix as a milter and to browsers as an HTTP proxy. It
judges text by what it says, and marks the passage behind each verdict.

The full manual starts at /usr/share/doc/filterd/README.md.

# FILES
**/etc/filterd/filterd.yaml**
: The configuration. A running daemon picks up changes by itself.

**/etc/filterd/models/**
: Models that add categories or replace the built-in ones.

**/var/lib/filterd/**
: Mail that waits for review, and the history of decisions.

# EXIT STATUS
0 on success, 1 if a scan found something that is not clean, and 2 on error.`

func newManualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual FOLDER",
		Short:  "Write the man pages, for a package",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := os.MkdirAll(args[0], 0o755); err != nil {
				return err
			}
			root := cmd.Root()
			root.Long, root.DisableAutoGenTag = overview, true
			return doc.GenManTree(root, &doc.GenManHeader{Source: "filterd " + programVersion(), Manual: "filterd manual"}, args[0])
		},
	}
}
