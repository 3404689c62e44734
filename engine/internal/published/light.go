package published

import (
	"cmp"
	"math"
	"slices"

	"filterd/engine"
	"filterd/engine/internal/ranking"
	"filterd/engine/internal/salience"
	"filterd/engine/internal/token"
)

// tally counts something in benign text, at index 0, and in harmful text.
type tally struct {
	words [2]float64
	// documents counts those that have it in harmful text; last is the latest.
	documents int
	last      *Text
}

func (c *tally) add(t *Text, i int32) {
	c.words[t.labels[i]]++
	if t.labels[i] == 1 && c.last != t {
		c.documents, c.last = c.documents+1, t
	}
}

// salience adds one benign use, so that of the words seen only in harmful text
// the commonest come first.
func (c tally) salience(all tally) float64 {
	return salience.Of(c.words[1]/max(1, all.words[1]), (c.words[0]+1)/(all.words[0]+1))
}

// census counts lemmas, alone and with their parts of speech.
type census struct {
	all            tally
	lemmas, senses []tally
}

func sense(t *Text, i int32) int32 { return t.lemmas[i]*partsOfSpeech + t.partOfSpeech(i) }

func (l *Language) count(texts []*Text) *census {
	c := &census{lemmas: make([]tally, len(l.lemmas)), senses: make([]tally, len(l.lemmas)*partsOfSpeech)}
	for _, t := range texts {
		for _, i := range t.words {
			c.all.add(t, i)
			c.lemmas[t.lemmas[i]].add(t, i)
			c.senses[sense(t, i)].add(t, i)
		}
	}
	return c
}

// lightMarkers is the length of the light filter's list.
const lightMarkers = 30

// Markers returns the light filter's lemmas, the most salient first. The filter
// will not know a word's part of speech, so a lemma counts as unambiguous as far
// as it is salient without one too.
func (l *Language) Markers(texts []*Text, minDocuments int) []string {
	c := l.count(texts)
	saliences := make(map[string]float64)
	var markers []string
	for id, lemma := range l.lemmas {
		for _, s := range c.senses[id*partsOfSpeech+noun : (id+1)*partsOfSpeech] {
			if s.documents >= minDocuments {
				saliences[lemma] = max(saliences[lemma], min(s.salience(c.all), c.lemmas[id].salience(c.all)))
			}
		}
		if saliences[lemma] > 0 {
			markers = append(markers, lemma)
		}
	}
	slices.SortFunc(markers, func(a, b string) int { return cmp.Or(cmp.Compare(saliences[b], saliences[a]), cmp.Compare(a, b)) })
	return markers[:min(lightMarkers, len(markers))]
}

// light needs no tags or lemmas: it looks words up among its markers' forms.
type light struct {
	forms map[uint64]bool
	// harmful is the least frequency for that answer.
	harmful float64
}

func (l *Language) newLight(markers []string) *light {
	f := &light{forms: make(map[uint64]bool)}
	for _, marker := range markers {
		for _, form := range l.dictionary.Inflect(l.dictionary.Lemma(token.Fold(marker))) {
			f.forms[token.Hash(form)] = true
		}
	}
	return f
}

func (l *Language) trainLight(texts []*Text, o Options) *light {
	var tried []ranking.Item
	for fold := range innerFolds {
		learn, try := split(texts, fold)
		f := l.newLight(l.Markers(learn, o.MinDocuments))
		for _, t := range try {
			tried = append(tried, ranking.One(f.score(t), t.positive, 0))
		}
	}
	f := l.newLight(l.Markers(texts, o.MinDocuments))
	// One word is never a case by itself.
	f.harmful = max(surePoint(ranking.New(tried)), 2.0/salience.Window)
	return f
}

// surePoint returns the least score that would give a precision of 0.99 if, as
// in the paper's corpus, harmful and harmless texts were about equal in number.
func surePoint(r ranking.Ranking) float64 {
	point := math.Inf(1)
	for score, counts := range r.Cuts() {
		if counts.Recall() >= 99*counts.FalseAlarmRate() {
			point = score
		}
	}
	return point
}

// marks tells for each word whether it is a marker.
func (f *light) marks(t *Text) []bool {
	marks := make([]bool, len(t.words))
	for w, i := range t.words {
		marks[w] = f.forms[t.tokens[i].Hash]
	}
	return marks
}

// frequencies gives the share of markers in the window that ends at each word.
func (f *light) frequencies(t *Text) []float64 {
	marks, count := f.marks(t), 0.0
	frequencies := make([]float64, len(marks))
	for w := range marks {
		if marks[w] {
			count++
		}
		if w >= salience.Window && marks[w-salience.Window] {
			count--
		}
		frequencies[w] = count / salience.Window
	}
	return frequencies
}

func (f *light) score(t *Text) float64 { return slices.Max(append(f.frequencies(t), 0)) }

func (f *light) method() Method {
	return Method{
		Judge: func(t *Text) Answer {
			score := f.score(t)
			return Answer{Verdict: verdict(score, 1.0/salience.Window, f.harmful), Score: score}
		},
		Profile: func(t *Text) []engine.Point { return f.profile(t, t.points()) },
	}
}

func (f *light) profile(t *Text, points []engine.Point) []engine.Point {
	for w, frequency := range f.frequencies(t) {
		points[w].Light = frequency
	}
	return points
}

// points returns an empty point for each word.
func (t *Text) points() []engine.Point {
	points := make([]engine.Point, len(t.words))
	for w, i := range t.words {
		points[w].Start, points[w].End = int(t.tokens[i].Start), int(t.tokens[i].End)
	}
	return points
}

// verdict gives the paper's three answers: harmless, unknown and harmful.
func verdict(score, unknown, harmful float64) engine.Verdict {
	switch {
	case score >= harmful:
		return engine.Flagged
	case score >= unknown:
		return engine.Unsure
	}
	return engine.Clean
}

// join lets the heavy filter answer where the light one does not know.
func join(first *light, second *heavy) Method {
	light, heavy := first.method(), second.method()
	return Method{
		Judge: func(t *Text) Answer {
			a := light.Judge(t)
			switch a.Verdict {
			case engine.Flagged:
				a.Score = 1
			case engine.Unsure:
				a = heavy.Judge(t)
				a.Escalated = true
			}
			return a
		},
		Profile: func(t *Text) []engine.Point { return first.profile(t, heavy.Profile(t)) },
	}
}
