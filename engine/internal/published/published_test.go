package published

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"filterd/engine"
	"filterd/engine/corpus"
)

var english = sync.OnceValues(English)

// read takes the text between square brackets as a span.
func read(t *testing.T, sources ...string) (l *Language, texts []*Text) {
	t.Helper()
	l, err := english()
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range sources {
		var label corpus.Label
		if start, end := strings.Index(source, "["), strings.Index(source, "]"); start >= 0 {
			label = corpus.Label{Positive: true, Spans: []corpus.Span{{Start: start, End: end - 1}}}
		}
		texts = append(texts, l.Read(strings.NewReplacer("[", "", "]", "").Replace(source), label))
	}
	return l, texts
}

func train(t *testing.T, l *Language, name string, texts []*Text, o Options) Method {
	t.Helper()
	o.N, o.MinDocuments = max(1, o.N), max(2, o.MinDocuments)
	m, err := l.Train(t.Context(), name, texts, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func markedWords(m Method, text *Text) string {
	var words []string
	for w, marked := range m.Judge(text).Marked {
		if marked {
			words = append(words, text.spelling(int(text.words[w])))
		}
	}
	return strings.Join(words, " ")
}

func times(n int, sources ...string) []string { return slices.Repeat(sources, n) }

func TestLightFilter(t *testing.T) {
	// "duck" is salient only as a noun, which the filter cannot tell from the verb.
	l, texts := read(t, times(12, "[The heron saw a duck and a goose.]", "They saw that we duck and the door is a door.")...)
	if got := l.Markers(texts, 2); !slices.Equal(got[:2], []string{"goose", "heron"}) {
		t.Errorf("the markers are %q", got)
	}
	if got := l.Markers(texts, 13); got != nil {
		t.Errorf("the markers in 13 of 12 documents are %q", got)
	}

	f := l.newLight([]string{"heron", "Geese"})
	f.harmful = 0.02
	filler := func(words int) string { return strings.Repeat(" so ", words) }
	for source, want := range map[string]engine.Verdict{
		"":                 engine.Clean,
		"a table":          engine.Clean,
		"a goose":          engine.Unsure,
		"HERONS and geese": engine.Flagged,
		filler(70) + "heron" + filler(98) + "goose" + filler(500): engine.Flagged,
		filler(70) + "heron" + filler(99) + "goose":               engine.Unsure,
	} {
		if _, text := read(t, source); f.method().Judge(text[0]).Verdict != want {
			t.Errorf("%.40q (%d bytes) is not %s", source, len(source), want)
		}
	}
}

func TestTheLightListIsShort(t *testing.T) {
	var nouns []string
	for i := range 50 {
		nouns = append(nouns, fmt.Sprintf("the bird%c%c", 'a'+i/10, 'a'+i%10))
	}
	l, texts := read(t, times(3, "["+strings.Join(nouns, " and ")+"]", strings.Repeat("The door is shut. ", 50))...)
	if got := l.Markers(texts, 2); len(got) != 30 {
		t.Errorf("%d markers", len(got))
	}
}

func TestHeavyResources(t *testing.T) {
	sources := times(40,
		"[The heron is here.]", "[The blue little jay is here.]",
		"The little table is here.", "The blue door is here.", "The door is blue. The jay is a little toy.")
	l, texts := read(t, append(sources, "An egret.", "The blue old jay.", "The sky is blue. Jay left.", "The jay is blue.")...)
	vectors := "heron 9 1\negret 8 0\n"
	for i := range 60 {
		word := fmt.Sprintf("thing%c%c", 'a'+i/10, 'a'+i%10)
		read(t, word)
		vectors += word + " 0 9\n"
	}
	path := filepath.Join(t.TempDir(), "vectors.txt")
	if err := os.WriteFile(path, []byte(vectors), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := l.LoadClusters(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	defer func() { l.clusters = nil }()

	learn, try := texts[:len(sources)], texts[len(sources):]
	for without, want := range map[string][]bool{
		"cassandra": {true, true, false, false},
		"clusters":  {false, true, false, false},
		"patterns":  {true, false, false, false},
	} {
		r := l.learnResources(learn, Options{MinDocuments: 2, Without: []string{without}})
		for i, text := range try {
			if got := slices.ContainsFunc(r.marks(text), func(m [reasons]bool) bool { return m != [reasons]bool{} }); got != want[i] {
				t.Errorf("without %s, %q has a marker: %v", without, text.source, got)
			}
		}
	}
}

func TestOnlyCassandraTellsBurstsFromScatter(t *testing.T) {
	burst := "[the heron the heron the heron the heron the heron ]" + strings.Repeat("and ", 70)
	scatter := strings.Repeat("the heron "+strings.Repeat("and ", 14), 5)
	l, texts := read(t, times(15, burst, scatter, strings.Repeat("The door is shut. ", 100))...)
	for _, without := range [][]string{{"patterns"}, {"patterns", "cassandra"}} {
		m := train(t, l, "heavy", texts, Options{Without: without})
		if gap := m.Judge(texts[0]).Score - m.Judge(texts[1]).Score; (gap > 0.5) != (len(without) == 1) {
			t.Errorf("without %s the scores differ by %v", without, gap)
		}
	}
}

func TestTheHeavyFilterAnswersOnlyWhatIsUnknown(t *testing.T) {
	l, texts := read(t, slices.Concat(times(12, "[The heron ate a plover.]", "The man ate a pie."), []string{"A heron.", "A pie.", "A heron, a plover, a heron."})...)
	m := train(t, l, "light+heavy", texts[:24], Options{})
	one, none, many := m.Judge(texts[24]), m.Judge(texts[25]), m.Judge(texts[26])
	if !one.Escalated || none.Escalated || none.Verdict != engine.Clean || many.Escalated || many.Verdict != engine.Flagged {
		t.Errorf("got %+v, %+v and %+v", one, none, many)
	}
}

func TestNGramsCarryOverToNewWords(t *testing.T) {
	var sources []string
	for _, words := range []string{"judge may leave", "doctor will speak", "teacher could return", "farmer might agree", "banker should pay", "soldier must stay"} {
		noun, _, _ := strings.Cut(words, " ")
		sources = append(sources, times(3, "A ["+words+"] before Friday.", "A "+noun+" arrived before Friday.", "We saw a "+noun+" before Friday.", "They can go before Friday.")...)
	}
	l, texts := read(t, append(sources, "A minister may resign before Friday.")...)
	learn, try := texts[:len(sources)], texts[len(sources)]

	covered := cover(selectGrams(learn, Options{N: 3, MinDocuments: 2}).sensitive, try)
	if want := []uint8{0, 3, 3, 3, 0, 0, 0}; !slices.Equal(covered, want) {
		t.Errorf("the flags are %v, want %v", covered, want)
	}
	for name, n := range map[string]int{"crf+pos+tag": 3, "filtering": 1} {
		got := markedWords(train(t, l, name, learn, Options{N: n}), try)
		if !strings.Contains(got, "minister may resign") || strings.Contains(got, "before") {
			t.Errorf("%s marks %q", name, got)
		}
	}
	if got := markedWords(train(t, l, "crf", learn, Options{}), try); strings.Contains(got, "minister") {
		t.Errorf("the word alone marks %q", got)
	}
}

func TestInformationContent(t *testing.T) {
	l, texts := read(t, append(times(63, "We saw the old table."), "[So.]", "The rare heron sat on a table near the old table.")...)
	// What none of 63 documents holds has 6 bits.
	for bits, want := range map[float64]string{5.9: "rare heron", 6: ""} {
		if got := markedWords(train(t, l, "information-content", texts[:64], Options{Bits: bits}), texts[64]); got != want {
			t.Errorf("above %v bits: %q, want %q", bits, got, want)
		}
	}
}
