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
	// starts has a bit for the hash of each first word. It fits the fastest
	// cache and spares most words the look-up, whose branch is unpredictable.
	starts [startBits / 64]uint64
	table  Table
	nodes  []node
}

const startBits = 1 << 17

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
				l.starts[startBit(key)/64] |= 1 << (startBit(key) % 64)
			} else {
				key = token.Join(key, token.Hash(word))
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

func startBit(hash uint64) uint64 { return (hash ^ hash>>32) % startBits }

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
	var words int32
	for i := range tokens {
		t := &tokens[i]
		if bit := startBit(t.Hash); l.starts[bit/64]&(1<<(bit%64)) != 0 && t.IsWord() {
			hits = l.follow(hits, tokens, i, words)
		}
		words += int32(t.Flags & token.Word)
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
