package engine_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"filterd/engine"
)

func listEngine(t *testing.T, categories ...engine.Category) *engine.Engine {
	t.Helper()
	e, err := engine.New(categories)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// listFind returns the passages that a category marks, having checked that the
// verdict and offsets agree with them.
func listFind(t *testing.T, category engine.Category, text string) []string {
	t.Helper()
	category.Name = "x"
	result, err := listEngine(t, category).Scan(t.Context(), engine.Document{Parts: []engine.Part{{Name: "body", Text: text}}})
	if err != nil {
		t.Fatal(err)
	}
	finding := result.Categories["x"]
	var passages []string
	for _, span := range finding.Spans {
		if span.Part != "body" || span.Text != text[span.Start:span.End] {
			t.Errorf("the span %+v is not where it says", span)
		}
		passages = append(passages, span.Text)
	}
	verdict, score := engine.Clean, 0.0
	if len(passages) > 0 {
		verdict, score = engine.Flagged, 1
	}
	if result.Verdict != verdict || finding.Verdict != verdict || finding.Score != score || finding.Stage != engine.Light {
		t.Errorf("%.80q: got %s, score %v, stage %s with %d spans", text, finding.Verdict, finding.Score, finding.Stage, len(passages))
	}
	return passages
}

// listCheck takes a text with « and » around each passage to be marked.
func listCheck(t *testing.T, category engine.Category, marked string) {
	t.Helper()
	var want []string
	for _, rest := range strings.Split(marked, "«")[1:] {
		passage, _, _ := strings.Cut(rest, "»")
		want = append(want, passage)
	}
	if got := listFind(t, category, strings.NewReplacer("«", "", "»", "").Replace(marked)); !slices.Equal(got, want) {
		t.Errorf("%q%q in %q: got %q", category.Phrases, category.Patterns, marked, got)
	}
}

func TestListPhrases(t *testing.T) {
	for phrase, texts := range map[string][]string{
		"violet walrus": {
			"Café: «violet walrus», and «VIOLET Walrus»'s den",
			"«violet \t\u00a0 walrus» «violet-walrus» «violet_walrus» «violet, 'walrus»'",
			"the «violet\r\nwalrus»", "> > the «violet\r\n> > walrus»", "«violet.\n\nWalrus»",
			"«violet " + strings.Repeat("*", 500) + " walrus»",
			"«vio\u00adlet wal\u200brus» «ｖｉｏｌｅｔ　ｗａｌｒｕｓ» «víolet wa\u0300lrus»",
			"\x1b[35m«violet\x1b[0m \x1b[1mwalrus»\x1b[0m",
			"violet «violet walrus» walrus",
			"", "violet", "walrus violet", "violet old walrus", "ultraviolet walrus", "violet walruses",
		},
		" Café—NOIR! ": {"a «cafe noir»."},
		"don't tell":   {"«DON’T tell»", "do tell"},
		"px-12":        {"«PX 12»", "px-123"},
		"紫色海象":         {"那只«紫色海象»来了", "紫色的海象"},
		"ha ha":        {"«ha ha ha»!"},
	} {
		for _, text := range texts {
			listCheck(t, engine.Category{Phrases: []string{phrase}}, text)
		}
	}
}

func TestListPatterns(t *testing.T) {
	for pattern, texts := range map[string][]string{
		`\bPX-\d{4}\b`: {
			"Café «PX-1234», «PX-5678»", "px-1234 PX-12345", "", "\u200b",
			"ｓｅｅ «ＰＸ－１２３４» and «PX-1234»", "\u200b«P\u00adX‑12\u200b34»\u200b.", "\x1b[1m«PX-1234»\x1b[0m",
		},
		`(?i)violet\s+walrus`: {"«Violet\u00a0WALRUS»", "«violet\r\nwalrus»"},
		`(?m)^PURPLE$`:        {"one\n«PURPLE»\ntwo", "one\r\n«PURPLE»\r\ntwo", "one PURPLE\r\n"},
		`café`:                {"«café» «cafe\u0301» cafe"},
		`ice`:                 {"o«ﬃce»"},
		// These are only in the text as it came.
		`\x{200b}+`: {"a«\u200b\u200b»b"},
		`“\w+”`:     {`«“walrus”» "walrus"`},
	} {
		for _, text := range texts {
			listCheck(t, engine.Category{Patterns: []string{pattern}}, text)
		}
	}
}

func TestListFindings(t *testing.T) {
	e := listEngine(t,
		engine.Category{Name: "a", Phrases: []string{"green heron", "Violet Walrus"}},
		engine.Category{Name: "b", Phrases: []string{"walrus"}, Patterns: []string{`rus \d`}},
		engine.Category{Name: "c", Patterns: []string{`\d`}},
	)
	// The phrase does not run on from one part into the next.
	result, err := e.Scan(t.Context(), engine.Document{Parts: []engine.Part{
		{Name: "subject", Text: "７ é violet"}, {Name: "body", Text: "walrus 7"}, {Name: "note", Text: "é violet walrus"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]engine.Finding{
		"a": {Why: `holds the phrase "Violet Walrus"`, Spans: []engine.Span{{Part: "note", Start: 3, End: 16, Text: "violet walrus"}}},
		"b": {Why: `holds the phrase "walrus"`, Spans: []engine.Span{{Part: "body", End: 8, Text: "walrus 7"}, {Part: "note", Start: 10, End: 16, Text: "walrus"}}},
		"c": {Why: `matches the pattern \d`, Spans: []engine.Span{{Part: "subject", End: 3, Text: "７"}, {Part: "body", Start: 7, End: 8, Text: "7"}}},
	} {
		if got := result.Categories[name]; got.Why != want.Why || !reflect.DeepEqual(got.Spans, want.Spans) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// The engine reads 16,384 tokens at a time, and then to the end of a sentence.
func TestListPhraseAcrossBlocks(t *testing.T) {
	const block = 1 << 14
	for _, phrase := range []string{"violet. Walrus", strings.Repeat("violet!!!!!! ", 99) + "walrus"} {
		for _, before := range []int{2, 0, -2, -4, -100, -400, -692, -694, -2000} {
			text := strings.Repeat("ok. ", (block+before)/2) + phrase + strings.Repeat(" ok.", 1000)
			if got := listFind(t, engine.Category{Phrases: []string{phrase}}, text); !slices.Equal(got, []string{phrase}) {
				t.Errorf("%.20q at token %d: got %.20q", phrase, block+before, got)
			}
		}
	}
}

func TestListSpanCap(t *testing.T) {
	phrase, pattern := engine.Category{Phrases: []string{"walrus"}}, engine.Category{Patterns: []string{"walrus"}}
	for _, test := range []struct {
		name     string
		category engine.Category
		text     string
		want     int
	}{
		{"phrase", phrase, strings.Repeat("walrus ", 3000), 1000},
		{"pattern", pattern, strings.Repeat("walrus ", 3000), 1000},
		{"repeats where blocks overlap", phrase, strings.Repeat("walrus"+strings.Repeat(" ok.", 20)+" ", 1000), 1000},
		{"repeats in the plain text", pattern, strings.Repeat("walrus ", 700) + "wal\u00adrus", 701},
	} {
		if got := len(listFind(t, test.category, test.text)); got != test.want {
			t.Errorf("%s: got %d spans, want %d", test.name, got, test.want)
		}
	}
}

func TestListScanStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	e := listEngine(t, engine.Category{Name: "x", Patterns: []string{"walrus"}})
	if _, err := e.Scan(ctx, engine.Document{Parts: []engine.Part{{Text: "text"}}}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestListErrors(t *testing.T) {
	for _, test := range []struct{ phrase, pattern, start, fix string }{
		{"", "ok", `phrases[1]: "" has no letters`, "use patterns"},
		{"***\u200b", "ok", "phrases[1]: ", "use patterns"},
		{strings.Repeat("word ", 101), "ok", "phrases[1]: has 101 words", "cut it to 100"},
		{"ok", "(open", "patterns[1]: ", "RE2 syntax"},
		{"ok", "a(?=b)", "patterns[1]: ", "RE2 syntax"},
		{"ok", "", `patterns[1]: "" matches empty text`, "require a character"},
		{"ok", "walrus|", `patterns[1]: "walrus|" matches empty text`, "require a character"},
	} {
		_, err := engine.New([]engine.Category{{Name: "x", Phrases: []string{"ok", test.phrase}, Patterns: []string{"ok", test.pattern}}})
		if message := fmt.Sprint(err); !strings.HasPrefix(message, "categories.x."+test.start) || !strings.Contains(message, test.fix) {
			t.Errorf("%.20q, %q: got %v", test.phrase, test.pattern, err)
		}
	}
}
