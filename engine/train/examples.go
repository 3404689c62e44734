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
	model  *model.Passage
	// features is indexed by the ids in each passage. Symbols come first, so
	// that a symbol is its own id.
	features []heavy.Feature
	ids      map[heavy.Feature]int32
	passages []passage
	bags     []row
}

type passage struct {
	from *document
	// sentence is the first of its sentences in the document.
	sentence int
	// ids holds each feature once.
	ids      []int32
	words    int
	positive bool
	weight   float64
}

func newExamples(m *model.Model, documents []*document) *examples {
	v := &m.Vocabulary
	e := &examples{reader: heavy.NewReader(v), model: &m.Passage, ids: make(map[heavy.Feature]int32)}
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
				if role == corpusRole {
					e.addBags(d, &g)
				}
			}
		}
	}
	return e
}

// lesserWeight is that of ordinary text, which is plentiful, and of the
// unmarked rest of a positive document, whose label is less sure.
const lesserWeight = 0.6

// cut adds a document's passages.
func (e *examples) cut(d *document, g *heavy.Reading) {
	inside := func(s heavy.Sentence) bool { return d.Covers(s.Start, s.Stop) }
	for first, end := 0, 0; first < len(g.Sentences); first = end {
		positive := inside(g.Sentences[first])
		end = fit(g, first, salience.Window, func(s heavy.Sentence) bool { return inside(s) == positive })
		switch {
		case !positive:
			e.addNegative(d, g, first, end)
		case len(d.Spans) == 0:
			e.add(d, g, first, end, true, 1)
		case first == 0 || !inside(g.Sentences[first-1]):
			// What follows the first window of a span seldom shows why it belongs.
			e.addSpan(d, g, first, end)
		}
	}
}

// fit returns the end of the longest run from first that fits in so many words
// and holds only such sentences.
func fit(g *heavy.Reading, first, words int, such func(heavy.Sentence) bool) int {
	end := first + 1
	for end < len(g.Sentences) && such(g.Sentences[end]) && g.Sentences[end].End-g.Sentences[first].First <= words {
		end++
	}
	return end
}

func anySentence(heavy.Sentence) bool { return true }

// addSpan adds a span, and again with the sentences around it, which often give
// it away too.
func (e *examples) addSpan(d *document, g *heavy.Reading, first, end int) {
	e.add(d, g, first, end, true, 1)
	from := first
	if from > 0 && g.Sentences[end-1].End-g.Sentences[from-1].First <= salience.Window {
		from--
	}
	if to := fit(g, from, salience.Window, anySentence); to-from > end-first {
		e.add(d, g, from, to, true, 1)
	}
}

// addNegative adds a benign window, and its pieces: scanning tries short runs
// too, and one must not stand out for the want of its neighbours.
func (e *examples) addNegative(d *document, g *heavy.Reading, first, end int) {
	weight, pieceWeight, pieceWords := 1.0, 1/float64(end-first), 0
	if d.Positive || d.role == benignRole {
		weight, pieceWeight, pieceWords = lesserWeight, lesserWeight, salience.Window/4
	}
	e.add(d, g, first, end, false, weight)
	if d.Positive || end-first == 1 {
		return
	}
	for i, j := first, 0; i < end; i = j {
		j = min(end, fit(g, i, pieceWords, anySentence))
		e.add(d, g, i, j, false, pieceWeight)
	}
}

func (e *examples) add(d *document, g *heavy.Reading, first, end int, positive bool, weight float64) {
	words := g.Sentences[end-1].End - g.Sentences[first].First
	e.passages = append(e.passages, passage{d, first, e.idsOf(d, g, first, end), words, positive, weight})
}

// idsOf returns the id of each feature in some sentences.
func (e *examples) idsOf(d *document, g *heavy.Reading, first, end int) []int32 {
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
	return slices.Clone(slices.Compact(ids))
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
