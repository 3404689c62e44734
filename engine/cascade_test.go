package engine_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"filterd/engine"
	"filterd/engine/internal/model"
	"filterd/engine/internal/modeltest"
)

func birds(t *testing.T) engine.Category {
	return categoryOf(t, modeltest.Birds())
}

func categoryOf(t testing.TB, contents *model.Model) engine.Category {
	t.Helper()
	file, err := model.Encode(contents)
	if err != nil {
		t.Fatal(err)
	}
	m, err := engine.ParseModel(file)
	if err != nil {
		t.Fatal(err)
	}
	return engine.Category{Name: "birds", Model: m, Thresholds: m.Thresholds()}
}

func scanText(t testing.TB, e *engine.Engine, text string) engine.Result {
	t.Helper()
	result, err := e.Scan(t.Context(), engine.Document{Parts: []engine.Part{{Name: "body", Text: text}}})
	if err != nil {
		t.Error(err)
	}
	return result
}

func passages(f engine.Finding) []string {
	var texts []string
	for _, span := range f.Spans {
		texts = append(texts, span.Text)
	}
	return texts
}

// filler returns sentences of ten words each.
func filler(sentences int) string {
	return strings.Repeat("We walked along the river and then went home again. ", sentences)
}

func TestCascade(t *testing.T) {
	const (
		nest  = "The heron and the plover nest here."
		roost = "The heron and the plover roost here."
		four  = "A heron, a plover, two curlews and an egret."
	)
	e := listEngine(t, birds(t))
	var last float64
	// The cases are in order of score.
	for _, c := range []struct {
		name, text string
		verdict    engine.Verdict
		stage      engine.Stage
		marked     []string
		why        string
	}{
		{"empty", "", engine.Clean, engine.Light, nil, ""},
		{"no marker", "They nest here.", engine.Clean, engine.Light, nil, ""},
		{"one marker repeated", "Heron, heron, herons nest.", engine.Clean, engine.Light, nil, ""},
		{"markers a window apart", "Herons nest. " + filler(10) + "Plovers nest.", engine.Clean, engine.Light, nil, ""},
		{"escalated and cleared", "The heron and the plover fly.", engine.Clean, engine.Heavy, nil, ""},
		{"unsure", roost, engine.Unsure, engine.Heavy, []string{roost}, "roost"},
		{"flagged", nest, engine.Flagged, engine.Heavy, []string{nest}, "nest"},
		{"among other text", filler(30) + nest + " " + filler(30), engine.Flagged, engine.Heavy, []string{nest}, "nest"},
		{"beside contrary words", "Dull. " + nest + " Dull.", engine.Flagged, engine.Heavy, []string{nest}, "nest"},
		{"disguised", "The HE\u00adRON and the ｐｌｏｖｅｒ ne\u200bst here.", engine.Flagged, engine.Heavy,
			[]string{"The HE\u00adRON and the ｐｌｏｖｅｒ ne\u200bst here."}, "nest"},
		{"with neutral words", "The heron chick and the plover chicks nest here.", engine.Flagged, engine.Heavy,
			[]string{"The heron chick and the plover chicks nest here."}, "nest"},
		{"found in the context", "A heron met a plover.\n\n" + filler(3) + "They nest.", engine.Flagged, engine.Heavy,
			[]string{"A heron met a plover.", "They nest."}, "nest"},
		{"certain", filler(3) + four, engine.Flagged, engine.Light, []string{four}, "heron, plover, curlew, egret"},
	} {
		result := scanText(t, e, c.text)
		f := result.Categories["birds"]
		if result.Verdict != c.verdict || f.Verdict != c.verdict || f.Stage != c.stage || !slices.Equal(passages(f), c.marked) ||
			!strings.Contains(f.Why, c.why) || (f.Why == "") != (c.why == "") {
			t.Errorf("%s: got %+v", c.name, f)
		}
		if f.Score < last || f.Score > 1 {
			t.Errorf("%s: scores %v, after %v", c.name, f.Score, last)
		}
		last = f.Score
	}
}

func TestListItemsDoNotPoolEvidence(t *testing.T) {
	m := modeltest.Birds()
	// Each bird is too weak alone.
	m.Passage.Weights[0], m.Passage.Weights[1] = 13, 13
	e := listEngine(t, categoryOf(t, m))
	for gap, want := range map[string]engine.Verdict{" ": engine.Flagged, "\n": engine.Flagged, "\n\n": engine.Clean} {
		if got := scanText(t, e, "Herons."+gap+"Plovers."); got.Verdict != want {
			t.Errorf("set apart by %q: got %+v", gap, got)
		}
	}
}

