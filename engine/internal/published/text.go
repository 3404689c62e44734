package published

import (
	"iter"
	"slices"

	"filterd/engine/corpus"
	"filterd/engine/internal/dictionary"
	"filterd/engine/internal/tagger"
	"filterd/engine/internal/token"
)

// Text is a tagged, lemmatised and labelled document. Each slice but words has
// an entry for each token.
type Text struct {
	source  string
	tokens  []token.Token
	tags    []tagger.Tag
	classes []uint8
	lemmas  []int32
	// labels is 1 in the spans, or throughout a positive document with none.
	labels []uint8
	// words indexes the tokens that are not punctuation.
	words    []int32
	positive bool
}

// Language reads texts and trains methods on them. Only Train is safe for
// concurrent use.
type Language struct {
	tagger     *tagger.Tagger
	dictionary *dictionary.Dictionary
	// lemmas is indexed by the ids in a Text.
	lemmas   []string
	byLemma  map[string]int32
	byForm   map[uint64]int32
	clusters map[string]int32
}

// English returns the language that the methods are measured in.
func English() (*Language, error) {
	l := &Language{byLemma: make(map[string]int32), byForm: make(map[uint64]int32)}
	var err error
	if l.tagger, err = tagger.English(); err != nil {
		return nil, err
	}
	l.dictionary, err = dictionary.New("en")
	return l, err
}

// Read prepares a document for training or judging.
func (l *Language) Read(source string, label corpus.Label) *Text {
	t := &Text{source: source, tokens: slices.Clone(token.All(source)), positive: label.Positive}
	n := len(t.tokens)
	t.tags, t.classes, t.lemmas, t.labels = make([]tagger.Tag, n), make([]uint8, n), make([]int32, n), make([]uint8, n)
	var spellings []string
	for first, end := range t.stretches(token.Sentence) {
		spellings = spellings[:0]
		for i := first; i < end; i++ {
			spelling := token.NewPlain(t.spelling(i)).Text
			if spelling == `"` {
				spelling = "''"
			}
			spellings = append(spellings, spelling)
		}
		l.tagger.Tag(spellings, t.tags[first:end])
	}
	for i, tok := range t.tokens {
		t.classes[i], t.lemmas[i] = t.tags[i].Class(), l.lemma(tok.Hash, t.spelling(i))
		if label.Covers(int(tok.Start), int(tok.End)) {
			t.labels[i] = 1
		}
		if tok.IsWord() {
			t.words = append(t.words, int32(i))
		}
	}
	return t
}

func (l *Language) lemma(hash uint64, spelling string) int32 {
	id, known := l.byForm[hash]
	if known {
		return id
	}
	lemma := l.dictionary.Lemma(token.Fold(spelling))
	if id, known = l.byLemma[lemma]; !known {
		id = int32(len(l.lemmas))
		l.lemmas, l.byLemma[lemma] = append(l.lemmas, lemma), id
	}
	l.byForm[hash] = id
	return id
}

func (t *Text) spelling(i int) string { return t.source[t.tokens[i].Start:t.tokens[i].End] }

// stretches yields the tokens first to end of each sentence or paragraph.
func (t *Text) stretches(opening token.Flags) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		first := 0
		for end := 1; end <= len(t.tokens); end++ {
			if end == len(t.tokens) || t.tokens[end].Flags&opening != 0 {
				if !yield(first, end) {
					return
				}
				first = end
			}
		}
	}
}

// The open word classes. A lemma is counted apart for each.
const (
	functionWord = iota
	noun
	verb
	adjective
	adverb
	partsOfSpeech
)

func (t *Text) partOfSpeech(i int32) int32 {
	switch name := t.tags[i].String(); name[:min(2, len(name))] {
	case "NN":
		return noun
	case "VB":
		return verb
	case "JJ":
		return adjective
	case "RB":
		return adverb
	}
	return functionWord
}
