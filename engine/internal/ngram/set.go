package ngram

// A Set finds its grams in tagged text. It is safe for concurrent use.
type Set struct {
	nodes []node // a trie with its root at 0
}

type node struct {
	next   [classCount]int32 // 0 where no gram goes on
	length uint8             // of the longest gram that ends here or on the way here
}

// NewSet returns the set of the given grams, in any order. Values that are no
// gram match nothing.
func NewSet(grams []Gram) *Set {
	nodes := make([]node, 1, len(grams)+1)
	for _, g := range grams {
		if !g.valid() {
			continue
		}
		at := int32(0)
		for i := range g.length() {
			c := g.class(i)
			if nodes[at].next[c] == 0 {
				nodes[at].next[c] = int32(len(nodes))
				nodes = append(nodes, node{})
			}
			at = nodes[at].next[c]
		}
		nodes[at].length = uint8(g.length())
	}
	// Parents come before their children, so one pass hands lengths down.
	for _, parent := range nodes {
		for _, child := range parent.next {
			if child != 0 {
				nodes[child].length = max(nodes[child].length, parent.length)
			}
		}
	}
	return &Set{nodes}
}

// Cover sets longest[i] to the length of the longest gram of the set that covers
// classes[i], or to 0. longest must be at least as long as classes.
func (s *Set) Cover(classes []uint8, longest []uint8) {
	nodes := s.nodes
	clear(longest[:len(classes)])
	for start := range classes {
		at := &nodes[0]
		for _, c := range classes[start:] {
			if c >= classCount || at.next[c] == 0 {
				break
			}
			at = &nodes[at.next[c]]
		}
		covered := longest[start : start+int(at.length)]
		for i, n := range covered {
			covered[i] = max(n, at.length)
		}
	}
}
