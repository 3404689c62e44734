// Package heavy is the second stage. It scores runs of sentences by their
// words, by how their markers cluster (CASSANDRA) and by a CRF over
// part-of-speech n-grams. Training reads text through this same code.
package heavy

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"filterd/engine/internal/tagger"
	"filterd/engine/internal/token"
)

// Text is tokenised text, tagged a sentence at a time as the need arises and
// only once for all categories.
type Text struct {
	Source string
	Tokens []token.Token

	tagger *tagger.Tagger
	tags   []tagger.Tag
	// tagged is set at the first token of each sentence that has its tags.
	tagged []bool
	words  []string
	// count is one more than the number of words, once they are counted.
	count int
}

// Reset points t at other tokens, and keeps its memory.
func (t *Text) Reset(tagger *tagger.Tagger, source string, tokens []token.Token) {
	t.tagger, t.Source, t.Tokens = tagger, source, tokens
	t.tagged, t.count = t.tagged[:0], 0
	clear(t.words[:cap(t.words)])
}

// Words returns the number of tokens that are words.
func (t *Text) Words() int {
	if t.count == 0 {
		count := 1
		for i := range t.Tokens {
			count += int(t.Tokens[i].Flags & token.Word)
		}
		t.count = count
	}
	return t.count - 1
}

// TagAll tags every sentence, after which t is safe for concurrent use.
func (t *Text) TagAll() {
	for first := 0; first < len(t.Tokens); {
		end := t.SentenceEnd(first)
		t.tag(first, end)
		first = end
	}
	t.words = nil
}

// SentenceStart returns the first token of the sentence that holds token i.
func (t *Text) SentenceStart(i int) int {
	for i > 0 && t.Tokens[i].Flags&token.Sentence == 0 {
		i--
	}
	return i
}

// SentenceEnd returns the token after the sentence that holds token i.
func (t *Text) SentenceEnd(i int) int {
	for i++; i < len(t.Tokens) && t.Tokens[i].Flags&token.Sentence == 0; {
		i++
	}
	return i
}

// tag returns the tags of one whole sentence.
func (t *Text) tag(first, end int) []tagger.Tag {
	if len(t.tagged) == 0 {
		t.tags = resize(t.tags, len(t.Tokens))
		t.tagged = resize(t.tagged, len(t.Tokens))
		clear(t.tagged)
	}
	if !t.tagged[first] {
		t.tagged[first] = true
		t.words = t.tagTokens(t.words[:0], t.Tokens[first:end], t.tags[first:end])
	}
	return t.tags[first:end]
}

// tagTokens fills tags. It spells the tokens out into words, which it returns.
func (t *Text) tagTokens(words []string, tokens []token.Token, tags []tagger.Tag) []string {
	words = slices.Grow(words, len(tokens))
	for _, tok := range tokens {
		words = append(words, t.spell(tok))
	}
	t.tagger.Tag(words, tags)
	return words
}

// spell returns a token as the tagger knows it. A quotation mark opens if it
// touches the word after it.
func (t *Text) spell(tok token.Token) string {
	word := token.NewPlain(t.Source[tok.Start:tok.End]).Text
	if word != `"` {
		return word
	}
	if next, _ := utf8.DecodeRuneInString(t.Source[tok.End:]); unicode.IsLetter(next) || unicode.IsDigit(next) {
		return "``"
	}
	return "''"
}

// resize returns a slice of length n, with any contents.
func resize[T any](s []T, n int) []T {
	return slices.Grow(s[:0], n)[:n]
}
