package heavy

import (
	"math/bits"
	"strings"

	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/model"
	"filterd/engine/internal/tagger"
	"filterd/engine/internal/token"
)

// Reading is a stretch of text as one category's vocabulary sees it.
type Reading struct {
	Sentences []Sentence
	// These have an entry for each word that is not neutral.
	Lemmas  []int32 // Unknown if the vocabulary lacks it
	Tokens  []int32 // index into the text's tokens
	Salient []bool
	// Tags and Classes do too, but hold nothing for a sentence until Tag is called.
	Tags    []uint8
	Classes []uint8

	lemmatised, kept []token.Token
	keys             []uint64
	hits             []lexicon.Hit
}

// Unknown stands for a lemma that is not in the vocabulary.
const Unknown = -1

// Sentence is a sentence with at least one word.
type Sentence struct {
	// First and End bound its words in the Reading.
	First, End int
	// Start and Stop are its byte offsets in the text.
	Start, Stop int
	// Opens is set if it opens a paragraph.
	Opens bool
	// Cues has a bit for each cue that it holds.
	Cues uint32
}

// Reader makes Readings for one vocabulary.
type Reader struct {
	vocabulary *model.Vocabulary
	forms      lexicon.Table
	hashes     []uint64
	salient    []bool
	cues       *lexicon.Lexicon
	anchors    uint32
}

// neutral is the entry in forms for a word that is passed over.
const neutral = lexicon.MaxValue

// NewReader indexes a vocabulary.
func NewReader(v *model.Vocabulary) *Reader {
	forms := len(v.Neutral)
	for _, entry := range v.Lemmas {
		forms += 1 + strings.Count(entry, " ")
	}
	r := &Reader{
		vocabulary: v,
		forms:      lexicon.NewTable(forms),
		hashes:     make([]uint64, len(v.Lemmas)),
		salient:    make([]bool, len(v.Lemmas)),
	}
	for id, entry := range v.Lemmas {
		r.hashes[id] = token.Hash(r.Name(int32(id)))
		for form := range strings.SplitSeq(entry, " ") {
			r.forms.Set(token.Hash(form), int32(id))
		}
	}
	for _, form := range v.Neutral {
		r.forms.Set(token.Hash(form), neutral)
	}
	for _, id := range v.Salient {
		r.salient[id] = true
	}
	var terms []lexicon.Term
	for id, cue := range v.Cues {
		if cue.Anchor {
			r.anchors |= 1 << id
		}
		for _, phrase := range cue.Phrases {
			terms = append(terms, lexicon.Term{Words: strings.Fields(phrase), ID: int32(id)})
		}
	}
	r.cues = lexicon.New(terms)
	return r
}

// Name returns the lemma that a symbol stands for, or its cue in brackets.
func (r *Reader) Name(symbol int32) string {
	if cue := int(symbol) - len(r.vocabulary.Lemmas); cue >= 0 {
		return "[" + r.vocabulary.Cues[cue].Name + "]"
	}
	lemma, _, _ := strings.Cut(r.vocabulary.Lemmas[symbol], " ")
	return lemma
}

// Read fills g from the tokens first to end, which must be whole sentences.
func (r *Reader) Read(g *Reading, text *Text, first, end int) {
	r.lookUpWords(g, text.Tokens, first, end)
	g.Sentences = g.Sentences[:0]
	opens := true
	for word := 0; first < end; {
		stop := text.SentenceEnd(first)
		opens = opens || text.Tokens[first].Flags&token.Paragraph != 0
		s := Sentence{First: word, Start: int(text.Tokens[first].Start), Stop: int(text.Tokens[stop-1].End), Opens: opens}
		for word < len(g.Tokens) && int(g.Tokens[word]) < stop {
			word++
		}
		if s.End = word; s.First < s.End {
			g.Sentences, opens = append(g.Sentences, s), false
		}
		first = stop
	}
	r.findCues(g)
}

