package eval

import "slices"

// AUC is by word where words were judged. It spares tests the resampling.
func AUC(outcomes []Outcome) float64 {
	scores := documentScores(outcomes)
	if words := wordScores(outcomes); words != nil {
		scores = *words
	}
	return scores.ranked.AUC(slices.Repeat([]float64{1}, len(outcomes)))
}
