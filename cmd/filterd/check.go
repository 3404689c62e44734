package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"filterd/filterd"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the configuration and models, and show what would run",
		Args:  noArguments,
	}
	path := configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		snapshot, err := filterd.Load(*path)
		if err != nil {
			return err
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), snapshot.Summary())
		return err
	}
	return cmd
}
