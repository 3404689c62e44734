package main

import "github.com/spf13/cobra"

func newReviewCommand() *cobra.Command {
	return &cobra.Command{Use: "review", Short: "Decide on mail that waits for review"}
}
