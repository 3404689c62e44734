package train

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
)

// Describe writes out what a model file was made from, its markers, and the
// strongest features of its heavy stage.
func Describe(w io.Writer, file []byte) error {
	m, version, err := model.Decode(file)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s (%s), version %s\n%s\n", m.Category, cmp.Or(m.Language, "en"), version, describeThresholds(m.Thresholds))
	fmt.Fprintln(table, "\nmade from\trole\tdocuments\tpositive")
	for _, source := range m.Data {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\n", source.Name, source.Role, source.Documents, source.Positives)
	}
	fmt.Fprintln(table, "\nmarker\tweight\tsalience")
	for _, marker := range m.Markers {
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\n", marker.Name, marker.Weight, marker.Salience)
	}
	if m.HasHeavyStage() {
		describeFeatures(table, m)
	}
	return table.Flush()
}

func describeThresholds(t model.Thresholds) string {
	return fmt.Sprintf("escalate_at %v, certain_at %v, unsure_at %v, flag_at %v", t.EscalateAt, t.CertainAt, t.UnsureAt, t.FlagAt)
}

func describeFeatures(table io.Writer, m *model.Model) {
	const shown = 40
	scorer, weights := heavy.NewScorer(m), m.Passage.Weights
	order := make([]int32, len(weights))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(weights[b], weights[a]) })
	fmt.Fprintln(table, "\nstrongest for\tweight\tstrongest against\tweight")
	for i := range min(shown, len(order)/2) {
		high, low := order[i], order[len(order)-1-i]
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%.2f\n", scorer.FeatureName(high), weights[high], scorer.FeatureName(low), weights[low])
	}
}
