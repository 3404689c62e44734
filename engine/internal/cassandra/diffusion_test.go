package cassandra

import (
	"math"
	"math/rand/v2"
	"testing"
)

// spaced lays out so many markers with the given gaps.
func spaced(markers int, gap func() float64) (marks []bool) {
	for range markers {
		marks = append(append(marks, make([]bool, int(gap()))...), true)
	}
	return marks
}

func TestRandomMarkersDiffuseNormally(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	d, err := Diffuse(spaced(4000, func() float64 { return 15 * random.ExpFloat64() }))
	if err != nil || !near(d.D, 0.5, 0.04) || d.D > d.ChanceHigh || !near(d.ChanceLow, 0.5, 0.08) || !near(d.ChanceHigh, 0.5, 0.08) || d.Predicted() != 0.5 {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestHeavyTailedGapsDiffuseFaster(t *testing.T) {
	const mu, scale = 2.4, 20
	random := rand.New(rand.NewPCG(2, 2))
	d, err := Diffuse(spaced(4000, func() float64 { return scale * (math.Pow(random.Float64(), -1/(mu-1)) - 1) }))
	if err != nil || !near(d.Mu, mu, 0.2) || !near(d.T, scale, 5) || !near(d.Predicted(), 1/(mu-1), 0.1) || d.D < d.ChanceHigh+0.1 {
		t.Errorf("got %+v, predicting %v, %v", d, d.Predicted(), err)
	}
}

func TestTooFewMarkersAreRefused(t *testing.T) {
	for _, marks := range [][]bool{nil, spaced(499, func() float64 { return 5 })} {
		if d, err := Diffuse(marks); err == nil {
			t.Errorf("got %+v", d)
		}
	}
}
