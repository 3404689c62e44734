package ngram

import "slices"

// significant is the chi-square value for p = 0.05 at one degree of freedom.
const significant = 3.841

// ChiSquare scores an n-gram from counts of documents: a have it in sensitive
// text and b in other text; c and d lack it there. A document may count on both
// sides, so their number is given too. An lRatio above 1 points to sensitive
// text, and below 1 to other text. A table with an empty row or column is no
// evidence either way, and gives 0 and 1.
func ChiSquare(a, b, c, d, documents int) (chi2, lRatio float64) {
	has, lacks := float64(a+b), float64(c+d)
	sensitive, other := float64(a+c), float64(b+d)
	if has == 0 || lacks == 0 || sensitive == 0 || other == 0 {
		return 0, 1
	}
	// The paper works with shares of a+b+c+d, but that divisor cancels.
	cross := float64(a)*float64(d) - float64(b)*float64(c)
	chi2 = float64(documents) * cross * cross / (has * lacks * sensitive * other)
	return chi2, cross/(has*sensitive) + 1
}

// A Run is a stretch of text with one label. N-grams do not cross runs.
type Run struct {
	Classes   []uint8 // each from 0 to 14
	Sensitive bool
}

// Options says which n-grams Select considers.
type Options struct {
	MinN, MaxN int // lengths, cut to the range 1 to 10
	// MinDocuments is how many different documents must hold an n-gram, under
	// either label. Rare n-grams only memorise passages.
	MinDocuments int
}

// Loaded holds the significant n-grams by the text they point to, sorted.
type Loaded struct{ Sensitive, Other []Gram }

// Select returns the loaded n-grams of a corpus. A document counts on a side
// only if it has text with that label. Otherwise adding harmless documents would
// make every common n-gram look absent from sensitive text.
func Select(documents [][]Run, o Options) Loaded {
	var sensitive, other int
	for _, runs := range documents {
		if hasText(runs, true) {
			sensitive++
		}
		if hasText(runs, false) {
			other++
		}
	}
	var loaded Loaded
	var tallies map[Gram]*tally
	for n := 1; n <= min(o.MaxN, maxLength); n++ {
		tallies = count(documents, n, tallies)
		for g, t := range tallies {
			if t.either.documents < o.MinDocuments {
				delete(tallies, g)
				continue
			}
			a, b := t.sensitive.documents, t.other.documents
			chi2, lRatio := ChiSquare(a, b, sensitive-a, other-b, len(documents))
			switch {
			case n < o.MinN || chi2 <= significant:
			case lRatio > 1:
				loaded.Sensitive = append(loaded.Sensitive, g)
			default:
				loaded.Other = append(loaded.Other, g)
			}
		}
	}
	slices.Sort(loaded.Sensitive)
	slices.Sort(loaded.Other)
	return loaded
}

func hasText(runs []Run, sensitive bool) bool {
	return slices.ContainsFunc(runs, func(r Run) bool {
		return r.Sensitive == sensitive && len(r.Classes) > 0
	})
}

type tally struct{ sensitive, other, either counter }

// A counter counts different documents, which it must be shown in order.
type counter struct{ documents, next int }

func (c *counter) add(document int) {
	if document >= c.next {
		c.documents++
		c.next = document + 1
	}
}

// count tallies the grams of length n that extend one of the shorter grams. A
// gram is never in more documents than its prefix, so the rest, which are most
// of the long ones, need no memory.
func count(documents [][]Run, n int, shorter map[Gram]*tally) map[Gram]*tally {
	tallies := make(map[Gram]*tally)
	for document, runs := range documents {
		for _, run := range runs {
			for i := 0; i+n <= len(run.Classes); i++ {
				classes := run.Classes[i : i+n]
				g := pack(classes)
				t := tallies[g]
				if t == nil {
					if n > 1 && shorter[pack(classes[:n-1])] == nil {
						continue
					}
					t = new(tally)
					tallies[g] = t
				}
				t.either.add(document)
				if run.Sensitive {
					t.sensitive.add(document)
				} else {
					t.other.add(document)
				}
			}
		}
	}
	return tallies
}
