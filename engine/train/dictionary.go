package train

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aaaton/golem/v4/dicts/en"

	"filterd/engine/internal/token"
)

// dictionary lemmatises and inflects at training time, so that scanning needs
// only a look-up. Each form has one lemma.
type dictionary struct {
	lemmas map[string]string
	forms  map[string][]string
}

// newDictionary reads golem's word list itself, since golem's own API goes from
// form to lemma but not back. A line holds a lemma and its forms.
func newDictionary() (*dictionary, error) {
	data, err := en.New().GetResource()
	if err != nil {
		return nil, err
	}
	var entries [][]string
	for line := range strings.Lines(string(data)) {
		words := slices.DeleteFunc(strings.Fields(line), func(w string) bool { return !isPlainWord(w) })
		if len(words) > 1 && strings.HasPrefix(line, words[0]+"\t") {
			entries = append(entries, words)
		}
	}
	// Where a form has two lemmas, as "uses" has "use" and "us", the one with
	// more forms is nearly always the commoner.
	slices.SortStableFunc(entries, func(a, b []string) int { return cmp.Compare(len(b), len(a)) })

	d := &dictionary{lemmas: make(map[string]string), forms: make(map[string][]string)}
	for _, words := range entries {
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

func isPlainWord(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
}

func (d *dictionary) lemma(word string) string {
	return cmp.Or(d.lemmas[word], word)
}

// inflect returns the forms of a lemma, starting with itself.
func (d *dictionary) inflect(lemma string) []string {
	if forms := d.forms[lemma]; forms != nil {
		return forms
	}
	return []string{lemma}
}

// lemmatise returns the lemmas of a phrase.
func (d *dictionary) lemmatise(phrase string) []string {
	words := token.Words(phrase)
	for i, word := range words {
		words[i] = d.lemma(word)
	}
	return words
}

// inflectPhrase returns every combination of the forms of some lemmas. So that
// these stay few, a long phrase is cut short: as a marker, its start will do.
func (d *dictionary) inflectPhrase(lemmas []string) []string {
	const most = 200
	phrases := d.inflect(lemmas[0])
	for _, lemma := range lemmas[1:] {
		forms := d.inflect(lemma)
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
