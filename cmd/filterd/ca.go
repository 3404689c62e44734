package main

import "github.com/spf13/cobra"

func newCACommand() *cobra.Command {
	return &cobra.Command{Use: "ca", Short: "Manage the authority that HTTPS inspection signs with"}
}
