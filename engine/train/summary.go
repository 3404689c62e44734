package train

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
)

// summarise describes a model, and counts what it flags in each input.
func (t *trainer) summarise(m *model.Model, trials []trial) string {
	type count struct{ flagged, all int }
	positives, negatives := make([]count, len(m.Data)), make([]count, len(m.Data))
	for _, tr := range trials {
		c := &negatives[tr.source]
		if tr.Positive {
			c = &positives[tr.source]
		}
		c.all++
		light := m.Curve.Score(tr.light())
		if light >= m.Thresholds.CertainAt || light >= m.Thresholds.EscalateAt && tr.logOdds(m.Join) >= heavy.Logit(m.Thresholds.FlagAt) {
			c.flagged++
		}
	}

	var b strings.Builder
	fmt.Fprintf(&b, "%d markers, %d lemmas, %d pairs, %d loaded part-of-speech n-grams\n",
		len(m.Markers), len(m.Vocabulary.Lemmas), len(m.Passage.Pairs), len(m.Chain.Grams.Sensitive)+len(m.Chain.Grams.Other))
	fmt.Fprintf(&b, "%s\n\n", describeThresholds(m.Thresholds))
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "file\trole\tpositives flagged\tothers flagged")
	cell := func(c count) string {
		if c.all == 0 {
			return "-"
		}
		return fmt.Sprintf("%d of %d", c.flagged, c.all)
	}
	for i, source := range m.Data {
		if source.Documents > 0 {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", t.paths[i], source.Role, cell(positives[i]), cell(negatives[i]))
		}
	}
	table.Flush()
	fmt.Fprintf(&b, "\nThe counts are from %d-fold cross-validation, but the scale was set on them too.\nMeasure the model on other text before you rely on it.\n", folds)
	return b.String()
}
