package train

import (
	"context"

	"filterd/engine/internal/crf"
	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
	"filterd/engine/internal/ngram"
)

// fitChain learns the loaded part-of-speech n-grams, and the CRF.
func (t *trainer) fitChain(ctx context.Context, m *model.Model, documents []*document, ordinary []passage) error {
	const commonLemmas = 3000
	reader := heavy.NewReader(&m.Vocabulary)
	m.Chain.Lemmas = min(commonLemmas, len(m.Vocabulary.Lemmas))
	features := heavy.NewChainer(reader, &m.Chain).Features()
	if !t.with(crfPart) {
		// This one is even about every word, so whole passages are marked.
		zeros := func(n int) []float32 { return make([]float32, n) }
		m.Chain.CRF = crf.Model{Labels: 2, Emission: zeros(2 * features), Transition: zeros(4), Start: zeros(2), End: zeros(2)}
		return nil
	}
	all := samples(reader, documents, ordinary)

	// A sample's flags come from n-grams chosen without it. Otherwise they would
	// give its labels away, and the CRF would trust them far too much.
	var sequences []crf.Sequence
	for fold := range folds {
		chainer := heavy.NewChainer(reader, &model.Chain{Lemmas: m.Chain.Lemmas, Grams: t.loadedGrams(all, fold)})
		for i := fold; i < len(all); i += folds {
			sequences = all[i].appendSequences(sequences, chainer)
		}
	}
	m.Chain.Grams = t.loadedGrams(all, folds)

	trained, err := crf.Train(ctx, sequences, crf.Options{Labels: 2, Features: features, L2: 10, Iterations: 40, Rescale: true})
	if err != nil {
		return err
	}
	for i, weight := range trained.Emission {
		trained.Emission[i] = round(float64(weight))
	}
	m.Chain.CRF = *trained
	return nil
}

func (s *sample) appendSequences(sequences []crf.Sequence, chainer *heavy.Chainer) []crf.Sequence {
	for first := 0; first < len(s.Sentences); {
		end := s.ParagraphEnd(first)
		sequence := crf.Sequence{Labels: s.labels[s.Sentences[first].First:s.Sentences[end-1].End]}
		chainer.Sequence(&sequence, &s.Reading, first, end)
		sequences, first = append(sequences, sequence), end
	}
	return sequences
}

// loadedGrams chooses n-grams from the samples outside one fold. They are short
// and must recur, since long or rare ones only memorise passages.
func (t *trainer) loadedGrams(samples []*sample, heldOut int) ngram.Loaded {
	if !t.with(ngramsPart) {
		return ngram.Loaded{}
	}
	var documents [][]ngram.Run
	for i, s := range samples {
		if i%folds != heldOut {
			documents = append(documents, s.runs())
		}
	}
	return ngram.Select(documents, ngram.Options{MinN: 1, MaxN: 4, MinDocuments: 5})
}

// runs cuts a sample wherever a sentence ends or the label changes.
func (s *sample) runs() []ngram.Run {
	var runs []ngram.Run
	for _, sentence := range s.Sentences {
		for first, end := sentence.First, sentence.First; first < sentence.End; first = end {
			for end < sentence.End && s.labels[end] == s.labels[first] {
				end++
			}
			runs = append(runs, ngram.Run{Classes: s.Classes[first:end], Sensitive: s.labels[first] == 1})
		}
	}
	return runs
}
