// Package modeltest builds a tiny model by hand, so that tests know its scores.
package modeltest

import (
	"filterd/engine/internal/crf"
	"filterd/engine/internal/model"
	"filterd/engine/internal/salience"
)

// Birds returns a model whose markers are four birds. One of them in a window
// is cleared, two or three are escalated, and all four are certain. The heavy
// stage is unsure of a short sentence with "roost", and flags one with "nest".
// Its CRF takes in a sentence with a bird, and no other.
func Birds() *model.Model {
	m := &model.Model{
		Category:   "birds",
		Thresholds: model.Thresholds{EscalateAt: 0.2, CertainAt: 0.95, UnsureAt: 0.5, FlagAt: 0.9},
		Curve:      salience.Through(1.5, 0.2, 3.5, 0.95),
		Vocabulary: model.Vocabulary{
			Lemmas:  []string{"heron herons", "plover plovers", "curlew curlews", "egret egrets", "nest nests", "roost roosts", "dull"},
			Salient: []int32{0, 1, 2, 3},
			Neutral: []string{"chick", "chicks"},
		},
		Passage: model.Passage{Padding: 20, Bias: -3, Weights: []float32{0, 0, 0, 0, 40, 21, -40}},
		Join:    model.Join{From: -3, Passage: 1},
		Place:   model.Place{Inside: 1},
	}
	for _, bird := range []string{"heron", "plover", "curlew", "egret"} {
		m.Markers = append(m.Markers, model.Marker{Name: bird, Forms: []string{bird, bird + "s"}, Salience: 1, Weight: 1})
	}
	layout := model.NewLayout(0, 0)
	emission := make([]float32, 2*layout.Size)
	for markers := range int32(model.MaxMarkers + 1) {
		emission[2*(layout.Markers+markers)+min(markers, 1)] = 5
	}
	m.Chain.CRF = crf.Model{Labels: 2, Emission: emission, Transition: make([]float32, 4), Start: make([]float32, 2), End: make([]float32, 2)}
	return m
}
