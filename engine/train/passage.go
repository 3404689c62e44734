package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
)

// These were chosen by cross-validation on the built-in models' training text.
const (
	// hardLogOdds is the score from which an ordinary passage is not easy.
	hardLogOdds = -5
	// minPairWeight moves the log odds of a sentence by under a hundredth.
	minPairWeight = 0.05
	// corpusWeight is below 1 because the corpora are learned from as bags too.
	corpusWeight = 0.5
	// shortest and padding are in words.
	shortest, padding = 20, 8
)

// fitPassage learns the passage model.
// Nearly all ordinary text is easy, so a first fit on a sample of it finds the
// passages worth a second. It returns those too, hardest first.
func fitPassage(ctx context.Context, m *model.Model, e *examples, sharing *sharing) ([]passage, error) {
	weights, bias, err := sharing.regress(ctx, e.rows(func(row) bool { return false }), nil)
	if err != nil {
		return nil, err
	}
	hardest := e.hardest(weights, bias)
	hard := func(r row) bool { return r.logOdds(weights, bias) > hardLogOdds }
	if weights, bias, err = sharing.regress(ctx, append(e.rows(hard), e.bags...), nil); err != nil {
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
		logOdds := e.row(p).logOdds(weights, bias)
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

func (e *examples) row(p passage) row {
	return row{p.ids, e.model.Scale(p.words), p.positive, p.weight, false}
}

// rows returns the passages of the corpora and the hard ones of ordinary text.
// A sample stands for the rest, where there are many.
func (e *examples) rows(hard func(row) bool) []row {
	const sampled = 10_000
	step := 1 + len(e.passages)/sampled
	var rows []row
	for i, p := range e.passages {
		r := e.row(p)
		if p.from.role == corpusRole {
			r.weight *= corpusWeight
		}
		if p.from.role == corpusRole || hard(r) {
			rows = append(rows, r)
		} else if i%step == 0 {
			r.weight *= float64(step)
			rows = append(rows, r)
		}
	}
	return rows
}
