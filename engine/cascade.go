package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/salience"
)

// The stages share one scale, in bands, so that a window that goes on to a
// later verdict never scores lower for it.
const (
	// clearedBand holds the windows that the light stage clears.
	clearedBand = 0.001
	// certainBand starts above every heavy score.
	certainBand = 0.9999
)

// stretch is a range of tokens made of whole sentences.
type stretch struct{ first, end int }

// cascade scores a block with a model, given the hits of its markers.
func (s *scan) cascade(d *detector, t *tally, hits []lexicon.Hit) {
	curve := d.Model.file.Curve
	escalate, certain := curve.Evidence(d.Thresholds.EscalateAt), curve.Evidence(d.Thresholds.CertainAt)
	var (
		ambiguous, settled []stretch
		strongest          []lexicon.Hit
		most               float64
		marked, counted    int32 = -1, -1
	)
	windows := (s.text.Words() + salience.Window - 1) / salience.Window
	t.work.Windows += windows
	// A threshold of 0 takes in the windows with no marker too.
	if escalate == 0 && len(s.tokens) > 0 {
		ambiguous = []stretch{{0, len(s.tokens)}}
		t.work.Escalated += windows
	}
	s.slider.Slide(hits, d.Model.gauge, func(window []lexicon.Hit, evidence float64) {
		if evidence > most {
			strongest, most = window, evidence
		}
		switch {
		case evidence >= certain:
			settled = s.widen(settled, window)
			marked = s.markSentences(t, window, marked)
		case evidence >= escalate:
			ambiguous = s.widen(ambiguous, window)
			if step := window[len(window)-1].Word / salience.Window; step > counted && escalate > 0 {
				counted = step
				t.work.Escalated++
			}
		}
	})

	light := curve.Score(most)
	t.light = max(t.light, light)
	if len(settled) > 0 {
		score := max(certainBand+(1-certainBand)*light, d.Thresholds.FlagAt)
		t.offer(Flagged, Light, score, func() string { return d.explainLight(light, strongest) })
	} else {
		t.offer(Clean, Light, clearedBand*light, nil)
	}
	if len(ambiguous) == 0 {
		return
	}
	if !d.Model.file.HasHeavyStage() {
		s.leaveUnsure(d, t, hits, ambiguous, strongest, light)
		return
	}
	began := time.Now()
	for _, st := range subtract(ambiguous, settled) {
		s.escalate(d, t, st)
	}
	t.work.Heavy += time.Since(began)
}

// leaveUnsure answers for a model that is only a list of markers, and so has
// nothing to settle an ambiguous window with.
func (s *scan) leaveUnsure(d *detector, t *tally, hits []lexicon.Hit, ambiguous []stretch, strongest []lexicon.Hit, light float64) {
	if len(strongest) == 0 {
		return
	}
	s.markSentences(t, slices.DeleteFunc(slices.Clone(hits), func(hit lexicon.Hit) bool {
		return !slices.ContainsFunc(ambiguous, func(st stretch) bool { return st.first <= int(hit.First) && int(hit.First) < st.end })
	}), -1)
	score := d.Thresholds.UnsureAt + (d.Thresholds.FlagAt-d.Thresholds.UnsureAt)*light
	t.offer(Unsure, Light, score, func() string { return d.explainLight(light, strongest) })
}

// heavyTally gathers what one model's heavy stage finds across a document.
type heavyTally struct {
	escalated bool
	// best is the judgement of the strongest stretch, which lies in part.
	best    heavy.Judgement
	part    int
	support heavy.Support
}

func (s *scan) escalate(d *detector, t *tally, st stretch) {
	h := t.heavyOf(d)
	if !h.escalated {
		h.escalated, h.best.LogOdds = true, math.Inf(-1)
	}
	j := d.Model.scorer.Judge(&s.scratch, &s.text, st.first, st.end, d.Thresholds.UnsureAt, h.best.LogOdds)
	for _, offsets := range j.Marked {
		t.mark(s.part, offsets[0], offsets[1])
	}
	d.Model.scorer.Witnesses(&s.scratch, &h.support, d.Model.file.Join.SupportFrom, s.part)
	if j.LogOdds > h.best.LogOdds {
		h.best, h.part = j, s.part
	}
}

