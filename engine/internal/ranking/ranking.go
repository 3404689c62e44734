// Package ranking measures how well scores put positives above negatives.
package ranking

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Item is a document, or those of a document's words that share a score.
type Item struct {
	Score                float64
	Positives, Negatives float64
	Document             int
}

// One returns the item for one document or word.
func One(score float64, positive bool, document int) Item {
	if positive {
		return Item{score, 1, 0, document}
	}
	return Item{score, 0, 1, document}
}

// Ranking holds items from the highest score down.
type Ranking []Item

// New sorts items in place, and joins those of a document that tie.
func New(items []Item) Ranking {
	slices.SortFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Document-b.Document) })
	r := items[:0]
	for _, item := range items {
		if n := len(r) - 1; n >= 0 && r[n].Score == item.Score && r[n].Document == item.Document {
			r[n].Positives += item.Positives
			r[n].Negatives += item.Negatives
		} else {
			r = append(r, item)
		}
	}
	return r
}

// Counts is a two-by-two table. A measure that it leaves undefined is NaN.
type Counts struct{ Hits, Misses, FalseAlarms, Passes float64 }

// Add counts some positives and negatives as flagged or not.
func (c *Counts) Add(flagged bool, positives, negatives float64) {
	if flagged {
		c.Hits, c.FalseAlarms = c.Hits+positives, c.FalseAlarms+negatives
	} else {
		c.Misses, c.Passes = c.Misses+positives, c.Passes+negatives
	}
}

// Precision is the share of what is flagged that is positive.
func (c Counts) Precision() float64 { return c.Hits / (c.Hits + c.FalseAlarms) }

// Recall is the share of the positives that is flagged.
func (c Counts) Recall() float64 { return c.Hits / (c.Hits + c.Misses) }

// FalseAlarmRate is the share of the negatives that is flagged.
func (c Counts) FalseAlarmRate() float64 { return c.FalseAlarms / (c.FalseAlarms + c.Passes) }

// BalancedAccuracy is the mean of the shares of each side that are judged rightly.
func (c Counts) BalancedAccuracy() float64 { return (c.Recall() + 1 - c.FalseAlarmRate()) / 2 }

// F joins precision and recall, with recall beta times as important.
func (c Counts) F(beta float64) float64 {
	if c.Hits+c.Misses == 0 {
		return math.NaN()
	}
	b := beta * beta
	return (1 + b) * c.Hits / ((1+b)*c.Hits + b*c.Misses + c.FalseAlarms)
}

// Cuts yields each score from the highest down, with the table that comes of
// flagging that score and above.
func (r Ranking) Cuts() iter.Seq2[float64, Counts] {
	return func(yield func(float64, Counts) bool) {
		var c Counts
		for _, item := range r {
			c.Add(false, item.Positives, item.Negatives)
		}
		for i, item := range r {
			c.Add(false, -item.Positives, -item.Negatives)
			c.Add(true, item.Positives, item.Negatives)
			if (i+1 == len(r) || r[i+1].Score != item.Score) && !yield(item.Score, c) {
				return
			}
		}
	}
}

// BestF2 returns the highest threshold that gives the best F2, and that F2.
// With no positives the threshold is infinite.
func (r Ranking) BestF2() (threshold, f2 float64) {
	threshold = math.Inf(1)
	for score, c := range r.Cuts() {
		if f := c.F(2); f > f2 {
			threshold, f2 = score, f
		}
	}
	return threshold, f2
}

// AUC is the chance that a positive outranks a negative, with a tie as a half.
// Each item counts as many times as its document's weight.
func (r Ranking) AUC(weights []float64) float64 {
	var above, negatives, wins float64
	for i := 0; i < len(r); {
		var p, n float64
		for score := r[i].Score; i < len(r) && r[i].Score == score; i++ {
			w := weights[r[i].Document]
			p, n = p+w*r[i].Positives, n+w*r[i].Negatives
		}
		wins += n * (above + p/2)
		above, negatives = above+p, negatives+n
	}
	return wins / (above * negatives)
}
