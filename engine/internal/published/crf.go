package published

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"filterd/engine/internal/crf"
	"filterd/engine/internal/ranking"
	"filterd/engine/internal/token"
)

// chain is one of the CRFs. They differ only in their features.
type chain struct {
	name  string
	ids   map[uint64]int32
	grams grams
	model *crf.Model
}

// The kinds of feature.
const (
	biasFeature = iota + 1
	wordFeature
	classFeature
	loadedFeature
	tagFeature
	shapeFeature
	endingFeature
)

// iterations is enough for the weights to settle. With 80, the optimiser's luck
// moved F2 by more than the features that are being compared do.
const iterations = 200

// sequences returns one for each paragraph. Only while learning are new
// features taken in.
func (c *chain) sequences(t *Text, g grams, learning bool) []crf.Sequence {
	var s crf.Sequence
	add := func(kind, offset int, value uint64) {
		key := token.Join(token.Join(uint64(kind), uint64(offset)), value)
		id, known := c.ids[key]
		if !known && learning {
			id, known = int32(len(c.ids)), true
			c.ids[key] = id
		}
		if known {
			s.Features = append(s.Features, id)
		}
	}
	var covers [][]uint8
	if g.sensitive != nil {
		covers = [][]uint8{cover(g.other, t), cover(g.sensitive, t)}
	}
	var sequences []crf.Sequence
	for first, end := range t.stretches(token.Paragraph) {
		s = crf.Sequence{Labels: t.labels[first:end]}
		for i := first; i < end; i++ {
			add(biasFeature, 0, 0)
			add(wordFeature, 0, t.tokens[i].Hash)
			if c.name != "crf" {
				add(classFeature, 0, uint64(t.classes[i]))
			}
			for side, covered := range covers {
				if covered[i] > 0 {
					add(loadedFeature, 0, uint64(side))
				}
			}
			if c.name == "crf+context" {
				addContext(add, t, i, first, end)
			}
			s.Ends = append(s.Ends, int32(len(s.Features)))
		}
		sequences = append(sequences, s)
	}
	return sequences
}

// addContext adds the usual features of a named-entity tagger. They are not the
// paper's: with them the CRF can be checked against other implementations.
func addContext(add func(kind, offset int, value uint64), t *Text, i, first, end int) {
	word := token.Fold(t.spelling(i))
	add(endingFeature, 0, token.Hash(word[max(0, len(word)-3):]))
	for j := max(first, i-2); j < min(end, i+3); j++ {
		if j != i {
			add(wordFeature, j-i, t.tokens[j].Hash)
		}
		add(tagFeature, j-i, uint64(t.tags[j]))
		add(shapeFeature, j-i, token.Hash(shape(t.spelling(j))))
	}
}

// shape writes "Smith" as Aa and "71/01" as 00/00.
func shape(word string) string {
	last := rune(-1)
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			last = '0'
			return last
		case unicode.IsUpper(r):
			r = 'A'
		case unicode.IsLetter(r):
			r = 'a'
		}
		if r == last {
			return -1
		}
		last = r
		return r
	}, word)
}

func fitChain(ctx context.Context, name string, texts []*Text, o Options, penalty float64) (*chain, error) {
	c := &chain{name: name, ids: make(map[uint64]int32)}
	loaded := func(texts []*Text) grams {
		if name != "crf+pos+tag" {
			return grams{}
		}
		return selectGrams(texts, o)
	}
	// A text's flags come from n-grams chosen without it. Otherwise they would
	// give its labels away, and the CRF would learn nothing else.
	var sequences []crf.Sequence
	for fold := range innerFolds {
		learn, try := split(texts, fold)
		g := loaded(learn)
		for _, t := range try {
			sequences = append(sequences, c.sequences(t, g, true)...)
		}
	}
	c.grams = loaded(texts)
	var err error
	c.model, err = crf.Train(ctx, sequences, crf.Options{Labels: 2, Features: len(c.ids), L2: penalty, Iterations: iterations, Rescale: true})
	return c, err
}

// mark returns each token's marginal, and the likeliest labelling.
func (c *chain) mark(t *Text) (scores []float64, marked []bool) {
	var lattice crf.Lattice
	for _, s := range c.sequences(t, c.grams, false) {
		for pair := range slices.Chunk(lattice.Marginals(c.model, s), 2) {
			scores = append(scores, pair[1])
		}
		for _, label := range lattice.Viterbi(c.model, s) {
			marked = append(marked, label == 1)
		}
	}
	return scores, marked
}

func trainCRF(ctx context.Context, name string, texts []*Text, o Options) (Method, error) {
	penalty, threshold := 1.0, 0.0
	if o.BestF2 {
		var err error
		if penalty, threshold, err = chooseForF2(ctx, name, texts, o); err != nil {
			return Method{}, err
		}
	}
	c, err := fitChain(ctx, name, texts, o, penalty)
	return byWord(func(t *Text) ([]float64, []bool) {
		scores, marked := c.mark(t)
		if o.BestF2 {
			for i, score := range scores {
				marked[i] = score >= threshold
			}
		}
		return scores, marked
	}), err
}

func chooseForF2(ctx context.Context, name string, texts []*Text, o Options) (penalty, threshold float64, err error) {
	best := -1.0
	for _, candidate := range []float64{0.1, 1, 10} {
		var tried []ranking.Item
		for fold := range innerFolds {
			learn, try := split(texts, fold)
			c, err := fitChain(ctx, name, learn, o, candidate)
			if err != nil {
				return 0, 0, err
			}
			for _, t := range try {
				scores, _ := c.mark(t)
				for _, i := range t.words {
					tried = append(tried, ranking.One(scores[i], t.labels[i] == 1, 0))
				}
			}
		}
		if point, f2 := ranking.New(tried).BestF2(); f2 > best {
			best, penalty, threshold = f2, candidate, point
		}
	}
	return penalty, threshold, nil
}
