package tagger

import "math/bits"

// A template is a kind of feature: which word near the one being tagged, and
// which part of it.
type template uint64

const (
	fixedTag template = iota + 1 // not a feature: a word that always has one tag
	firstByte
	suffix
	suffixBefore
	suffixAfter
	word
	wordBefore
	wordAfter
	wordTwoBefore
	wordTwoAfter
	wordAfterTag // plus the previous tag, so it must come last
)

// key stands for a feature, whose text is not kept. Two of the model's
// features with one key would fail compilation; an unknown word that happens
// on a key, which 64 bits make remote, at worst gets a wrong tag.
func (t template) key(operand uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15 // spreads keys over the high bits, which pick the slot
	return (operand + uint64(t)<<56) * odd
}

// The hash is 64-bit FNV-1a, written out so that case can be folded on the way.
const (
	hashStart = 14695981039346656037
	hashPrime = 1099511628211
)

func hash(s string) uint64 {
	h := uint64(hashStart)
	for i := range len(s) {
		h = (h ^ uint64(s[i])) * hashPrime
	}
	return h
}

// lastBytes packs the last three bytes of s, which is the model's idea of a
// suffix, into a number.
func lastBytes(s string) uint64 {
	var packed uint64
	for i := max(0, len(s)-3); i < len(s); i++ {
		packed = packed<<8 | uint64(s[i])
	}
	return packed
}

// A weight holds a tag in its low bits, and above them what a feature adds to
// that tag's score, in thousandths. Those reach 34,390: too much for an int16.
type weight int32

const tagBits = 6

func (w weight) tag() Tag     { return Tag(w & (1<<tagBits - 1)) }
func (w weight) value() int32 { return int32(w >> tagBits) }

// scores has room for every value of weight.tag, which spares a bounds check.
type scores [1 << tagBits]int32

func (s *scores) add(weights []weight) {
	for _, w := range weights {
		s[w.tag()] += w.value()
	}
}

// best returns the tag that scores highest; the lowest tag wins a tie.
func (s *scores) best() Tag {
	best, top := 0, s[0]
	for tag, score := range s[:tagCount] {
		if score > top {
			best, top = tag, score
		}
	}
	return Tag(best)
}

// A table is an open-addressed map from keys to runs of weights. It holds no
// pointers for the garbage collector to follow.
type table struct {
	slots   []slot
	shift   uint // turns a key into an index of slots
	weights []weight
}

type slot struct {
	key        uint64
	start, end uint32 // in weights; end is 0 in a free slot
}

func newTable(keys, weights int) table {
	size := bits.Len(uint(keys + keys/2 + 1)) // at most two thirds full
	return table{make([]slot, 1<<size), uint(64 - size), make([]weight, 0, weights)}
}

func (t *table) slot(key uint64) *slot {
	for i := int(key >> (t.shift & 63)); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.key == key || s.end == 0 {
			return s
		}
	}
}

func (t *table) find(key uint64) []weight {
	s := t.slot(key)
	return t.weights[s.start:s.end]
}

// insert copies a run into the table, and reports whether its key was new.
func (t *table) insert(key uint64, run []weight) bool {
	s := t.slot(key)
	if s.end != 0 {
		return false
	}
	if len(run) > 0 {
		*s = slot{key, uint32(len(t.weights)), uint32(len(t.weights) + len(run))}
		t.weights = append(t.weights, run...)
	}
	return true
}
