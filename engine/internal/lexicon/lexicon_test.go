package lexicon

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"filterd/engine/internal/token"
)

func TestFind(t *testing.T) {
	l := New([]Term{
		{Words: []string{"violet", "walrus"}, Group: 1, ID: 10},
		{Words: []string{"violet"}, Group: 2, ID: 20},
		{Words: []string{"walrus", "den", "door"}},
		{Words: nil},
		// ™ folds to "tm", but is no word.
		{Words: []string{"tm"}},
	})
	earlier := Hit{ID: 99}
	got := l.Find([]Hit{earlier}, token.All("™ A VIOLET, walrus den."))
	want := []Hit{earlier, {Group: 2, ID: 20, Word: 1, First: 2, Last: 2}, {Group: 1, ID: 10, Word: 1, First: 2, Last: 4}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// bruteForce compares spellings, trying every term at every word.
func bruteForce(terms []Term, text string) []Hit {
	var places []int32
	for i, t := range token.All(text) {
		if t.IsWord() {
			places = append(places, int32(i))
		}
	}
	terms = slices.Clone(terms)
	slices.SortStableFunc(terms, func(a, b Term) int { return len(a.Words) - len(b.Words) })
	var hits []Hit
	words := token.Words(text)
	for i := range words {
		for _, term := range terms {
			if end := i + len(term.Words); end <= len(words) && slices.Equal(words[i:end], term.Words) {
				hits = append(hits, Hit{term.Group, term.ID, int32(i), places[i], places[end-1]})
			}
		}
	}
	return hits
}

func TestFindAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	// So few words make terms repeat, overlap and start one another.
	word := func() string { return pick("ant", "bee", "cat", "海") }
	for range 500 {
		terms := make([]Term, random.IntN(20))
		for i := range terms {
			terms[i] = Term{Group: random.Int32N(3), ID: int32(i)}
			for range 1 + random.IntN(4) {
				terms[i].Words = append(terms[i].Words, word())
			}
		}
		var text strings.Builder
		for range random.IntN(1 << random.IntN(10)) {
			text.WriteString(pick(word(), strings.ToUpper(word()), word(), "other") + pick(" ", ", ", "-", "?! ", "\n\n"))
		}
		got, want := New(terms).Find(nil, token.All(text.String())), bruteForce(terms, text.String())
		if !slices.Equal(got, want) {
			t.Fatalf("%v in %q:\ngot  %v\nwant %v", terms, text.String(), got, want)
		}
	}
}

func TestTableAgainstMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for size := range 130 {
		table, want := NewTable(size), map[uint64]int32{}
		// A small range brings the key 0, the value 0 and overwriting.
		keys := uint64(3*size + 2)
		for len(want) < size {
			key, value := random.Uint64N(keys), random.Int32N(5)
			table.Set(key, value)
			want[key] = value
		}
		for key := range keys {
			value, ok := want[key]
			if !ok {
				value = -1
			}
			if got := table.Get(key); got != value {
				t.Fatalf("size %d, key %d: got %d, want %d", size, key, got, value)
			}
		}
	}
}
