package tagger

import (
	"bytes"
	"encoding/gob"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
)

var compiled = sync.OnceValues(English)

func english(t testing.TB) *Tagger {
	t.Helper()
	tagger, err := compiled()
	if err != nil {
		t.Fatal(err)
	}
	return tagger
}

func names(t testing.TB, words []string) []string {
	tags := make([]Tag, len(words))
	english(t).Tag(words, tags)
	var names []string
	for _, tag := range tags {
		names = append(names, tag.String())
	}
	return names
}

func TestTag(t *testing.T) {
	for _, test := range []struct{ name, words, want string }{
		{"empty", "", ""},
		{"one word", "Yes", "UH"},
		{"plain", "A minister may resign before Friday .", "DT NN MD VB IN NNP ."},
		{"clitics and quotes", "`` I do n't know , '' she said .", "`` PRP VBP RB VB , '' PRP VBD ."},
		{"a repeated word", "They will report the report", "PRP MD VB DT NN"},
		{"addresses", "She wrote to help@example.org or @helpdesk", "PRP VBD TO NN CC NN"},
		// prose calls these NN, -NONE- and -.
		{"decimal", "It rose 3.25 points", "PRP VBD CD NNS"},
		{"zero", "It fell to 0", "PRP VBD TO CD"},
		{"dash", "He left - quickly", "PRP VBD : RB"},
	} {
		if got := strings.Join(names(t, strings.Fields(test.words)), " "); got != test.want {
			t.Errorf("%s: %q is tagged %q, want %q", test.name, test.words, got, test.want)
		}
	}
}

func TestForms(t *testing.T) {
	for word, want := range map[string]string{
		"": "", "Go": "go", "TREATY": "treaty", "well-known": "!HYPHEN", "1994-95": "!HYPHEN", "--": "--",
		"1994": "!YEAR", "199": "!DIGITS", "19940": "!DIGITS", "14th": "!DIGITS", "B52": "b52",
	} {
		if formOf(word) != literal(want) {
			t.Errorf("%q does not have the form %q", word, want)
		}
	}
}

func TestIsAddress(t *testing.T) {
	for word, want := range map[string]bool{
		"example.org": true, "a.b@example.org": true, "https://example.org/a": true, "@desk": true, "report2.pdf": true,
		"": false, "@": false, "3.14": false, "e.g.": false, "U.S.": false, "Mr.": false, "...": false, ".net": false,
	} {
		if got := isAddress(word); got != want {
			t.Errorf("isAddress(%q) = %v", word, got)
		}
	}
}

func TestClasses(t *testing.T) {
	members := make([]string, Classes)
	for tag := range Tag(tagCount) {
		members[tag.Class()] += tag.String() + " "
	}
	if i := slices.Index(members, ""); i >= 0 {
		t.Errorf("class %d has no tags", i)
	}
	for _, want := range []string{"MD ", "VBD ", "NNP NNPS ", "PRP PRP$ EX ", ". , : ( ) `` '' SYM "} {
		if !slices.Contains(members, want) {
			t.Errorf("no class is just %q: %q", want, members)
		}
	}
}

func tagWith(t *testing.T, features map[string]map[string]float64, word string) string {
	t.Helper()
	tagger, err := compileMaps(t, features, nil)
	if err != nil {
		t.Fatal(err)
	}
	tags := make([]Tag, 1)
	tagger.Tag([]string{word}, tags)
	return tags[0].String()
}

func TestTiesGoToTheLowestTag(t *testing.T) {
	// Each compilation walks the maps in a new order.
	for range 20 {
		if got := tagWith(t, map[string]map[string]float64{"i word tie": {"RB": 1, "VB": 1, "JJ": 1}}, "tie"); got != "VB" {
			t.Fatalf("got %s, want VB", got)
		}
	}
}

func TestWeightsKeepTheirRangeAndPrecision(t *testing.T) {
	features := map[string]map[string]float64{
		"i word big":   {"NN": 30, "VB": 34.389, "JJ": 34.39, "RB": -34.39},
		"i suffix big": {"RB": 1},
	}
	if got := tagWith(t, features, "big"); got != "JJ" {
		t.Errorf("got %s, want JJ", got)
	}
}

