package train

import (
	"context"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
	"filterd/engine/internal/ranking"
)

// labelledSentence is a sentence of a trial.
type labelledSentence struct {
	heavy.Clues
	words    int
	positive bool
}

// fitPlace learns which sentences of a doubtful text to mark. At the shipped
// unsure_at it gives the best F2 by word, since a missed sentence costs a
// reviewer more than a spare one.
func fitPlace(ctx context.Context, m *model.Model, trials []trial) (model.Place, error) {
	var (
		sentences          []labelledSentence
		inputs             [][]float64
		positive           []bool
		spanned, inSpanned int
	)
	for _, tr := range trials {
		if len(tr.Spans) > 0 {
			spanned, inSpanned = spanned+1, inSpanned+len(tr.sentences)
		}
		if tr.Positive && len(tr.Spans) == 0 || tr.logOdds(m.Join) < heavy.Logit(m.Thresholds.UnsureAt) {
			continue
		}
		for _, s := range tr.sentences {
			sentences, positive = append(sentences, s), append(positive, s.positive)
			inputs = append(inputs, []float64{1, s.Own, s.Lead, s.Nearby, s.Inside, s.Length})
		}
	}
	// Only spans in longer texts show what to leave out. Without them, the CRF
	// decides, having been trained on spliced text, with the sentence's own words.
	const leastSentences = 5
	if spanned < minExamples || inSpanned < leastSentences*spanned || len(inputs) == 0 {
		return model.Place{Bias: -m.Join.From, Own: 1, Inside: 1}, nil
	}
	x, err := fitRising(ctx, inputs, positive)
	if err != nil {
		return model.Place{}, err
	}
	place := model.Place{Bias: x[0], Own: x[1], Lead: x[2], Nearby: x[3], Inside: x[4], Length: x[5]}

	items := make([]ranking.Item, len(sentences))
	for i, s := range sentences {
		items[i] = ranking.Item{Score: s.LogOdds(place), Negatives: float64(s.words)}
		if s.positive {
			items[i].Positives, items[i].Negatives = items[i].Negatives, 0
		}
	}
	best, _ := ranking.New(items).BestF2()
	place.Bias += heavy.Logit(m.Thresholds.UnsureAt) - best + 0.001
	return place, nil
}
