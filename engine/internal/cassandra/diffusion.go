package cassandra

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Diffusion is the method's test of whether a list of markers is informative:
// whether they come in bursts, as words that carry a topic do.
type Diffusion struct {
	Words, Markers int
	// D is the slope in S(t) = A + D ln t, for t from Shortest to Longest.
	D                 float64
	Shortest, Longest int
	// ChanceLow and ChanceHigh bound D over 19 shuffles of the words, so markers
	// placed at random exceed them once in 20 times. Both are near one half.
	ChanceLow, ChanceHigh float64
	// Mu and T fit the gaps between markers to (Mu-1) T^(Mu-1) / (t+T)^Mu. Mu is
	// infinite if the gaps have no heavy tail.
	Mu, T float64
}

// Predicted is the D that independent gaps would give in the limit of long runs.
// It is NaN for a Mu of 2 or less, where gaps have no mean.
func (d Diffusion) Predicted() float64 {
	if d.Mu <= 2 {
		return math.NaN()
	}
	return 1 / (min(d.Mu, 3) - 1)
}

// Diffuse runs the test on a corpus, given whether each word is a marker.
func Diffuse(marks []bool) (Diffusion, error) {
	var gaps []float64
	d, last := Diffusion{Words: len(marks)}, -1
	for i, mark := range marks {
		if mark {
			if last >= 0 {
				// The law is continuous, and a gap of n words stands for n-1 to n.
				gaps = append(gaps, float64(i-last)-0.5)
			}
			d.Markers, last = d.Markers+1, i
		}
	}
	// Chance follows ln(t)/2 only once a run holds a few markers, and an entropy
	// needs many runs that do not overlap. A decade must fit between the two.
	const fewest, runs, decade = 2, 25, 10
	if d.Markers < fewest*runs*decade {
		return d, fmt.Errorf("the text holds %d markers, and the test needs %d; give more text", d.Markers, fewest*runs*decade)
	}
	d.Shortest = fewest * d.Words / d.Markers
	d.Longest = d.Shortest * decade
	d.D = slope(marks, d.Shortest, d.Longest)
	d.Mu, d.T = fitGaps(gaps)

	shuffled, random := slices.Clone(marks), rand.New(rand.NewPCG(1, 1))
	d.ChanceLow, d.ChanceHigh = math.Inf(1), math.Inf(-1)
	for range 19 {
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		chance := slope(shuffled, d.Shortest, d.Longest)
		d.ChanceLow, d.ChanceHigh = min(d.ChanceLow, chance), max(d.ChanceHigh, chance)
	}
	return d, nil
}

func slope(marks []bool, shortest, longest int) float64 {
	before := make([]int32, len(marks)+1)
	for i, mark := range marks {
		if before[i+1] = before[i]; mark {
			before[i+1]++
		}
	}
	var logs, entropies []float64
	for t := shortest; t <= longest; t += max(1, t/3) {
		shares := make([]float64, t+1)
		share := 1 / float64(len(before)-t)
		for i := t; i < len(before); i++ {
			shares[before[i]-before[i-t]] += share
		}
		logs, entropies = append(logs, math.Log(float64(t))), append(entropies, stat.Entropy(shares))
	}
	_, d := stat.LinearRegression(logs, entropies, nil, false)
	return d
}

// fitGaps maximises the likelihood. Given T the best Mu has a closed form, so
// only T is searched. If the largest T wins, the gaps are exponential.
func fitGaps(gaps []float64) (mu, scale float64) {
	const ratio = 1.02
	n, largest, best := float64(len(gaps)), 1000*stat.Mean(gaps, nil), math.Inf(-1)
	for t := 0.1; t < largest; t *= ratio {
		sum := 0.0
		for _, gap := range gaps {
			sum += math.Log1p(gap / t)
		}
		if likelihood := n*math.Log(n/sum/t) - sum; likelihood > best {
			best, mu, scale = likelihood, 1+n/sum, t
		}
	}
	if scale*ratio >= largest {
		return math.Inf(1), math.Inf(1)
	}
	return mu, scale
}
