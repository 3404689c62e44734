package main

import (
	"fmt"
	"strings"

	"filterd/engine/eval"
)

// part is something that can be left out: its name for --without, and in prose.
type part struct{ option, name string }

// gain is what a part adds to one figure.
type gain struct {
	figure string
	eval.Figure
}

func (g gain) String() string {
	if !g.Defined() {
		return "-"
	}
	return strings.ReplaceAll(fmt.Sprintf("%+.3f (%+.3f to %+.3f)", g.Value, g.Low, g.High), "-0.000", "+0.000")
}

// weigh writes a table of what each part adds, and a verdict on each.
func (s *study) weigh(parts []part, gains map[part][]gain) {
	headings := []string{"Gain from"}
	for _, g := range gains[parts[0]] {
		headings = append(headings, g.figure)
	}
	s.table(headings...)
	var verdicts []string
	for _, p := range parts {
		cells := []string{p.name}
		for _, g := range gains[p] {
			cells = append(cells, g.String())
		}
		s.row(cells...)
		verdicts = append(verdicts, "- "+p.name+": "+verdict(gains[p]))
	}
	s.say("%s", strings.Join(verdicts, "\n"))
}

// verdict counts a gain or loss only if its interval lies wholly to one side of
// zero, by enough to show in the table.
func verdict(gains []gain) string {
	const least = 0.0005
	var raised, lowered []string
	for _, g := range gains {
		if g.Low > 0 && g.Value >= least {
			raised = append(raised, g.figure)
		} else if g.High < 0 && g.Value <= -least {
			lowered = append(lowered, g.figure)
		}
	}
	switch up, down := strings.Join(raised, " and "), strings.Join(lowered, " and "); {
	case up == "" && down == "":
		return "adds nothing that these corpora can show."
	case up == "":
		return "adds nothing, and lowers " + down + "."
	case down == "":
		return "raises " + up + "."
	default:
		return "raises " + up + ", but lowers " + down + "."
	}
}

func (s *study) parts() {
	parts := []part{{"cassandra", "CASSANDRA"}, {"ngrams", "Part-of-speech n-grams"}, {"clusters", "Word clusters"}, {"crf", "The whole CRF"}}
	gains := make(map[part][]gain)
	for _, name := range []string{"in-confidence", "adult", "abuse"} {
		examples := s.load(name, devParts(name)...)
		// Only here are whole sentences labelled, which is what the cascade marks.
		byWord := name == "in-confidence"
		if !byWord {
			examples = unplaced(examples)
		}
		with, recipe := eval.Measure(s.judge(s.shipped(name), examples)), s.recipe(name)
		for _, p := range parts {
			recipe.Without = []string{p.option}
			without := eval.Measure(s.validate(eval.Trained(recipe), examples, 1))
			gains[p] = append(gains[p], gain{"`" + name + "` AUC", with.Documents.AUC.Minus(without.Documents.AUC)})
			if byWord {
				gains[p] = append(gains[p], gain{"`" + name + "` word F2", words(with).F2.Minus(words(without).F2)})
			}
		}
	}
	s.say("Each figure is the shipped model's, less that of a model trained by the same recipe `--without` one part, on the category's dev examples pooled. The intervals are of the paired difference. They allow for the choice of documents measured, but not of those trained on.")
	s.weigh(parts, gains)
}
