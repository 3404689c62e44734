package heavy

import (
	"math"

	"filterd/engine/internal/model"
)

// Clues tell whether a sentence is one of those that carry the category, in a
// text that is known to hold it. All but Length are log odds.
type Clues struct {
	// Own is from its words alone.
	Own float64
	// Lead is from the words of a sentence that leads up to it in its paragraph.
	Lead float64
	// Nearby is from the strongest passage near it.
	Nearby float64
	// Inside is from the CRF, reading the whole paragraph.
	Inside float64
	// Length is the logarithm of its number of words.
	Length float64
}

// LogOdds joins the clues.
func (c Clues) LogOdds(p model.Place) float64 {
	return p.Bias + p.Own*c.Own + p.Lead*c.Lead + p.Nearby*c.Nearby + p.Inside*c.Inside + p.Length*c.Length
}

// leadFade is what a sentence's lead loses with each that follows it.
const leadFade = 0.3

// maxNearby keeps one very strong passage from marking all that lies near it.
const maxNearby = 2

// Clues visits each sentence that Passages last read.
func (s *Scorer) Clues(w *Scratch, visit func(sentence int, c Clues)) {
	for first := 0; first < len(w.Sentences); {
		end := w.ParagraphEnd(first)
		marginals, lead := s.marginals(w, &w.Reading, first, end), math.Inf(-1)
		for i := first; i < end; i++ {
			words := w.Sentences[i].End - w.Sentences[i].First
			inside := meanInside(marginals[:2*words])
			marginals, lead = marginals[2*words:], max(lead-leadFade, w.notes[i].words)
			// A CRF is often surer than it should be, so its odds are bounded.
			c := Clues{w.notes[i].words, lead, math.Inf(-1), math.Log((inside + 0.001) / (1.001 - inside)), math.Log(float64(words))}
			for _, near := range w.notes[max(0, i-maxSentences):min(i+maxSentences, len(w.notes))] {
				c.Nearby = max(c.Nearby, min(near.opens, maxNearby))
			}
			visit(i, c)
		}
		first = end
	}
}

// marginals runs the CRF on the sentences first to end of g, which is w's
// Reading or a part of it.
func (s *Scorer) marginals(w *Scratch, g *Reading, first, end int) []float64 {
	g.Tag(w.text, first, end)
	s.chainer.Sequence(&w.sequence, g, first, end)
	return w.lattice.Marginals(&s.model.Chain.CRF, w.sequence)
}

// meanInside averages the second of each word's two marginals.
func meanInside(marginals []float64) float64 {
	var sum float64
	for i := 1; i < len(marginals); i += 2 {
		sum += marginals[i]
	}
	return 2 * sum / float64(len(marginals))
}

// weightiest returns the sentence of a passage whose words are the strongest.
func (w *Scratch) weightiest(p Passage) int {
	strongest := p.First
	for i := p.First; i < p.End; i++ {
		if w.notes[i].words > w.notes[strongest].words {
			strongest = i
		}
	}
	return strongest
}
