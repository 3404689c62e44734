package heavy

import (
	"cmp"
	"math"
	"slices"
)

// Judgement is the heavy stage's answer for a stretch of text.
type Judgement struct {
	// LogOdds and Signals are those of the strongest passage.
	LogOdds float64
	Signals Signals
	// Weightiest holds the byte offsets of that passage's strongest sentence.
	Weightiest [2]int
	// Marked holds those of the sentences that carry the category, in order, if
	// the passage reaches the marking threshold.
	Marked [][2]int
	// terms index the passage's weightiest features.
	terms []int32
}

// Logistic turns log odds into a probability.
func Logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Logit is the inverse of Logistic.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// Judge scores the tokens first to end, which must be whole sentences, and
// marks the passages that score markAt or more. Where none is marked and none
// beats the log odds toBeat, it may stop short and answer with less than the best.
func (s *Scorer) Judge(w *Scratch, text *Text, first, end int, markAt, toBeat float64) Judgement {
	join := s.model.Join
	mark, j := Logit(markAt), Judgement{LogOdds: math.Inf(-1)}
	var (
		best   Passage
		marked []bool
	)
	// The other signals only add, so the words alone give a floor.
	w.strong = w.strong[:0]
	s.Passages(w, text, first, end, func(p Passage) {
		logOdds := p.LogOdds(join)
		if logOdds > j.LogOdds {
			best, j.LogOdds = p, logOdds
		}
		if p.Words >= join.From || logOdds >= mark {
			w.strong = append(w.strong, p)
		}
	})
	for _, p := range w.strong {
		s.examineIfAble(w, &p, min(max(j.LogOdds, toBeat), mark))
		logOdds := p.LogOdds(join)
		if logOdds >= j.LogOdds {
			best, j.LogOdds = p, logOdds
		}
		if logOdds >= mark {
			if marked == nil {
				marked = make([]bool, len(w.Sentences))
			}
			// This one is marked whatever the clues, so that no verdict lacks one.
			marked[w.weightiest(p)] = true
		}
	}
	if best.End == 0 {
		return j
	}
	weightiest := w.Sentences[w.weightiest(best)]
	j.Signals, j.Weightiest, j.terms = best.Signals, [2]int{weightiest.Start, weightiest.Stop}, s.weightiestTerms(w, best)
	if marked != nil {
		s.Clues(w, func(i int, c Clues) { marked[i] = marked[i] || c.LogOdds(s.model.Place) >= mark })
		j.Marked = w.offsets(marked)
	}
	return j
}

// examineIfAble is Examine, but gives up as soon as the passage cannot reach some
// log odds. Chain and Rise count for 1 at most, which bounds what each can add.
func (s *Scorer) examineIfAble(w *Scratch, p *Passage, reach float64) {
	j := s.model.Join
	if p.Words < j.From || p.LogOdds(j)+j.Chain+j.Delta+maxClustering*j.Clustering < reach {
		return
	}
	if w.cluster(p); p.LogOdds(j)+j.Chain >= reach {
		s.chain(w, p)
	}
}

func (w *Scratch) offsets(marked []bool) [][2]int {
	var offsets [][2]int
	for i, s := range w.Sentences {
		switch {
		case !marked[i]:
		case i > 0 && marked[i-1] && !s.Opens:
			offsets[len(offsets)-1][1] = s.Stop
		default:
			offsets = append(offsets, [2]int{s.Start, s.Stop})
		}
	}
	return offsets
}

// weightiestTerms returns a few of a passage's features, the strongest first.
func (s *Scorer) weightiestTerms(w *Scratch, p Passage) []int32 {
	const most = 6
	weights, indexes := s.model.Passage.Weights, w.weighted[w.bounds[p.First]:w.bounds[p.End]]
	var (
		top   float32
		terms []int32
	)
	for _, index := range indexes {
		top = max(top, weights[index])
	}
	for _, index := range indexes {
		// The slight weights of common words would explain nothing.
		if weights[index] > top/3 {
			terms = append(terms, index)
		}
	}
	slices.SortFunc(terms, func(a, b int32) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
	terms = slices.Compact(terms)
	return terms[:min(most, len(terms))]
}

// Terms names the weightiest features of a judgement's strongest passage.
func (s *Scorer) Terms(j Judgement) []string {
	names := make([]string, len(j.terms))
	for i, index := range j.terms {
		names[i] = s.FeatureName(index)
	}
	return names
}

// FeatureName spells out what a weight of the passage model belongs to.
func (s *Scorer) FeatureName(index int32) string {
	symbols := int32(s.model.Vocabulary.Symbols())
	if index < symbols {
		return s.Name(index)
	}
	pair := s.model.Passage.Pairs[index-symbols]
	return s.Name(pair[0]) + " " + s.Name(pair[1])
}

// SentenceScores is how one sentence fares.
type SentenceScores struct {
	Sentence
	// Score and Delta are those of the strongest passage that holds it.
	Score, Delta float64
	// Mark is the highest marking threshold at which Judge would mark it.
	Mark float64
}

// Profile scores each sentence of the tokens first to end.
func (s *Scorer) Profile(w *Scratch, text *Text, first, end int) []SentenceScores {
	var (
		scores []SentenceScores
		top    float64
	)
	s.Passages(w, text, first, end, func(p Passage) {
		if scores == nil {
			scores = make([]SentenceScores, len(w.Sentences))
		}
		s.Examine(w, &p)
		score, weightiest := Logistic(p.LogOdds(s.model.Join)), &scores[w.weightiest(p)]
		top, weightiest.Mark = max(top, score), max(weightiest.Mark, score)
		// The indicator is shown even for a passage too weak to be examined.
		if p.Words < s.model.Join.From {
			w.cluster(&p)
		}
		for i := p.First; i < p.End; i++ {
			if score >= scores[i].Score {
				scores[i].Sentence, scores[i].Score, scores[i].Delta = w.Sentences[i], score, p.Delta()
			}
		}
	})
	s.Clues(w, func(i int, c Clues) {
		scores[i].Mark = max(scores[i].Mark, min(top, Logistic(c.LogOdds(s.model.Place))))
	})
	return scores
}