func TestPassagesMayCrossParagraphs(t *testing.T) {
	m := modeltest.Birds()
	m.Passage.Weights[0], m.Passage.Weights[1], m.Passage.AcrossParagraphs = 13, 13, true
	if got := scanText(t, listEngine(t, categoryOf(t, m)), "Herons.\n\nPlovers."); got.Verdict != engine.Flagged {
		t.Errorf("got %+v", got)
	}
}

func TestOtherSentencesBearOneOut(t *testing.T) {
	const first, second = "The heron and the plover roost here.", "Curlews and egrets perch on the old pier."
	m := modeltest.Birds()
	m.Join.Support, m.Vocabulary.Lemmas[6], m.Passage.Weights[6] = 2, "perch", 21
	e, apart := listEngine(t, categoryOf(t, m)), " "+filler(40)
	f := scanText(t, e, first+apart+second).Categories["birds"]
	if f.Verdict != engine.Flagged || !slices.Equal(passages(f), []string{first, second}) || !strings.Contains(f.Why, "bear it out") {
		t.Errorf("two sentences: got %+v", f)
	}
	// A quoted copy is no more evidence, and nor is the same word again.
	for _, again := range []string{first, "Curlews and egrets roost on the old pier."} {
		if f := scanText(t, e, first+apart+again).Categories["birds"]; f.Verdict != engine.Unsure {
			t.Errorf("with %q: got %+v", again, f)
		}
	}
}

func TestWhatFollowsALeadIsMarked(t *testing.T) {
	const paragraph = "The heron and the plover nest here. It is by the mill."
	m := modeltest.Birds()
	m.Place = model.Place{Lead: 1}
	f := scanText(t, listEngine(t, categoryOf(t, m)), "Good morning. "+paragraph+"\n\nSee you soon.").Categories["birds"]
	if !slices.Equal(passages(f), []string{paragraph}) {
		t.Errorf("got %+v", f)
	}
}

func TestThresholds(t *testing.T) {
	const text = "The heron and the plover roost here."
	for _, c := range []struct {
		thresholds engine.Thresholds
		text       string
		verdict    engine.Verdict
		stage      engine.Stage
	}{
		{engine.Thresholds{EscalateAt: 0.2, CertainAt: 0.95, UnsureAt: 0.5, FlagAt: 0.6}, text, engine.Flagged, engine.Heavy},
		{engine.Thresholds{EscalateAt: 0.2, CertainAt: 0.95, UnsureAt: 0.85, FlagAt: 0.9}, text, engine.Clean, engine.Heavy},
		{engine.Thresholds{EscalateAt: 0.9, CertainAt: 0.95, UnsureAt: 0.5, FlagAt: 0.9}, text, engine.Clean, engine.Light},
		{engine.Thresholds{EscalateAt: 0.2, CertainAt: 0.2, UnsureAt: 0.5, FlagAt: 0.9}, text, engine.Flagged, engine.Light},
		{engine.Thresholds{EscalateAt: 0, CertainAt: 0.95, UnsureAt: 0.5, FlagAt: 0.9}, "They nest.", engine.Flagged, engine.Heavy},
		{engine.Thresholds{EscalateAt: 0.2, CertainAt: 1, UnsureAt: 0.5, FlagAt: 0.9}, "Heron, plover, curlew, egret.", engine.Clean, engine.Heavy},
	} {
		category := birds(t)
		category.Thresholds = c.thresholds
		if f := scanText(t, listEngine(t, category), c.text).Categories["birds"]; f.Verdict != c.verdict || f.Stage != c.stage {
			t.Errorf("%+v: got %+v", c.thresholds, f)
		}
	}
}

// Text is read in blocks of about 16,000 tokens, and no place in one is special.
func TestPassageAcrossABlockEdge(t *testing.T) {
	e := listEngine(t, birds(t))
	passage := "A heron came. " + filler(8) + "A plover came. " + filler(1) + "They nest. "
	want := scanText(t, e, passage).Categories["birds"]
	if want.Verdict != engine.Flagged {
		t.Fatalf("by itself: got %+v", want)
	}
	for before := 1440; before < 1500; before++ {
		got := scanText(t, e, filler(before)+passage+filler(40)).Categories["birds"]
		if got.Score != want.Score || !slices.Equal(passages(got), passages(want)) {
			t.Fatalf("after %d sentences: got %+v, want %+v", before, got, want)
		}
	}
}

