package heavy

import (
	"cmp"
	"math"
	"slices"
)

// Judgement is the heavy stage's answer for a stretch of text.
type Judgement struct {
	// Score is that of the strongest passage, from 0 to 1.
	Score   float64
	Signals Signals
	// Marked holds the byte offsets of the sentences that carry the category,
	// in passages that reach the marking threshold, in order.
	Marked [][2]int
	// Terms are the strongest passage's weightiest features, if any is marked.
	Terms []string
}

// Logistic turns log odds into a probability.
func Logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Logit is the inverse of Logistic.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// markInside is the CRF probability from which a sentence of a strong passage
// is marked. It is under a half because a missed sentence costs a reviewer more
// than a spare one.
const markInside = 0.3

// Judge scores the tokens first to end, which must be whole sentences, and
// marks the passages that score markAt or more.
func (s *Scorer) Judge(w *Scratch, text *Text, first, end int, markAt float64) Judgement {
	join := s.model.Join
	// Delta stays within 1 of zero, so CASSANDRA can add no more than this.
	headroom := math.Abs(join.Delta) + maxClustering*math.Abs(join.Clustering)
	mark, top := Logit(markAt), math.Inf(-1)
	var (
		best   Passage
		marked []bool
	)
	s.Passages(w, text, first, end, func(p Passage) {
		if p.LogOdds(join)+headroom < min(top, mark) {
			return
		}
		w.Cluster(&p)
		logOdds := p.LogOdds(join)
		if logOdds > top {
			best, top = p, logOdds
		}
		if logOdds >= mark {
			if marked == nil {
				marked = make([]bool, len(w.Sentences))
				s.chainParagraphs(w)
			}
			w.mark(marked, p)
		}
	})
	j := Judgement{Score: Logistic(top), Signals: best.Signals}
	if marked != nil {
		j.Marked, j.Terms = w.offsets(marked), s.terms(w, best)
	}
	return j
}

// mark lets the CRF say where in a passage the category lies. The sentence
// with the weightiest words is marked regardless, so that no verdict lacks one.
func (w *Scratch) mark(marked []bool, p Passage) {
	strongest := p.First
	for i := p.First; i < p.End; i++ {
		marked[i] = marked[i] || w.inside[i] >= markInside
		if w.alone[i].Words > w.alone[strongest].Words {
			strongest = i
		}
	}
	marked[strongest] = true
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

func (s *Scorer) terms(w *Scratch, p Passage) []string {
	const most = 6
	weights := s.model.Passage.Weights
	indexes := slices.Clone(w.weighted[w.bounds[p.First]:w.bounds[p.End]])
	slices.SortFunc(indexes, func(a, b int32) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })

	var terms []string
	for _, index := range slices.Compact(indexes) {
		// The slight weights of common words would explain nothing.
		if len(terms) == most || weights[index] <= max(0, weights[indexes[0]]/3) {
			break
		}
		terms = append(terms, s.FeatureName(index))
	}
	return terms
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
		marked []bool
	)
	s.Passages(w, text, first, end, func(p Passage) {
		if scores == nil {
			scores, marked = make([]SentenceScores, len(w.Sentences)), make([]bool, len(w.Sentences))
			s.chainParagraphs(w)
		}
		w.Cluster(&p)
		score := Logistic(p.LogOdds(s.model.Join))
		clear(marked[p.First:p.End])
		w.mark(marked, p)
		for i := p.First; i < p.End; i++ {
			if score >= scores[i].Score {
				scores[i].Sentence, scores[i].Score, scores[i].Delta = w.Sentences[i], score, p.Delta
			}
			if marked[i] {
				scores[i].Mark = max(scores[i].Mark, score)
			}
		}
	})
	return scores
}
