package salience

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"filterd/engine/internal/lexicon"
)

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6*max(1, math.Abs(b)) }

func TestOf(t *testing.T) {
	for _, test := range []struct{ harmful, benign, want float64 }{
		{0.003, 0.001, 0.5}, {0.001, 0.009, -0.8}, {0.2, 0.2, 0}, {0.01, 0, 1}, {0, 0.01, -1}, {0, 0, 0},
	} {
		if got := Of(test.harmful, test.benign); !near(got, test.want) {
			t.Errorf("Of(%v, %v) = %v, want %v", test.harmful, test.benign, got, test.want)
		}
	}
}

func TestCurve(t *testing.T) {
	c := Curve{Half: 2, Slope: 3}
	for _, test := range []struct{ evidence, score float64 }{{0, 0}, {1, 1.0 / 9}, {2, 0.5}, {4, 8.0 / 9}} {
		if score, evidence := c.Score(test.evidence), c.Evidence(test.score); !near(score, test.score) || !near(evidence, test.evidence) {
			t.Errorf("%v: got the score %v and the evidence %v", test, score, evidence)
		}
	}
	// This is how certain_at: 1 sends every window on to the heavy stage.
	if got := c.Evidence(1); !math.IsInf(got, 1) {
		t.Errorf("a score of 1 needs the evidence %v", got)
	}
}

func TestThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		low, lowScore := 0.1+5*random.Float64(), 0.01+0.48*random.Float64()
		high, highScore := low*(1.1+5*random.Float64()), 0.51+0.48*random.Float64()
		c := Through(low, lowScore, high, highScore)
		if !near(c.Score(low), lowScore) || !near(c.Score(high), highScore) || !near(c.Evidence(lowScore), low) || !near(c.Evidence(highScore), high) {
			t.Fatalf("%+v misses (%v, %v) or (%v, %v)", c, low, lowScore, high, highScore)
		}
	}
}

func TestStrongestWindow(t *testing.T) {
	for _, test := range []struct {
		name       string
		hits       []lexicon.Hit
		fade, want float64
	}{
		{"first and last word", []lexicon.Hit{{ID: 0, Word: 50}, {ID: 1, Word: 149}}, 0, 3},
		{"one word too far", []lexicon.Hit{{ID: 0, Word: 50}, {ID: 1, Word: 150}}, 0, 2},
		{"repeats count once", []lexicon.Hit{{ID: 0, Word: 1}, {ID: 0, Word: 2}, {ID: 0, Word: 3}}, 0, 1},
		{"a repeat outlives the first", []lexicon.Hit{{ID: 0, Word: 0}, {ID: 0, Word: 60}, {ID: 1, Word: 120}}, 0, 3},
		{"neutral words take no room", []lexicon.Hit{{ID: 0, Word: 0}, {ID: Neutral, Word: 1}, {ID: 1, Word: 2}}, 0.5, 2.5},
		{"the earlier one fades", []lexicon.Hit{{ID: 0, Word: 0}, {ID: 1, Word: 2}}, 0.5, 2.25},
	} {
		var got float64
		new(Slider).Slide(test.hits, NewGauge([]float32{1, 2}, test.fade), func(_ []lexicon.Hit, evidence float64) { got = max(got, evidence) })
		if got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

// bruteForce weighs the window that ends at a word.
func bruteForce(hits []lexicon.Hit, weights []float32, fade float64, end int32) (window []lexicon.Hit, evidence float64) {
	left := make([]float64, len(weights))
	for _, hit := range hits {
		if end-Window < hit.Word && hit.Word <= end {
			window = append(window, hit)
			left[hit.ID] = float64(weights[hit.ID]) * math.Pow(1-fade, float64(end-hit.Word))
		}
	}
	for _, weight := range left {
		evidence += weight
	}
	return window, evidence
}

func TestSlideAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	// One slider serves every text and model, as in the engine.
	var slider Slider
	for round := range 200 {
		weights := make([]float32, 1+random.IntN(12))
		for i := range weights {
			weights[i] = 10 * random.Float32()
		}
		hits := make([]lexicon.Hit, random.IntN(40))
		word, gap := int32(0), 2+random.Int32N(120)
		for i := range hits {
			word += random.Int32N(gap)
			hits[i] = lexicon.Hit{ID: random.Int32N(int32(len(weights))), Word: word}
		}
		fade := 0.02 * float64(round%3)
		var visits int
		var got, want float64
		slider.Slide(hits, NewGauge(weights, fade), func(window []lexicon.Hit, evidence float64) {
			wantWindow, wantEvidence := bruteForce(hits[:visits+1], weights, fade, hits[visits].Word)
			if !slices.Equal(window, wantWindow) || !near(evidence, wantEvidence) {
				t.Fatalf("round %d: got %v in %v, want %v in %v", round, evidence, window, wantEvidence, wantWindow)
			}
			visits, got = visits+1, max(got, evidence)
		})
		for end := range word + Window {
			_, evidence := bruteForce(hits, weights, fade, end)
			want = max(want, evidence)
		}
		if visits != len(hits) || !near(got, want) {
			t.Fatalf("round %d: %d visits found %v; want %d and %v", round, visits, got, len(hits), want)
		}
	}
}
