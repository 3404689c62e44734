package train

import (
	"fmt"
	"slices"
	"strings"

	"filterd/engine/internal/model"
)

// hints is what a person knows of a category that a small corpus cannot teach.
type hints struct {
	Cues             []cue    `yaml:"cues"`
	Neutral          []string `yaml:"neutral"`
	AcrossParagraphs bool     `yaml:"across_paragraphs"`
}

type cue struct {
	Name   string `yaml:"name"`
	Anchor bool   `yaml:"anchor"`
	// Mask makes the cue's words read alike, and weigh nothing by themselves.
	Mask    bool     `yaml:"mask"`
	Phrases []string `yaml:"phrases"`
}

// loadHints puts the cues and neutral words into the vocabulary.
func (t *trainer) loadHints() error {
	if err := t.record(t.Hints, hintsRole); err != nil {
		return err
	}
	var h hints
	if err := readYAML(t.Hints, &h, "write neutral: [WORD, ...] and cues: [{name: NAME, anchor: true, phrases: [PHRASE, ...]}]"); err != nil {
		return err
	}
	if len(h.Cues) > model.MaxCues {
		return fmt.Errorf("%s: has %d cues; merge some, to leave %d or fewer", t.Hints, len(h.Cues), model.MaxCues)
	}

	t.passage.AcrossParagraphs = h.AcrossParagraphs
	if err := t.addHints(h); err != nil {
		return fmt.Errorf("%s: %w", t.Hints, err)
	}
	return nil
}

func (t *trainer) addHints(h hints) (err error) {
	v := &t.vocabulary
	if v.Neutral, err = t.hide(h.Neutral); err != nil {
		return fmt.Errorf("neutral: %w", err)
	}
	v.Cues = make([]model.Cue, len(h.Cues))
	for i, c := range h.Cues {
		if c.Name == "" || len(c.Phrases) == 0 {
			return fmt.Errorf("cues[%d]: give it a name and some phrases", i)
		}
		v.Cues[i] = model.Cue{Name: c.Name, Anchor: c.Anchor && !c.Mask}
		if c.Mask {
			forms, err := t.hide(c.Phrases)
			if err != nil {
				return fmt.Errorf("cue %s: %w", c.Name, err)
			}
			// No word of a text can be spelled like this.
			lemma := "<" + strings.Join(strings.Fields(c.Name), "-") + ">"
			v.Lemmas, v.Cues[i].Phrases = append(v.Lemmas, lemma+" "+strings.Join(forms, " ")), []string{lemma}
			t.hidden[lemma] = true
			t.masks++
		}
	}
	for i, c := range h.Cues {
		if c.Mask {
			continue
		}
		var phrases []string
		for _, phrase := range c.Phrases {
			lemmas := t.dictionary.Lemmatise(phrase)
			if len(lemmas) == 0 || slices.ContainsFunc(lemmas, t.isHidden) {
				return fmt.Errorf("cue %s: %q has no words, or a neutral or masked one, so it could never be found; remove it", c.Name, phrase)
			}
			phrases = append(phrases, strings.Join(lemmas, " "))
		}
		slices.Sort(phrases)
		v.Cues[i].Phrases = slices.Compact(phrases)
	}
	return nil
}

// hide keeps words from having weights of their own, and returns their forms.
func (t *trainer) hide(words []string) ([]string, error) {
	var forms []string
	for _, word := range words {
		lemmas := t.dictionary.Lemmatise(word)
		// An ending such as 's is a word only where it follows another.
		if strings.HasPrefix(word, "'") {
			lemmas = t.dictionary.Lemmatise("it" + word)[1:]
		}
		if len(lemmas) != 1 {
			return nil, fmt.Errorf("%q is not one word; list each word by itself", word)
		}
		t.hidden[lemmas[0]] = true
		forms = append(forms, t.dictionary.Inflect(lemmas[0])...)
	}
	slices.Sort(forms)
	return slices.Compact(forms), nil
}

func (t *trainer) isHidden(lemma string) bool { return t.hidden[lemma] }

// isMask reports whether a symbol is a masked cue, or the lemma that it stands for.
func (t *trainer) isMask(symbol int32) bool {
	if cue := int(symbol) - len(t.vocabulary.Lemmas); cue >= 0 {
		return t.isHidden(t.vocabulary.Cues[cue].Phrases[0])
	}
	return symbol >= 0 && int(symbol) < t.masks
}
