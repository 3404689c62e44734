package train_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/corpus"
	"filterd/engine/internal/model"
	"filterd/engine/train"
)

// writer makes up sentences: about birds for the category, else about things.
type writer struct{ *rand.Rand }

func newWriter(seed uint64) writer { return writer{rand.New(rand.NewPCG(seed, 0))} }

func (w writer) sentence(nouns string) string {
	words, verbs := strings.Fields(nouns), []string{"faced", "passed", "touched"}
	order := w.Perm(len(words))
	return fmt.Sprintf("The %s %s the %s near the %s.", words[order[0]], verbs[w.IntN(3)], words[order[1]], words[order[2]])
}

func (w writer) birds() string { return w.sentence("heron plover curlew egret robin swallow goose") }

func (w writer) things() string {
	return w.sentence("table window garden letter kettle road ladder basket pencil carpet bridge clock")
}

type record struct {
	Text   string        `json:"text"`
	Labels []string      `json:"labels"`
	Judged []string      `json:"judged,omitempty"`
	Spans  []corpus.Span `json:"spans,omitempty"`
}

// records returns so many documents of each side.
func (w writer) records(positives, negatives int, spans bool) []record {
	var records []record
	for range positives {
		r := record{Text: w.birds() + " " + w.birds(), Labels: []string{"birds"}}
		if spans {
			before := w.things() + " "
			r.Spans = []corpus.Span{{Start: len(before), End: len(before) + len(r.Text), Label: "birds"}}
			r.Text = before + r.Text + " " + w.things()
		}
		records = append(records, r)
	}
	for range negatives {
		records = append(records, record{Text: w.things() + " " + w.things() + " " + w.things()})
	}
	return records
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data", name)
	must(t, os.Mkdir(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func writeCorpus(t *testing.T, name string, records []record) []string {
	t.Helper()
	var lines strings.Builder
	for _, r := range records {
		must(t, json.NewEncoder(&lines).Encode(r))
	}
	return []string{writeFile(t, name, lines.String())}
}

func optionsFor(t *testing.T, records []record) train.Options {
	options := train.DefaultOptions()
	options.Category, options.Corpora = "birds", writeCorpus(t, "birds.jsonl", records)
	return options
}

// run trains a model, and returns its contents and a function that scans with it.
func run(t *testing.T, options train.Options, changes ...func(*engine.Thresholds)) (*model.Model, func(string) engine.Finding) {
	t.Helper()
	result, err := train.Run(t.Context(), options)
	must(t, err)
	contents, _, err := model.Decode(result.File)
	must(t, err)
	m, err := engine.ParseModel(result.File)
	must(t, err)
	thresholds := m.Thresholds()
	for _, change := range changes {
		change(&thresholds)
	}
	e, err := engine.New([]engine.Category{{Name: "birds", Model: m, Thresholds: thresholds}})
	must(t, err)
	return contents, func(text string) engine.Finding {
		result, err := e.Scan(t.Context(), engine.Document{Parts: []engine.Part{{Name: "body", Text: text}}})
		must(t, err)
		return result.Categories["birds"]
	}
}

func TestModelFindsNewPassages(t *testing.T) {
	for _, spans := range []bool{true, false} {
		t.Run(fmt.Sprint("spans=", spans), func(t *testing.T) {
			t.Parallel()
			m, scan := run(t, optionsFor(t, newWriter(1).records(40, 60, spans)))
			w := newWriter(2)
			for range 20 {
				passage, before, after := w.birds(), w.things()+" ", " "+w.things()
				if f := scan(before + after); f.Verdict != engine.Clean {
					t.Errorf("%s: got %+v", before+after, f)
				}
				if f := scan(before + passage + after); f.Verdict != engine.Flagged || len(f.Spans) != 1 || f.Spans[0].Text != passage {
					t.Errorf("%s: got %+v", passage, f)
				}
			}
			// No example has these forms.
			if f := scan("Geese and swallows faced robins near herons and egrets."); f.Verdict != engine.Flagged {
				t.Errorf("inflected markers: got %+v", f)
			}
			if slices.ContainsFunc(m.Markers, func(k model.Marker) bool { return k.Name == "the" || k.Name == "table" }) {
				t.Errorf("benign words are among the markers: %+v", m.Markers)
			}
		})
	}
}

func TestSameInputsGiveTheSameFile(t *testing.T) {
	var files [][]byte
	for _, cores := range []int{1, 4} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		options := optionsFor(t, newWriter(1).records(30, 30, true))
		options.Vectors = writeFile(t, "vectors.txt", vectors)
		var steps []int
		options.Progress = func(done, total int) { steps = append(steps, total-done) }
		result, err := train.Run(t.Context(), options)
		must(t, err)
		files = append(files, result.File)
		if len(steps) != steps[0]+1 || steps[len(steps)-1] != 0 {
			t.Errorf("the steps left were %v", steps)
		}
	}
	if !bytes.Equal(files[0], files[1]) {
		t.Error("the files differ")
	}
}

const vectors = `heron 1 0.1
plover 0.9 0
robin 1 -0.1
sparrow 0.9 0.1
wynford 0.9 0.1
table -1 0.2
window -0.9 0
ladder -1 -0.2
`

func TestHintsVectorsAndTheRecord(t *testing.T) {
	t.Parallel()
	w := newWriter(1)
	unjudged := record{Text: w.birds(), Judged: []string{"fish"}}
	records := append(w.records(40, 60, false), unjudged)
	records[0].Labels = []string{"Birds"}
	options := optionsFor(t, append(records, records[1]))
	options.Benign = writeCorpus(t, "benign.jsonl", w.records(0, 20, false))
	options.Calibrate = writeCorpus(t, "calibrate.jsonl", []record{{Text: "Lanterns glow."}, {Text: "Lanterns fade."}})
	options.Vectors = writeFile(t, "vectors.txt", vectors)
	options.Hints = writeFile(t, "hints.yaml", "\ufeffneutral: [goose]\r\ncues:\r\n- {name: waders, anchor: true, phrases: [Heron, curlews, avocet]}\r\n")
	m, scan := run(t, options)

	cued, plain := scan("The avocet faced the robin."), scan("The lantern faced the robin.")
	if cued.Score <= plain.Score || cued.Verdict == engine.Clean || !strings.Contains(cued.Why, "[waders]") {
		t.Errorf("a cue that no example holds: got %+v, and without it %+v", cued, plain)
	}
	if f := scan("The goose faced the geese near the goose."); f.Score != 0 {
		t.Errorf("a neutral word: got %+v", f)
	}
	weight := func(lemma string) float32 {
		if i := slices.IndexFunc(m.Vocabulary.Lemmas, func(forms string) bool { return strings.Fields(forms)[0] == lemma }); i >= 0 {
			return m.Passage.Weights[i]
		}
		return 0
	}
	if similar, name, calibrating := weight("sparrow"), weight("wynford"), weight("lantern"); similar <= 0 || name != 0 || calibrating != 0 {
		t.Errorf("weights: %v for a similar word, %v for a name, %v for a word only calibrated on", similar, name, calibrating)
	}

	var data []string
	for _, s := range m.Data {
		data = append(data, fmt.Sprint(s.Role, " ", s.Name, " ", s.Documents, " ", s.Positives, " ", len(s.SHA256)))
	}
	want := []string{
		"corpus birds.jsonl 100 40 64", "benign benign.jsonl 20 0 64", "calibrate calibrate.jsonl 2 0 64",
		"hints hints.yaml 0 0 64", "vectors vectors.txt 0 0 64",
	}
	if !slices.Equal(data, want) || m.Category != "birds" || m.Options.MinDocuments != options.MinDocuments {
		t.Errorf("the file records %q, %q and %+v", m.Category, data, m.Options)
	}
}

func TestOrdinaryTextLimitsFalseAlarms(t *testing.T) {
	t.Parallel()
	w := newWriter(1)
	options := optionsFor(t, w.records(40, 60, false))
	const near = "The heron faced the plover near the egret."
	if _, scan := run(t, options); scan(near).Verdict != engine.Flagged {
		t.Fatalf("uncalibrated: got %+v", scan(near))
	}
	var ordinary []record
	for range 20 {
		ordinary = append(ordinary, record{Text: w.birds() + " " + w.birds()})
	}
	options.Calibrate = writeCorpus(t, "calibrate.jsonl", ordinary)
	if _, scan := run(t, options); scan(near).Verdict == engine.Flagged {
		t.Errorf("calibrated: got %+v", scan(near))
	}
}

func TestRecallSetsTheThreshold(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, newWriter(1).records(40, 60, false))
	var flagged [2]int
	for i, recall := range []float64{0.25, 0.9} {
		options.Recall = recall
		_, scan := run(t, options, func(th *engine.Thresholds) { th.CertainAt = 1 })
		for _, r := range newWriter(2).records(100, 0, false) {
			if scan(r.Text).Verdict == engine.Flagged {
				flagged[i]++
			}
		}
	}
	if flagged[0] > 70 || flagged[1] < 85 {
		t.Errorf("of 100, got %v", flagged)
	}
}

func TestMaskedWordsReadAlike(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, newWriter(1).records(40, 60, false))
	options.Hints = writeFile(t, "hints.yaml", "cues: [{name: kind, mask: true, phrases: [robin, kettle]}]")
	_, scan := run(t, options)
	robin, kettle := scan("The heron faced the robin."), scan("The heron faced the kettle.")
	if robin.Score != kettle.Score || robin.Score == 0 {
		t.Errorf("got %+v and %+v", robin, kettle)
	}
	if f := scan("The robin faced the robin."); f.Score != 0 {
		t.Errorf("by themselves: got %+v", f)
	}
}

