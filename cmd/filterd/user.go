package main

import "github.com/spf13/cobra"

func newUserCommand() *cobra.Command {
	return &cobra.Command{Use: "user", Short: "Make entries for console users"}
}
