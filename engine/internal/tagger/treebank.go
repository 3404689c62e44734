package tagger

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"filterd/engine/internal/token"
)

// Sentence is a sentence of a treebank, split as the tokeniser would split it.
type Sentence struct {
	words []string
	tags  []Tag
	// ends holds where each of the treebank's own words ends.
	ends []int
}

// ReadTreebank reads CoNLL-U. A contraction such as "della" or "farlo" stays one
// word, as it is in text, and takes the tag of its first half.
func ReadTreebank(text string) ([]Sentence, error) {
	var (
		sentences          []Sentence
		s                  Sentence
		contraction        string
		id, skipTo, number int
	)
	for line := range strings.Lines(text + "\n\n") {
		number++
		fields := strings.Split(strings.TrimSpace(line), "\t")
		switch {
		case fields[0] == "":
			if len(s.words) > 0 {
				sentences = append(sentences, s)
			}
			s, id, skipTo = Sentence{}, 0, 0
		case line[0] == '#', strings.Contains(fields[0], "."):
		case len(fields) < 6:
			return nil, fmt.Errorf("line %d has %d fields; give a CoNLL-U file", number, len(fields))
		case strings.Contains(fields[0], "-"):
			contraction = fields[1]
			if _, err := fmt.Sscanf(fields[0], "%d-%d", new(int), &skipTo); err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
		default:
			word := fields[1]
			if id++; contraction != "" {
				word, contraction = contraction, ""
			} else if id <= skipTo {
				continue
			}
			for _, t := range token.All(word) {
				s.words = append(s.words, token.NewPlain(word[t.Start:t.End]).Text)
				s.tags = append(s.tags, italianTag(fields[3], fields[5]))
			}
			s.ends = append(s.ends, len(s.words))
		}
	}
	return sentences, nil
}

// italianTag gives each universal part of speech a tag of its own, and verbs
// several, so that past tenses and participles keep their classes.
func italianTag(universal, features string) Tag {
	name, known := map[string]string{
		"NOUN": "NN", "PROPN": "NNP", "PRON": "PRP", "VERB": "VB", "AUX": "MD", "ADJ": "JJ", "ADV": "RB", "DET": "DT",
		"ADP": "IN", "CCONJ": "CC", "SCONJ": "WRB", "NUM": "CD", "INTJ": "UH", "PART": "RP", "SYM": "SYM", "PUNCT": ".",
	}[universal]
	switch {
	case !known:
		name = "FW"
	case universal != "VERB":
	case strings.Contains(features, "VerbForm=Ger"):
		name = "VBG"
	case strings.Contains(features, "VerbForm=Part"), strings.Contains(features, "Tense=Past") && !strings.Contains(features, "Person="):
		name = "VBN"
	case strings.Contains(features, "Tense=Past"), strings.Contains(features, "Tense=Imp"):
		name = "VBD"
	}
	tag := Tag(0)
	for tagSet[tag].name != name {
		tag++
	}
	return tag
}

// Score counts a treebank's words, and those of which every token is tagged right.
func (t *Tagger) Score(sentences []Sentence) (right, words int) {
	for _, s := range sentences {
		tags, start := make([]Tag, len(s.words)), 0
		t.Tag(s.words, tags)
		for _, end := range s.ends {
			if end > start && slices.Equal(tags[start:end], s.tags[start:end]) {
				right++
			}
			start = end
		}
		words += len(s.ends)
	}
	return right, words
}

// TrainItalian fits an averaged perceptron, and returns it with its file. The
// same sentences always give the same bytes.
func TrainItalian(sentences []Sentence) (*Tagger, []byte, error) {
	const (
		passes = 12
		// A word is hidden this often, so that endings learn to tag unknown words.
		hidden = 0.2
		// Learning goes on until the right tag wins by this much.
		margin = 12
	)
	type feature struct {
		weights scores
		// dated sums each change times its step, from which the mean follows.
		dated [tagCount]int64
	}
	features, step := map[uint64]*feature{}, int64(0)
	random := rand.New(rand.NewPCG(1, 1))
	for range passes {
		for _, n := range random.Perm(len(sentences)) {
			s := sentences[n]
			eachItalian(s.words, func(i int, all italianKeys) Tag {
				keys, want := all[:], s.tags[i]
				if random.Float64() < hidden {
					keys = keys[ownKeys:]
				}
				var sum scores
				for _, key := range keys {
					if f := features[key]; f != nil {
						for tag := range tagCount {
							sum[tag] += f.weights[tag]
						}
					}
				}
				step++
				guess := sum.best()
				sum[want] -= margin
				if rival := sum.best(); rival != want {
					for _, key := range keys {
						if features[key] == nil {
							features[key] = new(feature)
						}
						f := features[key]
						f.weights[want]++
						f.weights[rival]--
						f.dated[want] += step
						f.dated[rival] -= step
					}
				}
				return guess
			})
		}
	}

	var file []byte
	for _, key := range slices.Sorted(maps.Keys(features)) {
		var run []byte
		for tag, f := 0, features[key]; tag < tagCount; tag++ {
			// Small weights are most of the file, and little of the accuracy.
			if mean := float64(f.weights[tag]) - float64(f.dated[tag])/float64(step); math.Abs(mean) > 1 {
				run = append(run, byte(tag), byte(int8(max(-127, min(127, math.Round(3*mean))))))
			}
		}
		if len(run) > 0 {
			file = append(append(binary.BigEndian.AppendUint32(file, uint32(key>>32)), byte(len(run)/2)), run...)
		}
	}
	t, err := loadItalian(file)
	return t, file, err
}
