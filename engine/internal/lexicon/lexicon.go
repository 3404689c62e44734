// Package lexicon finds many words and phrases in tokenised text in one pass.
package lexicon

import (
	"math/bits"
	"slices"

	"filterd/engine/internal/token"
)

// Term is a word or phrase to find.
type Term struct {
	// Words are folded, as token.Words returns them.
	Words []string
	// Group and ID come back in each Hit, and mean nothing here.
	Group, ID int32
}

// Hit is one occurrence of a term.
type Hit struct {
	Group, ID int32
	// Word counts the words before the term. First and Last index its tokens.
	Word, First, Last int32
}

// Lexicon is a trie of terms, keyed by the hash of each prefix.
type Lexicon struct {
	// words holds the key of each one-word term, and pairs that of the first two
	// words of each longer one, since many begin with a word as common as "the".
	// They spare most words the look-up, whose branches are unpredictable. Apart,
	// the second is small enough to stay in the processor's cache.
	words, pairs filter
	// table gives the place in entries where a key's run starts.
	table   Table
	entries []entry
}

// entry is a term that ends at a key, or the sign that a longer one goes on.
type entry struct {
	group, id int32
	kind      uint8
}

const (
	// goesOn is a run's last entry, and stands for no term.
	goesOn = iota
	lastTerm
	otherTerm
)

// filter is a set of keys that may also claim a few others.
type filter []uint32

func newFilter(keys []uint64) filter {
	slices.Sort(keys)
	keys = slices.Compact(keys)
	f := make(filter, 1<<bits.Len(uint(len(keys)/2)))
	for _, key := range keys {
		f.add(key)
	}
	return f
}

// A key's high half picks a number, and its top bits two bits of that.
func (f filter) add(key uint64) { f[int(key>>32)&(len(f)-1)] |= 1<<(key>>59) | 1<<(key>>54%32) }

// get returns 1 if key may be in the set, and else 0.
func (f filter) get(key uint64) uint32 {
	set := f[int(key>>32)&(len(f)-1)]
	return set >> (key >> 59) & (set >> (key >> 54 % 32)) & 1
}

// New indexes the terms. One with no words is never found.
func New(terms []Term) *Lexicon {
	l := &Lexicon{}
	var (
		// keys are in the order of the terms, which puts a marker's forms together.
		keys      []uint64
		starts    [2][]uint64
		ending    = make(map[uint64][]entry, len(terms))
		continued = make(map[uint64]bool)
	)
	for _, term := range terms {
		var key uint64
		for i, word := range term.Words {
			if i == 0 {
				key = token.Hash(word)
			} else {
				key = token.Join(key, token.Hash(word))
			}
			if i == min(1, len(term.Words)-1) {
				starts[i] = append(starts[i], key)
			}
			// Find goes straight to the second word of a phrase.
			if i == 0 && len(term.Words) > 1 {
				continue
			}
			if ending[key] == nil && !continued[key] {
				keys = append(keys, key)
			}
			if i < len(term.Words)-1 {
				continued[key] = true
			} else {
				ending[key] = append(ending[key], entry{term.Group, term.ID, otherTerm})
			}
		}
	}
	l.words, l.pairs, l.table = newFilter(starts[0]), newFilter(starts[1]), NewTable(len(keys))
	for _, key := range keys {
		l.table.Set(key, int32(len(l.entries)))
		if l.entries = append(l.entries, ending[key]...); continued[key] {
			l.entries = append(l.entries, entry{kind: goesOn})
		} else {
			l.entries[len(l.entries)-1].kind = lastTerm
		}
	}
	return l
}

// Find appends a hit for each occurrence of a term, in order of first words.
// Punctuation and breaks between the words of a phrase do not hide it.
//
// It works on a batch of words at a time, in loops that move a count on where
// they might have branched: which tokens are words, and which words may start a
// term, are both too irregular for the processor to predict.
func (l *Lexicon) Find(hits []Hit, tokens []token.Token) []Hit {
	const batch = 128
	var (
		hashes [batch]uint64
		places [batch]int32
		// A candidate is twice a word's index, plus one if it is for a pair.
		candidates [2 * batch]uint8
		keys       [2 * batch]uint64
		indexes    [2 * batch]int32
		// The batch holds n words, and so many came before it.
		n, before uint
	)
	for i := 0; i < len(tokens); {
		for ; i < len(tokens) && n < batch; i++ {
			hashes[n], places[n] = tokens[i].Hash, int32(i)
			n += uint(tokens[i].Flags & token.Word)
		}
		if n == 0 {
			break
		}
		found := l.sift(&candidates, hashes[:n])
		// The last word waits for the next batch, unless there is none.
		if i == len(tokens) {
			candidates[found] = uint8(2 * (n - 1))
			found++
		}
		for c, candidate := range candidates[:found] {
			w := candidate / 2
			key := hashes[w]
			key ^= (key ^ token.Join(key, hashes[(w+1)%batch])) & -uint64(candidate%2)
			keys[c] = key
		}
		for c, index := range l.table.GetAll(indexes[:0], keys[:found]) {
			if index < 0 {
				continue
			}
			candidate := candidates[c]
			w := candidate / 2
			hit := Hit{Word: int32(before) + int32(w), First: places[w], Last: places[(w+candidate%2)%batch]}
			if e := l.entries[index]; e.kind == lastTerm {
				hits = append(hits, Hit{e.group, e.id, hit.Word, hit.First, hit.Last})
			} else {
				hits = l.follow(hits, tokens, hit, keys[c], index)
			}
		}
		hashes[0], places[0] = hashes[n-1], places[n-1]
		n, before = 1, before+n-1
	}
	return hits
}

// sift lists the candidates among all but the last of some words.
func (l *Lexicon) sift(candidates *[256]uint8, hashes []uint64) (found uint8) {
	words, pairs := l.words, l.pairs
	if len(words) == 0 || len(pairs) == 0 {
		return 0
	}
	for w := 1; w < len(hashes); w++ {
		candidates[found] = uint8(2*w - 2)
		found += uint8(words.get(hashes[w-1]))
		candidates[found] = uint8(2*w - 1)
		found += uint8(pairs.get(token.Join(hashes[w-1], hashes[w])))
	}
	return found
}

// follow appends the terms that end where hit does, whose run starts at index,
// and the longer ones that go on from there.
func (l *Lexicon) follow(hits []Hit, tokens []token.Token, hit Hit, key uint64, index int32) []Hit {
	for ; index >= 0; index = l.table.Get(key) {
		for ; l.entries[index].kind != goesOn; index++ {
			e := l.entries[index]
			hit.Group, hit.ID = e.group, e.id
			if hits = append(hits, hit); e.kind == lastTerm {
				return hits
			}
		}
		for hit.Last++; int(hit.Last) < len(tokens) && !tokens[hit.Last].IsWord(); {
			hit.Last++
		}
		if int(hit.Last) == len(tokens) {
			break
		}
		key = token.Join(key, tokens[hit.Last].Hash)
	}
	return hits
}
