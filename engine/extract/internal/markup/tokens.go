package markup

import (
	"io"

	"golang.org/x/net/html"
)

const (
	// The tokenizer clears its table of attribute names at every tag, at a cost
	// set by the largest tag so far. A new one after each long tag keeps time
	// linear.
	longTag = 2048
	// It also keeps every attribute of a tag. SetMaxBuf would bound that, but
	// would refuse honest inline pictures and long texts too, so we count the
	// characters that can come between attributes.
	maxTagSeparators = 500_000
)

// tokens is the HTML tokenizer with bounds on its time and memory.
type tokens struct {
	*html.Tokenizer
	src        []byte
	start      int  // where in src the next token starts
	read       int  // how much of src the tokenizer has
	raw        bool // the next token is the content of a script or the like
	stale      bool // the tokenizer has seen a long tag
	separators int
}

func (t *tokens) next(allowCDATA bool) html.TokenType {
	if t.Tokenizer == nil || t.stale && !t.raw {
		t.Tokenizer, t.read, t.stale = html.NewTokenizer(t), t.start, false
	}
	t.AllowCDATA(allowCDATA)
	t.separators = 0
	kind := t.Next()
	size := len(t.Raw())
	t.start += size
	t.stale = t.stale || size > longTag && kind != html.TextToken
	t.raw = false
	return kind
}

// Read feeds the tokenizer.
func (t *tokens) Read(p []byte) (int, error) {
	if t.read == len(t.src) {
		return 0, io.EOF
	}
	if t.separators > maxTagSeparators {
		return 0, ErrTooLarge
	}
	n := copy(p[:min(len(p), 4096)], t.src[t.read:])
	if t.read-t.start > longTag && !t.raw && startsTag(t.src[t.start:]) {
		for _, c := range p[:n] {
			if c <= ' ' || c == '/' || c == '"' || c == '\'' {
				t.separators++
			}
		}
	}
	t.read += n
	return n, nil
}

func startsTag(s []byte) bool {
	return s[0] == '<' && (s[1] == '/' || 'a' <= s[1]|0x20 && s[1]|0x20 <= 'z')
}
