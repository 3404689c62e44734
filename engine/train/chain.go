package train

import (
	"context"

	"filterd/engine/internal/crf"
	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
	"filterd/engine/internal/ngram"
)

// fitChain learns the loaded part-of-speech n-grams, and the CRF.
func fitChain(ctx context.Context, m *model.Model, documents []*document, ordinary []passage) error {
	const commonLemmas = 3000
	reader := heavy.NewReader(&m.Vocabulary)
	all := samples(reader, documents, ordinary)
	m.Chain.Lemmas = min(commonLemmas, len(m.Vocabulary.Lemmas))

	// A sample's flags come from n-grams chosen without it. Otherwise they would
	// give its labels away, and the CRF would trust them far too much.
	var sequences []crf.Sequence
	for fold := range folds {
		chainer := heavy.NewChainer(reader, &model.Chain{Lemmas: m.Chain.Lemmas, Grams: loadedGrams(all, fold)})
		for i := fold; i < len(all); i += folds {
			sequences = all[i].appendSequences(sequences, chainer)
		}
	}
	m.Chain.Grams = loadedGrams(all, folds)

	features := heavy.NewChainer(reader, &m.Chain).Features()
	trained, err := crf.Train(ctx, sequences, crf.Options{Labels: 2, Features: features, L2: 10, Iterations: 80})
	if err != nil {
		return err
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
func loadedGrams(samples []*sample, heldOut int) ngram.Loaded {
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
