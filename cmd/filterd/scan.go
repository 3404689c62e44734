package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"filterd/cmd/filterd/internal/scan"
	"filterd/filterd"
)

func newScanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [--json] PATH...",
		Short: "Judge files, and show the passages and reasons",
		Long: `Judge messages, mboxes, pages, saved HTTP responses, documents, archives, text
files, folders and corpora (.jsonl or .jsonl.gz). The path - is standard input.
Exits 0 if all is clean, 1 if not, and 2 on an error.`,
	}
	path := configFlag(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print a line of JSON for each document")
	timeout := cmd.Flags().Duration("timeout", time.Minute, "the time for reading one document, after which the rest is unscannable; 0 for no limit")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("nothing to scan; name a file or folder, or - for standard input")
		}
		snapshot, err := filterd.Load(*path)
		if err != nil {
			return err
		}
		job := scan.Job{
			Engine: snapshot.Engine(), Limits: snapshot.Limits(), Timeout: *timeout, JSON: *asJSON,
			Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
		}
		totals, err := job.Run(cmd.Context(), paths)
		switch {
		case err != nil:
			return err
		case totals.Failed > 0:
			return fmt.Errorf("the scan is incomplete: %d of the inputs could not be read to the end", totals.Failed)
		case totals.Unsure+totals.Flagged > 0:
			return errNotClean
		}
		return nil
	}
	return cmd
}
