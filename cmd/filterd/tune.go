package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"filterd/cmd/filterd/internal/report"
	"filterd/cmd/filterd/internal/trainflags"
	"filterd/engine/eval"
)

func newTuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune --category NAME WISH CORPUS...",
		Short: "Find thresholds that meet a wish",
		Long: `Find thresholds that meet a wish on labelled text, and print them for the
configuration, with what they cost. The wish is one or more of --false-alarms,
--recall and --precision. Use text that the model was not trained on.`,
		Example: `  filterd tune --category adult --false-alarms 0.5% pages.jsonl
  filterd tune --category in-confidence --recall 0.9 mail.jsonl`,
	}
	var s subject
	s.addFlags(cmd)
	wish, flags := eval.Wish{FalseAlarms: 1}, cmd.Flags()
	flags.Func("false-alarms", "flag at most this `SHARE` of the negatives, such as 0.005 or 0.5%", trainflags.Share(&wish.FalseAlarms))
	flags.Func("recall", "flag at least this `SHARE` of the positives", trainflags.Share(&wish.Recall))
	flags.Func("precision", "be right about at least this `SHARE` of what is flagged", trainflags.Share(&wish.Precision))
	asJSON := flags.Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, corpora []string) error {
		if wish == (eval.Wish{FalseAlarms: 1}) {
			return errors.New("no wish given; say --false-alarms 0.5%, or --recall 0.9, or both")
		}
		return s.measure(cmd, corpora, true, func(ctx context.Context, on sample) error {
			before, after, err := eval.Tune(ctx, on.category, on.examples, wish)
			if err != nil {
				return err
			}
			return printResult(cmd, report.NewTuning(on.category.Name, wish, before, after), *asJSON)
		})
	}
	return cmd
}
