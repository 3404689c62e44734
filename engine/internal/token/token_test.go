package token

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// show writes tokens as their offsets cut them from the text, with | before a
// new sentence and ¶ before a new paragraph.
func show(text string) string {
	var parts []string
	for i, t := range All(text) {
		if i > 0 && t.Flags&Paragraph != 0 {
			parts = append(parts, "¶")
		} else if i > 0 && t.Flags&Sentence != 0 {
			parts = append(parts, "|")
		}
		parts = append(parts, text[t.Start:t.End])
	}
	return strings.Join(parts, " ")
}

func wordHashes(text string) []uint64 {
	var hashes []uint64
	for _, t := range All(text) {
		if t.IsWord() {
			hashes = append(hashes, t.Hash)
		}
	}
	return hashes
}

var splits = []struct{ name, text, want string }{
	{"empty", "", ""},
	{"only spaces", " \t\r\n\u00a0", ""},
	{"multi-byte", "Naïve café, 12 €", "Naïve café , 12 €"},
	{"invisible edges", "\ufeffviolet\u200b wal\u00adrus\u00ad", "violet wal\u00adrus"},
	{"footnote", "walrus² den™", "walrus ² den ™"},
	{"field separators", "violet\x1fwalrus\u3164den", "violet walrus den"},
	// The reader sees one word, whichever the writer meant.
	{"zero-width space for a space", "violet\u200bwalrus", "violet\u200bwalrus"},
	{"colour codes", "\x1b[1;32mviolet\x1b[0m \x1b[m\x1b[Kwalrus", "violet walrus"},
	{"not a colour code", "\x1b[walrus \x1bden \x1b[32", "[ walrus den [ 32"},

	{"clitics", "She'll say I'm Al's, we're, he'd, I've", "She 'll say I 'm Al 's , we 're , he 'd , I 've"},
	{"negation", "DON'T can’t", "DO N'T ca n’t"},
	{"no clitic", "o'clock walruses' n't it'sy", "o ' clock walruses ' n ' t it ' sy"},
	{"Italian elision", "L'ora dell’arrivo, un po' d'acqua", "L ' ora dell ’ arrivo , un po ' d ' acqua"},
	{"Italian titles", "Il dott. Rossi c'è. Bene", "Il dott . Rossi c ' è . | Bene"},

	{"sentences", "One. Two! Three? Four… Five", "One . | Two ! | Three ? | Four … | Five"},
	{"closing quote", `"Go." She went.`, `" Go . " | She went .`},
	{"stops inside", "See example.org for 3.5 m", "See example . org for 3 . 5 m"},
	{"titles and initials", "Dr. J. Doe met MRS. Roe. Plan 9. Go", "Dr . J . Doe met MRS . Roe . | Plan 9 . | Go"},
	{"stop after a clitic", "It is Al's. Go", "It is Al 's . | Go"},
	{"wrapped lines", "one\ntwo\r\nthree\rfour", "one two three four"},
	{"blank lines", "one\n\ntwo\r\n \r\nthree\r\rfour\u2029five\fsix", "one ¶ two ¶ three ¶ four ¶ five ¶ six"},
	{"not a quoted reply", "a > b", "a > b"},

	// prose's tokeniser panics on the first two, and loses or joins words in the rest.
	{"case changes the length", "ȺȺȺȺȺȺȺȺ's", "ȺȺȺȺȺȺȺȺ 's"},
	{"bad bytes before a clitic", "ab\xff\xfe's cd\xe2\x80", "ab \xff \xfe ' s cd \xe2 \x80"},
	{"quoted words", "'walrus' and 'violet", "' walrus ' and ' violet"},
	{"apostrophe in a name", "O'Reilly", "O ' Reilly"},
	{"no spaces", "a,b violet—walrus x/y_z", "a , b violet — walrus x / y _ z"},
	{"curly quotes", "“violet” ‘walrus’", "“ violet ” ‘ walrus ’"},
	{"Chinese", "紫色海象。看walrus吧", "紫 色 海 象 。 | 看 walrus 吧"},
	{"Japanese", "サーバーwalrus", "サ ー バ ー walrus"},
	{"Hindi", "किताब है", "किताब है"},
}

