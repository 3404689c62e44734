package token

import (
	"math/bits"
	"unicode/utf8"
)

// hasher takes folded ASCII eight bytes at a time, so that most words cost one
// multiplication, and any other character by itself.
type hasher struct {
	sum, pending uint64
	// bits counts those of pending that are in use.
	bits uint
}

func mix(sum, next uint64) uint64 {
	high, low := bits.Mul64(sum^next^0xa0761d6478bd642f, 0xe7037ed1a0b428db)
	return high ^ low
}

func (h *hasher) add(r rune) {
	if h.bits == 64 || r >= utf8.RuneSelf {
		*h = hasher{sum: h.hash()}
	}
	if r >= utf8.RuneSelf {
		// No run of ASCII has the top bit.
		h.sum = mix(h.sum, 1<<63|uint64(r))
		return
	}
	h.pending |= uint64(r) << (h.bits & 63)
	h.bits += 8
}

func (h *hasher) hash() uint64 {
	if h.bits == 0 {
		return h.sum
	}
	return mix(h.sum, h.pending)
}

// Hash returns the hash of a word that is already folded, as Fold returns it.
// Hashes are never stored, so they may change from one version to the next.
func Hash(folded string) uint64 {
	var h hasher
	for _, r := range folded {
		h.add(r)
	}
	return h.hash()
}

// Join returns the hash of a sequence extended by one word.
func Join(sequence, word uint64) uint64 {
	return (bits.RotateLeft64(sequence, 23) ^ word) * 0x9e3779b97f4a7c15
}

// addFolded adds the folded form of r, which starts s.
func (h *hasher) addFolded(r rune, s string) {
	switch {
	case int(r) < len(europeanFold) && europeanFold[r] != 0:
		h.add(rune(europeanFold[r]))
	case isCommonHan(r):
		h.add(r)
	default:
		foldRune(r, s, h.add)
	}
}

// hashOf returns the hash of a token as it stands in a text.
func hashOf(word string) uint64 {
	var h hasher
	for len(word) > 0 {
		c, r, size := next(word)
		if c != invisible {
			h.addFolded(r, word)
		}
		word = word[size:]
	}
	return h.hash()
}
