package engine

import (
	"context"
	"fmt"

	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/token"
)

// phrases flags the hits of an operator's phrases in a block.
func (s *scan) phrases(d *detector, t *tally, hits []lexicon.Hit) {
	for _, hit := range hits {
		t.mark(s.part, int(s.tokens[hit.First].Start), int(s.tokens[hit.Last].End))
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
				t.mark(s.part, match[0], match[1])
				t.offer(Flagged, Light, 1, func() string { return "matches the pattern " + pattern.String() })
			}
		}
	}
	return nil
}
