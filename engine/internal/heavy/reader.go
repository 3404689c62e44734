package heavy

import (
	"math"
	"math/bits"
	"strings"

	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/model"
	"filterd/engine/internal/token"
)

// Reading is a stretch of text as one category's vocabulary sees it.
type Reading struct {
	Sentences []Sentence
	// These have an entry for each word that is not neutral.
	Lemmas  []int32 // Unknown if the vocabulary lacks it
	Tokens  []int32 // index into the text's tokens
	Tags    []uint8
	Classes []uint8
	Salient []bool

	lemmatised []token.Token
	hits       []lexicon.Hit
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
const neutral = math.MaxInt32 - 1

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
	g.Sentences, g.Lemmas, g.Tokens = g.Sentences[:0], g.Lemmas[:0], g.Tokens[:0]
	g.Tags, g.Classes, g.Salient = g.Tags[:0], g.Classes[:0], g.Salient[:0]
	opens := true
	for first < end {
		stop := text.SentenceEnd(first)
		opens = opens || text.Tokens[first].Flags&token.Paragraph != 0
		if s := r.sentence(g, text, first, stop); s.First < s.End {
			s.Opens, opens = opens, false
			g.Sentences = append(g.Sentences, s)
		}
		first = stop
	}
}

func (r *Reader) sentence(g *Reading, text *Text, first, end int) Sentence {
	s := Sentence{First: len(g.Lemmas), Start: int(text.Tokens[first].Start), Stop: int(text.Tokens[end-1].End)}
	g.lemmatised = g.lemmatised[:0]
	for i, tag := range text.tag(first, end) {
		t := text.Tokens[first+i]
		if !t.IsWord() {
			continue
		}
		lemma := r.forms.Get(t.Hash)
		if lemma == neutral {
			continue
		}
		if lemma != Unknown {
			t.Hash = r.hashes[lemma]
		}
		g.lemmatised = append(g.lemmatised, t)
		g.Lemmas = append(g.Lemmas, lemma)
		g.Tokens = append(g.Tokens, int32(first+i))
		g.Tags = append(g.Tags, uint8(tag))
		g.Classes = append(g.Classes, tag.Class())
		g.Salient = append(g.Salient, lemma != Unknown && r.salient[lemma])
	}
	s.End = len(g.Lemmas)

	g.hits = r.cues.Find(g.hits[:0], g.lemmatised)
	for _, hit := range g.hits {
		s.Cues |= 1 << hit.ID
		if r.anchors&(1<<hit.ID) != 0 {
			g.Salient[s.First+int(hit.Word)] = true
		}
	}
	return s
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
