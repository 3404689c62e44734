package train

import (
	"strings"

	dict "filterd/engine/internal/dictionary"
)

// dictionary adapts the shared dictionary to the names that training uses.
type dictionary struct{ *dict.Dictionary }

func newDictionary() (*dictionary, error) {
	d, err := dict.New("en")
	return &dictionary{d}, err
}

func isPlainWord(word string) bool {
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
}

func (d *dictionary) lemma(word string) string               { return d.Lemma(word) }
func (d *dictionary) inflect(lemma string) []string          { return d.Inflect(lemma) }
func (d *dictionary) lemmatise(phrase string) []string       { return d.Lemmatise(phrase) }
func (d *dictionary) inflectPhrase(lemmas []string) []string { return d.InflectPhrase(lemmas) }
