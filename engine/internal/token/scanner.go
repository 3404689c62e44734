package token

import (
	"strings"
	"unicode/utf8"
)

// Sentences and runs of punctuation are capped, so that the work and memory
// for any 100 words are bounded whatever the input.
const (
	// longSentence words make the next comma or semicolon end the sentence.
	longSentence = 50
	// MaxSentence words end it outright.
	MaxSentence = 80
	// maxPunctuation marks in a row become tokens; the rest are passed over.
	maxPunctuation = 6
)

// Scanner tokenises a text piece by piece. It allocates nothing itself.
type Scanner struct {
	text string
	pos  int

	// begins holds the flags that the next token will get.
	begins Flags
	// stopped is set after a full stop or the like, until a space confirms the
	// end of the sentence or a letter denies it, as in "example.org".
	stopped bool
	// lineStart is set while the line holds only spaces and quoting marks.
	lineStart bool
	// words counts the sentence's words, and marks the marks since its last.
	words, marks int
	// lastStart and lastEnd bound the latest word, whose token the caller may
	// no longer hold.
	lastStart, lastEnd int
}

// NewScanner returns a scanner at the start of text, which may hold any bytes
// and be up to MaxText long.
func NewScanner(text string) Scanner {
	return Scanner{text: text, begins: Sentence | Paragraph, lineStart: true}
}

// Done reports whether the whole text has been scanned.
func (s *Scanner) Done() bool { return s.pos >= len(s.text) }

// Append adds tokens until the text ends, or until there are at least limit and
// a sentence ends.
func (s *Scanner) Append(tokens []Token, limit int) []Token {
	text := s.text
	for s.pos < len(text) {
		if s.begins != 0 && len(tokens) >= limit {
			break
		}
		if asciiFold[text[s.pos]] != 0 {
			tokens = s.word(tokens)
			continue
		}
		c, r, size := next(text[s.pos:])
		switch c {
		case letter:
			tokens = s.word(tokens)
		case ideograph:
			tokens = s.ideograph(tokens, r, size)
		case punctuation:
			tokens = s.punctuation(tokens, r, size)
		case space, newline:
			s.space(c, r, size)
		default:
			s.pos += size
		}
	}
	return tokens
}

// word adds a word, and any that follow it in its sentence after single spaces.
func (s *Scanner) word(tokens []Token) []Token {
	text, start := s.text, s.pos
	hash, end := asciiWord(text, start)
	// Most words are ASCII and end at a space.
	for end < len(text) && text[end] == ' ' {
		tokens = s.addWord(tokens, hash, start, end)
		if start = end + 1; s.begins != 0 || start == len(text) || asciiFold[text[start]] == 0 {
			s.pos = start
			return tokens
		}
		hash, end = asciiWord(text, start)
	}
	if end < len(text) && (text[end] == ',' || text[end] == '.' || text[end] == '\n') {
		s.pos = end
		return s.addWord(tokens, hash, start, end)
	}
	hash, end = continueWord(text, hash, end)
	split, cliticEnd := clitic(text, start, end)
	if cliticEnd == 0 {
		s.pos = end
		return s.addWord(tokens, hash, start, end)
	}
	s.pos = cliticEnd
	tokens = s.addWord(tokens, hashOf(text[start:split]), start, split)
	// The clitic stays in its word's sentence, even a full one.
	return append(tokens, Token{hashOf(text[split:cliticEnd]), uint32(split), uint32(cliticEnd), Word})
}

func asciiWord(text string, start int) (hash uint64, end int) {
	hash = hashSeed
	for end = start; end < len(text); end++ {
		folded := asciiFold[text[end]]
		if folded == 0 {
			break
		}
		hash = mix(hash, rune(folded))
	}
	return hash, end
}

// continueWord extends a word over letters of any script, and over what a
// reader does not see between them.
func continueWord(text string, hash uint64, end int) (uint64, int) {
	for i := end; i < len(text); {
		c, r, size := next(text[i:])
		switch c {
		case letter, mark:
			hash = mixFolded(hash, r, text[i:])
			end = i + size
		case invisible:
		default:
			return hash, end
		}
		i += size
	}
	return hash, end
}

func mixFolded(hash uint64, r rune, s string) uint64 {
	if int(r) < len(europeanFold) && europeanFold[r] != 0 {
		return mix(hash, rune(europeanFold[r]))
	}
	if isCommonHan(r) {
		return mix(hash, r)
	}
	foldRune(r, s, func(r rune) { hash = mix(hash, r) })
	return hash
}