// conclude gives the heavy stage's verdict, once the whole document is read.
func (d *detector) conclude(t *tally) {
	h := t.heavyOf(d)
	if !h.escalated {
		return
	}
	support := h.support.LogOdds(d.Model.file.Join)
	logOdds := h.best.LogOdds + support
	score, verdict := max(min(heavy.Logistic(logOdds), certainBand), clearedBand*t.light), Clean
	if logOdds >= heavy.Logit(d.Thresholds.UnsureAt) && h.best.Weightiest[1] > 0 {
		verdict = Unsure
		if score >= d.Thresholds.FlagAt {
			verdict = Flagged
		}
		t.mark(h.part, h.best.Weightiest[0], h.best.Weightiest[1])
		for _, w := range h.support {
			if w.Excess > 0 && support > 0 {
				t.mark(w.Part, w.Start, w.Stop)
			}
		}
	}
	t.offer(verdict, Heavy, score, func() string { return d.explainHeavy(h.best, support) })
}

// margin is how many words around a window's last marker go with it.
const margin = 40

// widen adds the text of a window's hits, and that around the last. More hits
// never give less text, or they could lower a score. Calls come in order, so only
// the last stretch can overlap it.
func (s *scan) widen(stretches []stretch, window []lexicon.Hit) []stretch {
	first, last := window[0], window[len(window)-1]
	n := len(stretches)
	// Where markers are dense, the last stretch often reaches far enough already.
	if n > 0 && stretches[n-1].end == len(s.tokens) {
		return stretches
	}
	next := stretch{
		s.text.SentenceStart(min(int(first.First), s.wordsFrom(int(last.First), -margin))),
		s.text.SentenceEnd(s.wordsFrom(int(last.Last), margin)),
	}
	if n > 0 && next.first <= stretches[n-1].end {
		stretches[n-1].end = max(stretches[n-1].end, next.end)
		return stretches
	}
	return append(stretches, next)
}

// markSentences marks the sentences of the hits that lie after token marked,
// and returns the last token that it has marked.
func (s *scan) markSentences(t *tally, hits []lexicon.Hit, marked int32) int32 {
	for _, hit := range hits {
		if hit.Last > marked {
			marked = int32(s.text.SentenceEnd(int(hit.Last)) - 1)
			t.mark(s.part, int(s.tokens[s.text.SentenceStart(int(hit.First))].Start), int(s.tokens[marked].End))
		}
	}
	return marked
}

// subtract returns what is left of one ordered list without another.
func subtract(from, without []stretch) []stretch {
	var rest []stretch
	for _, st := range from {
		for _, hole := range without {
			if hole.end <= st.first || hole.first >= st.end {
				continue
			}
			if st.first < hole.first {
				rest = append(rest, stretch{st.first, hole.first})
			}
			st.first = hole.end
		}
		if st.first < st.end {
			rest = append(rest, st)
		}
	}
	return rest
}

func (d *detector) explainLight(score float64, window []lexicon.Hit) string {
	var names []string
	for _, hit := range window {
		if name := d.Model.file.Markers[hit.ID].Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return fmt.Sprintf("%d markers within %d words (light score %.2f): %s", len(names), salience.Window, score, strings.Join(names, ", "))
}

func (d *detector) explainHeavy(j heavy.Judgement, support float64) string {
	signals := fmt.Sprintf("words %.2f", heavy.Logistic(j.Signals.Words))
	if j.Signals.Words >= d.Model.file.Join.From {
		signals += fmt.Sprintf(", CRF %.2f, CASSANDRA delta %.2f", j.Signals.Chain, j.Signals.Delta())
	}
	why := fmt.Sprintf("weightiest terms: %s (%s)", cmp.Or(strings.Join(d.Model.scorer.Terms(j), ", "), "none"), signals)
	if support > 0 {
		why += "; other sentences bear it out"
	}
	return why
}
