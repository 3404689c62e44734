// Package trainflags gives the options of training to every command that trains.
package trainflags

import (
	"github.com/spf13/pflag"

	"filterd/engine/train"
)

// Add defines the flags, and returns the options that parsing them will fill.
func Add(flags *pflag.FlagSet) *train.Options {
	options := train.DefaultOptions()
	flags.StringArrayVar(&options.Benign, "benign", nil, "learn from the ordinary text in `CORPUS`, and limit false alarms on it (repeatable)")
	flags.StringArrayVar(&options.Calibrate, "calibrate", nil, "limit false alarms on the ordinary text in `CORPUS`, but do not learn from it (repeatable)")
	flags.Float64Var(&options.FalseAlarms, "false-alarms", options.FalseAlarms, "flag at most this `SHARE` of each corpus of ordinary text")
	flags.IntVar(&options.MinDocuments, "min-documents", options.MinDocuments, "make a marker only of what `N` or more examples hold")
	flags.StringVar(&options.Hints, "hints", "", "read cues and neutral words from the YAML `FILE`")
	flags.StringVar(&options.Vectors, "vectors", "", "extend what is learned to similar words, with the GloVe text `FILE`")
	flags.StringSliceVar(&options.Without, "without", nil, "leave out `PARTS`, to measure what they add: cassandra, ngrams, clusters, crf")
	return &options
}