func hashOf(word string) uint64 {
	hash := uint64(hashSeed)
	for len(word) > 0 {
		c, r, size := next(word)
		if c != invisible {
			hash = mixFolded(hash, r, word)
		}
		word = word[size:]
	}
	return hash
}

// clitic finds an English ending after the word text[start:end], and splits it
// off as the tagger expects: "she" and "'ll", "do" and "n't". Without one,
// cliticEnd is 0.
func clitic(text string, start, end int) (split, cliticEnd int) {
	apostrophe := skipInvisible(text, end)
	r, size := utf8.DecodeRuneInString(text[apostrophe:])
	if plainPunctuation(r) != '\'' {
		return 0, 0
	}
	hash, cliticEnd := continueWord(text, hashSeed, apostrophe+size)
	switch hash {
	case Hash("s"), Hash("d"), Hash("m"), Hash("ll"), Hash("re"), Hash("ve"):
		return end, cliticEnd
	case Hash("t"):
		_, size := utf8.DecodeLastRuneInString(text[start:end])
		if n := end - size; n > start && hashOf(text[n:end]) == Hash("n") {
			return n, cliticEnd
		}
	}
	return 0, 0
}

func skipInvisible(text string, i int) int {
	for i < len(text) {
		c, _, size := next(text[i:])
		if c != invisible {
			break
		}
		i += size
	}
	return i
}

func (s *Scanner) ideograph(tokens []Token, r rune, size int) []Token {
	start, end := s.pos, s.pos+size
	hash := mixFolded(hashSeed, r, s.text[start:])
	for s.pos = end; s.pos < len(s.text); s.pos += size {
		var c class
		if c, r, size = next(s.text[s.pos:]); c == mark {
			hash, end = mixFolded(hash, r, s.text[s.pos:]), s.pos+size
		} else if c != invisible {
			break
		}
	}
	return s.addWord(tokens, hash, start, end)
}

func (s *Scanner) addWord(tokens []Token, hash uint64, start, end int) []Token {
	flags := s.begins | Word
	if s.begins != 0 {
		s.begins, s.words = 0, 0
	}
	s.stopped, s.lineStart, s.marks = false, false, 0
	if s.words++; s.words >= MaxSentence {
		s.begins = Sentence
	}
	s.lastStart, s.lastEnd = start, end
	return append(tokens, Token{hash, uint32(start), uint32(end), flags})
}

func (s *Scanner) punctuation(tokens []Token, r rune, size int) []Token {
	start := s.pos
	s.pos += size
	// A quoted reply reads the same as the mail that it quotes.
	if r == '>' && s.lineStart {
		return tokens
	}
	s.lineStart = false

	if s.begins != 0 {
		s.words = 0
	}
	if s.marks++; s.marks <= maxPunctuation {
		tokens = append(tokens, Token{mixFolded(hashSeed, r, s.text[start:]), uint32(start), uint32(s.pos), s.begins})
		s.begins = 0
	}
	switch r {
	case '.', '．':
		s.stopped = s.lastEnd != start || !isAbbreviation(s.text[s.lastStart:s.lastEnd])
	case '!', '?', '…':
		s.stopped = true
	case ',', ';':
		s.stopped = s.words >= longSentence
	case '。', '！', '？':
		s.begins |= Sentence
	}
	return tokens
}

// isAbbreviation reports whether word is an initial or a title.
func isAbbreviation(word string) bool {
	if len(word) == 1 {
		return asciiFold[word[0]] >= 'a'
	}
	for _, title := range [...]string{"mr", "mrs", "ms", "dr", "prof", "st", "gen", "col", "gov", "sen", "amb", "vs", "sig", "sigg", "dott", "avv"} {
		if len(word) == len(title) && strings.EqualFold(word, title) {
			return true
		}
	}
	return false
}

func (s *Scanner) space(c class, r rune, size int) {
	s.pos += size
	if s.stopped {
		s.begins |= Sentence
		s.stopped = false
	}
	if c != newline || r == '\r' && strings.HasPrefix(s.text[s.pos:], "\n") {
		return
	}
	// One line break is only wrapping; an empty line ends the paragraph.
	if s.lineStart || r == '\u2029' || r == '\f' {
		s.begins |= Sentence | Paragraph
	}
	s.lineStart = true
}
