package tagger

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jdkato/prose/v2"
)

var proseModel = sync.OnceValues(func() (*prose.Model, error) {
	doc, err := prose.NewDocument("", prose.WithExtraction(false), prose.WithSegmentation(false))
	return doc.Model, err
})

// askProse returns prose's tokens and tags for one sentence.
func askProse(t testing.TB, sentence string) (words, tags []string) {
	t.Helper()
	for _, token := range proseDocument(t, sentence, true).Tokens() {
		words = append(words, token.Text)
		tags = append(tags, token.Tag)
	}
	return words, tags
}

func proseDocument(t testing.TB, sentence string, tagging bool) *prose.Document {
	model, err := proseModel()
	if err != nil {
		t.Fatal(err)
	}
	doc, err := prose.NewDocument(sentence, prose.UsingModel(model), prose.WithTagging(tagging),
		prose.WithExtraction(false), prose.WithSegmentation(false))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func fixture(t testing.TB) []string {
	t.Helper()
	text, err := os.ReadFile("testdata/sentences.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestAgreesWithProse(t *testing.T) {
	compared, differences := 0, 0
	for _, sentence := range fixture(t) {
		words, want := askProse(t, sentence)
		for i, got := range names(t, words) {
			// prose overwrites a word's tag with that of its last repeat.
			if slices.Contains(words[i+1:], words[i]) {
				continue
			}
			compared++
			if got != want[i] {
				differences++
				t.Logf("%q is %s, but %s to prose, in: %s", words[i], got, want[i], sentence)
			}
		}
	}
	t.Logf("%d of %d tags differ", differences, compared)
	// The promise is 99%. The test is stricter because a lost feature or an
	// overflowing weight can cost less than one tag in a hundred.
	if compared < 2000 || differences*500 > compared {
		t.Error("want at least 2000 tags, of which at most 0.2% differ")
	}
}

func BenchmarkTag(b *testing.B) {
	tagger := english(b)
	var sentences [][]string
	tokens := 0
	for _, sentence := range fixture(b) {
		words, _ := askProse(b, sentence)
		sentences = append(sentences, words)
		tokens += len(words)
	}
	tags := make([]Tag, tokens)
	b.ReportAllocs()
	for b.Loop() {
		for _, words := range sentences {
			tagger.Tag(words, tags)
		}
	}
	b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "tokens/s")
}

// prose cannot tag without tokenising, so that is also timed alone.
func BenchmarkProse(b *testing.B) {
	for _, name := range []string{"tag", "tokenise"} {
		b.Run(name, func(b *testing.B) {
			sentences := fixture(b)
			tokens := 0
			for _, sentence := range sentences {
				tokens += len(proseDocument(b, sentence, false).Tokens())
			}
			b.ReportAllocs()
			for b.Loop() {
				for _, sentence := range sentences {
					proseDocument(b, sentence, name == "tag")
				}
			}
			b.ReportMetric(float64(b.N*tokens)/b.Elapsed().Seconds(), "tokens/s")
		})
	}
}
