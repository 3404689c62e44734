package tagger

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/jdkato/prose/v2"
)

// English compiles the English model that comes with prose. That takes a
// noticeable part of a second, so keep the result.
func English() (*Tagger, error) {
	const folder = "model/AveragedPerceptron/"
	features, err := prose.Asset(folder + "weights.gob")
	fixed, fixedErr := prose.Asset(folder + "tags.gob")
	if err := errors.Join(err, fixedErr); err != nil {
		return nil, fmt.Errorf("read prose's tagging model: %w", err)
	}
	t, err := compile(openGob(features), openGob(fixed))
	if err != nil {
		return nil, fmt.Errorf("compile prose's tagging model: %w", err)
	}
	return t, nil
}

// compile takes weights by feature and tag, and the words that have one tag.
// It refuses whatever it does not understand, so that a new version of prose
// cannot quietly make tags worse.
func compile(features, fixed *gobReader) (*Tagger, error) {
	featureCount, fixedCount := features.count(), fixed.count()
	c := compiler{
		// A feature has under four weights, on average.
		Tagger: &Tagger{features: newTable(featureCount, 4*featureCount), fixed: newTable(fixedCount, fixedCount)},
		tags:   map[string]Tag{padStart: tagStart, padStart2: tagStart2},
	}
	for i, t := range tagSet {
		c.tags[t.name] = Tag(i)
	}
	var run []weight
	for range featureCount {
		feature := string(features.bytes())
		run = run[:0]
		for range features.count() {
			name := features.bytes()
			tag, ok := c.tags[string(name)]
			if !ok {
				return nil, fmt.Errorf("feature %q has the unknown tag %q", feature, name)
			}
			// The model's weights have three decimals, so this is exact.
			run = append(run, weight(math.Round(features.float()*1000))<<tagBits|weight(tag))
		}
		if !c.add(feature, run) {
			return nil, fmt.Errorf("feature %q is of an unknown kind or has another's key", feature)
		}
	}
	for range fixedCount {
		text, name := string(fixed.bytes()), string(fixed.bytes())
		tag, ok := c.tags[name]
		if !ok || !c.fixed.insert(fixedTag.key(hash(text)), []weight{weight(tag)}) {
			return nil, fmt.Errorf("word %q has the unknown tag %q or another's key", text, name)
		}
	}
	if features.short || fixed.short || len(features.data)+len(fixed.data) > 0 {
		return nil, errors.New("its files do not hold the maps that were expected")
	}
	return c.Tagger, nil
}

type compiler struct {
	*Tagger
	tags map[string]Tag
}

// wordTemplates are the features with one operand, by their names in the model.
var wordTemplates = [...]struct {
	prefix   string
	template template
	operand  func(string) uint64
}{
	{"i pref1 ", firstByte, lastBytes},
	{"i suffix ", suffix, lastBytes},
	{"i-1 suffix ", suffixBefore, lastBytes},
	{"i+1 suffix ", suffixAfter, lastBytes},
	{"i word ", word, hash},
	{"i-1 word ", wordBefore, hash},
	{"i+1 word ", wordAfter, hash},
	{"i-2 word ", wordTwoBefore, hash},
	{"i+2 word ", wordTwoAfter, hash},
}

// add files a feature's weights, and reports whether it could.
func (c compiler) add(feature string, run []weight) bool {
	for _, t := range wordTemplates {
		if text, ok := strings.CutPrefix(feature, t.prefix); ok {
			return c.features.insert(t.template.key(t.operand(text)), run)
		}
	}
	if operands, ok := strings.CutPrefix(feature, "i-1 tag+i word "); ok {
		name, text, _ := strings.Cut(operands, " ")
		tag, ok := c.tags[name]
		return ok && c.features.insert((wordAfterTag+template(tag)).key(hash(text)), run)
	}

	// The rest depend on the two previous tags at most. "" stands for any tag.
	var last, second string
	if name, ok := strings.CutPrefix(feature, "i-1 tag "); ok {
		last = name
	} else if name, ok := strings.CutPrefix(feature, "i-2 tag "); ok {
		second = name
	} else if names, ok := strings.CutPrefix(feature, "i tag+i-2 tag "); ok {
		last, second, _ = strings.Cut(names, " ")
	} else if feature != "bias" {
		return false
	}
	rows, columns := c.matching(last), c.matching(second)
	for _, row := range rows {
		for _, column := range columns {
			c.history[row][column].add(run)
		}
	}
	return len(rows) > 0 && len(columns) > 0
}

func (c compiler) matching(name string) []Tag {
	if tag, ok := c.tags[name]; ok {
		return []Tag{tag}
	}
	if name != "" {
		return nil
	}
	all := make([]Tag, historyCount)
	for i := range all {
		all[i] = Tag(i)
	}
	return all
}
