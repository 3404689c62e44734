package eval_test

import (
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/eval"
	"filterd/engine/internal/model"
	"filterd/engine/internal/modeltest"
)

func TestTune(t *testing.T) {
	const (
		certain = "The egret, the curlew, the heron, the plover."
		high    = "A heron and a plover nest."
		middle  = "A heron and a plover roost."
		low     = "A heron and a plover sit."
		cleared = "A lone heron may nest."
	)
	span := func(text string) string { return "[" + text + "]" }
	for name, test := range map[string]struct {
		wish    eval.Wish
		sources []string
		// found and alarms are the positives and negatives that end up flagged.
		found, alarms int
		same          bool
		failure       string
	}{
		"room to find more":    {wish: eval.Wish{}, sources: []string{span(high), span(middle), low}, found: 2},
		"a limit is inclusive": {wish: eval.Wish{FalseAlarms: 0.5}, sources: []string{span(low), middle, "Dull."}, found: 1, alarms: 1},
		"no needless alarms":   {wish: eval.Wish{FalseAlarms: 0.5}, sources: []string{span(middle), low, "Dull."}, found: 1},
		"too many alarms":      {wish: eval.Wish{}, sources: []string{span(certain), high}, found: 1},
		"a certain negative":   {wish: eval.Wish{}, sources: []string{span(high), certain}, found: 1},
		"only negatives":       {wish: eval.Wish{FalseAlarms: 0.01}, sources: []string{middle, low}, same: true},
		"recall":               {wish: eval.Wish{FalseAlarms: 1, Recall: 0.5}, sources: []string{span(middle), span(low), low}, found: 1},
		"recall past the gate": {wish: eval.Wish{FalseAlarms: 1, Recall: 1}, sources: []string{span(cleared), low}, found: 1},
		"precision":            {wish: eval.Wish{FalseAlarms: 1, Precision: 0.7}, sources: []string{span(high), span(low), middle}, found: 1, same: true},
		"out of reach":         {wish: eval.Wish{Recall: 1}, sources: []string{span(high), span(low), middle}, failure: "best recall to be had is 0.500"},
		"no positives":         {wish: eval.Wish{FalseAlarms: 1, Recall: 1}, sources: []string{low}, failure: "no document is labelled"},
		"no negatives":         {wish: eval.Wish{}, sources: []string{span(low)}, failure: "add ordinary text"},
	} {
		before, after, err := eval.Tune(t.Context(), birds(t), examples(test.sources...), test.wish)
		if test.failure != "" || err != nil {
			if err == nil || test.failure == "" || !strings.Contains(err.Error(), test.failure) {
				t.Errorf("%s: got the error %v", name, err)
			}
			continue
		}
		table, to := eval.Tabulate(after.Outcomes), after.Thresholds
		if table.Positive.Flagged != test.found || table.Negative.Flagged != test.alarms || (to == before.Thresholds) != test.same || to.UnsureAt > to.FlagAt {
			t.Errorf("%s: %+v gives %+v", name, to, table)
		}
	}
}

func TestTuneMovesCertainAtForAListOfMarkers(t *testing.T) {
	full := modeltest.Birds()
	list := &model.Model{Thresholds: full.Thresholds, Markers: full.Markers, Curve: full.Curve}
	category := engine.Category{Name: "birds", Model: must(engine.ParseModel(must(model.Encode(list))(t)))(t)}
	for name, test := range map[string]struct {
		certainAt float64
		wish      eval.Wish
		sources   []string
	}{
		"down":              {0.95, eval.Wish{Recall: 1}, []string{"[Heron, plover, egret.]", "Heron, plover."}},
		"below escalate_at": {0.95, eval.Wish{Recall: 1}, []string{"[Heron.]", "Dull."}},
		"up":                {0.3, eval.Wish{}, []string{"[Heron, plover, egret.]", "Heron, plover."}},
	} {
		category.Thresholds = engine.Thresholds{EscalateAt: 0.2, CertainAt: test.certainAt, UnsureAt: 0.5, FlagAt: 0.9}
		_, after, err := eval.Tune(t.Context(), category, examples(test.sources...), test.wish)
		table, to := eval.Tabulate(after.Outcomes), after.Thresholds
		if err != nil || table.Positive.Flagged != 1 || table.Negative.Flagged != 0 || to.CertainAt == test.certainAt || to.EscalateAt > to.CertainAt {
			t.Errorf("%s: %+v gives %+v, %v", name, to, table, err)
		}
	}
}
