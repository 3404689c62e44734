package published

import (
	"filterd/engine/internal/ngram"
	"filterd/engine/internal/token"
)

// grams are the loaded part-of-speech n-grams of one length, by the text that
// they point to.
type grams struct{ sensitive, other *ngram.Set }

func selectGrams(texts []*Text, o Options) grams {
	documents := make([][]ngram.Run, len(texts))
	for d, t := range texts {
		for first, end := range t.stretches(token.Sentence) {
			for i := first + 1; i <= end; i++ {
				if i == end || t.labels[i] != t.labels[first] {
					documents[d] = append(documents[d], ngram.Run{Classes: t.classes[first:i], Sensitive: t.labels[first] == 1})
					first = i
				}
			}
		}
	}
	loaded := ngram.Select(documents, ngram.Options{MinN: o.N, MaxN: o.N, MinDocuments: o.MinDocuments})
	return grams{ngram.NewSet(loaded.Sensitive), ngram.NewSet(loaded.Other)}
}

// cover is above zero at each token that lies inside one of the n-grams.
func cover(set *ngram.Set, t *Text) []uint8 {
	covered := make([]uint8, len(t.tokens))
	for first, end := range t.stretches(token.Sentence) {
		set.Cover(t.classes[first:end], covered[first:end])
	}
	return covered
}

// trainFiltering takes every word for sensitive, but for those in an n-gram
// that points to other text.
func trainFiltering(texts []*Text, o Options) Method {
	other := selectGrams(texts, o).other
	return byWord(func(t *Text) ([]float64, []bool) {
		scores, marked := constant(t, 1, true)
		for i, length := range cover(other, t) {
			if length > 0 {
				scores[i], marked[i] = 0, false
			}
		}
		return scores, marked
	})
}