func TestPartsCanBeLeftOut(t *testing.T) {
	t.Parallel()
	records := newWriter(1).records(40, 60, false)
	for i := range 20 {
		records[i].Text += " They will soon fly."
	}
	options := optionsFor(t, records)
	options.Vectors = writeFile(t, "vectors.txt", vectors)
	present := func(m *model.Model) []bool {
		return []bool{
			m.Join.Delta+m.Join.Clustering > 0,
			len(m.Chain.Grams.Sensitive) > 0,
			slices.ContainsFunc(m.Vocabulary.Lemmas, func(forms string) bool { return strings.HasPrefix(forms, "sparrow") }),
			slices.Max(m.Chain.CRF.Emission) > 0,
			m.Join.Support > 0,
		}
	}
	if m, _ := run(t, options); slices.Contains(present(m), false) {
		t.Fatalf("with every part: %v", present(m))
	}
	for i, part := range []string{"cassandra", "ngrams", "clusters", "crf", "support"} {
		options.Without = []string{part}
		if m, scan := run(t, options); present(m)[i] || scan(newWriter(2).birds()).Verdict != engine.Flagged {
			t.Errorf("without %s: %v", part, present(m))
		}
	}
}

func TestItalianCorpus(t *testing.T) {
	t.Parallel()
	w := newWriter(1)
	var records []record
	for i := range 100 {
		nouns, r := strings.Fields("tavolo armadio giardino orologio ponte cestino tappeto"), record{}
		if i%2 == 0 {
			nouns, r.Labels = strings.Fields("airone gabbiano usignolo falco cigno passero corvo"), []string{"birds"}
		}
		for range 2 {
			r.Text += fmt.Sprintf("Un %s è vicino a un %s e a un %s. ", nouns[w.IntN(7)], nouns[w.IntN(7)], nouns[w.IntN(7)])
		}
		records = append(records, r)
	}
	options := optionsFor(t, records)
	options.Language = "it"
	m, scan := run(t, options)
	// No example has these forms.
	birds, things := scan("L'airone è vicino ai gabbiani e ai cigni."), scan("L'armadio è vicino ai tavoli e ai ponti.")
	if m.Language != "it" || birds.Verdict != engine.Flagged || things.Verdict != engine.Clean {
		t.Errorf("got %q, %+v and %+v", m.Language, birds, things)
	}
}

