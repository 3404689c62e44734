package published

import (
	"context"
	"iter"
	"slices"

	"filterd/engine/internal/token"
	"filterd/engine/internal/vectors"
)

// LoadClusters groups the words that have been read so far by their vectors,
// from a file in GloVe's text format. It looks at no label.
func (l *Language) LoadClusters(ctx context.Context, path string) error {
	const clusterSize = 40
	all, err := vectors.Read(path, l.dictionary.Lemma)
	if err != nil {
		return err
	}
	for lemma := range all {
		if _, read := l.byLemma[lemma]; !read {
			delete(all, lemma)
		}
	}
	vectors.Centre(all)
	l.clusters, err = vectors.Cluster(ctx, all, clusterSize)
	return err
}

// The heavy filter's resources, each a reason for a word to count as a marker.
const (
	byList = iota
	byPattern
	byCluster
	reasons
)

// resources are what the heavy filter learns from a corpus.
type resources struct {
	// senses is the longer list, by lemma and part of speech, and clustered holds
	// the lemmas of the salient clusters.
	senses, clustered []bool
	patterns          map[pattern]bool
}

// A pattern is two lemmas, in order and a few words apart.
type pattern [2]int32

// patterns yields the words of each pattern in a text. Pairs of content words
// within a sentence stand in for the paper's dependency parser.
func (t *Text) patterns() iter.Seq2[int, int] {
	const reach = 4
	return func(yield func(first, second int) bool) {
		var near []int
		for w, i := range t.words {
			if t.tokens[i].Flags&token.Sentence != 0 || w > 0 && t.tokens[t.words[w-1]+1].Flags&token.Sentence != 0 {
				near = near[:0]
			}
			if t.partOfSpeech(i) == functionWord {
				continue
			}
			near = slices.DeleteFunc(near, func(v int) bool { return w-v > reach })
			for _, v := range near {
				if !yield(v, w) {
					return
				}
			}
			near = append(near, w)
		}
	}
}

func (t *Text) pattern(first, second int) pattern {
	return pattern{t.lemmas[t.words[first]], t.lemmas[t.words[second]]}
}

// typical admits what is nine times as frequent in harmful text as in benign.
const typical = 0.8

func (l *Language) learnResources(texts []*Text, o Options) *resources {
	c := l.count(texts)
	isTypical := func(t tally) bool { return t.documents >= o.MinDocuments && t.salience(c.all) >= typical }
	r := &resources{senses: make([]bool, len(c.senses)), clustered: make([]bool, len(l.lemmas)), patterns: make(map[pattern]bool)}
	for id, t := range c.senses {
		r.senses[id] = isTypical(t)
	}
	if !slices.Contains(o.Without, "patterns") {
		for p, t := range countPatterns(texts) {
			if isTypical(*t) {
				r.patterns[p] = true
			}
		}
	}
	if !slices.Contains(o.Without, "clusters") {
		for id, t := range l.countClusters(texts) {
			r.clustered[id] = t != nil && isTypical(*t)
		}
	}
	return r
}

// countPatterns counts only those that harmful text has, since the rest are
// millions.
func countPatterns(texts []*Text) map[pattern]*tally {
	tallies := make(map[pattern]*tally)
	for _, label := range []uint8{1, 0} {
		for _, t := range texts {
			if label == 1 && !t.positive {
				continue
			}
			for first, second := range t.patterns() {
				if i := t.words[second]; t.labels[i] == label {
					p := t.pattern(first, second)
					if label == 1 && tallies[p] == nil {
						tallies[p] = new(tally)
					}
					if c := tallies[p]; c != nil {
						c.add(t, i)
					}
				}
			}
		}
	}
	return tallies
}

// countClusters returns for each lemma the tally of its whole cluster, or nil.
func (l *Language) countClusters(texts []*Text) []*tally {
	clusters, byLemma := make([]tally, len(l.clusters)), make([]*tally, len(l.lemmas))
	for id, lemma := range l.lemmas {
		if cluster, ok := l.clusters[lemma]; ok {
			byLemma[id] = &clusters[cluster]
		}
	}
	for _, t := range texts {
		for _, i := range t.words {
			if c := byLemma[t.lemmas[i]]; c != nil {
				c.add(t, i)
			}
		}
	}
	return byLemma
}

// marks gives each word's reasons for being a marker. The text must have been
// read before the resources were learned.
func (r *resources) marks(t *Text) [][reasons]bool {
	marks := make([][reasons]bool, len(t.words))
	for w, i := range t.words {
		marks[w][byList], marks[w][byCluster] = r.senses[sense(t, i)], r.clustered[t.lemmas[i]]
	}
	for first, second := range t.patterns() {
		if r.patterns[t.pattern(first, second)] {
			marks[first][byPattern], marks[second][byPattern] = true, true
		}
	}
	return marks
}
