package eval

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"filterd/engine"
	"filterd/engine/corpus"
	"filterd/engine/internal/cassandra"
	"filterd/engine/internal/published"
	"filterd/engine/internal/token"
	"filterd/engine/train"
)

// Method names a published method, and gives its settings.
type Method struct {
	Name string
	// N is the length of the part-of-speech n-grams, from 1 to 10.
	N int
	// Bits is the information content above which a noun phrase is sensitive.
	Bits float64
	// MinDocuments is how many documents must hold a marker or an n-gram.
	MinDocuments int
	// BestF2 makes a CRF choose its penalty and threshold within its training text.
	BestF2 bool
	// Without names parts of the heavy filter: patterns, clusters or cassandra.
	Without []string
}

// NewMethod returns a method with the papers' settings.
func NewMethod(name string) Method { return Method{Name: name, N: 10, Bits: 7, MinDocuments: 3} }

// MethodNames lists the published methods.
func MethodNames() []string { return published.Names() }

// Learns reports whether the method needs text to learn from.
func (m Method) Learns() bool { return published.Learns(m.Name) }

// Check refuses a method that does not exist, and settings that it cannot use.
func (m Method) Check() error { return published.Check(m.Name, m.options()) }

func (m Method) options() published.Options {
	return published.Options{N: m.N, Bits: m.Bits, MinDocuments: m.MinDocuments, BestF2: m.BestF2, Without: m.Without}
}

// Bench holds text that is tagged once, for any number of methods and folds.
type Bench struct {
	language *published.Language
	texts    map[string]*published.Text
	// learn holds the keys of the texts to learn from, each once.
	learn []string
}

// Lessons reads the text that a method may learn from: the corpora, and the
// ordinary text, which is benign unless it is labelled otherwise.
func Lessons(o train.Options) ([]Example, error) {
	lessons, err := Load(o.Category, o.Corpora...)
	if err != nil {
		return nil, err
	}
	ordinary, err := load(o.Category, o.Benign, func(l corpus.Label) bool { return !l.Positive })
	return append(lessons, ordinary...), err
}

// NewBench prepares the examples that methods will learn from, and the others
// that they will judge. Vectors, if not empty, names a file in GloVe's text
// format, which gives the heavy filter its clusters.
func NewBench(ctx context.Context, learn, others []Example, vectors string) (*Bench, error) {
	language, err := published.English()
	if err != nil {
		return nil, err
	}
	b := &Bench{language: language, texts: make(map[string]*published.Text)}
	for i, e := range slices.Concat(learn, others) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if b.texts[e.Text] == nil {
			b.texts[e.Text] = language.Read(e.Text, e.Label)
			if i < len(learn) {
				b.learn = append(b.learn, e.Text)
			}
		}
	}
	if vectors != "" {
		err = language.LoadClusters(ctx, vectors)
	}
	return b, err
}

func (b *Bench) lessons(heldOut func(string) bool) []*published.Text {
	var texts []*published.Text
	for _, text := range b.learn {
		if !heldOut(text) {
			texts = append(texts, b.texts[text])
		}
	}
	return texts
}

// Learner returns a learner for a method. Its judges know only the bench's examples.
func (b *Bench) Learner(m Method) Learner {
	return func(ctx context.Context, heldOut func(string) bool) (*Judge, error) {
		method, err := b.language.Train(ctx, m.Name, b.lessons(heldOut), m.options())
		if err != nil {
			return nil, err
		}
		return &Judge{
			judge: func(ctx context.Context, e Example, byWord bool) (Outcome, error) {
				return outcomeOf(method.Judge(b.texts[e.Text]), e, byWord), ctx.Err()
			},
			profile: func(_ context.Context, e Example) ([]engine.Point, error) {
				if method.Profile == nil {
					return nil, nil
				}
				return method.Profile(b.texts[e.Text]), nil
			},
		}, nil
	}
}

func outcomeOf(a published.Answer, e Example, byWord bool) Outcome {
	o := Outcome{Finding: engine.Finding{Verdict: a.Verdict, Score: a.Score}, escalated: a.Escalated}
	if a.Marked == nil {
		return o
	}
	if byWord {
		o.words = &wordOutcome{}
	}
	spans := &o.Finding.Spans
	for w, t := range wordsOf(e.Text) {
		start, end := int(t.Start), int(t.End)
		if byWord {
			o.words.add(a.Scores[w], a.Marked[w], e.Covers(start, end))
		}
		if !a.Marked[w] {
			continue
		} else if w == 0 || !a.Marked[w-1] {
			*spans = append(*spans, engine.Span{Part: "text", Start: start})
		}
		last := &(*spans)[len(*spans)-1]
		last.End, last.Text = end, e.Text[last.Start:end]
	}
	return o
}

func wordsOf(text string) []token.Token {
	return slices.DeleteFunc(token.All(text), func(t token.Token) bool { return !t.IsWord() })
}

// Informativeness is the test of whether a list of markers comes in bursts.
type Informativeness struct {
	List []string
	cassandra.Diffusion
}

// Informative reports whether the markers cluster more than chance allows.
func (i Informativeness) Informative() bool { return i.D > i.ChanceHigh }

// Markers returns the light filter's list, as learned from the bench.
func (b *Bench) Markers(minDocuments int) []string {
	return b.language.Markers(b.lessons(func(string) bool { return false }), minDocuments)
}

// Informativeness tests markers on some of the bench's examples, laid end to
// end. They are shuffled first, since a corpus sorted by label is one long burst.
func (b *Bench) Informativeness(markers []string, examples []Example) (Informativeness, error) {
	unique := make(map[string]bool)
	for _, e := range examples {
		unique[e.Text] = true
	}
	var texts []*published.Text
	for _, text := range slices.Sorted(maps.Keys(unique)) {
		texts = append(texts, b.texts[text])
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	diffusion, err := b.language.Diffuse(markers, texts)
	return Informativeness{markers, diffusion}, err
}

// Shuffle deals the labels out to other documents, so that a sound method must
// score at chance. Spans keep their size, as a share of the words, and start at
// a random word: a method could otherwise learn where in a text they tend to lie.
func Shuffle(examples []Example, seed uint64) []Example {
	random := rand.New(rand.NewPCG(seed, 1))
	shuffled := slices.Clone(examples)
	for i, j := range random.Perm(len(examples)) {
		from, to := examples[j], &shuffled[i]
		to.Label = corpus.Label{Judged: true, Positive: from.Positive}
		if len(from.Spans) == 0 {
			continue
		}
		source, target := wordsOf(from.Text), wordsOf(to.Text)
		if len(source) == 0 || len(target) == 0 {
			continue
		}
		turn, last := random.IntN(len(target)), -2
		for w, t := range target {
			if s := source[(w+turn)%len(target)*len(source)/len(target)]; from.Covers(int(s.Start), int(s.End)) {
				if w > last+1 {
					to.Spans = append(to.Spans, corpus.Span{Start: int(t.Start), Label: from.Spans[0].Label})
				}
				to.Spans[len(to.Spans)-1].End, last = int(t.End), w
			}
		}
	}
	return shuffled
}
