package eval

import (
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Figure is a measurement and its 95% interval. All three are NaN where the
// examples leave it undefined, as they do recall when none is positive.
type Figure struct {
	Value, Low, High float64
	// samples holds the value, and then that of each resampling.
	samples []float64
}

// Defined reports whether the figure has a value.
func (f Figure) Defined() bool { return !math.IsNaN(f.Value) }

// MarshalJSON writes an undefined figure as null.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Defined() {
		return []byte("null"), nil
	}
	round := func(x float64) float64 { return math.Round(x*1e6) / 1e6 }
	return json.Marshal(struct {
		Value float64 `json:"value"`
		Low   float64 `json:"low"`
		High  float64 `json:"high"`
	}{round(f.Value), round(f.Low), round(f.High)})
}

// Minus returns the difference from a figure measured on the same examples in
// the same order. Both were resampled alike, so the luck that they share cancels.
func (f Figure) Minus(other Figure) Figure {
	var difference Figure
	for i, sample := range f.samples {
		difference.add(sample - other.samples[i])
	}
	difference.settle()
	return difference
}

func (f *Figure) add(sample float64) { f.samples = append(f.samples, sample) }

func (f *Figure) settle() {
	f.Value, f.Low, f.High = f.samples[0], f.samples[0], f.samples[0]
	defined := slices.DeleteFunc(slices.Clone(f.samples[1:]), math.IsNaN)
	if f.Defined() && len(defined) > 0 {
		slices.Sort(defined)
		f.Low, f.High = stat.Quantile(0.025, stat.Empirical, defined, nil), stat.Quantile(0.975, stat.Empirical, defined, nil)
	}
}

// bound mends the interval of a share of so many documents that is none or all
// of them. Resampling would claim certainty, so it takes the exact binomial limit.
func (f *Figure) bound(documents int) {
	switch limit := math.Pow(0.025, 1/float64(documents)); f.Value {
	case 0:
		f.High = 1 - limit
	case 1:
		f.Low = limit
	}
}
