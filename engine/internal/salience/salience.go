// Package salience is the light stage: it weighs the markers in each window of
// 100 words.
package salience

import (
	"math"
	"slices"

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

// Gauge holds the weights of a list of markers.
type Gauge struct {
	weights []float32
	// left is the share of its weight that a marker keeps so many words later.
	left [Window]float64
}

// NewGauge returns a gauge for markers that lose a share of their weight, fade,
// with each word. Markers that stand together then count for more than as many
// strewn over a window.
func NewGauge(weights []float32, fade float64) *Gauge {
	g := &Gauge{weights: weights}
	for words := range g.left {
		g.left[words] = math.Pow(1-fade, float64(words))
	}
	return g
}

// Slider moves a window along marker hits. The zero value is ready, and keeps
// its memory from one text to the next.
type Slider struct {
	// latest is, for each marker in the window, one more than the index of its last hit.
	latest []int32
}

// Neutral is the ID of a hit on a word that must not set markers apart.
const Neutral = -1

// closeUp takes out the neutral hits, and counts the words without them.
func closeUp(hits []lexicon.Hit) []lexicon.Hit {
	kept := slices.IndexFunc(hits, func(hit lexicon.Hit) bool { return hit.ID == Neutral })
	if kept < 0 {
		return hits
	}
	var word int32
	for i := kept; i < len(hits); i++ {
		// A neutral word with more than one hit must not turn the count back.
		word = max(word, hits[i].Word-int32(i-kept))
		hits[kept] = hits[i]
		hits[kept].Word = word
		// Neutral is the only ID below zero. A branch here would be mispredicted.
		kept += int(1 + hits[i].ID>>31)
	}
	return hits[:kept]
}

// Slide calls visit for the window that ends at each hit, with the hits inside
// it and their evidence. No other window holds more than one of these does.
// Each marker counts once, so that one word repeated is not a case by itself.
// A hit's ID indexes the gauge's weights, or is Neutral. Such hits are dropped,
// in place.
func (s *Slider) Slide(hits []lexicon.Hit, g *Gauge, visit func(window []lexicon.Hit, evidence float64)) {
	if len(s.latest) < len(g.weights) {
		s.latest = make([]int32, len(g.weights))
	}
	hits = closeUp(hits)
	var sum float64
	first := 0
	for last, hit := range hits {
		for ; hits[first].Word <= hit.Word-Window; first++ {
			if old := hits[first]; int(s.latest[old.ID]) == first+1 {
				sum -= g.faded(old, hits[last-1])
				s.latest[old.ID] = 0
			}
		}
		if first == last {
			sum = 0
		} else {
			sum *= g.left[hit.Word-hits[last-1].Word]
		}
		if earlier := s.latest[hit.ID]; earlier > 0 {
			sum -= g.faded(hits[earlier-1], hit)
		}
		s.latest[hit.ID] = int32(last + 1)
		sum += float64(g.weights[hit.ID])
		// Rounding hides the trace that markers leave when they drop out.
		visit(hits[first:last+1], math.RoundToEven(sum*unit)/unit)
	}
	for _, hit := range hits[first:] {
		s.latest[hit.ID] = 0
	}
}

const unit = 1 << 20

// faded returns what is left of a hit's weight at a later hit of its window.
func (g *Gauge) faded(hit, at lexicon.Hit) float64 {
	return float64(g.weights[hit.ID]) * g.left[at.Word-hit.Word]
}
