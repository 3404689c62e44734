package train

import (
	"slices"

	"filterd/engine/internal/heavy"
	"filterd/engine/internal/salience"
)

// sample is a stretch of text for the CRF, with a label for each word.
type sample struct {
	heavy.Reading
	labels []uint8
}

// The CRF is slow to train, and gains little from more.
const (
	// sampleWords is the budget for each kind of text.
	sampleWords = 150_000
	mostSpliced = 500
	// excerptWords is the most taken from one ordinary document.
	excerptWords = salience.Window
)

// samples labels the documents word by word. A positive document with no spans
// is spliced into benign text, which gives it one. For each of those a benign
// document is spliced too, or the CRF would learn to find the seam. Ordinary
// text is taken from the given passages, in their order.
func samples(reader *heavy.Reader, documents []*document, passages []passage) []*sample {
	read := func(d *document) *sample {
		s := &sample{}
		reader.Read(&s.Reading, &d.text, 0, len(d.text.Tokens))
		s.Tag(&d.text, 0, len(s.Sentences))
		s.labels = make([]uint8, len(s.Tokens))
		for i, index := range s.Tokens {
			if t := d.text.Tokens[index]; d.Covers(int(t.Start), int(t.End)) {
				s.labels[i] = 1
			}
		}
		return s
	}

	var spanned, unspanned, near, ordinary []*sample
	words := make(map[*[]*sample]int)
	add := func(kind *[]*sample, next func() *sample) {
		if words[kind] < sampleWords {
			s := next()
			*kind, words[kind] = append(*kind, s), words[kind]+len(s.labels)
		}
	}
	for _, d := range documents {
		whole := func() *sample { return read(d) }
		switch {
		case len(d.Spans) > 0:
			add(&spanned, whole)
		case d.Positive && len(unspanned) < mostSpliced:
			add(&unspanned, whole)
		case !d.Positive && d.role == corpusRole:
			add(&near, whole)
		}
	}
	for _, p := range passages {
		add(&ordinary, func() *sample { return read(p.from).excerpt(max(0, p.sentence-1)) })
	}

	hosts := ordinary
	if len(hosts) == 0 {
		hosts = near
	}
	// Benign text may hold nothing but neutral words.
	if len(hosts) == 0 {
		hosts = []*sample{{}}
	}
	decoys := min(len(unspanned), len(near))
	guests := slices.Concat(unspanned, near[:decoys])
	for i, guest := range guests {
		guests[i] = splice(hosts[i%len(hosts)].excerpt(0), guest, i)
	}
	return slices.Concat(spanned, guests, near[decoys:], ordinary[min(len(guests), len(ordinary)):])
}

// excerpt returns some sentences of s, from the given one.
func (s *sample) excerpt(first int) *sample {
	end := first
	for end < len(s.Sentences) && s.Sentences[end].First-s.Sentences[first].First < excerptWords {
		end++
	}
	excerpt := &sample{}
	excerpt.append(s, first, end)
	return excerpt
}

// splice puts guest between two sentences of host. The turn varies the place,
// and whether the guest stands as a paragraph or runs on.
func splice(host, guest *sample, turn int) *sample {
	at := turn / 2 % (len(host.Sentences) + 1)
	s := &sample{}
	s.append(host, 0, at)
	s.append(guest, 0, len(guest.Sentences))
	s.append(host, at, len(host.Sentences))
	for _, seam := range []int{at, at + len(guest.Sentences)} {
		if seam < len(s.Sentences) {
			s.Sentences[seam].Opens = turn%2 == 0
		}
	}
	return s
}

// append adds the sentences first to end of another sample.
func (s *sample) append(other *sample, first, end int) {
	for _, sentence := range other.Sentences[first:end] {
		from, to := sentence.First, sentence.End
		sentence.First, sentence.End = len(s.labels), len(s.labels)+to-from
		s.Sentences = append(s.Sentences, sentence)
		s.Lemmas = append(s.Lemmas, other.Lemmas[from:to]...)
		s.Tags = append(s.Tags, other.Tags[from:to]...)
		s.Classes = append(s.Classes, other.Classes[from:to]...)
		s.Salient = append(s.Salient, other.Salient[from:to]...)
		s.labels = append(s.labels, other.labels[from:to]...)
	}
}
