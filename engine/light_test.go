package engine_test

import (
	"os"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/corpus"
)

// lightEngine has every built-in category, with nothing sent to the heavy stage.
func lightEngine(tb testing.TB) *engine.Engine {
	models, err := engine.DefaultModels()
	if err != nil {
		tb.Fatal(err)
	}
	never := engine.Thresholds{EscalateAt: 1, CertainAt: 1}
	categories := []engine.Category{{Name: "marking", Marking: &engine.MarkingParser{}}}
	for name, m := range models {
		category := engine.Category{Name: name, Model: m, Thresholds: never}
		if italian := models[name+".it"]; italian != nil {
			category.Variants = []engine.Variant{{Model: italian, Thresholds: never}}
		}
		if !strings.Contains(name, ".") {
			categories = append(categories, category)
		}
	}
	e, err := engine.New(categories)
	if err != nil {
		tb.Fatal(err)
	}
	return e
}

func ordinaryText(tb testing.TB) string {
	text, err := os.ReadFile("testdata/ordinary.txt")
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func TestLightStageDoesNotAllocatePerWord(t *testing.T) {
	e, text := lightEngine(t), strings.Repeat(ordinaryText(t), 200)
	allocations := testing.AllocsPerRun(3, func() { scanText(t, e, text) })
	// The race detector empties pools, so buffers may have to grow again.
	if words := len(strings.Fields(text)); allocations > float64(words)/100 {
		t.Errorf("got %v allocations for %d words", allocations, words)
	}
}

// BenchmarkLightOnCorpus reads the corpus that FILTERD_CORPUS names. One text
// repeated would flatter the figure, since the processor learns its branches.
func BenchmarkLightOnCorpus(b *testing.B) {
	path := os.Getenv("FILTERD_CORPUS")
	if path == "" {
		b.Skip("set FILTERD_CORPUS to a corpus file")
	}
	var (
		docs []engine.Document
		size int64
	)
	for record, err := range corpus.Read(path) {
		if err != nil {
			b.Fatal(err)
		}
		docs, size = append(docs, onePart("body", record.Text)), size+int64(len(record.Text))
	}
	e := lightEngine(b)
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, doc := range docs {
			if _, err := e.Scan(b.Context(), doc); err != nil {
				b.Fatal(err)
			}
		}
	}
}
