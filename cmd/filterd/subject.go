package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"filterd/cmd/filterd/internal/report"
	"filterd/engine"
	"filterd/engine/eval"
	"filterd/filterd"
)

// subject is the flags by which eval and tune name what they measure.
type subject struct {
	config, category, model *string
}

func (s *subject) addFlags(cmd *cobra.Command) {
	s.config = configFlag(cmd)
	s.category = cmd.Flags().String("category", "", "measure the label `NAME`")
	s.model = cmd.Flags().String("model", "", "use the model in `FILE` at its own thresholds, and not the configured one")
	cmd.MarkFlagsMutuallyExclusive("config", "model")
}

// load returns the category and its examples. Unless a ready one is wanted, the
// category has only a name.
func (s *subject) load(corpora []string, ready bool) (category engine.Category, examples []eval.Example, err error) {
	switch {
	case len(corpora) == 0:
		err = errors.New("nothing to measure; name a corpus of labelled text")
	case *s.model != "":
		category, err = s.fromFile()
	case *s.category == "":
		err = errors.New("no category given; name the label to measure with --category NAME")
	case ready:
		category, err = s.configured()
	default:
		category.Name = *s.category
	}
	if err == nil {
		examples, err = eval.Load(category.Name, corpora...)
	}
	return category, examples, err
}

func (s *subject) fromFile() (engine.Category, error) {
	data, err := os.ReadFile(*s.model)
	if err != nil {
		return engine.Category{}, err
	}
	model, err := engine.ParseModel(data)
	if err != nil {
		return engine.Category{}, fmt.Errorf("%s: %w", *s.model, err)
	}
	return engine.Category{Name: cmp.Or(*s.category, model.Category()), Model: model, Thresholds: model.Thresholds()}, nil
}

func (s *subject) configured() (engine.Category, error) {
	snapshot, err := filterd.Load(*s.config)
	if err != nil {
		return engine.Category{}, err
	}
	var names []string
	for _, category := range snapshot.Engine().Categories() {
		if strings.EqualFold(category.Name, *s.category) {
			return category, nil
		}
		names = append(names, category.Name)
	}
	return engine.Category{}, fmt.Errorf("%q is not an enabled category; choose from %s, or name its model with --model FILE", *s.category, strings.Join(names, ", "))
}

func printResult(cmd *cobra.Command, result interface{ Text(io.Writer) error }, asJSON bool) error {
	if asJSON {
		return report.JSON(cmd.OutOrStdout(), result)
	}
	return result.Text(cmd.OutOrStdout())
}
