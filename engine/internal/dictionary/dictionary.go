// Package dictionary lemmatises and inflects words at training time, so that
// scanning needs only a look-up.
package dictionary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/aaaton/golem/v4/dicts/en"
	"github.com/aaaton/golem/v4/dicts/it"

	"filterd/engine/internal/token"
)

// Dictionary holds words as token.Fold spells them. Each form has one lemma.
type Dictionary struct {
	lemmas map[string]string
	forms  map[string][]string
	// listed holds each lemma's forms, with those that another has taken.
	listed  map[string][]string
	italian bool
}

// New loads the dictionary of a language: "en", which "" also means, or "it".
// It reads golem's word list itself, since golem's own API goes from form to
// lemma but not back. A line holds a lemma and its forms.
func New(language string) (*Dictionary, error) {
	pack := en.New()
	switch language {
	case "", "en":
	case "it":
		pack = it.New()
	default:
		return nil, fmt.Errorf("there is no dictionary for the language %q; use en or it", language)
	}
	data, err := pack.GetResource()
	if err != nil {
		return nil, err
	}
	var entries [][]string
	for line := range strings.Lines(string(data)) {
		words := slices.DeleteFunc(strings.Fields(line), func(w string) bool { return !isCommonWord(w) })
		if len(words) > 1 && strings.HasPrefix(line, words[0]+"\t") {
			for i, word := range words {
				words[i] = token.Fold(word)
			}
			entries = append(entries, words)
		}
	}
	// Where a form has two lemmas, as "uses" has "use" and "us", the one with
	// more forms is nearly always the commoner.
	slices.SortStableFunc(entries, func(a, b []string) int { return cmp.Compare(len(b), len(a)) })

	d := &Dictionary{lemmas: make(map[string]string), forms: make(map[string][]string), listed: make(map[string][]string), italian: language == "it"}
	for _, words := range entries {
		d.listed[words[0]] = append(d.listed[words[0]], words...)
		lemma := cmp.Or(d.lemmas[words[0]], words[0])
		for _, form := range words {
			if d.lemmas[form] == "" {
				d.lemmas[form] = lemma
				d.forms[lemma] = append(d.forms[lemma], form)
			}
		}
	}
	return d, nil
}

// isCommonWord leaves out names, numbers and what the tokeniser would split.
func isCommonWord(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
}

// Has reports whether the dictionary lists a lemma.
func (d *Dictionary) Has(lemma string) bool { return d.forms[lemma] != nil }

// Lemma returns the lemma of a folded word, or the word itself if it is unknown.
func (d *Dictionary) Lemma(word string) string {
	return cmp.Or(d.lemmas[word], word)
}

// Inflect returns the forms of a lemma, starting with itself.
func (d *Dictionary) Inflect(lemma string) []string {
	if forms := d.forms[lemma]; forms != nil {
		return forms
	}
	return []string{lemma}
}

// AllForms is like Inflect, but keeps the forms that a lemma shares with another,
// as a noun does with a verb. An Italian verb also gets its pronouns joined on, as
// in "cantarla" and "cantandola". It returns nil for an unknown lemma.
func (d *Dictionary) AllForms(lemma string) []string {
	forms := slices.Clone(d.listed[lemma])
	gerund := slices.IndexFunc(forms, func(form string) bool { return strings.HasSuffix(form, "ndo") })
	if d.italian && gerund > 0 && strings.HasSuffix(lemma, "re") {
		for _, pronoun := range strings.Fields("mi ti si ci vi lo la li le gli melo mela telo tela selo sela glielo gliela") {
			forms = append(forms, strings.TrimSuffix(lemma, "e")+pronoun, forms[gerund]+pronoun)
		}
	}
	return forms
}

// Lemmatise returns the lemmas of a phrase.
func (d *Dictionary) Lemmatise(phrase string) []string {
	words := token.Words(phrase)
	for i, word := range words {
		words[i] = d.Lemma(word)
	}
	return words
}

// InflectPhrase returns every combination of the forms of some lemmas. So that
// these stay few, a long phrase is cut short: as a marker, its start will do.
func (d *Dictionary) InflectPhrase(lemmas []string) []string {
	const most = 200
	phrases := d.Inflect(lemmas[0])
	for _, lemma := range lemmas[1:] {
		forms := d.Inflect(lemma)
		if len(phrases)*len(forms) > most {
			break
		}
		var longer []string
		for _, phrase := range phrases {
			for _, form := range forms {
				longer = append(longer, phrase+" "+form)
			}
		}
		phrases = longer
	}
	return phrases
}
