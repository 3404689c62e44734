// Package token splits text into words, punctuation, sentences and paragraphs.
package token

import "math"

// Token is a word or a punctuation mark.
type Token struct {
	// Hash stands for the folded spelling: the same whatever the case, accents,
	// width or invisible characters.
	Hash uint64
	// Start and End are byte offsets into the text.
	Start, End uint32
	Flags      Flags
}

// Flags say what a token is and what it begins.
type Flags uint8

const (
	// Word is set on words, numbers and clitics, and not on punctuation.
	Word Flags = 1 << iota
	// Sentence is set on the first token of a sentence.
	Sentence
	// Paragraph is set on the first token of a paragraph, along with Sentence.
	Paragraph
)

// MaxText is the length of the longest text whose offsets fit in a Token.
const MaxText = math.MaxInt32

// IsWord reports whether t is a word rather than punctuation.
func (t Token) IsWord() bool { return t.Flags&Word != 0 }

// All returns the tokens of text.
func All(text string) []Token {
	scanner := NewScanner(text)
	return scanner.Append(nil, math.MaxInt)
}

// Words returns the folded words of a phrase.
func Words(phrase string) []string {
	var words []string
	for _, t := range All(phrase) {
		if t.IsWord() {
			words = append(words, Fold(phrase[t.Start:t.End]))
		}
	}
	return words
}
