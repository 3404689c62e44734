// Package token splits text into words, punctuation, sentences and paragraphs.
package token

import (
	"math"
	"math/bits"
)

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

// FNV-1a, over folded runes.
const (
	hashSeed  = 14695981039346656037
	hashPrime = 1099511628211
)

func mix(hash uint64, r rune) uint64 { return (hash ^ uint64(r)) * hashPrime }

// Hash returns the hash of a word that is already folded, as Fold returns it.
func Hash(folded string) uint64 {
	hash := uint64(hashSeed)
	for _, r := range folded {
		hash = mix(hash, r)
	}
	return hash
}

// Join returns the hash of a sequence extended by one word.
func Join(sequence, word uint64) uint64 {
	return (bits.RotateLeft64(sequence, 23) ^ word) * 0x9e3779b97f4a7c15
}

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
