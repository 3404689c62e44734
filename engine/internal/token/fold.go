package token

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type class uint8

const (
	punctuation class = iota
	letter
	// ideograph is a letter of a script that is written without spaces. Each is
	// a word by itself, so that a phrase is found wherever it starts.
	ideograph
	// mark belongs to the letter before it.
	mark
	invisible
	space
	newline
)

// asciiFold holds the folded form of each ASCII letter and digit, and 0 for
// every other byte.
var asciiFold = func() (table [256]byte) {
	for c := range rune(utf8.RuneSelf) {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			table[c] = byte(unicode.ToLower(c))
		}
	}
	return table
}()

// next classifies the first character of s, which must not be empty.
func next(s string) (c class, r rune, size int) {
	if b := s[0]; b < utf8.RuneSelf {
		switch {
		case asciiFold[b] != 0:
			c = letter
		case b == '\n' || b == '\r' || b == '\f':
			c = newline
		case b == ' ' || b == '\t' || b == '\v':
			c = space
		case b < ' ' || b == 0x7f:
			c = invisible
		}
		return c, rune(b), 1
	}
	r, size = utf8.DecodeRuneInString(s)
	return classify(r, s), r, size
}

func classify(r rune, s string) class {
	switch {
	case r == '\u0085' || r == '\u2028' || r == '\u2029':
		return newline
	case unicode.IsSpace(r):
		return space
	case r == 'ʼ':
		return punctuation
	case unicode.In(r, unicode.Cf, unicode.Cc, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return invisible
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		if r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
			return ideograph
		}
		return letter
	case unicode.IsMark(r):
		return mark
	}
	// Circled and squared letters are symbols to Unicode, but read as letters.
	if d := decomposition(s); len(d) == 1 && asciiFold[d[0]] >= 'a' {
		return letter
	}
	return punctuation
}

// decomposition returns the compatibility decomposition of the first character
// of s, or nil. It points into a table, so it costs no allocation.
func decomposition(s string) []byte {
	return norm.NFKD.PropertiesString(s).Decomposition()
}

// foldRune passes the folded form of r, which starts s, to emit.
func foldRune(r rune, s string, emit func(rune)) {
	d := decomposition(s)
	if d == nil {
		foldCase(r, emit)
	}
	for len(d) > 0 {
		part, size := utf8.DecodeRune(d)
		foldCase(part, emit)
		d = d[size:]
	}
}

func foldCase(r rune, emit func(rune)) {
	switch {
	case isAccent(r):
	case r == 'ß' || r == 'ẞ':
		emit('s')
		emit('s')
	default:
		emit(unicode.ToLower(unicode.ToUpper(plainPunctuation(r))))
	}
}

// isAccent covers the diacritics that can be piled on Latin, Greek and Cyrillic
// letters. The marks of other scripts are vowels, and tell words apart.
func isAccent(r rune) bool {
	return 0x300 <= r && r <= 0x36f || 0x1ab0 <= r && r <= 0x1aff || 0x1dc0 <= r && r <= 0x1dff || 0x20d0 <= r && r <= 0x20ff
}

// plainPunctuation undoes what word processors do to quotes and hyphens.
func plainPunctuation(r rune) rune {
	switch r {
	case '‘', '’', 'ʼ':
		return '\''
	case '“', '”', '„':
		return '"'
	case '‐', '‑', '‒', '–', '—', '−':
		return '-'
	}
	return r
}

// Fold returns the spelling by which a token is known: lower case, with no
// accents, invisible characters or full-width and ligature forms.
func Fold(word string) string {
	var folded strings.Builder
	for len(word) > 0 {
		c, r, size := next(word)
		if c != invisible {
			foldRune(r, word, func(r rune) { folded.WriteRune(r) })
		}
		word = word[size:]
	}
	return folded.String()
}
