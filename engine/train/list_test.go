package train_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/train"
)

func listOptions(t *testing.T, language, list, benign string) train.ListOptions {
	dir := t.TempDir()
	options := train.ListOptions{Category: "birds", Language: language, List: filepath.Join(dir, "list.yaml"), Benign: []string{filepath.Join(dir, "benign.jsonl")}}
	for path, text := range map[string]string{options.List: list, options.Benign[0]: benign} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return options
}

func TestFromList(t *testing.T) {
	const list = "\ufeffgroups:\r\n- {weight: 1, markers: [airone | garzetta, gabbiano, nido vuoto, covare, rondine]}\r\nexcept: [covo]\r\n"
	const three = "Covò l'airone tra nidi vuoti."
	for benign, verdicts := range map[string]map[string]engine.Verdict{
		`{"text": "Un gabbiano."}` + "\n" + `{"lang": "en", "text": "airone gabbiano rondine"}`: {
			"L'airone e la garzetta nel covo.":          engine.Clean,
			"Gli aironi e i gabbiani.":                  engine.Unsure,
			"Covandola, l'airone guarda tra nidi vuoti": engine.Flagged,
			three: engine.Unsure,
		},
		// Benign text with many markers raises the bar.
		`{"lang": "IT-it", "text": "airone gabbiano rondine"}`: {"airone gabbiano rondine": engine.Clean},
	} {
		result, err := train.FromList(t.Context(), listOptions(t, "it", list, benign))
		if err != nil {
			t.Fatal(err)
		}
		m, err := engine.ParseModel(result.File)
		if err != nil || m.Language() != "it" {
			t.Fatalf("got %v, %v", m, err)
		}
		e, err := engine.New([]engine.Category{{Name: "birds", Model: m, Thresholds: m.Thresholds()}})
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range verdicts {
			if got, err := e.Scan(t.Context(), engine.Document{Parts: []engine.Part{{Text: text}}}); err != nil || got.Verdict != want {
				t.Errorf("%s: got %v, %v, want %s", text, got.Verdict, err, want)
			}
		}
	}
}

func TestFromListRefuses(t *testing.T) {
	for list, want := range map[string]string{
		"":                                "has 0 markers",
		"markers: [heron]":                "field markers not found; write groups",
		"groups: [{markers: [heron]}]":    "has the weight 0",
		"groups: []\n---\nexcept: [duck]": "second YAML document",
		"groups: [{weight: 1, markers: [heron |]}]":           "has no word",
		"groups: [{weight: 1, markers: [heron, herons]}]":     "listed earlier",
		"groups: [{weight: 1, markers: [heron, duck, swan]}]": "no benign text",
	} {
		_, err := train.FromList(t.Context(), listOptions(t, "en", list, `{"lang": "it", "text": "Ciao."}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", list, err, want)
		}
	}
}
