// Package lexicon finds many words and phrases in tokenised text in one pass.
package lexicon

import "filterd/engine/internal/token"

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
	// starts holds the key of each one-word term, and of the first two words of
	// each longer one, since many begin with a word as common as "the". It spares
	// most words the look-up, whose branch is unpredictable.
	starts filter
	table  Table
	nodes  []node
}

// filter is a set of keys that may also claim a few others. It fits the cache.
type filter [filterBits / 64]uint64

const filterBits = 1 << 18

func (f *filter) add(key uint64) {
	bit := (key ^ key>>32) % filterBits
	f[bit/64] |= 1 << (bit % 64)
}

// get returns 1 if key may be in the set, and else 0.
func (f *filter) get(key uint64) uint64 {
	bit := (key ^ key>>32) % filterBits
	return f[bit/64] >> (bit % 64) & 1
}

type node struct {
	// terms end here; their Words are dropped.
	terms []Term
	// continues is set if a longer term starts this way.
	continues bool
}

// New indexes the terms. One with no words is never found.
func New(terms []Term) *Lexicon {
	size := 0
	for _, term := range terms {
		size += len(term.Words)
	}
	l := &Lexicon{table: NewTable(size)}
	for _, term := range terms {
		var key uint64
		for i, word := range term.Words {
			if i == 0 {
				key = token.Hash(word)
			} else {
				key = token.Join(key, token.Hash(word))
			}
			if i == min(1, len(term.Words)-1) {
				l.starts.add(key)
			}
			n := l.node(key)
			if i < len(term.Words)-1 {
				n.continues = true
			} else {
				n.terms = append(n.terms, Term{Group: term.Group, ID: term.ID})
			}
		}
	}
	return l
}

func (l *Lexicon) node(key uint64) *node {
	if l.table.Get(key) < 0 {
		l.table.Set(key, int32(len(l.nodes)))
		l.nodes = append(l.nodes, node{})
	}
	return &l.nodes[l.table.Get(key)]
}

// Find appends a hit for each occurrence of a term, in order of first words.
// Punctuation and breaks between the words of a phrase do not hide it.
func (l *Lexicon) Find(hits []Hit, tokens []token.Token) []Hit {
	// Each word is dealt with once the next is known.
	var (
		hash       uint64
		last, word = -1, int32(-1)
	)
	for i := range tokens {
		t := &tokens[i]
		if !t.IsWord() {
			continue
		}
		if l.starts.get(hash)|l.starts.get(token.Join(hash, t.Hash)) != 0 && last >= 0 {
			hits = l.follow(hits, tokens, last, word)
		}
		hash, last = t.Hash, i
		word++
	}
	if last >= 0 {
		hits = l.follow(hits, tokens, last, word)
	}
	return hits
}

// follow appends the terms that start at tokens[first].
func (l *Lexicon) follow(hits []Hit, tokens []token.Token, first int, word int32) []Hit {
	key, last := tokens[first].Hash, first
	for {
		index := l.table.Get(key)
		if index < 0 {
			return hits
		}
		n := &l.nodes[index]
		for _, term := range n.terms {
			hits = append(hits, Hit{term.Group, term.ID, word, int32(first), int32(last)})
		}
		if !n.continues {
			return hits
		}
		for last++; last < len(tokens) && !tokens[last].IsWord(); {
			last++
		}
		if last == len(tokens) {
			return hits
		}
		key = token.Join(key, tokens[last].Hash)
	}
}
