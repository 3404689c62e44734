package engine

import (
	"context"
	"slices"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/marking"
	"filterd/engine/internal/salience"
	"filterd/engine/internal/tagger"
	"filterd/engine/internal/token"
)

// Text is tokenised a block at a time, so that memory does not grow with it.
const (
	blockTokens = 1 << 14
	// overlapWords are repeated at the start of the next block: enough for a
	// window and its context on both sides.
	overlapWords = 3 * salience.Window
)

// scan is the working memory for one document.
type scan struct {
	*Engine
	tallies []tally
	// part indexes the part that text comes from.
	part int
	text heavy.Text
	// tagger is the one that text was last given.
	tagger *tagger.Tagger

	tokens  []token.Token
	found   []lexicon.Hit
	groups  [][]lexicon.Hit
	slider  salience.Slider
	scratch heavy.Scratch
}

// Scan judges a document in every category. It fails only if ctx ends first.
func (e *Engine) Scan(ctx context.Context, doc Document) (Result, error) {
	s, _ := e.scans.Get().(*scan)
	if s == nil {
		s = &scan{Engine: e, tallies: make([]tally, len(e.detectors)), groups: make([][]lexicon.Hit, markerGroup(len(e.detectors)))}
	}
	result, err := s.document(ctx, doc)
	// The pool must not keep the document alive. After a panic s is dropped,
	// since its scratch state may be half-updated.
	clear(s.tallies)
	s.text.Reset(nil, "", nil)
	e.scans.Put(s)
	return result, err
}

func (s *scan) document(ctx context.Context, doc Document) (Result, error) {
	result := Result{
		Verdict:     Clean,
		Categories:  make(map[string]Finding, len(s.detectors)),
		Unscannable: append([]Unscannable{}, doc.Unscannable...),
	}
	for i, part := range doc.Parts {
		if len(part.Text) > token.MaxText {
			result.Unscannable = append(result.Unscannable, Unscannable{part.Name, "too-large"})
			continue
		}
		s.part = i
		if err := s.words(ctx, part); err != nil {
			return Result{}, err
		}
		if err := s.patterns(ctx, part.Text); err != nil {
			return Result{}, err
		}
	}
	for i := range s.detectors {
		d, t := &s.detectors[i], &s.tallies[i]
		if d.marker != nil {
			d.marker.fieldMarkings(t, doc.Fields)
		}
		if d.Model != nil {
			d.conclude(t)
		}
		if d.italian != nil {
			d.italian.conclude(t)
		}
	}
	if len(result.Unscannable) > 0 {
		result.Verdict = Unsure
	}
	for i := range s.detectors {
		finding := s.tallies[i].finding(doc, s.detectors[i].version)
		result.Categories[s.detectors[i].Name] = finding
		if finding.Verdict.AtLeast(result.Verdict) {
			result.Verdict = finding.Verdict
		}
	}
	return result, nil
}

// words runs the phrases, models and marking parsers over one part.
func (s *scan) words(ctx context.Context, part Part) error {
	for i := range s.detectors {
		if m := s.detectors[i].marker; m != nil {
			s.tallies[i].reader = marking.NewReader(part.Text, isSubject(part.Name), m.labels)
		}
	}
	scanner := token.NewScanner(part.Text)
	s.tokens = s.tokens[:0]
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.tokens = scanner.Append(s.tokens, blockTokens)
		s.text.Reset(s.tagger, part.Text, s.tokens)
		s.block()
		if scanner.Done() {
			break
		}
		s.tokens = slices.Delete(s.tokens, 0, s.text.SentenceStart(s.wordsFrom(len(s.tokens)-1, -overlapWords)))
	}
	for i := range s.detectors {
		if m := s.detectors[i].marker; m != nil {
			s.partMarkings(m, &s.tallies[i], part.Name)
		}
	}
	return nil
}

func (s *scan) block() {
	for i := range s.groups {
		s.groups[i] = s.groups[i][:0]
	}
	s.found = s.lexicon.Find(s.found[:0], s.tokens)
	for _, hit := range s.found {
		s.groups[hit.Group] = append(s.groups[hit.Group], hit)
	}
	for i := range s.detectors {
		d, t := &s.detectors[i], &s.tallies[i]
		s.phrases(d, t, s.groups[phraseGroup(i)])
		if d.marker != nil {
			s.triggers(t)
		}
	}
	s.models()
}

// wordsFrom returns the token that lies so many words after token i, or before
// it if words is negative. It stops at the ends of the block.
func (s *scan) wordsFrom(i, words int) int {
	step := 1
	if words < 0 {
		step, words = -1, -words
	}
	for words > 0 && i+step >= 0 && i+step < len(s.tokens) {
		if i += step; s.tokens[i].IsWord() {
			words--
		}
	}
	return i
}
