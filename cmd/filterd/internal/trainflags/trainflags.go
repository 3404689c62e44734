// Package trainflags gives the options of training to every command that trains.
package trainflags

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"filterd/engine/train"
)

// Add defines the flags, and returns the options that parsing them will fill.
func Add(flags *pflag.FlagSet) *train.Options {
	options := train.DefaultOptions()
	options.Language = "en"
	flags.Func("lang", "read the text in the language `CODE`: en (the default) or it", func(code string) error {
		if options.Language = code; code != "en" && code != "it" {
			return errors.New("write en for English, or it for Italian")
		}
		return nil
	})
	flags.StringArrayVar(&options.Benign, "benign", nil, "learn from the ordinary text in `CORPUS`, and limit false alarms on it (repeatable)")
	flags.StringArrayVar(&options.Calibrate, "calibrate", nil, "limit false alarms on the ordinary text in `CORPUS`, but do not learn from it (repeatable)")
	flags.Func("false-alarms", fmt.Sprintf("flag at most this `SHARE` of each corpus of ordinary text (default %v)", options.FalseAlarms), Share(&options.FalseAlarms))
	flags.Func("recall", "flag this `SHARE` of the examples, as far as --false-alarms allows", Share(&options.Recall))
	flags.IntVar(&options.MinDocuments, "min-documents", options.MinDocuments, "make a marker only of what `N` or more examples hold")
	flags.StringVar(&options.Hints, "hints", "", "read cues and neutral words from the YAML `FILE`")
	flags.StringVar(&options.Vectors, "vectors", "", "extend what is learned to similar words, with the GloVe text `FILE`")
	flags.StringSliceVar(&options.Without, "without", nil, "leave out `PARTS`, to measure what they add: cassandra, ngrams, clusters, crf, support")
	return &options
}

// Share reads a fraction or a percentage.
func Share(to *float64) func(string) error {
	return func(text string) (err error) {
		// Dividing would round, and 29% would then not admit 29 in 100.
		if number, isPercent := strings.CutSuffix(text, "%"); isPercent {
			text = strings.TrimSpace(number) + "e-2"
		}
		if *to, err = strconv.ParseFloat(text, 64); err != nil || !(*to >= 0 && *to <= 1) {
			return errors.New("write a share from 0 to 1, or a percentage with its % sign")
		}
		return nil
	}
}
