package heavy

import "filterd/engine/internal/model"

// Support holds the strongest sentences of a document, strongest first. The
// second and third add to its score, since a page that carries a category seldom
// does so only once. The zero value is empty.
type Support [3]Witness

// Witness is one of the sentences of a Support.
type Witness struct {
	// Excess is how far its words' log odds lie above the join's SupportFrom.
	Excess float64
	// Part is the caller's number for the text, and Start and Stop are byte offsets.
	Part, Start, Stop int
}

// Add keeps a sentence if it is among the strongest. One that scores just what
// another does is taken for a copy, as in a quoted reply.
func (s *Support) Add(w Witness) {
	for i := range s {
		if w.Excess == s[i].Excess {
			return
		} else if w.Excess > s[i].Excess {
			s[i], w = w, s[i]
		}
	}
}

// LogOdds returns what the sentences add to the strongest passage's log odds.
func (s *Support) LogOdds(j model.Join) float64 {
	return j.Support * (s[1].Excess + s[2].Excess)
}

// Witnesses offers to a Support each sentence that Passages last read.
func (w *Scratch) Witnesses(s *Support, j model.Join, part int) {
	for i, sentence := range w.Sentences {
		if excess := w.notes[i].words - j.SupportFrom; excess > 0 {
			s.Add(Witness{excess, part, sentence.Start, sentence.Stop})
		}
	}
}
