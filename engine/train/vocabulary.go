package train

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"filterd/engine/internal/model"
	"filterd/engine/internal/token"
	"filterd/engine/internal/vectors"
)

// makeVocabulary lists the lemmas that the heavy stage may learn about, without
// looking at any label.
func (t *trainer) makeVocabulary() (err error) {
	if t.Hints != "" {
		if err := t.loadHints(); err != nil {
			return err
		}
	}
	var byLemma map[string][]float64
	if t.Vectors != "" && t.with(clustersPart) {
		if err := t.record(t.Vectors, vectorsRole); err != nil {
			return err
		}
		if byLemma, err = vectors.Read(t.Vectors, t.dictionary.Lemma); err != nil {
			return err
		}
	}

	counts, common := t.countLemmas()
	// The vectors of names are mostly noise, and the rest is prejudice.
	maps.DeleteFunc(byLemma, func(lemma string, _ []float64) bool { return !common[lemma] && !t.dictionary.Has(lemma) })
	vectors.Centre(byLemma)
	// A word from one document teaches nothing, and may be somebody's name.
	maps.DeleteFunc(counts, func(_ string, documents int) bool { return documents < 2 })
	for lemma := range byLemma {
		counts[lemma] += 0
	}
	for lemma := range cueLemmas(&t.vocabulary) {
		counts[lemma] += 0
	}
	lemmas := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	t.vectors = make([][]float64, t.masks)
	for _, lemma := range slices.DeleteFunc(lemmas, t.isHidden) {
		t.vocabulary.Lemmas = append(t.vocabulary.Lemmas, strings.Join(t.dictionary.Inflect(lemma), " "))
		t.vectors = append(t.vectors, byLemma[lemma])
		t.dimensions = max(t.dimensions, len(byLemma[lemma]))
	}
	return nil
}

// countLemmas returns the number of documents that hold each lemma, and whether
// any has it in lower case. Numbers are left out: they tell one corpus from
// another by its dates.
func (t *trainer) countLemmas() (counts map[string]int, common map[string]bool) {
	counts, common = make(map[string]int), make(map[string]bool)
	lemmaOf, last := make(map[uint64]string), make(map[string]*document)
	for _, d := range t.documents {
		if d.role == calibrateRole {
			continue
		}
		for _, tok := range d.text.Tokens {
			lemma, known := lemmaOf[tok.Hash]
			if !known {
				word := token.Fold(d.text.Source[tok.Start:tok.End])
				if tok.IsWord() && !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsDigit(r) || unicode.IsSpace(r) }) {
					lemma = t.dictionary.Lemma(word)
				}
				lemmaOf[tok.Hash] = lemma
			}
			if lemma != "" && last[lemma] != d {
				last[lemma] = d
				counts[lemma]++
				common[lemma] = common[lemma] || unicode.IsLower(rune(d.text.Source[tok.Start]))
			}
		}
	}
	return counts, common
}

func cueLemmas(v *model.Vocabulary) map[string]bool {
	lemmas := make(map[string]bool)
	for _, cue := range v.Cues {
		for _, phrase := range cue.Phrases {
			for lemma := range strings.FieldsSeq(phrase) {
				lemmas[lemma] = true
			}
		}
	}
	return lemmas
}

// prune drops the lemmas that nothing in the model uses, and renumbers the rest.
func prune(m *model.Model) {
	v := &m.Vocabulary
	used := make([]bool, v.Symbols())
	for _, id := range v.Salient {
		used[id] = true
	}
	for _, pair := range m.Passage.Pairs {
		used[pair[0]], used[pair[1]] = true, true
	}
	inCue := cueLemmas(v)

	var (
		lemmas  []string
		weights []float32
	)
	renumbered := make([]int32, v.Symbols())
	for id, weight := range m.Passage.Weights[:v.Symbols()] {
		if id < len(v.Lemmas) {
			lemma, _, _ := strings.Cut(v.Lemmas[id], " ")
			if id >= m.Chain.Lemmas && !used[id] && !inCue[lemma] && math.Abs(float64(weight)) < minRareWeight {
				continue
			}
			lemmas = append(lemmas, v.Lemmas[id])
		}
		renumbered[id] = int32(len(weights))
		weights = append(weights, weight)
	}
	for i, id := range v.Salient {
		v.Salient[i] = renumbered[id]
	}
	for i, pair := range m.Passage.Pairs {
		m.Passage.Pairs[i] = [2]int32{renumbered[pair[0]], renumbered[pair[1]]}
	}
	m.Passage.Weights = append(weights, m.Passage.Weights[v.Symbols():]...)
	v.Lemmas = lemmas
}

// minRareWeight moves the log odds of a sentence by about a tenth.
const minRareWeight = 0.7
