// Package ngram finds the part-of-speech n-grams that are loaded towards
// sensitive or other text (McDonald, Macdonald and Ounis, ICTIR 2015), and
// marks the words that they cover.
package ngram

const (
	maxLength  = 10
	classCount = 15

	classBits   = 4
	lengthShift = maxLength * classBits
)

// A Gram is a sequence of 1 to 10 word classes, each from 0 to 14. The classes
// take four bits each, the last one lowest, and the length starts at bit 40, so
// grams sort by length first. Model files hold these values.
type Gram uint64

func pack(classes []uint8) Gram {
	var g Gram
	for _, c := range classes {
		g = g<<classBits | Gram(c)
	}
	return g | Gram(len(classes))<<lengthShift
}

func (g Gram) length() int { return int(g >> lengthShift) }

func (g Gram) class(i int) uint8 {
	return uint8(g>>((g.length()-1-i)*classBits)) & (1<<classBits - 1)
}

func (g Gram) valid() bool {
	n := g.length()
	if n < 1 || n > maxLength {
		return false
	}
	for i := range n {
		if g.class(i) >= classCount {
			return false
		}
	}
	return true
}
