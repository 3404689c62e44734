package published

import (
	"iter"
	"math"
	"slices"

	"filterd/engine/internal/token"
)

// longestPhrase bounds the work on a list of nouns.
const longestPhrase = 8

// nounPhrases yields the tokens of each run of adjectives and nouns that ends
// in a noun.
func (t *Text) nounPhrases() iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for next, stop := range t.stretches(token.Sentence) {
			for next < stop {
				first, end := next, next
				for ; next < min(stop, first+longestPhrase) && t.tokens[next].IsWord(); next++ {
					if part := t.partOfSpeech(int32(next)); part == noun {
						end = next + 1
					} else if part != adjective {
						break
					}
				}
				if end > first && !yield(first, end) {
					return
				}
				next = max(next, first+1)
			}
		}
	}
}

func (t *Text) phrase(first, end int) (hash uint64) {
	for _, tok := range t.tokens[first:end] {
		hash = token.Join(hash, tok.Hash)
	}
	return hash
}

// trainInformation marks the noun phrases that few documents hold. The paper
// asks a search engine how many do; here the benign documents stand in, or all
// of them if none is benign.
func trainInformation(texts []*Text, o Options) Method {
	background := slices.DeleteFunc(slices.Clone(texts), func(t *Text) bool { return t.positive })
	if len(background) == 0 {
		background = texts
	}
	documents := make(map[uint64]float64)
	for _, t := range background {
		held := make(map[uint64]bool)
		for first, end := range t.nounPhrases() {
			for i := first; i < end; i++ {
				for j := i + 1; j <= end; j++ {
					held[t.phrase(i, j)] = true
				}
			}
		}
		for phrase := range held {
			documents[phrase]++
		}
	}
	total := float64(len(background) + 1)
	return byWord(func(t *Text) ([]float64, []bool) {
		scores, marked := constant(t, 0, false)
		for first, end := range t.nounPhrases() {
			bits := math.Log2(total / (documents[t.phrase(first, end)] + 1))
			for i := first; i < end; i++ {
				scores[i], marked[i] = bits/math.Log2(total), bits > o.Bits
			}
		}
		return scores, marked
	})
}
