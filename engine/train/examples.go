package train

import (
	"slices"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
	"filterd/engine/internal/salience"
)

// examples are passages cut from the documents, for the markers and the
// passage model to learn from.
type examples struct {
	reader *heavy.Reader
	// features is indexed by the ids in each passage. Symbols come first, so
	// that a symbol is its own id.
	features []heavy.Feature
	ids      map[heavy.Feature]int32
	passages []passage
}

type passage struct {
	from *document
	// ids holds each feature once.
	ids      []int32
	words    int
	positive bool
	weight   float64
}

func newExamples(v *model.Vocabulary, documents []*document) *examples {
	e := &examples{reader: heavy.NewReader(v), ids: make(map[heavy.Feature]int32)}
	for symbol := range int32(v.Symbols()) {
		e.features = append(e.features, heavy.Feature{First: symbol, Second: heavy.Alone})
	}
	var g heavy.Reading
	// Pairs are learned from the corpora only. Ordinary text then counts against
	// them, but its millions of other pairs would only swell the model.
	for _, role := range []string{corpusRole, benignRole} {
		for _, d := range documents {
			if d.role == role {
				e.reader.Read(&g, &d.text, 0, len(d.text.Tokens))
				e.cut(d, &g)
			}
		}
	}
	return e
}

// cut adds a document's passages.
func (e *examples) cut(d *document, g *heavy.Reading) {
	sentences := g.Sentences
	inside := func(s heavy.Sentence) bool { return d.inside(s.Start, s.Stop) }
	outside := func(s heavy.Sentence) bool { return !inside(s) }
	// fit returns the end of the longest run from first that fits in so many
	// words and holds only such sentences.
	fit := func(first, words int, such func(heavy.Sentence) bool) int {
		end := first + 1
		for end < len(sentences) && such(sentences[end]) && sentences[end].End-sentences[first].First <= words {
			end++
		}
		return end
	}

	weight := 1.0
	if d.role == benignRole {
		weight = knob("BW", 0.3)
	}
	for first, end := 0, 0; first < len(sentences); first = end {
		if outside(sentences[first]) {
			end = fit(first, salience.Window, outside)
			if !d.positive {
				e.add(d, g, first, end, false, weight)
			} else if knob("PN", 0.3) > 0 {
				e.add(d, g, first, end, false, knob("PN", 0.3))
			}
			// Scanning tries short runs too, and a benign one must not stand out
			// for the want of its neighbours.
			if !d.positive && d.role == corpusRole && end-first > 1 && knob("SW", 1) > 0 {
				for i := first; i < end; i++ {
					e.add(d, g, i, i+1, false, knob("SW", 1)/float64(end-first))
				}
			}
			if d.role == benignRole && end-first > 1 && knob("OW", 0.3) > 0 {
				for i, j := first, 0; i < end; i = j {
					j = min(end, fit(i, 25, outside))
					e.add(d, g, i, j, false, knob("OW", 0.3))
				}
			}
			continue
		}
		end = fit(first, salience.Window, inside)
		// What follows the first window of a span seldom shows why it belongs.
		if first > 0 && inside(sentences[first-1]) && len(d.spans) > 0 {
			continue
		}
		e.add(d, g, first, end, true, knob("PW", 1))
		// The sentences around a span often give it away too.
		from := first
		if from > 0 && sentences[end-1].End-sentences[from-1].First <= salience.Window {
			from--
		}
		if to := fit(from, salience.Window, func(heavy.Sentence) bool { return true }); len(d.spans) > 0 && to-from > end-first {
			e.add(d, g, from, to, true, knob("CW", 1))
		}
	}
}

func (e *examples) add(d *document, g *heavy.Reading, first, end int, positive bool, weight float64) {
	var features []heavy.Feature
	for _, s := range g.Sentences[first:end] {
		features = e.reader.Features(features, g, s)
	}
	ids := make([]int32, 0, len(features))
	for _, f := range features {
		id, known := f.First, true
		if f.Second != heavy.Alone {
			id, known = e.ids[f]
		}
		if !known && d.role == corpusRole {
			id, known = int32(len(e.features)), true
			e.features, e.ids[f] = append(e.features, f), id
		}
		if known {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	words := g.Sentences[end-1].End - g.Sentences[first].First
	e.passages = append(e.passages, passage{d, slices.Clone(slices.Compact(ids)), words, positive, weight})
}

// documentCounts returns for each feature how many documents hold it in a
// passage that meets the test.
func (e *examples) documentCounts(test func(passage) bool) []int {
	counts, last := make([]int, len(e.features)), make([]*document, len(e.features))
	for _, p := range e.passages {
		if !test(p) {
			continue
		}
		for _, id := range p.ids {
			if last[id] != p.from {
				last[id] = p.from
				counts[id]++
			}
		}
	}
	return counts
}

// frequencies returns how often each feature occurs per word of the passages
// that meet the test.
func (e *examples) frequencies(test func(passage) bool) []float64 {
	frequencies, words := make([]float64, len(e.features)), 0.0
	for _, p := range e.passages {
		if test(p) {
			words += p.weight * float64(p.words)
			for _, id := range p.ids {
				frequencies[id] += p.weight
			}
		}
	}
	for id := range frequencies {
		frequencies[id] /= max(words, 1)
	}
	return frequencies
}

func isPositive(p passage) bool { return p.positive }
