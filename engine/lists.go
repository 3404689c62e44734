package engine

import (
	"context"
	"fmt"
	"slices"

	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/token"
)

// phrases flags the hits of an operator's phrases in a block.
func (s *scan) phrases(d *detector, t *tally, hits []lexicon.Hit) {
	for _, hit := range hits {
		s.markOnce(t, int(s.tokens[hit.First].Start), int(s.tokens[hit.Last].End))
		t.offer(Flagged, Light, 1, func() string { return fmt.Sprintf("holds the phrase %q", d.Phrases[hit.ID]) })
	}
}

// patterns runs the operator's patterns over one part. They see the text both
// as it is and in its plain form, so that invisible and full-width characters
// hide nothing, yet a pattern can still ask for one.
func (s *scan) patterns(ctx context.Context, text string) error {
	var plain *token.Plain
	for i := range s.detectors {
		t := &s.tallies[i]
		for _, pattern := range s.detectors[i].patterns {
			if err := ctx.Err(); err != nil {
				return err
			}
			if plain == nil {
				plain = new(token.NewPlain(text))
			}
			matches := pattern.FindAllStringIndex(text, maxSpans)
			if plain.Text != text {
				hidden := pattern.FindAllStringIndex(plain.Text, maxSpans)
				plain.Source(hidden)
				matches = append(matches, hidden...)
			}
			for _, match := range matches {
				s.markOnce(t, match[0], match[1])
				t.offer(Flagged, Light, 1, func() string { return "matches the pattern " + pattern.String() })
			}
		}
	}
	return nil
}

// markOnce keeps repeats from using up maxSpans. A match comes twice where
// blocks overlap, or where both forms of the text hold it.
func (s *scan) markOnce(t *tally, start, end int) {
	if len(t.marks) < maxSpans && !slices.Contains(t.marks, mark{s.part, start, end}) {
		t.mark(s.part, start, end)
	}
}
