package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
)

// These were chosen by cross-validation on the built-in models' training text.
const (
	passagePenalty = 0.03
	// vectorFreedom and cueFreedom loosen the penalty on what many words share.
	vectorFreedom = 1.4
	cueFreedom    = 2
	// hardLogOdds is the score from which an ordinary passage is not easy.
	hardLogOdds = -5
	// minPairWeight moves the log odds of a sentence by under a hundredth.
	minPairWeight = 0.05
)

// fitPassage learns the passage model. Nearly all ordinary text is easy, so a
// first fit on a sample of it finds the passages worth a second. It returns
// those too, hardest first.
func (t *trainer) fitPassage(ctx context.Context, m *model.Model, e *examples) ([]passage, error) {
	freedom := e.freedom(&m.Vocabulary)
	weights, bias, err := t.regress(ctx, e.rows(func(row) bool { return false }), freedom)
	if err != nil {
		return nil, err
	}
	hardest := e.hardest(weights, bias)
	hard := func(r row) bool { return r.logOdds(weights, bias) > hardLogOdds }
	if weights, bias, err = t.regress(ctx, e.rows(hard), freedom); err != nil {
		return nil, err
	}

	m.Passage.Bias = round(bias)
	for id, f := range e.features {
		if f.Second != heavy.Alone {
			if math.Abs(weights[id]) < minPairWeight {
				continue
			}
			m.Passage.Pairs = append(m.Passage.Pairs, [2]int32{f.First, f.Second})
		}
		m.Passage.Weights = append(m.Passage.Weights, round(weights[id]))
	}
	return hardest, nil
}

// hardest returns the strongest passage of each ordinary document, from the
// strongest down.
func (e *examples) hardest(weights []float64, bias float64) []passage {
	var passages []passage
	strength := make(map[*document]float64)
	for _, p := range e.passages {
		if p.from.role != benignRole {
			continue
		}
		logOdds := p.row().logOdds(weights, bias)
		switch best, seen := strength[p.from]; {
		case !seen:
			strength[p.from], passages = logOdds, append(passages, p)
		case logOdds > best:
			strength[p.from], passages[len(passages)-1] = logOdds, p
		}
	}
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(strength[b.from], strength[a.from]) })
	return passages
}

func (p passage) row() row { return row{p.ids, heavy.Scale(p.words), p.positive, p.weight} }

// rows returns the passages of the corpora and the hard ones of ordinary text.
// A sample stands for the rest, where there are many.
func (e *examples) rows(hard func(row) bool) []row {
	const sampled = 10_000
	step := 1 + len(e.passages)/sampled
	var rows []row
	for i, p := range e.passages {
		r := p.row()
		if p.from.role == corpusRole || hard(r) {
			rows = append(rows, r)
		} else if i%step == 0 {
			r.weight *= float64(step)
			rows = append(rows, r)
		}
	}
	return rows
}

// regress fits a weight to each feature. A lemma's weight is a part of its own
// plus a part that follows from its vector, so what is learned of one word
// carries over to similar ones, and the vectors need not be shipped.
func (t *trainer) regress(ctx context.Context, rows []row, freedom []float64) (weights []float64, bias float64, err error) {
	// Only features that occur in the rows take part in the search.
	var active []int32
	occurs := make([]bool, len(freedom))
	for _, r := range rows {
		for _, id := range r.ids {
			occurs[id] = true
		}
	}
	for id := range occurs {
		if occurs[id] && (freedom[id] > 0 || id < len(t.vectors)) {
			active = append(active, int32(id))
		}
	}
	vector := func(id int32) []float64 {
		if int(id) < len(t.vectors) {
			return t.vectors[id]
		}
		return nil
	}

	// The parameters are the bias, a direction among the vectors, and the
	// features' own parts.
	own := 1 + t.dimensions
	shared := func(id int32, x []float64) float64 {
		if v := vector(id); v != nil {
			return vectorFreedom * floats.Dot(v, x[1:own])
		}
		return 0
	}
	weights, slopes := make([]float64, len(freedom)), make([]float64, len(freedom))
	setWeights := func(x []float64) {
		for i, id := range active {
			weights[id] = freedom[id]*x[own+i] + shared(id, x)
		}
	}
	x, err := minimise(ctx, own+len(active), passagePenalty, func(x, gradient []float64) (loss float64) {
		setWeights(x)
		clear(gradient[:own])
		loss, gradient[0] = logLoss(rows, weights, x[0], slopes)
		for i, id := range active {
			gradient[own+i] = freedom[id] * slopes[id]
			if v := vector(id); v != nil {
				floats.AddScaled(gradient[1:own], vectorFreedom*slopes[id], v)
			}
		}
		return loss
	})
	if err != nil {
		return nil, 0, err
	}
	for id := range t.vectors {
		weights[id] = shared(int32(id), x)
	}
	setWeights(x)
	return weights, x[0], nil
}

// freedom returns how far each feature's weight may stray for the same penalty.
// As in TF-IDF, the rarer ones may stray further.
func (e *examples) freedom(v *model.Vocabulary) []float64 {
	const usualRarity = 8
	counts := e.documentCounts(func(passage) bool { return true })
	freedom := make([]float64, len(e.features))
	for id, f := range e.features {
		if counts[id] < 2 {
			continue
		}
		freedom[id] = (1 + math.Log(float64(len(e.passages))/float64(counts[id]))) / usualRarity
		if int(f.First) >= len(v.Lemmas) {
			freedom[id] *= cueFreedom
		}
	}
	return freedom
}
