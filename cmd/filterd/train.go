package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"filterd/engine"
	"filterd/engine/train"
)

func newTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train --category NAME CORPUS...",
		Short: "Make a model file from labelled text",
		Long: `Make a model file from corpora: JSON Lines files, gzipped or not, with one
document a line, such as {"text": "...", "labels": ["NAME"]}.
The same files and options always give the same model.`,
		Example: "  filterd train --category tenders --benign ordinary.jsonl examples.jsonl",
	}
	options := trainingFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.Category, "category", "", "learn the label `NAME`")
	output := flags.StringP("output", "o", "", "write the model to `FILE` (default NAME.model)")

	cmd.RunE = func(cmd *cobra.Command, corpora []string) error {
		if options.Category == "" {
			return errors.New("no category given; name the label to learn with --category NAME")
		}
		if *output == "" {
			*output = options.Category + ".model"
		}
		// Leaving out the name after -o would otherwise replace the first corpus.
		if old, err := os.ReadFile(*output); err == nil && len(old) > 0 && filepath.Ext(*output) != ".model" {
			if _, err := engine.ParseModel(old); err != nil {
				return fmt.Errorf("%s exists and is not a model, so it was left alone; give --output another name", *output)
			}
		}
		// A daemon that watches the folder must never see half a model. Opening
		// the file first also reports a bad path before the work and not after.
		file, err := renameio.NewPendingFile(*output, renameio.WithTempDir(filepath.Dir(*output)), renameio.WithPermissions(0o644))
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", *output, errors.Unwrap(err))
		}
		defer file.Cleanup()

		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		draw, finish := progress(cmd, "training "+options.Category)
		options.Corpora, options.Progress = corpora, draw
		result, err := train.Run(ctx, *options)
		finish()
		if err != nil {
			return err
		}
		if _, err := file.Write(result.File); err != nil {
			return err
		}
		if err := file.CloseAtomicallyReplace(); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s: %s", *output, result.Summary)
		return err
	}
	return cmd
}

// trainingFlags adds the flags that say how to train, which eval shares.
func trainingFlags(cmd *cobra.Command) *train.Options {
	options, flags := train.DefaultOptions(), cmd.Flags()
	flags.StringArrayVar(&options.Benign, "benign", nil, "learn from the ordinary text in `CORPUS`, and limit false alarms on it (repeatable)")
	flags.StringArrayVar(&options.Calibrate, "calibrate", nil, "limit false alarms on the ordinary text in `CORPUS`, but do not learn from it (repeatable)")
	flags.Float64Var(&options.FalseAlarms, "false-alarms", options.FalseAlarms, "flag at most this `SHARE` of each corpus of ordinary text")
	flags.IntVar(&options.MinDocuments, "min-documents", options.MinDocuments, "make a marker only of what `N` or more examples hold")
	flags.StringVar(&options.Hints, "hints", "", "read cues and neutral words from the YAML `FILE`")
	flags.StringVar(&options.Vectors, "vectors", "", "extend what is learned to similar words, with the GloVe text `FILE`")
	flags.StringSliceVar(&options.Without, "without", nil, "leave out `PARTS`, to measure what they add: cassandra, ngrams, clusters, crf")
	return &options
}

// progress draws a bar on standard error, from the first step on. Finish ends
// its line, however far it got.
func progress(cmd *cobra.Command, description string) (draw func(done, total int), finish func()) {
	var bar *progressbar.ProgressBar
	draw = func(done, total int) {
		if bar == nil {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetDescription(description))
		}
		bar.Set(done)
	}
	return draw, func() {
		if bar != nil {
			cmd.PrintErrln()
		}
	}
}
