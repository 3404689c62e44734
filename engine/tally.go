package engine

import (
	"cmp"
	"slices"

	"filterd/engine/internal/language"
	"filterd/engine/internal/marking"
)

// maxSpans bounds the memory that a document full of hits can take. The
// verdict and score still come from the whole of it.
const maxSpans = 1000

// tally gathers one category's evidence across the parts of a document.
type tally struct {
	best  Finding
	marks []mark
	light float64
	work  Work
	// english and italian are for the model of each language.
	english, italian heavyTally

	// The rest serve the marking parser.
	reader     marking.Reader
	markings   []Marking
	fieldSpans []Span
}

type mark struct{ part, start, end int }

func (t *tally) heavyOf(d *detector) *heavyTally {
	if d.Model.Language() == language.Italian {
		return &t.italian
	}
	return &t.english
}

// offer keeps a result if it is the strongest so far. A tie goes to the heavy
// stage, so that the finding shows that the document was escalated.
func (t *tally) offer(verdict Verdict, stage Stage, score float64, explain func() string) {
	order := cmp.Or(cmp.Compare(verdict.rank(), t.best.Verdict.rank()), cmp.Compare(score, t.best.Score))
	if order < 0 || order == 0 && stage != Heavy {
		return
	}
	t.best = Finding{Verdict: verdict, Stage: stage, Score: score}
	if verdict != Clean {
		t.best.Why = explain()
	}
}

// mark keeps repeats from using up maxSpans. A passage comes twice where blocks
// overlap, or where a pattern matches both forms of the text.
func (t *tally) mark(part, start, end int) {
	if m := (mark{part, start, end}); len(t.marks) < maxSpans && !slices.Contains(t.marks, m) {
		t.marks = append(t.marks, m)
	}
}

func (t *tally) finding(doc Document, version string) Finding {
	f := t.best
	f.Verdict, f.Stage, f.Model = cmp.Or(f.Verdict, Clean), cmp.Or(f.Stage, Light), version
	f.LightScore, f.Work = t.light, t.work
	f.Markings, f.Spans = t.markings, t.fieldSpans

	slices.SortFunc(t.marks, func(a, b mark) int { return cmp.Or(a.part-b.part, a.start-b.start) })
	for i := 0; i < len(t.marks); {
		m := t.marks[i]
		for i++; i < len(t.marks) && t.marks[i].part == m.part && t.marks[i].start <= m.end; i++ {
			m.end = max(m.end, t.marks[i].end)
		}
		part := doc.Parts[m.part]
		f.Spans = append(f.Spans, Span{Part: part.Name, Start: m.start, End: m.end, Text: part.Text[m.start:m.end]})
	}
	return f
}