func TestSplit(t *testing.T) {
	for _, test := range splits {
		if got := show(test.text); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

var disguises = []struct{ text, plain string }{
	{"WaLRUS", "walrus"},
	{"wal\u00adrus", "walrus"},
	{"w\u200ba\u200cl\u200dr\u2060u\ufeffs", "walrus"},
	{"wal\u202er\x00u\ufe0fs", "walrus"},
	{"wal\x1b[31mrus", "walrus"},
	{"ＷＡＬｒｕｓ １２", "walrus 12"},
	{"𝐰𝐚𝐥𝓻𝓾𝓼 ⓦⓐⓛⓡⓤⓢ", "walrus walrus"},
	{"wàlrüs wa\u0300lru\u0308s", "walrus walrus"},
	{"w\u0336a\u0489l\u20ddr\ufe20u\u1dc0s", "walrus"},
	{"perché perchè perche' PERCHE` È E' dell’Università", "perche perche perche perche e e dell universita"},
	{"oﬃce ﬂoor", "office floor"},
	{"Straße STRAẞE Œuvre Cæsar", "strasse strasse oeuvre caesar"},
	{"İSTANBUL ılık", "istanbul ilik"},
	{"ΟΔΌΣ МОРЖ", "οδος морж"},
	{"don’t don´t donʼt ｄｏｎ＇ｔ", "don't don't don't don't"},
	{"do\u00adn\u00ad'\u200bt Al\u200b's", "don't al's"},
	{"ｶﾞｰﾄﾞ カ\u200b\u3099", "ガード ガ"},
	{norm.NFD.String("바다코끼리 한글"), "바다코끼리 한글"},
}

func TestDisguisesHideNothing(t *testing.T) {
	for _, test := range disguises {
		if !slices.Equal(wordHashes(test.text), wordHashes(test.plain)) {
			t.Errorf("%q reads as %q, not as %q", test.text, Words(test.text), Words(test.plain))
		}
	}
}

func TestDifferentWordsStayApart(t *testing.T) {
	// The last two pairs differ in a mark that is no accent.
	for _, pair := range [][2]string{{"form", "from"}, {"a1", "a2"}, {"한", "하"}, {"कल", "काल"}, {"カ", "ガ"}} {
		if slices.Equal(wordHashes(pair[0]), wordHashes(pair[1])) {
			t.Errorf("%q and %q read the same", pair[0], pair[1])
		}
	}
}

func TestWords(t *testing.T) {
	want := []string{"the", "cafe", "is", "n't", "no", "1"}
	if got := Words(" The CAFÉ isn’t—no. 1!"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestQuotedReplyReadsAsTheOriginal(t *testing.T) {
	const text = "The violet\nwalrus left. It's\ngone.\n\nNobody knows."
	same := func(a, b Token) bool { return a.Hash == b.Hash && a.Flags == b.Flags }
	for _, prefix := range []string{">", "> ", "> > ", " >>> "} {
		quoted := prefix + strings.ReplaceAll(text, "\n", "\r\n"+prefix)
		if !slices.EqualFunc(All(quoted), All(text), same) {
			t.Errorf("%q: got %q", prefix, show(quoted))
		}
	}
}

func TestLongSentencesAreCut(t *testing.T) {
	for _, test := range []struct {
		unit string
		want int
	}{{"word ", MaxSentence}, {"海", MaxSentence}, {"word, ", 2 * longSentence}, {"it's ", 2 * MaxSentence}} {
		tokens := All(strings.Repeat(test.unit, 200))
		if got := 1 + slices.IndexFunc(tokens[1:], func(t Token) bool { return t.Flags&Sentence != 0 }); got != test.want {
			t.Errorf("%q: the first sentence has %d tokens, want %d", test.unit, got, test.want)
		}
	}
}

// prose is quadratic in such runs.
func TestPunctuationRunsAreBounded(t *testing.T) {
	for _, unit := range []string{"!", "'", ". ", "-\n\n", "。", "\xff", "\x1b["} {
		text := "violet" + strings.Repeat(unit, 100_000) + " walrus"
		if n := len(All(text)); n != maxPunctuation+2 || !slices.Equal(Words(text), []string{"violet", "walrus"}) {
			t.Errorf("%q: got %d tokens, with the words %.20q", unit, n, Words(text))
		}
	}
}

func samples() []string {
	// A sentence cut off at a title must still know the title at the stop.
	texts := []string{strings.Repeat("a ", MaxSentence-1) + "Dr. Doe"}
	for _, test := range splits {
		texts = append(texts, test.text)
	}
	for _, test := range disguises {
		texts = append(texts, test.text)
	}
	return texts
}

func TestScannerDoesNotAllocate(t *testing.T) {
	text := strings.Join(samples(), " ")
	tokens := All(text)
	allocations := testing.AllocsPerRun(10, func() {
		scanner := NewScanner(text)
		tokens = scanner.Append(tokens[:0], math.MaxInt)
	})
	if allocations != 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

// checkTokens holds for any text.
func checkTokens(t *testing.T, text string) {
	t.Helper()
	tokens := All(text)
	var stepped []Token
	for scanner := NewScanner(text); !scanner.Done(); {
		stepped = scanner.step(stepped)
	}
	// Only room to spare brings the fast path in from the first byte.
	if scanner := NewScanner(text); !slices.Equal(scanner.Append(make([]Token, 0, len(text)+2*chunkTokens), math.MaxInt), stepped) || !slices.Equal(tokens, stepped) {
		t.Fatalf("%q: the fast path differs from the plain one", text)
	}
	var end uint32
	for i, tok := range tokens {
		if tok.Start < end || tok.End <= tok.Start || int(tok.End) > len(text) {
			t.Fatalf("%q: token %d is at %d-%d, after %d", text, i, tok.Start, tok.End, end)
		}
		end = tok.End
		word := text[tok.Start:tok.End]
		if tok.Hash != Hash(Fold(word)) {
			t.Fatalf("%q: %q does not hash as %q", text, word, Fold(word))
		}
		if tok.IsWord() && !utf8.ValidString(word) {
			t.Fatalf("%q: the word %q cuts a character", text, word)
		}
		if i == 0 && tok.Flags&Paragraph == 0 || tok.Flags&(Paragraph|Sentence) == Paragraph {
			t.Fatalf("%q: token %d has the flags %03b", text, i, tok.Flags)
		}
	}
	for _, limit := range []int{1, 7, 200} {
		var joined []Token
		for scanner := NewScanner(text); !scanner.Done(); {
			piece := scanner.Append(nil, limit)
			if len(piece) > 0 && piece[0].Flags&Sentence == 0 {
				t.Fatalf("%q: a piece starts inside a sentence", text)
			}
			joined = append(joined, piece...)
		}
		if !slices.Equal(joined, tokens) {
			t.Fatalf("%q: pieces of %d differ from the whole", text, limit)
		}
	}
}

func TestRandomText(t *testing.T) {
	random, texts := rand.New(rand.NewPCG(1, 2)), samples()
	for range 2000 {
		var text string
		for range 8 {
			sample := texts[random.IntN(len(texts))]
			sample = sample[random.IntN(len(sample)+1):]
			text += sample[:random.IntN(len(sample)+1)]
		}
		checkTokens(t, text)
		checkPlain(t, text)
	}
}

// Long runs of ASCII put each kind of character at each place in a chunk.
func TestRandomASCII(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	rare := []string{".", ". ", ", ", "\n", "\r\n", "\n\n", "\n> ", "'", "'s", "n't ", " Dr.", "--------", "   ", "é", "\u200b", "\x1b[1m", "。", "\t"}
	for range 3000 {
		var text []byte
		longest, every := 1+random.IntN(1<<random.IntN(8)), 1+random.IntN(1<<random.IntN(9))
		for range random.IntN(200) {
			for range random.IntN(longest + 1) {
				text = append(text, "azAZ09mK"[random.IntN(8)])
			}
			switch {
			case random.IntN(every) > 0:
				text = append(text, ' ')
			case random.IntN(4) == 0:
				text = append(text, byte(random.Uint32()))
			default:
				text = append(text, rare[random.IntN(len(rare))]...)
			}
		}
		checkTokens(t, string(text))
	}
}

// Models store folded words, so folding one again must not change it.
func TestEveryLetterFoldsOnce(t *testing.T) {
	for r := range rune(0x20000) {
		if c, _, _ := next(string(r)); c != letter && c != ideograph {
			continue
		}
		folded := Fold(string(r))
		if !slices.Equal(wordHashes(string(r)), []uint64{Hash(folded)}) {
			t.Errorf("%U does not hash as %q", r, folded)
		}
		if Fold(folded) != folded || Fold(string(unicode.ToUpper(r))) != folded || Fold(norm.NFD.String(string(r))) != folded {
			t.Errorf("%U does not fold to %q in every form", r, folded)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, text := range samples() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkTokens(t, text)
		checkPlain(t, text)
	})
}

func BenchmarkScanner(b *testing.B) {
	for _, test := range []struct{ name, text string }{
		{"English", "The committee met on Tuesday to review the harbour budget, and Dr. Doe said that it wasn't\nready. Members will vote next month after they have read the “final” report.\n\n"},
		{"Italian", "Il comitato si è riunito martedì perché l'attività del porto non può più attendere. "},
		{"Russian", "Комитет собрался во вторник, чтобы обсудить бюджет порта. "},
		{"Chinese", "委员会星期二开会，审查港口预算。"},
	} {
		b.Run(test.name, func(b *testing.B) {
			text := strings.Repeat(test.text, 500)
			tokens := All(text)
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				scanner := NewScanner(text)
				tokens = scanner.Append(tokens[:0], math.MaxInt)
			}
		})
	}
}
