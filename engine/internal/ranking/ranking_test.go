package ranking

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestMeasuresOfATable(t *testing.T) {
	c := Counts{Hits: 6, Misses: 2, FalseAlarms: 4, Passes: 16}
	for name, pair := range map[string][2]float64{
		"precision":    {c.Precision(), 0.6},
		"recall":       {c.Recall(), 0.75},
		"false alarms": {c.FalseAlarmRate(), 0.2},
		"balanced":     {c.BalancedAccuracy(), 0.775},
		"F1":           {c.F(1), 2 * 0.6 * 0.75 / (0.6 + 0.75)},
		"F2":           {c.F(2), 5 * 0.6 * 0.75 / (4*0.6 + 0.75)},
		// The paper's row for marking every word.
		"F2 of all":  {math.Round(1000 * Counts{Hits: 47, FalseAlarms: 953}.F(2)), 198},
		"F2 of none": {Counts{Misses: 47, Passes: 953}.F(2), 0},
	} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-12) {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestRankingMatchesTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		var items []Item
		weights := []float64{0, 1, 2, 3}
		for range 60 {
			items = append(items, One(float64(random.IntN(8)), random.IntN(3) == 0, random.IntN(len(weights))))
		}
		var wins, pairs, bestF2 float64
		for _, a := range items {
			var c Counts
			for _, b := range items {
				pair := a.Positives * weights[a.Document] * b.Negatives * weights[b.Document]
				if pairs += pair; a.Score > b.Score {
					wins += pair
				} else if a.Score == b.Score {
					wins += pair / 2
				}
				c.Add(b.Score >= a.Score, b.Positives, b.Negatives)
			}
			bestF2 = max(bestF2, c.F(2))
		}
		r := New(items)
		if _, f2 := r.BestF2(); r.AUC(weights) != wins/pairs || f2 != bestF2 {
			t.Fatalf("AUC %v and F2 %v, want %v and %v", r.AUC(weights), f2, wins/pairs, bestF2)
		}
	}
}
