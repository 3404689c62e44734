package eval_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/corpus"
	"filterd/engine/eval"
	"filterd/engine/internal/model"
	"filterd/engine/internal/modeltest"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// birds is a category whose scores are known: see modeltest.Birds.
func birds(t *testing.T) engine.Category {
	m := must(engine.ParseModel(must(model.Encode(modeltest.Birds()))(t)))(t)
	return engine.Category{Name: "birds", Model: m, Thresholds: m.Thresholds()}
}

// example takes the text between square brackets as a span.
func example(source string) eval.Example {
	e := eval.Example{ID: source, Text: strings.NewReplacer("[", "", "]", "").Replace(source)}
	if start, end := strings.Index(source, "["), strings.Index(source, "]"); start >= 0 {
		e.Label = corpus.Label{Positive: true, Spans: []corpus.Span{{Start: start, End: end - 1, Label: "birds"}}}
	}
	return e
}

func examples(sources ...string) (all []eval.Example) {
	for _, source := range sources {
		all = append(all, example(source))
	}
	return all
}

// invent writes documents of random sentences. Every third has one about birds.
// They vary enough for a long n-gram to belong to one document alone.
func invent(documents int) (all []eval.Example) {
	random := rand.New(rand.NewPCG(1, 1))
	common := strings.Fields("the a of in and we they may will table window garden letter road saw took gave walk old green quickly often three which London")
	rare := strings.Fields("heron plover curlew egret")
	sentence := func(birds int) string {
		words := make([]string, 12)
		for i := range words {
			words[i] = common[random.IntN(len(common))]
		}
		for _, i := range random.Perm(len(words))[:birds] {
			words[i] = rare[random.IntN(len(rare))]
		}
		return "So " + strings.Join(words, " ") + " today."
	}
	for i := range documents {
		sentences := []string{sentence(0), sentence(0), sentence(0)}
		if i%3 == 0 {
			sentences[random.IntN(3)] = "[" + sentence(5) + "]"
		}
		all = append(all, example(strings.Join(sentences, "\n\n")))
	}
	return all
}

func save(t *testing.T, examples []eval.Example) string {
	t.Helper()
	var lines bytes.Buffer
	for _, e := range examples {
		if err := json.NewEncoder(&lines).Encode(map[string]any{"text": e.Text, "spans": e.Spans}); err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "corpus.jsonl")
	if err := os.WriteFile(path, lines.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
