package train

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
	"filterd/engine/internal/salience"
)

// saliences returns the salience of each feature. Its benign frequency is the
// higher of those in the corpora and in ordinary text, or else the mere style
// of the corpora would look salient.
func (e *examples) saliences() []float64 {
	harmful := e.frequencies(isPositive)
	near := e.frequencies(func(p passage) bool { return !p.positive && p.from.role == corpusRole })
	ordinary := e.frequencies(func(p passage) bool { return p.from.role == benignRole })
	saliences := make([]float64, len(e.features))
	for id := range saliences {
		saliences[id] = salience.Of(harmful[id], max(near[id], ordinary[id]))
	}
	return saliences
}

// minSalience admits what is four times as frequent in the category as outside.
const minSalience = 0.6

// fitMarkers chooses the markers by salience, weighs them and inflects them.
func (t *trainer) fitMarkers(ctx context.Context, m *model.Model, e *examples) error {
	v := &m.Vocabulary
	counts, saliences := e.documentCounts(isPositive), e.saliences()
	chosen := make([]bool, len(e.features))
	for id, f := range e.features {
		if cue := int(f.First) - len(v.Lemmas); cue >= 0 {
			chosen[id] = f.Second == heavy.Alone && v.Cues[cue].Anchor
			continue
		}
		chosen[id] = counts[id] >= t.MinDocuments && saliences[id] >= minSalience
		if chosen[id] && f.Second == heavy.Alone {
			v.Salient = append(v.Salient, f.First)
		}
	}
	weights, err := weighMarkers(ctx, e, chosen)
	if err != nil {
		return err
	}
	for id, f := range e.features {
		if chosen[id] {
			marker := t.inflectMarker(e.reader, f)
			marker.Salience, marker.Weight = round(saliences[id]), round(weights[id])
			m.Markers = append(m.Markers, marker)
		}
	}
	if len(m.Markers) == 0 {
		return fmt.Errorf("no word sets the %q documents apart in %d or more of them; give more examples, or check the labels", t.Category, t.MinDocuments)
	}
	slices.SortStableFunc(m.Markers, func(a, b model.Marker) int { return cmp.Compare(b.Weight, a.Weight) })
	return nil
}

// weighMarkers fits a weight to each chosen feature, and drops from chosen
// those that add nothing. No weight is negative, so no word can cancel another.
func weighMarkers(ctx context.Context, e *examples, chosen []bool) ([]float64, error) {
	const rounds, penalty, minWeight = 3, 3, 0.02
	all := e.rows(func(row) bool { return false })
	var positive, negative float64
	for _, p := range all {
		if p.positive {
			positive += p.weight
		} else {
			negative += p.weight
		}
	}
	weights := make([]float64, len(chosen))
	for range rounds {
		column, columns := make([]int32, len(chosen)), int32(0)
		for id := range chosen {
			if chosen[id] {
				column[id] = columns
				columns++
			}
		}
		rows := slices.Clone(all)
		for i, p := range all {
			rows[i].ids, rows[i].value = nil, 1
			// A gate that misses is worse than one that escalates, so the few
			// positives count as much as all the negatives.
			if !p.positive {
				rows[i].weight *= positive / negative
			}
			for _, id := range p.ids {
				if chosen[id] {
					rows[i].ids = append(rows[i].ids, column[id])
				}
			}
		}
		x, err := minimise(ctx, 1+int(columns), penalty, func(x, gradient []float64) (loss float64) {
			loss, gradient[0] = logLoss(rows, x[1:], x[0], gradient[1:])
			return loss
		})
		if err != nil {
			return nil, err
		}
		for id := range chosen {
			if chosen[id] {
				weights[id] = x[1+column[id]]
				chosen[id] = weights[id] >= minWeight
			}
		}
	}
	return weights, nil
}

func (t *trainer) inflectMarker(reader *heavy.Reader, f heavy.Feature) model.Marker {
	marker := model.Marker{Name: reader.Name(f.First)}
	if f.Second != heavy.Alone {
		marker.Name += " " + reader.Name(f.Second)
	}
	phrases := []string{marker.Name}
	if cue := int(f.First) - len(t.vocabulary.Lemmas); cue >= 0 {
		phrases = t.vocabulary.Cues[cue].Phrases
	}
	for _, phrase := range phrases {
		marker.Forms = append(marker.Forms, t.dictionary.inflectPhrase(strings.Fields(phrase))...)
	}
	return marker
}