func TestPartsAndUnreadParts(t *testing.T) {
	e := listEngine(t, birds(t))
	unread := []engine.Unscannable{{Part: "plan.bin", Reason: "encrypted"}}
	doc := engine.Document{Parts: []engine.Part{{Name: "subject", Text: "Hello"}}, Unscannable: unread}
	result, err := e.Scan(t.Context(), doc)
	if err != nil || result.Verdict != engine.Unsure || !slices.Equal(result.Unscannable, unread) {
		t.Errorf("with a part unread: got %+v, %v", result, err)
	}

	doc.Parts = append(doc.Parts, engine.Part{Name: "note.txt", Text: "Café.\n\nHerons and plovers nest."})
	result, err = e.Scan(t.Context(), doc)
	want := []engine.Span{{Part: "note.txt", Start: 8, End: 32, Text: "Herons and plovers nest."}}
	if err != nil || result.Verdict != engine.Flagged || !slices.Equal(result.Categories["birds"].Spans, want) {
		t.Errorf("with a part flagged too: got %+v, %v", result, err)
	}
}

func TestCancelledScanGivesNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := listEngine(t, birds(t)).Scan(ctx, engine.Document{Parts: []engine.Part{{Name: "body", Text: "Hello"}}})
	if !errors.Is(err, context.Canceled) || result.Verdict != "" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestScansShareNothing(t *testing.T) {
	e := listEngine(t, birds(t))
	var group sync.WaitGroup
	for _, text := range []string{"Herons and plovers nest.", filler(20) + "Herons and plovers roost.", "Herons and plovers fly.", filler(3)} {
		want := scanText(t, listEngine(t, birds(t)), text)
		group.Go(func() {
			for range 50 {
				if got := scanText(t, e, text); !reflect.DeepEqual(untimed(got), untimed(want)) {
					t.Errorf("got %+v, want %+v", got, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func untimed(result engine.Result) engine.Result {
	for name, finding := range result.Categories {
		finding.Work.Heavy = 0
		result.Categories[name] = finding
	}
	return result
}

func TestWorkCountsWindows(t *testing.T) {
	f := scanText(t, listEngine(t, birds(t)), filler(25)+"Herons and plovers fly. "+filler(20)).Categories["birds"]
	if f.Work.Windows != 5 || f.Work.Escalated != 1 || f.LightScore < 0.2 || f.LightScore > 0.95 {
		t.Errorf("got %+v", f)
	}
}

func TestListOfMarkersLeavesAmbiguousWindowsUnsure(t *testing.T) {
	full := modeltest.Birds()
	e := listEngine(t, categoryOf(t, &model.Model{Thresholds: full.Thresholds, Markers: full.Markers, Curve: full.Curve}))
	for text, want := range map[string]engine.Verdict{
		"Herons nest.": engine.Clean, "Herons and plovers nest.": engine.Unsure, "Heron, plover, curlew, egret.": engine.Flagged,
	} {
		if f := scanText(t, e, text).Categories["birds"]; f.Verdict != want || (len(f.Spans) == 0) != (want == engine.Clean) {
			t.Errorf("%s: got %+v", text, f)
		}
	}
}

func TestProfileAgreesWithScan(t *testing.T) {
	const nest = "The heron and the plover nest here."
	e, text := listEngine(t, birds(t)), filler(30)+nest+" "+filler(450)
	points, err := e.Profile(t.Context(), "birds", text)
	if err != nil || len(points) != 481 {
		t.Fatalf("got %d points, %v", len(points), err)
	}
	f, p := scanText(t, e, text).Categories["birds"], points[30]
	if text[p.Start:p.End] != nest || p.Heavy != f.Score || p.Mark != f.Score || p.Light != f.LightScore || !p.Escalated {
		t.Errorf("got %+v for %+v", p, f)
	}
	for _, p := range []engine.Point{points[0], points[480]} {
		if p.Escalated || p.Light != 0 || p.Mark >= 0.5 || p.Heavy == 0 {
			t.Errorf("ordinary text: got %+v", p)
		}
	}
}
