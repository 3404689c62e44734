package train

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
)

// minPairWeight moves the log odds of a sentence by under a hundredth.
const minPairWeight = 0.05

// fitPassage learns the passage model. Nearly all ordinary text is easy, so a
// first fit on a sample of it finds the passages worth a second.
func (t *trainer) fitPassage(ctx context.Context, m *model.Model, e *examples) error {
	freedom := e.freedom(&m.Vocabulary)
	weights, bias, err := t.regress(ctx, e.rows(func(row) bool { return false }), freedom)
	if err != nil {
		return err
	}
	hard := func(r row) bool { return r.logOdds(weights, bias) > knob("HARD", -5) }
	if weights, bias, err = t.regress(ctx, e.rows(hard), freedom); err != nil {
		return err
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
	return nil
}

// rows returns the passages of the corpora and the hard ones of ordinary text.
// A sample stands for the rest, where there are many.
func (e *examples) rows(hard func(row) bool) []row {
	const sampled = 10_000
	step := 1 + len(e.passages)/sampled
	var rows []row
	for i, p := range e.passages {
		r := row{p.ids, heavy.Scale(p.words), p.positive, p.weight}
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
	vectorFreedom := knob("VF", 2)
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
	x, err := minimise(ctx, own+len(active), knob("L2", 0.03), func(x, gradient []float64) (loss float64) {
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
func (e *examples) freedom(v *model.Vocabulary) []float64 {
	counts := e.documentCounts(func(passage) bool { return true })
	saliences := e.saliences()
	freedom := make([]float64, len(e.features))
	for id, f := range e.features {
		if counts[id] < 2 {
			continue
		}
		freedom[id] = 1 + knob("NB", 0)*max(saliences[id], 0)
		freedom[id] *= math.Pow((1+math.Log(float64(len(e.passages))/float64(counts[id])))/8, knob("IDF", 1))
		switch {
		case int(f.First) >= len(v.Lemmas):
			freedom[id] *= knob("CF", 1.5)
		case f.Second != heavy.Alone:
			freedom[id] *= knob("PF", 1)
		}
	}
	return freedom
}
