package lexicon

import "math/bits"

// Table maps the hashes of words, or of sequences of them, to numbers. It is
// looked up for every word that the heavy stage reads, where a Go map is several
// times slower.
type Table struct {
	slots []slot
	shift uint
}

// slot holds value+1, so that the zero slot is empty.
type slot struct {
	key   uint64
	value int32
}

// NewTable returns a table with room for size keys.
func NewTable(size int) Table {
	// At under half full, most misses end at the first slot.
	width := bits.Len(uint(2*size + 1))
	return Table{slots: make([]slot, 1<<width), shift: uint(64 - width)}
}

// home returns the first slot that find would try.
func (t *Table) home(key uint64) *slot { return &t.slots[key*spread>>(t.shift&63)] }

const spread = 0x9e3779b97f4a7c15

func (t *Table) find(key uint64) *slot {
	mask := uint64(len(t.slots) - 1)
	for i := key * spread >> (t.shift & 63); ; i++ {
		if s := &t.slots[i&mask]; s.value == 0 || s.key == key {
			return s
		}
	}
}

// Set stores a value, which must not be negative.
func (t *Table) Set(key uint64, value int32) {
	*t.find(key) = slot{key, value + 1}
}

// Get returns the value of key, or -1.
func (t *Table) Get(key uint64) int32 {
	return t.find(key).value - 1
}
