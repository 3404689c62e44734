package markup

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// tokenizer splits HTML as html.Tokenizer does, which is its reference in the
// tests. It is several times as fast because it works in place, and skips
// scripts and attribute values in one search each.
type tokenizer struct {
	src []byte // what is still to come
	// rawUntil, if set, makes the next token all the text up to that end tag.
	rawUntil string

	source     []byte // the current token as written
	data       []byte // its text or name, as written
	attributes []byte // of a start tag, up to and with the ">"
	titled     bool   // one of those is title
	literal    bool   // its text has no entities
	buffer     []byte
}

const (
	isSpace = 1 << iota
	endsName
	endsKey
	endsValue
)

var classes = [256]uint8{
	' ': 0xff, '\t': 0xff, '\n': 0xff, '\r': 0xff, '\f': 0xff,
	'>': endsName | endsKey | endsValue, '/': endsName | endsKey, '=': endsKey,
}

// until returns the index of the first byte of a class, from i on.
func until(s []byte, i int, class uint8) int {
	for i < len(s) && classes[s[i]]&class == 0 {
		i++
	}
	return i
}

func skipSpace(s []byte, i int) int {
	for i < len(s) && classes[s[i]]&isSpace != 0 {
		i++
	}
	return i
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// next moves to the next token. At the end it returns html.ErrorToken.
func (t *tokenizer) next(allowCDATA bool) html.TokenType {
	s := t.src
	kind, size := t.scan(s, allowCDATA)
	t.source, t.src = s[:size], s[size:]
	return kind
}

func (t *tokenizer) scan(s []byte, allowCDATA bool) (kind html.TokenType, size int) {
	if name := t.rawUntil; name != "" {
		t.rawUntil, t.literal = "", name != "textarea" && name != "title"
		if size = rawLength(s, name); size > 0 {
			t.data = s[:size]
			return html.TextToken, size
		}
	}
	t.literal = false
	if size = textLength(s); size > 0 {
		t.data = s[:size]
		return html.TextToken, size
	}
	// A token that is never closed runs to the end.
	closedBy := func(start int, end string) int {
		var rest []byte
		t.data, rest, _ = bytes.Cut(s[start:], []byte(end))
		return len(s) - len(rest)
	}
	switch {
	case len(s) == 0:
		return html.ErrorToken, 0
	case isLetter(s[1]):
		return t.scanTag(s, 1, html.StartTagToken)
	case s[1] == '/' && isLetter(s[2]):
		return t.scanTag(s, 2, html.EndTagToken)
	case s[1] == '?':
		return html.CommentToken, closedBy(1, ">")
	case bytes.HasPrefix(s, []byte("<!--")):
		return html.CommentToken, t.scanComment(s)
	case hasPrefixFold(s, "<!doctype"):
		return html.DoctypeToken, closedBy(skipSpace(s, len("<!doctype")), ">")
	case allowCDATA && bytes.HasPrefix(s, []byte("<![CDATA[")):
		return html.TextToken, closedBy(len("<![CDATA["), "]]>")
	}
	return html.CommentToken, closedBy(2, ">")
}

// textLength finds the first "<" that starts a token.
func textLength(s []byte) int {
	for i := 0; i < len(s); i++ {
		if s[i] != '<' {
			skip := bytes.IndexByte(s[i:], '<')
			if skip < 0 {
				break
			}
			i += skip
		}
		if i+1 < len(s) && (isLetter(s[i+1]) || s[i+1] == '/' && i+2 < len(s) || s[i+1] == '!' || s[i+1] == '?') {
			return i
		}
	}
	return len(s)
}

// rawLength finds the end tag of a script or the like.
func rawLength(s []byte, name string) int {
	if name == "plaintext" {
		return len(s)
	}
	for i := 0; ; i++ {
		skip := bytes.IndexByte(s[i:], '<')
		if i += skip; skip < 0 || len(s)-i < len(name)+3 {
			return len(s)
		}
		if s[i+1] == '/' && classes[s[i+2+len(name)]]&endsName != 0 && hasPrefixFold(s[i+2:], name) {
			return i
		}
		if s[i+1] == '!' && name == "script" && bytes.HasPrefix(s[i:], []byte("<!--")) {
			// The rules for a comment in a script are intricate, and seldom needed.
			z := html.NewTokenizer(io.MultiReader(strings.NewReader("<script>"), bytes.NewReader(s[i:])))
			z.Next()
			z.Next()
			return i + len(z.Raw())
		}
	}
}

func (t *tokenizer) scanComment(s []byte) (size int) {
	const start = len("<!--")
	for i := start; ; i++ {
		skip := bytes.IndexByte(s[i:], '>')
		if skip < 0 {
			t.data = s[start:]
			return len(s)
		}
		// The dashes that open a comment can also close it, as in <!-->.
		if i += skip; bytes.HasSuffix(s[:i], []byte("--")) {
			t.data = s[start:max(start, i-2)]
			return i + 1
		} else if bytes.HasSuffix(s[start:i], []byte("--!")) {
			t.data = s[start : i-3]
			return i + 1
		}
	}
}

func (t *tokenizer) scanTag(s []byte, start int, kind html.TokenType) (html.TokenType, int) {
	i := until(s, start, endsName)
	t.data = s[start:i]
	first := skipSpace(s, i)
	selfClosing := false
	t.titled = false
	for i = first; i < len(s) && s[i] != '>'; {
		var key, value []byte
		key, value, i = scanAttribute(s, i)
		t.titled = t.titled || len(key) == len("title") && key[0]|0x20 == 't' && hasPrefixFold(key, "title")
		selfClosing = s[i-1] == '/' && len(value) == 0
		i = skipSpace(s, i)
	}
	if i == len(s) {
		return html.ErrorToken, i
	}
	if t.attributes = nil; kind == html.StartTagToken {
		t.attributes = s[first : i+1]
		if selfClosing && s[i-1] == '/' {
			kind = html.SelfClosingTagToken
		}
	}
	return kind, i + 1
}

// scanAttribute reads the attribute at s[i]. A stray slash has no key.
func scanAttribute(s []byte, i int) (key, value []byte, end int) {
	if s[i] == '/' {
		return nil, nil, i + 1
	}
	end = until(s, i+1, endsKey)
	key = s[i:end]
	if i = skipSpace(s, end); i == len(s) || s[i] != '=' {
		return key, nil, i
	}
	if i = skipSpace(s, i+1); i < len(s) && (s[i] == '"' || s[i] == '\'') {
		length := bytes.IndexByte(s[i+1:], s[i])
		if length < 0 {
			return key, nil, len(s)
		}
		return key, s[i+1 : i+1+length], i + length + 2
	}
	end = until(s, i, endsValue)
	return key, s[i:end], end
}

func (t *tokenizer) hasAttributes() bool {
	for _, c := range t.attributes {
		if c != '/' && classes[c]&isSpace == 0 {
			return c != '>'
		}
	}
	return false
}

// nextAttribute returns a key and a value as they are written, or no key after the last.
func (t *tokenizer) nextAttribute() (key, value []byte) {
	for len(key) == 0 && len(t.attributes) > 1 {
		var end int
		key, value, end = scanAttribute(t.attributes, 0)
		t.attributes = t.attributes[skipSpace(t.attributes, end):]
	}
	return key, value
}

// lower returns a name in lower case, using space if need be.
func lower(name, space []byte) []byte {
	for i, c := range name {
		if 'A' <= c && c <= 'Z' {
			space = append(space[:0], name...)
			for ; i < len(space); i++ {
				if 'A' <= space[i] && space[i] <= 'Z' {
					space[i] |= 0x20
				}
			}
			return space
		}
	}
	return name
}

// text returns the text of the current token.
func (t *tokenizer) text() []byte {
	if t.literal {
		return t.data
	}
	return t.unescape(t.data, false)
}

// unescape decodes entities. The result is valid until the next call.
func (t *tokenizer) unescape(s []byte, inAttribute bool) []byte {
	i := bytes.IndexByte(s, '&')
	if i < 0 {
		return s
	}
	out := slices.Grow(t.buffer[:0], len(s))
	for ; i >= 0; i = bytes.IndexByte(s, '&') {
		out, s = append(out, s[:i]...), s[i:]
		end := 1
		for end < len(s) && (isLetter(s[end]) || '0' <= s[end] && s[end] <= '9' || end == 1 && s[end] == '#') {
			end++
		}
		closed := end < len(s) && s[end] == ';'
		if closed {
			end++
		}
		switch entity := s[:end]; {
		case string(entity) == "&amp;":
			out = append(out, '&')
		case string(entity) == "&nbsp;":
			out = append(out, "\u00a0"...)
		case end == 1, inAttribute && !closed && end < len(s) && s[end] == '=' && s[1] != '#': // as in a URL's query
			out = append(out, entity...)
		default:
			out = append(out, html.UnescapeString(string(entity))...)
		}
		s = s[end:]
	}
	t.buffer = append(out, s...)
	return t.buffer
}
