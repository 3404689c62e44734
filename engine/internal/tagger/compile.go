package tagger

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"
	"strings"

	"github.com/jdkato/prose/v2"
)

// English compiles the English model that comes with prose. That takes a
// noticeable part of a second, so keep the result.
func English() (*Tagger, error) {
	var features map[string]map[string]float64
	var fixed map[string]string
	if err := decode("weights", &features); err != nil {
		return nil, err
	}
	if err := decode("tags", &fixed); err != nil {
		return nil, err
	}
	t, err := compile(features, fixed)
	if err != nil {
		return nil, fmt.Errorf("compile prose's tagging model: %w", err)
	}
	return t, nil
}

func decode(name string, into any) error {
	data, err := prose.Asset("model/AveragedPerceptron/" + name + ".gob")
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(into)
	}
	if err != nil {
		return fmt.Errorf("read the %s of prose's tagging model: %w", name, err)
	}
	return nil
}

// compile takes weights by feature and tag, and the words that have one tag.
// It refuses whatever it does not understand, so that a new version of prose
// cannot quietly make tags worse.
func compile(features map[string]map[string]float64, fixed map[string]string) (*Tagger, error) {
	weights := 0
	for _, byTag := range features {
		weights += len(byTag)
	}
	c := compiler{
		Tagger: &Tagger{features: newTable(len(features), weights), fixed: newTable(len(fixed), len(fixed))},
		tags:   map[string]Tag{padStart: tagStart, padStart2: tagStart2},
	}
	for i, t := range tagSet {
		c.tags[t.name] = Tag(i)
	}
	var run []weight
	for feature, byTag := range features {
		run = run[:0]
		for name, value := range byTag {
			tag, ok := c.tags[name]
			if !ok {
				return nil, fmt.Errorf("feature %q has the unknown tag %q", feature, name)
			}
			// The model's weights have three decimals, so this is exact.
			run = append(run, weight(math.Round(value*1000))<<tagBits|weight(tag))
		}
		if !c.add(feature, run) {
			return nil, fmt.Errorf("feature %q is of an unknown kind or has another's key", feature)
		}
	}
	for text, name := range fixed {
		tag, ok := c.tags[name]
		if !ok || !c.fixed.insert(fixedTag.key(hash(text)), []weight{weight(tag)}) {
			return nil, fmt.Errorf("word %q has the unknown tag %q or another's key", text, name)
		}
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
