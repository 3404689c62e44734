package lexicon

import (
	"math/rand/v2"
	"testing"
)

func TestLookUpsInBatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 200 {
		table, want := NewTable(size), make(map[uint64]int32)
		var keys []uint64
		for i := range size {
			key, value := random.Uint64(), []int32{0, MaxValue, int32(i)}[i%3]
			table.Set(key, value)
			want[key], keys = value, append(keys, key, random.Uint64())
		}
		all := table.GetAll(nil, keys)
		for i, key := range keys {
			value, known := want[key]
			if !known {
				value = -1
			}
			if table.Get(key) != value || all[i] != value {
				t.Fatalf("size %d, key %x: got %d and %d, want %d", size, key, table.Get(key), all[i], value)
			}
		}
	}
}
