package main

import "github.com/spf13/cobra"

func newTuneCommand() *cobra.Command {
	return &cobra.Command{Use: "tune", Short: "Find thresholds that meet a wish"}
}
