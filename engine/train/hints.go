package train

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"filterd/engine/internal/model"
)

// hints is what a person knows of a category that a small corpus cannot teach.
type hints struct {
	Cues    []cue    `yaml:"cues"`
	Neutral []string `yaml:"neutral"`
}

type cue struct {
	Name    string   `yaml:"name"`
	Anchor  bool     `yaml:"anchor"`
	Phrases []string `yaml:"phrases"`
}

func parseHints(r io.Reader) (hints, error) {
	var h hints
	decoder := yaml.NewDecoder(r)
	decoder.KnownFields(true)
	if err := decoder.Decode(&h); err != nil && err != io.EOF {
		// The parser names Go's types, which would mean nothing to the writer.
		cause := regexp.MustCompile(` (into|in type) \S+`).ReplaceAllString(err.Error(), "")
		return h, fmt.Errorf("%s; write neutral: [WORD, ...] and cues: [{name: NAME, anchor: true, phrases: [PHRASE, ...]}]", cause)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && err != io.EOF {
		return h, errors.New("holds a second YAML document; remove the --- and join the two")
	}
	return h, nil
}

// loadHints puts the cues and neutral words into the vocabulary.
func (t *trainer) loadHints() error {
	if err := t.record(t.Hints, hintsRole); err != nil {
		return err
	}
	file, err := os.Open(t.Hints)
	if err != nil {
		return err
	}
	defer file.Close()
	h, err := parseHints(file)
	if err != nil {
		return fmt.Errorf("%s: %w", t.Hints, err)
	}
	if len(h.Cues) > model.MaxCues {
		return fmt.Errorf("%s: has %d cues; merge some, to leave %d or fewer", t.Hints, len(h.Cues), model.MaxCues)
	}

	v := &t.vocabulary
	for _, word := range h.Neutral {
		lemmas := t.dictionary.lemmatise(word)
		if len(lemmas) != 1 {
			return fmt.Errorf("%s: neutral: %q is not one word; list each word by itself", t.Hints, word)
		}
		v.Neutral = append(v.Neutral, t.dictionary.inflect(lemmas[0])...)
	}
	slices.Sort(v.Neutral)
	v.Neutral = slices.Compact(v.Neutral)

	for i, c := range h.Cues {
		if c.Name == "" || len(c.Phrases) == 0 {
			return fmt.Errorf("%s: cues[%d]: give it a name and some phrases", t.Hints, i)
		}
		compiled := model.Cue{Name: c.Name, Anchor: c.Anchor}
		for _, phrase := range c.Phrases {
			lemmas := t.dictionary.lemmatise(phrase)
			if len(lemmas) == 0 || slices.ContainsFunc(lemmas, t.isNeutral) {
				return fmt.Errorf("%s: cue %s: %q has no words, or a neutral one, so it could never be found; remove it", t.Hints, c.Name, phrase)
			}
			compiled.Phrases = append(compiled.Phrases, strings.Join(lemmas, " "))
		}
		slices.Sort(compiled.Phrases)
		compiled.Phrases = slices.Compact(compiled.Phrases)
		v.Cues = append(v.Cues, compiled)
	}
	return nil
}

func (t *trainer) isNeutral(word string) bool {
	_, found := slices.BinarySearch(t.vocabulary.Neutral, word)
	return found
}
