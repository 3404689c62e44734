package model

import "filterd/engine/internal/tagger"

// Sizes of the CRF's feature groups.
const (
	// MaxGram is the length of the longest part-of-speech n-gram.
	MaxGram = 10
	// MaxMarkers is where the count of a sentence's markers stops.
	MaxMarkers = 4
	// Places is the number of ways in which an anchor can lie near a sentence.
	Places = 7
	// tags leaves room for any tagger's tag set.
	tags = 64
)

// Layout gives the first index of each group of CRF features. Changing it
// changes the file format.
type Layout struct {
	Lemma, Tag, ClassPair, Sensitive, Other, Marker, Markers, Opening, Cue, CuePair, NearCue, Size int32
}

// NewLayout returns the layout for so many lemmas and cues.
func NewLayout(lemmas, cues int) Layout {
	var l Layout
	group := func(size int) int32 {
		l.Size += int32(size)
		return l.Size - int32(size)
	}
	l.Lemma = group(lemmas + 1)
	l.Tag = group(tags)
	l.ClassPair = group(tagger.Classes * tagger.Classes)
	l.Sensitive = group(MaxGram + 1)
	l.Other = group(MaxGram + 1)
	l.Marker = group(1)
	l.Markers = group(MaxMarkers + 1)
	l.Opening = group(1)
	l.Cue = group(cues)
	l.CuePair = group(cues * cues)
	l.NearCue = group(Places * cues)
	return l
}