func (r *Reader) lookUpWords(g *Reading, tokens []token.Token, first, end int) {
	most := end - first
	indexes, keys := resize(g.Tokens, most), resize(g.keys, most)
	n := 0
	for i := first; i < end; i++ {
		indexes[n], keys[n] = int32(i), tokens[i].Hash
		n += int(tokens[i].Flags & token.Word)
	}
	lemmas := r.forms.GetAll(g.Lemmas[:0], keys[:n])
	lemmatised, salient := resize(g.lemmatised, n), resize(g.Salient, n)
	g.keys, n = keys, 0
	for word, lemma := range lemmas {
		i := indexes[word]
		t := tokens[i]
		if lemma == neutral {
			continue
		}
		salient[n] = false
		if lemma != Unknown {
			t.Hash, salient[n] = r.hashes[lemma], r.salient[lemma]
		}
		lemmas[n], indexes[n], lemmatised[n] = lemma, i, t
		n++
	}
	g.Lemmas, g.Tokens, g.lemmatised, g.Salient = lemmas[:n], indexes[:n], lemmatised[:n], salient[:n]
	g.Tags, g.Classes = resize(g.Tags, n), resize(g.Classes, n)
}

// findCues gives each sentence the cues that lie wholly inside it.
func (r *Reader) findCues(g *Reading) {
	g.hits = r.cues.Find(g.hits[:0], g.lemmatised)
	i := 0
	for _, hit := range g.hits {
		for g.Sentences[i].End <= int(hit.First) {
			i++
		}
		if s := &g.Sentences[i]; int(hit.Last) < s.End {
			s.Cues |= 1 << hit.ID
			g.Salient[hit.First] = g.Salient[hit.First] || r.anchors&(1<<hit.ID) != 0
		}
	}
}

// Tag fills in the tags of the sentences first to end. Tagging costs more than
// all the rest, so it waits until a sentence is known to matter.
func (g *Reading) Tag(text *Text, first, end int) {
	for _, s := range g.Sentences[first:end] {
		start, stop := text.SentenceStart(int(g.Tokens[s.First])), text.SentenceEnd(int(g.Tokens[s.End-1]))
		kept := g.kept[:0]
		for i, word, passedOver := start, s.First, start-3; i < stop; i++ {
			if word < s.End && int(g.Tokens[word]) == i {
				kept, word = append(kept, text.Tokens[i]), word+1
			} else if !text.Tokens[i].IsWord() {
				kept = append(kept, text.Tokens[i])
			} else {
				// What joins two neutral words, as in "ten-year", goes with them.
				if passedOver == i-2 && !text.Tokens[i-1].IsWord() {
					kept = kept[:len(kept)-1]
				}
				passedOver = i
			}
		}
		var tags []tagger.Tag
		if g.kept = kept; len(kept) == stop-start {
			tags = text.tag(start, stop)
		} else {
			// A neutral word would sway its neighbours' tags, and so the score.
			tags = make([]tagger.Tag, len(kept))
			text.tagTokens(nil, kept, tags)
		}
		word := s.First
		for i, tag := range tags {
			if kept[i].IsWord() {
				g.Tags[word], g.Classes[word] = uint8(tag), tag.Class()
				word++
			}
		}
	}
}

// Feature is a symbol, or a pair of symbols.
type Feature struct {
	First, Second int32
}

// Alone is the Second of a feature that is one symbol.
const Alone = -1

// Features appends what the passage model sees in a sentence: its lemmas and
// neighbouring pairs of them, and its cues and every pair of those.
func (r *Reader) Features(features []Feature, g *Reading, s Sentence) []Feature {
	previous := int32(Unknown)
	for _, lemma := range g.Lemmas[s.First:s.End] {
		if lemma != Unknown {
			features = append(features, Feature{lemma, Alone})
			if previous != Unknown {
				features = append(features, Feature{previous, lemma})
			}
		}
		previous = lemma
	}
	base := int32(len(r.vocabulary.Lemmas))
	eachCuePair(s.Cues, func(a, b int32) {
		if a == b {
			features = append(features, Feature{base + a, Alone})
		} else {
			features = append(features, Feature{base + a, base + b})
		}
	})
	return features
}

// eachCuePair visits every a <= b among the cues of a mask.
func eachCuePair(cues uint32, visit func(a, b int32)) {
	for ; cues != 0; cues &= cues - 1 {
		for rest := cues; rest != 0; rest &= rest - 1 {
			visit(int32(bits.TrailingZeros32(cues)), int32(bits.TrailingZeros32(rest)))
		}
	}
}
