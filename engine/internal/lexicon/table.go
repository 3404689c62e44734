package lexicon

import "math/bits"

// Table maps the hashes of words, or of sequences of them, to numbers. It is
// looked up for every word that the heavy stage reads, where a Go map is several
// times slower and larger.
type Table struct{ slots []slot }

// slot holds the low 40 bits of a key, and value+1, so that the zero slot is
// empty. The whole key chooses the slot, so about one look-up in 10^12 confuses
// two keys.
type slot uint64

const (
	valueBits = 24
	// MaxValue is the most that a table can store.
	MaxValue = 1<<valueBits - 2
)

func (s slot) holds(key uint64) bool { return (uint64(s)^key<<valueBits)>>valueBits == 0 }

func (s slot) value() int32 { return int32(s&(1<<valueBits-1)) - 1 }

// NewTable returns a table with room for size keys.
func NewTable(size int) Table {
	// At under half full, most misses end at the first slot.
	return Table{make([]slot, 5*size/2+1)}
}

// home returns the first slot that find would try.
func (t *Table) home(key uint64) uint64 {
	const spread = 0x9e3779b97f4a7c15
	i, _ := bits.Mul64(key*spread, uint64(len(t.slots)))
	return i
}

func (t *Table) find(key uint64) *slot {
	for i := t.home(key); ; i++ {
		if i == uint64(len(t.slots)) {
			i = 0
		}
		if s := &t.slots[i]; *s == 0 || s.holds(key) {
			return s
		}
	}
}

// Set stores a value from 0 to MaxValue.
func (t *Table) Set(key uint64, value int32) {
	*t.find(key) = slot(key<<valueBits | uint64(value+1))
}

// Get returns the value of key, or -1.
func (t *Table) Get(key uint64) int32 { return t.find(key).value() }

// GetAll appends the value of each key. It is faster than Get on a table that is
// not in the processor's cache, since its first loop's misses overlap.
func (t *Table) GetAll(values []int32, keys []uint64) []int32 {
	var first [64]slot
	for len(keys) > 0 {
		batch := keys[:min(len(keys), len(first))]
		for i, key := range batch {
			first[i] = t.slots[t.home(key)]
		}
		for i, key := range batch {
			s := first[i]
			if s != 0 && !s.holds(key) {
				s = *t.find(key)
			}
			values = append(values, s.value())
		}
		keys = keys[len(batch):]
	}
	return values
}