// If a fold had seen the documents that it is tried on, it would find these.
func TestShuffledLabelsTeachNothing(t *testing.T) {
	t.Parallel()
	w := newWriter(1)
	var records []record
	for i := range 80 {
		r := record{Text: w.birds() + " " + w.things() + " " + w.birds()}
		if i%2 == 0 {
			r.Labels = []string{"birds"}
		}
		records = append(records, r)
	}
	if result, err := train.Run(t.Context(), optionsFor(t, records)); err == nil || !strings.Contains(err.Error(), "check the labels") {
		t.Errorf("got %v and\n%s", err, result.Summary)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	w := newWriter(1)
	good := w.records(20, 20, false)
	corpusOf := func(records []record) func(*train.Options) {
		return func(o *train.Options) { o.Corpora = writeCorpus(t, "c.jsonl", records) }
	}
	hints := func(content string) func(*train.Options) {
		return func(o *train.Options) { o.Hints = writeFile(t, "hints.yaml", content) }
	}
	var wordless, wordlessBirds, geese []record
	for i := range 20 {
		text := strings.Repeat("?", 1+i)
		wordless, wordlessBirds = append(wordless, record{Text: text}), append(wordlessBirds, record{Text: text, Labels: []string{"birds"}})
		geese = append(geese, record{Text: "Geese" + text})
	}
	for want, change := range map[string]func(*train.Options){
		`labelled "birds" hold any word`: corpusOf(slices.Concat(wordlessBirds, good[20:])),
		`not "birds" hold any word`: func(o *train.Options) {
			corpusOf(good[:20])(o)
			o.Benign = writeCorpus(t, "b.jsonl", wordless)
		},
		"check the labels": func(o *train.Options) {
			corpusOf(good[:20])(o)
			hints("neutral: [goose]")(o)
			o.Benign = writeCorpus(t, "b.jsonl", geese)
		},
		`1 have a lang other than "it"`: func(o *train.Options) {
			o.Language, o.Corpora = "it", []string{writeFile(t, "c.jsonl", `{"text": "A heron.", "lang": "en"}`)}
		},
		"no corpus given":                    func(o *train.Options) { o.Corpora = nil },
		"give a share below 1":               func(o *train.Options) { o.FalseAlarms = 5 },
		"give a share up to 1":               func(o *train.Options) { o.Recall = 80 },
		"there is no part":                   func(o *train.Options) { o.Without = []string{"tagger"} },
		"make it 1 or more":                  func(o *train.Options) { o.MinDocuments = 0 },
		"the labels found are birds":         func(o *train.Options) { o.Category = "bird" },
		"no such file":                       func(o *train.Options) { o.Benign = []string{"absent.jsonl"} },
		"vectors.txt:2: not a word":          func(o *train.Options) { o.Vectors = writeFile(t, "vectors.txt", "heron 1 2\ntable 1\n") },
		"only 5 different documents are l":   corpusOf(w.records(5, 20, false)),
		"only 0 different documents are n":   corpusOf(w.records(20, 0, false)),
		"only 1 different documents are l":   corpusOf(append(slices.Repeat(good[:1], 20), good[20:]...)),
		"no usable document":                 corpusOf(nil),
		"give UTF-8 byte offsets":            corpusOf([]record{{Text: "é", Spans: []corpus.Span{{Start: 0, End: 1, Label: "birds"}}}}),
		"only one is labelled":               corpusOf(append(good, record{Text: good[0].Text})),
		"holds only copies":                  func(o *train.Options) { o.Benign = writeCorpus(t, "b.jsonl", good[20:]) },
		"a folder or a pipe":                 func(o *train.Options) { o.Hints = t.TempDir() },
		"vectors.txt:1: not a word":          func(o *train.Options) { o.Vectors = writeFile(t, "vectors.txt", "heron 1 inf\n") },
		"a second YAML document":             hints("neutral: [goose]\n---\nneutral: [robin]"),
		"field cue not found; write neutral": hints("cue: []"),
		"is not one word":                    hints("neutral: [grey heron]"),
		"could never be found":               hints("neutral: [goose]\ncues: [{name: x, phrases: [wild geese]}]"),
	} {
		options := optionsFor(t, good)
		change(&options)
		if _, err := train.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := optionsFor(t, newWriter(1).records(20, 20, false))
	options.Progress = func(int, int) { cancel() }
	if _, err := train.Run(ctx, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
