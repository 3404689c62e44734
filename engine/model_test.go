package engine_test

import (
	"math"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/internal/model"
	"filterd/engine/internal/modeltest"
)

// Training writes none of these, but another program might.
func TestOddModelsAreRefusedOrGiveWholeFindings(t *testing.T) {
	for name, c := range map[string]struct {
		spoil   func(*model.Model)
		refused bool
	}{
		"neutral twice": {spoil: func(m *model.Model) { m.Vocabulary.Neutral = []string{"chick", "chick"} }},
		"neutral marker": {spoil: func(m *model.Model) {
			m.Vocabulary.Neutral, m.Markers[0].Forms = []string{"heron"}, []string{"heron", "heron chick"}
		}},
		"empty words":     {spoil: func(m *model.Model) { m.Markers[0].Forms, m.Vocabulary.Lemmas[0] = []string{""}, "" }},
		"no markers":      {spoil: func(m *model.Model) { m.Markers = nil }},
		"heaviest marker": {spoil: func(m *model.Model) { m.Markers[0].Weight = math.MaxFloat32 }},
		"flat curve":      {spoil: func(m *model.Model) { m.Curve.Slope = 1e-300 }},
		"zero thresholds": {spoil: func(m *model.Model) { m.Thresholds = model.Thresholds{CertainAt: 1} }},
		"sure CRF": {spoil: func(m *model.Model) {
			m.Join.Chain, m.Chain.CRF.Transition = 1, []float32{1e6, -1e6, -1e6, -1e6}
		}},
		"huge weight":      {func(m *model.Model) { m.Passage.Weights[0] = math.MaxFloat32 }, true},
		"huge signal":      {func(m *model.Model) { m.Join.Passage = math.MaxFloat64 }, true},
		"lemmas that wrap": {func(m *model.Model) { m.Chain.Lemmas, m.Chain.CRF.Emission = math.MaxInt, m.Chain.CRF.Emission[2:] }, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := modeltest.Birds()
			c.spoil(m)
			if _, err := model.Encode(m); (err != nil) != c.refused {
				t.Fatalf("got %v", err)
			} else if c.refused {
				return
			}
			e, err := engine.New([]engine.Category{categoryOf(t, m)})
			if err != nil {
				t.Fatal(err)
			}
			for _, text := range []string{"", "?!", "Chick.", "Good morning.", "A heron chick chick plover nest. Egrets roost.", filler(20) + "Heron, plover, curlew, egret."} {
				f := scanText(t, e, text).Categories["birds"]
				explained := f.Why != "" && !strings.Contains(f.Why, ":  ") && !strings.Contains(f.Why, "NaN")
				if clean := f.Verdict == engine.Clean; !(f.Score >= 0 && f.Score <= 1) || clean != (len(f.Spans) == 0) || clean == explained {
					t.Errorf("%q: got %+v", text, f)
				}
				points, err := e.Profile(t.Context(), "birds", text)
				for _, p := range points {
					if err != nil || math.IsNaN(p.Light+p.Heavy+p.Delta+p.Mark) {
						t.Errorf("%q: the profile has %+v, %v", text, p, err)
					}
				}
			}
		})
	}
}
