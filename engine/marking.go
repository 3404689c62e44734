package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/marking"
)

// MarkingParser detects protective markings. The zero value is ready.
type MarkingParser struct {
	// FlagLevel is the lowest of the MarkingRanks that flags; "sensitive" if empty.
	FlagLevel string  `mapstructure:"flag_level"`
	Labels    []Label `mapstructure:"labels"`
}

// Label says what a Microsoft sensitivity label means.
type Label struct {
	// Label is its GUID or its name, and Level one of the MarkingRanks.
	Label string `mapstructure:"label"`
	Level string `mapstructure:"level"`
}

// MarkingRanks returns the scale that all schemes share, from the lowest up.
func MarkingRanks() []string { return marking.RankNames() }

// AtLeast reports whether the marking has this rank, or a higher one.
func (m Marking) AtLeast(rank string) bool { return marking.RankOf(m.Rank) >= marking.RankOf(rank) }

// Check reports the first fault. The error starts with the faulty key.
func (p MarkingParser) Check() error {
	_, err := newMarker(p)
	return err
}

// marker is a MarkingParser made ready for scanning.
type marker struct {
	least   marking.Rank
	labels  marking.Labels
	version string
}

func newMarker(p MarkingParser) (*marker, error) {
	rank := func(key, name string) (marking.Rank, error) {
		if r := marking.RankOf(strings.ToLower(name)); r != marking.Unmapped {
			return r, nil
		}
		return 0, fmt.Errorf("%s: %q is not a level; use one of %s", key, name, strings.Join(MarkingRanks(), ", "))
	}
	least, err := rank("flag_level", cmp.Or(p.FlagLevel, marking.Sensitive.String()))
	if err != nil {
		return nil, err
	}
	m := &marker{least: least, labels: marking.Labels{}}
	for i, label := range p.Labels {
		key := marking.LabelKey(label.Label)
		if key == "" {
			return nil, fmt.Errorf("labels[%d].label: missing; give the label's GUID or name", i)
		}
		if _, taken := m.labels[key]; taken {
			return nil, fmt.Errorf("labels[%d].label: %q is listed twice; remove one", i, label.Label)
		}
		if m.labels[key], err = rank(fmt.Sprintf("labels[%d].level", i), label.Level); err != nil {
			return nil, err
		}
	}
	sum := sha256.Sum256(fmt.Append(nil, m.least, m.labels))
	m.version = fmt.Sprintf("marking-%x", sum[:4])
	return m, nil
}

func appendTriggers(terms []lexicon.Term) []lexicon.Term {
	for _, trigger := range marking.Triggers() {
		terms = append(terms, lexicon.Term{Words: strings.Fields(trigger), Group: triggerGroup})
	}
	return terms
}

// isSubject knows the names that extraction gives: subject, fwd.eml/subject.2.
func isSubject(part string) bool {
	name := strings.TrimRight(part[strings.LastIndexByte(part, '/')+1:], "0123456789")
	return name == "subject" || name == "subject."
}

// triggers shows the reader of a part the lines of a block that may be marked.
func (s *scan) triggers(t *tally) {
	for _, hit := range s.groups[triggerGroup] {
		t.reader.Trigger(int(s.tokens[hit.First].Start), int(s.tokens[hit.Last].End))
	}
}

// partMarkings records what the reader found in the part just read.
func (s *scan) partMarkings(m *marker, t *tally, name string) {
	for _, found := range t.reader.Marks() {
		if m.record(t, found, name) {
			t.mark(s.part, found.Start, found.End)
		}
	}
}

// fieldMarkings reads the fields. They are not parts, so a span in one is named
// after it, as headers/X-Protective-Marking is, and its offsets are into the value.
func (m *marker) fieldMarkings(t *tally, fields []Field) {
	for _, field := range fields {
		for _, found := range m.labels.Field(nil, field.Name, field.Value) {
			span := Span{strings.TrimPrefix(field.Part+"/"+field.Name, "/"), found.Start, found.End, field.Value[found.Start:found.End]}
			if m.record(t, found, span.Part) && len(t.fieldSpans) < maxSpans && !slices.Contains(t.fieldSpans, span) {
				t.fieldSpans = append(t.fieldSpans, span)
			}
		}
	}
}

// maxMarkings bounds the list of different ones. The lowest are dropped.
const maxMarkings = 32

// record lists a marking, and reports whether it flags.
func (m *marker) record(t *tally, found marking.Mark, place string) bool {
	if listed := (Marking{found.Scheme, found.Level, found.Rank.String()}); !slices.Contains(t.markings, listed) {
		t.markings = append(t.markings, listed)
		slices.SortStableFunc(t.markings, func(a, b Marking) int { return cmp.Compare(marking.RankOf(b.Rank), marking.RankOf(a.Rank)) })
		t.markings = t.markings[:min(len(t.markings), maxMarkings)]
	}
	if found.Rank < m.least {
		return false
	}
	// A higher level scores higher, so it is the one that gets explained.
	score := 1 - float64(marking.TopSecret-found.Rank)/100
	t.offer(Flagged, Light, score, func() string {
		return fmt.Sprintf("marked %s (scheme %s, level %s) by a %s in %s", found.Level, found.Scheme, found.Rank, found.Form, place)
	})
	return true
}
