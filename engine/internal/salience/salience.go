// Package salience is the light stage: it weighs the markers in each window of
// 100 words.
package salience

import (
	"math"

	"filterd/engine/internal/lexicon"
)

// Window is the number of words in a window.
const Window = 100

// Of returns the salience of a lemma, from its relative frequencies in harmful
// and in benign text: 1 if it occurs only in the first, -1 only in the second,
// and 0 if in neither.
func Of(harmful, benign float64) float64 {
	if harmful+benign == 0 {
		return 0
	}
	return (harmful - benign) / (harmful + benign)
}

// Curve maps evidence, the summed weights of a window's markers, to a score
// from 0 to 1. It is logistic in the logarithm of the evidence.
type Curve struct {
	// Half is the evidence that scores one half, and Slope is above zero.
	Half  float64 `json:"half"`
	Slope float64 `json:"slope"`
}

// Through returns the curve that gives two amounts of evidence these scores.
func Through(evidence1, score1, evidence2, score2 float64) Curve {
	slope := math.Log(odds(score2)/odds(score1)) / math.Log(evidence2/evidence1)
	return Curve{Half: evidence1 / math.Pow(odds(score1), 1/slope), Slope: slope}
}

func odds(p float64) float64 { return p / (1 - p) }

// Score returns the light score of a window.
func (c Curve) Score(evidence float64) float64 {
	return 1 / (1 + math.Pow(c.Half/evidence, c.Slope))
}

// Evidence is the inverse of Score. It is infinite for a score of 1.
func (c Curve) Evidence(score float64) float64 {
	return c.Half * math.Pow(odds(score), 1/c.Slope)
}

// Slider moves a window along marker hits. The zero value is ready, and keeps
// its memory from one text to the next.
type Slider struct {
	counts []int32
}

// Slide calls visit for the window that ends at each hit, with the hits inside
// it and their evidence. No other window holds more than one of these does.
// Each marker counts once, so that one word repeated is not a case by itself.
// A hit's ID indexes weights.
func (s *Slider) Slide(hits []lexicon.Hit, weights []float32, visit func(window []lexicon.Hit, evidence float64)) {
	if len(s.counts) < len(weights) {
		s.counts = make([]int32, len(weights))
	}
	// Whole numbers leave no rounding error behind when a marker drops out.
	const unit = 1 << 30
	var sum int64
	first := 0
	for last, hit := range hits {
		if s.counts[hit.ID]++; s.counts[hit.ID] == 1 {
			sum += int64(weights[hit.ID] * unit)
		}
		for ; hits[first].Word <= hit.Word-Window; first++ {
			id := hits[first].ID
			if s.counts[id]--; s.counts[id] == 0 {
				sum -= int64(weights[id] * unit)
			}
		}
		visit(hits[first:last+1], float64(sum)/unit)
	}
	for _, hit := range hits[first:] {
		s.counts[hit.ID] = 0
	}
}
