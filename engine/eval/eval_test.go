package eval_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/eval"
	"filterd/engine/train"
)

func TestDocumentsAndWords(t *testing.T) {
	unplaced := example("A heron and a plover nest.")
	unplaced.Positive = true
	all := append(examples(
		"[A heron and a plover nest.]\n\nIt was dull.",
		"[A heron and a plover roost.]",
		"[A lone heron.]",
		"The egret, the curlew, the heron, the plover.",
		"Two tables.",
	), unplaced)
	outcomes := must(must(eval.Cascade(birds(t)))(t).Run(t.Context(), all))(t)
	m := eval.Measure(outcomes)

	if want := (eval.Table{Positive: eval.Row{Flagged: 2, Unsure: 1, Clean: 1}, Negative: eval.Row{Flagged: 1, Clean: 1}}); m.Table != want {
		t.Errorf("the table is %+v, want %+v", m.Table, want)
	}
	// The words of the positive with no span are left out.
	for name, pair := range map[string][2]float64{
		"recall":         {m.Documents.Recall.Value, 2.0 / 4},
		"precision":      {m.Documents.Precision.Value, 2.0 / 3},
		"AUC":            {m.Documents.AUC.Value, 4.0 / 8},
		"unsure":         {m.Unsure.Value, 1.0 / 6},
		"word recall":    {m.Words.Recall.Value, 12.0 / 15},
		"word precision": {m.Words.Precision.Value, 12.0 / 20},
		"other words":    {float64(m.Words.Negatives), 13},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	misses, falseAlarms := eval.Errors(outcomes)
	if len(misses) != 2 || misses[0].Text != all[2].Text || len(falseAlarms) != 1 || falseAlarms[0].Text != all[3].Text {
		t.Errorf("the errors are %+v and %+v", misses, falseAlarms)
	}
}

// negatives returns so many outcomes, of which the first are flagged.
func negatives(flagged, all int) []eval.Outcome {
	outcomes := make([]eval.Outcome, all)
	for i := range flagged {
		outcomes[i].Verdict = engine.Flagged
	}
	return outcomes
}

func TestIntervals(t *testing.T) {
	near := func(f eval.Figure, low, high float64) bool {
		return math.Abs(f.Low-low) < 0.006 && math.Abs(f.High-high) < 0.006
	}
	// The normal approximation gives 0.2 and 1.96 times 0.02 on either side.
	m := eval.Measure(negatives(80, 400))
	if f := m.Documents.FalseAlarms; !near(f, 0.161, 0.239) {
		t.Errorf("80 of 400: %v to %v", f.Low, f.High)
	}
	if m.Documents.Recall.Defined() || m.Documents.AUC.Defined() || m.Words != nil {
		t.Error("there is a recall, an AUC or a word score with no positives")
	}
	if f := eval.Measure(negatives(0, 100)).Documents.FalseAlarms; !near(f, 0, 0.036) {
		t.Errorf("0 of 100: %v to %v", f.Low, f.High)
	}
	// The two intervals overlap, but the same documents are flagged in both.
	if f := eval.Measure(negatives(90, 400)).Documents.FalseAlarms.Minus(m.Documents.FalseAlarms); !near(f, 0.01, 0.04) {
		t.Errorf("10 more of 400: %v to %v", f.Low, f.High)
	}
}

func TestFoldsHoldOutEachDocumentOnceWithItsCopies(t *testing.T) {
	all := invent(30)
	twin := all[0]
	twin.Text = strings.ToUpper(twin.Text) + " \r\n"
	held := make(map[string]int)
	learn := func(_ context.Context, heldOut func(string) bool) (*eval.Judge, error) {
		positives := 0
		for _, e := range all {
			if heldOut(e.Text) {
				held[e.Text]++
				positives += len(e.Spans)
			}
		}
		if positives != 2 || heldOut(twin.Text) != heldOut(all[0].Text) || heldOut("other text") {
			t.Errorf("a fold has %d of 10 positives, parts copies, or holds out other text", positives)
		}
		return eval.Cascade(engine.Category{Name: "birds", Phrases: []string{"heron"}})
	}
	for i, o := range must(eval.CrossValidate(t.Context(), learn, append(slices.Clone(all), twin), 5))(t)[:len(all)] {
		if o.Text != all[i].Text || held[o.Text] != 1 {
			t.Errorf("outcome %d is out of order, or was held out %d times", i, held[o.Text])
		}
	}
	if _, err := eval.CrossValidate(t.Context(), learn, all, 11); err == nil {
		t.Error("10 positives fill 11 folds")
	}
}

func auc(t *testing.T, learn eval.Learner, all []eval.Example) float64 {
	t.Helper()
	return eval.AUC(must(eval.CrossValidate(t.Context(), learn, all, 2))(t))
}

func TestShuffledLabelsScoreAtChance(t *testing.T) {
	const luck = 0.1
	honest := invent(240)
	shuffled := eval.Shuffle(honest, 1)
	honestBench, bench := must(eval.NewBench(t.Context(), honest, nil, ""))(t), must(eval.NewBench(t.Context(), shuffled, nil, ""))(t)
	for _, name := range eval.MethodNames() {
		method := eval.NewMethod(name)
		method.N, method.MinDocuments = 6, 1
		if got := auc(t, bench.Learner(method), shuffled); math.Abs(got-0.5) > luck {
			t.Errorf("%s has an AUC of %.2f on shuffled labels", name, got)
		}
		if !method.Learns() || name == "filtering" || name == "information-content" {
			continue
		}
		if got := auc(t, honestBench.Learner(method), honest); got < 0.9 {
			t.Errorf("%s has an AUC of %.2f on the real labels", name, got)
		}
	}

	// The same check does catch a method that has seen the answers.
	leaky := func(ctx context.Context, _ func(string) bool) (*eval.Judge, error) {
		return bench.Learner(eval.NewMethod("crf+context"))(ctx, func(string) bool { return false })
	}
	if got := auc(t, leaky, shuffled); got <= 0.5+luck {
		t.Errorf("a leak gives an AUC of only %.2f", got)
	}
}

func TestTheTrainerLearnsNothingFromShuffledLabels(t *testing.T) {
	learner := func(all []eval.Example) eval.Learner {
		options := train.DefaultOptions()
		options.Category, options.Corpora = "birds", []string{save(t, all)}
		return eval.Trained(options)
	}
	honest := invent(150)
	if got := auc(t, learner(honest), honest); got < 0.9 {
		t.Errorf("the AUC is %.2f on the real labels", got)
	}
	shuffled := eval.Shuffle(honest, 1)
	outcomes, err := eval.CrossValidate(t.Context(), learner(shuffled), shuffled, 2)
	if err != nil && !strings.Contains(err.Error(), "check the labels") {
		t.Fatal(err)
	}
	if got := eval.AUC(outcomes); err == nil && math.Abs(got-0.5) > 0.12 {
		t.Errorf("the AUC is %.2f on shuffled labels", got)
	}
}

func TestTrainingLeavesOutWhatIsHeldOut(t *testing.T) {
	all := invent(60)
	options := train.DefaultOptions()
	options.Category, options.Corpora = "birds", []string{save(t, all)}
	if _, err := eval.CrossValidate(t.Context(), eval.Trained(options), all, 1); err == nil {
		t.Error("a model was trained on the very text that it was to be measured on")
	}
}
