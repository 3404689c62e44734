package heavy

import (
	"math"

	"filterd/engine/internal/cassandra"
	"filterd/engine/internal/crf"
	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/model"
)

// Scorer is the heavy stage of one model. It is safe for concurrent use.
type Scorer struct {
	*Reader
	model   *model.Model
	chainer *Chainer
	pairs   lexicon.Table
}

// NewScorer indexes a model.
func NewScorer(m *model.Model) *Scorer {
	s := &Scorer{Reader: NewReader(&m.Vocabulary), model: m, pairs: lexicon.NewTable(len(m.Passage.Pairs))}
	s.chainer = NewChainer(s.Reader, &m.Chain)
	for i, pair := range m.Passage.Pairs {
		s.pairs.Set(pairKey(pair[0], pair[1]), int32(m.Vocabulary.Symbols()+i))
	}
	return s
}

func pairKey(a, b int32) uint64 { return uint64(a)<<32 | uint64(b) }

// Scratch is the working memory of one goroutine, and holds its last Reading.
type Scratch struct {
	Reading
	// alone holds the signals of each sentence by itself.
	alone []Signals
	// inside is the CRF's probability for each sentence within its paragraph.
	inside []float64
	// weighted indexes the passage weights; sentence i has those from bounds[i]
	// to bounds[i+1].
	weighted, bounds []int32
	// A weight has been counted in this passage if its entry in seen is stamp.
	seen  []uint64
	stamp uint64

	features  []Feature
	sequence  crf.Sequence
	lattice   crf.Lattice
	positions []int
}

// Passage is a run of whole sentences, within a paragraph, that fits in a window.
type Passage struct {
	// First and End bound its sentences in the Reading.
	First, End int
	Signals
}

// Signals are what each method makes of a passage.
type Signals struct {
	// Words is the passage model's log odds.
	Words float64
	// Chain is the log odds that the CRF gives the likeliest sentence by itself.
	Chain float64
	// Delta is CASSANDRA's indicator, and Clustering its distance from what as
	// many markers give when placed at random.
	Delta, Clustering float64
}

// maxClustering keeps one extreme signal from outvoting the others.
const maxClustering = 3

// LogOdds joins the signals.
func (s Signals) LogOdds(j model.Join) float64 {
	return j.Bias + j.Passage*s.Words + j.Chain*s.Chain + j.Delta*s.Delta + j.Clustering*s.Clustering
}

// Scale is what the summed weights of a passage of so many words are
// multiplied by. The constant keeps a stray word from counting as a passage.
func Scale(words int) float64 {
	return 1 / math.Sqrt(float64(words)+20)
}

// maxSentences bounds the work on a list of single words, each of which would
// otherwise start a hundred passages.
const maxSentences = 12

// Passages reads the tokens first to end, which must be whole sentences, and
// visits every run of a paragraph's sentences that fits in a window. Since short
// runs are scored as well as long ones, and no signal looks outside its run,
// benign neighbours cannot dilute a passage.
// The passage's Delta and Clustering are left for Cluster to fill.
func (s *Scorer) Passages(w *Scratch, text *Text, first, end int, visit func(Passage)) {
	s.Read(&w.Reading, text, first, end)
	s.lookUp(w)
	weights, bias := s.model.Passage.Weights, float64(s.model.Passage.Bias)
	w.alone = resize(w.alone, len(w.Sentences))

	// Going backwards, each sentence of a passage has been scored alone already.
	for i := len(w.Sentences) - 1; i >= 0; i-- {
		w.stamp++
		w.alone[i].Chain = s.chainAlone(w, i)
		sum, chain := 0.0, math.Inf(-1)
		for j := i; j < min(i+maxSentences, len(w.Sentences)); j++ {
			words := w.Sentences[j].End - w.Sentences[i].First
			// The items of a list are unrelated, and must not pool weak evidence.
			if j > i && (words > cassandra.Window || w.Sentences[j].Opens) {
				break
			}
			for _, index := range w.weighted[w.bounds[j]:w.bounds[j+1]] {
				if w.seen[index] != w.stamp {
					w.seen[index] = w.stamp
					sum += float64(weights[index])
				}
			}
			chain = max(chain, w.alone[j].Chain)
			p := Passage{First: i, End: j + 1, Signals: Signals{Words: bias + sum*Scale(words), Chain: chain}}
			if j == i {
				w.alone[i] = p.Signals
			}
			visit(p)
		}
	}
}

// chainAlone returns the CRF's log odds for sentence i with no context, kept
// within bounds since a CRF is often surer than it should be.
func (s *Scorer) chainAlone(w *Scratch, i int) float64 {
	alone := w.Reading
	alone.Sentences = w.Sentences[i : i+1]
	s.chainer.Sequence(&w.sequence, &alone, 0, 1)
	inside := meanInside(w.lattice.Marginals(&s.model.Chain.CRF, w.sequence))
	return math.Log((inside + 0.01) / (1.01 - inside))
}

// chainParagraphs fills w.inside.
func (s *Scorer) chainParagraphs(w *Scratch) {
	w.inside = resize(w.inside, len(w.Sentences))
	for first := 0; first < len(w.Sentences); {
		end := w.ParagraphEnd(first)
		s.chainer.Sequence(&w.sequence, &w.Reading, first, end)
		marginals := w.lattice.Marginals(&s.model.Chain.CRF, w.sequence)
		for i := first; i < end; i++ {
			size := 2 * (w.Sentences[i].End - w.Sentences[i].First)
			w.inside[i], marginals = meanInside(marginals[:size]), marginals[size:]
		}
		first = end
	}
}

// meanInside averages the second of each word's two marginals.
func meanInside(marginals []float64) float64 {
	var sum float64
	for i := 1; i < len(marginals); i += 2 {
		sum += marginals[i]
	}
	return 2 * sum / float64(len(marginals))
}

// lookUp finds the weights of each sentence's features.
func (s *Scorer) lookUp(w *Scratch) {
	if len(w.seen) < len(s.model.Passage.Weights) {
		w.seen = make([]uint64, len(s.model.Passage.Weights))
	}
	w.weighted, w.bounds = w.weighted[:0], append(w.bounds[:0], 0)
	for _, sentence := range w.Sentences {
		w.features = s.Features(w.features[:0], &w.Reading, sentence)
		for _, f := range w.features {
			index := f.First
			if f.Second != Alone {
				index = s.pairs.Get(pairKey(f.First, f.Second))
			}
			if index >= 0 {
				w.weighted = append(w.weighted, index)
			}
		}
		w.bounds = append(w.bounds, int32(len(w.weighted)))
	}
}

// Cluster adds CASSANDRA's signals to a passage of the last Reading.
func (w *Scratch) Cluster(p *Passage) {
	salient := w.Salient[w.Sentences[p.First].First:w.Sentences[p.End-1].End]
	// CASSANDRA's sums are thin at the edges of a window, so centre the passage.
	salient = salient[:min(len(salient), cassandra.Window)]
	padding := (cassandra.Window - len(salient)) / 2
	w.positions = w.positions[:0]
	for i, is := range salient {
		if is {
			w.positions = append(w.positions, padding+i)
		}
	}
	delta, z := cassandra.Clustering(w.positions)
	p.Delta, p.Clustering = delta, max(-maxClustering, min(z, maxClustering))
}
