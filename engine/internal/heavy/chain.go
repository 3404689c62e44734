package heavy

import (
	"math/bits"

	"filterd/engine/internal/crf"
	"filterd/engine/internal/model"
	"filterd/engine/internal/ngram"
	"filterd/engine/internal/tagger"
)

// Chainer turns paragraphs into CRF sequences, with a position for each word.
type Chainer struct {
	layout           model.Layout
	lemmas, cues     int32
	anchors          uint32
	sensitive, other *ngram.Set
}

// NewChainer prepares the features of a chain, whose CRF may be untrained.
func NewChainer(r *Reader, chain *model.Chain) *Chainer {
	cues := len(r.vocabulary.Cues)
	return &Chainer{
		layout:    model.NewLayout(chain.Lemmas, cues),
		lemmas:    int32(chain.Lemmas),
		cues:      int32(cues),
		anchors:   r.anchors,
		sensitive: ngram.NewSet(chain.Grams.Sensitive),
		other:     ngram.NewSet(chain.Grams.Other),
	}
}

// Features returns the number of features that a sequence may use.
func (c *Chainer) Features() int { return int(c.layout.Size) }

// ParagraphEnd returns the sentence after the paragraph that holds sentence i.
func (g *Reading) ParagraphEnd(i int) int {
	for i++; i < len(g.Sentences) && !g.Sentences[i].Opens; {
		i++
	}
	return i
}

// Sequence refills seq from the paragraph made of sentences first to end.
func (c *Chainer) Sequence(seq *crf.Sequence, g *Reading, first, end int) {
	seq.Features, seq.Ends = seq.Features[:0], seq.Ends[:0]
	l := &c.layout
	var (
		sharedSpace                [64]int32
		sensitiveSpace, otherSpace [128]uint8
	)
	for i := first; i < end; i++ {
		s := g.Sentences[i]
		shared := c.sentenceFeatures(sharedSpace[:0], g, i, first, end)
		classes := g.Classes[s.First:s.End]
		sensitive, other := resize(sensitiveSpace[:], len(classes)), resize(otherSpace[:], len(classes))
		c.sensitive.Cover(classes, sensitive)
		c.other.Cover(classes, other)

		for j, class := range classes {
			lemma := g.Lemmas[s.First+j]
			if lemma == Unknown || lemma > c.lemmas {
				lemma = c.lemmas
			}
			context := l.Opening
			if j > 0 {
				context = l.ClassPair + int32(classes[j-1])*tagger.Classes + int32(class)
			}
			seq.Features = append(seq.Features, l.Lemma+lemma, l.Tag+int32(g.Tags[s.First+j]), context,
				l.Sensitive+int32(sensitive[j]), l.Other+int32(other[j]))
			if g.Salient[s.First+j] {
				seq.Features = append(seq.Features, l.Marker)
			}
			seq.Features = append(seq.Features, shared...)
			seq.Ends = append(seq.Ends, int32(len(seq.Features)))
		}
	}
}

// Where the nearest anchor lies, seen from a sentence that has none.
const (
	oneBack = iota
	twoBack
	threeBack
	furtherBack
	earlierParagraph
	oneAhead
	twoAhead
)

// reach is how many sentences back an anchor still counts.
const reach = 6

// sentenceFeatures appends what all the words of sentence i have in common.
func (c *Chainer) sentenceFeatures(features []int32, g *Reading, i, first, end int) []int32 {
	l, s := &c.layout, g.Sentences[i]
	var markers int32
	for _, salient := range g.Salient[s.First:s.End] {
		if salient {
			markers++
		}
	}
	features = append(features, l.Markers+min(markers, model.MaxMarkers))
	eachCuePair(s.Cues, func(a, b int32) {
		if a == b {
			features = append(features, l.Cue+a)
		} else if c.anchors&(1<<a|1<<b) != 0 {
			features = append(features, l.CuePair+a*c.cues+b)
		}
	})
	if s.Cues&c.anchors != 0 {
		return features
	}

	// near adds an anchor with the cues that go with it, such as who spoke.
	near := func(j int, place int32) bool {
		cues := g.Sentences[j].Cues
		if cues&c.anchors == 0 {
			return false
		}
		for ; cues != 0; cues &= cues - 1 {
			features = append(features, l.NearCue+place*c.cues+int32(bits.TrailingZeros32(cues)))
		}
		return true
	}
	for j := i - 1; j >= max(0, i-reach); j-- {
		place := int32(min(oneBack+i-1-j, furtherBack))
		if j < first {
			place = earlierParagraph
		}
		if near(j, place) {
			break
		}
	}
	if i+1 < end && !near(i+1, oneAhead) && i+2 < end {
		near(i+2, twoAhead)
	}
	return features
}