func asGob(t *testing.T, value any) []byte {
	var file bytes.Buffer
	if err := gob.NewEncoder(&file).Encode(value); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func compileMaps(t *testing.T, features map[string]map[string]float64, fixed map[string]string) (*Tagger, error) {
	return compile(openGob(asGob(t, features)), openGob(asGob(t, fixed)))
}

func TestCompileRefusesAnotherShape(t *testing.T) {
	whole, fixed := asGob(t, map[string]map[string]float64{"bias": {"NN": 1.5}}), asGob(t, map[string]string{})
	files := [][]byte{asGob(t, []int{1, 2, 3}), asGob(t, map[string]float64{"bias": 1})}
	for size := range whole {
		files = append(files, whole[:size])
	}
	for _, file := range files {
		if _, err := compile(openGob(file), openGob(fixed)); err == nil {
			t.Errorf("%x was accepted", file)
		}
	}
}

func TestCompileRefusesAStrangeModel(t *testing.T) {
	for feature, tag := range map[string]string{
		"i+3 word far": "NN", "i word odd": "XYZ", "i-1 tag XYZ": "NN", "i-1 tag+i word XYZ odd": "NN",
	} {
		_, err := compileMaps(t, map[string]map[string]float64{feature: {tag: 1}}, nil)
		if err == nil || !strings.Contains(err.Error(), feature) {
			t.Errorf("%q for %s: got error %v, want one that names the feature", feature, tag, err)
		}
	}
	if _, err := compileMaps(t, nil, map[string]string{"odd": "XYZ"}); err == nil {
		t.Error("a word with an unknown fixed tag was accepted")
	}
}

func TestTagDoesNotAllocate(t *testing.T) {
	tagger := english(t)
	words := strings.Fields("The WELL-KNOWN café at example.org opened in 1994 . \xff")
	tags := make([]Tag, len(words))
	if n := testing.AllocsPerRun(10, func() { tagger.Tag(words, tags) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestConcurrentUse(t *testing.T) {
	words := strings.Fields(strings.Join(fixture(t), " "))
	want := names(t, words)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if !slices.Equal(names(t, words), want) {
				t.Error("tags differ between goroutines")
			}
		})
	}
	wg.Wait()
}

func FuzzTag(f *testing.F) {
	// The first four panic, stall or lose words in prose.
	for _, seed := range []string{
		"ȺȺȺȺȺȺȺȺ's", "\xff\xfe's", strings.Repeat("!", 16000), "'secret O'Reilly",
		"", "  two  gaps ", "a.b. .c @ - -- 1994 x@example.org", "He said so .",
	} {
		f.Add(seed)
	}
	tagger := english(f)
	f.Fuzz(func(t *testing.T, text string) {
		words := strings.Split(text, " ")
		const unset = math.MaxUint8
		tags := slices.Repeat([]Tag{unset}, len(words)+1)
		tagger.Tag(words, tags)
		for i, tag := range tags[:len(words)] {
			if int(tag) >= tagCount {
				t.Fatalf("word %d has no tag: %v", i, tag)
			}
		}
		if tags[len(words)] != unset {
			t.Error("wrote past the last word")
		}
	})
}

func BenchmarkEnglish(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := English(); err != nil {
			b.Fatal(err)
		}
	}
}

// The rate in bytes should not fall as a word grows.
func BenchmarkLongWord(b *testing.B) {
	tagger := english(b)
	for _, size := range []struct {
		name  string
		bytes int
	}{{"1KB", 1 << 10}, {"1MB", 1 << 20}} {
		b.Run(size.name, func(b *testing.B) {
			words, tags := []string{strings.Repeat("a.", size.bytes/2)}, make([]Tag, 1)
			b.SetBytes(int64(size.bytes))
			for b.Loop() {
				tagger.Tag(words, tags)
			}
		})
	}
}
