package train

import (
	"slices"

	"filterd/engine/internal/heavy"
)

// addBags adds a document as scanning sees it: a choice of runs, of which the
// strongest counts. A span is one bag, of the runs that touch it, so training
// may find what gives it away in a sentence next to it. A document with no span
// is one bag of all its runs.
func (e *examples) addBags(d *document, g *heavy.Reading) {
	add := func(from, to int) {
		joined := false
		for first := range to {
			for end, last := max(first, from)+1, g.RunEnd(e.model, first); end <= last; end++ {
				words := g.Sentences[end-1].End - g.Sentences[first].First
				e.bags = append(e.bags, row{e.idsOf(d, g, first, end), e.model.Scale(words), d.Positive, 1, joined})
				joined = true
			}
		}
	}
	inside := func(s heavy.Sentence) bool { return d.Covers(s.Start, s.Stop) == d.Positive }
	for from := 0; from < len(g.Sentences); from++ {
		length := slices.IndexFunc(g.Sentences[from:], func(s heavy.Sentence) bool { return !inside(s) })
		if length < 0 {
			length = len(g.Sentences) - from
		}
		if length > 0 {
			add(from, from+length)
			from += length
		}
	}
}
