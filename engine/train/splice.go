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

// Benign text outweighs the rest, so a share of it will do.
const (
	// negativeWords is the budget for each of the two kinds of benign text.
	negativeWords = 150_000
	// excerptWords is the most taken from one ordinary document.
	excerptWords = 2 * salience.Window
)

// samples labels the documents word by word. A positive document with no spans
// is spliced into benign text, which gives it one. For each of those a benign
// document is spliced too, or the CRF would learn to find the seam.
func samples(reader *heavy.Reader, documents []*document) []*sample {
	read := func(d *document) *sample {
		s := &sample{}
		reader.Read(&s.Reading, &d.text, 0, len(d.text.Tokens))
		s.labels = make([]uint8, len(s.Tokens))
		for i, index := range s.Tokens {
			if t := d.text.Tokens[index]; d.inside(int(t.Start), int(t.End)) {
				s.labels[i] = 1
			}
		}
		return s
	}

	var spanned, unspanned, near, ordinary []*sample
	words := make(map[string]int)
	for _, d := range documents {
		switch {
		case len(d.spans) > 0:
			spanned = append(spanned, read(d))
		case d.positive:
			unspanned = append(unspanned, read(d))
		case words[d.role] >= negativeWords:
		case d.role == corpusRole:
			near = append(near, read(d))
			words[d.role] += len(near[len(near)-1].labels)
		default:
			ordinary = append(ordinary, read(d).excerpt())
			words[d.role] += len(ordinary[len(ordinary)-1].labels)
		}
	}

	hosts := ordinary
	if len(hosts) == 0 {
		hosts = near
	}
	decoys := min(len(unspanned), len(near))
	guests := slices.Concat(unspanned, near[:decoys])
	for i, guest := range guests {
		guests[i] = splice(hosts[i%len(hosts)].excerpt(), guest, i)
	}
	return slices.Concat(spanned, guests, near[decoys:], ordinary[min(len(guests), len(ordinary)):])
}

// excerpt returns the first sentences of s.
func (s *sample) excerpt() *sample {
	end := 0
	for end < len(s.Sentences) && s.Sentences[end].First < excerptWords {
		end++
	}
	excerpt := &sample{}
	excerpt.append(s, 0, end)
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
