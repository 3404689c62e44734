package office

import (
	"bytes"
	"html"
	"iter"
)

type tokenKind int

const (
	characters tokenKind = iota
	startTag
	endTag
)

// token is a piece of XML. Its slices may alias the source.
type token struct {
	kind tokenKind
	name []byte // without its prefix
	data []byte // the characters, or a start tag's attributes as written
}

// tokens splits XML without checking it. It agrees with encoding/xml, which
// would take most of the time spent on a document.
func tokens(src []byte) iter.Seq[token] {
	return func(yield func(token) bool) {
		for ok := true; ok && len(src) > 0; {
			var text []byte
			switch {
			case src[0] != '<':
				end := bytes.IndexByte(src, '<')
				if end < 0 {
					end = len(src)
				}
				text, src = src[:end], src[end:]
				ok = yield(token{data: unescape(text)})
			case len(src) > 1 && src[1] != '!' && src[1] != '?':
				text, src = cutTag(src[1:])
				ok = yieldTag(text, yield)
			case bytes.HasPrefix(src, []byte("<![CDATA[")):
				text, src, _ = bytes.Cut(src[len("<![CDATA["):], []byte("]]>"))
				ok = yield(token{data: text})
			case bytes.HasPrefix(src, []byte("<!--")):
				_, src, _ = bytes.Cut(src[len("<!--"):], []byte("-->"))
			case bytes.HasPrefix(src, []byte("<?")):
				_, src, _ = bytes.Cut(src, []byte("?>"))
			default:
				_, src, _ = bytes.Cut(src, []byte(">"))
			}
		}
	}
}

// cutTag finds the ">" that is outside quotes.
func cutTag(src []byte) (tag, rest []byte) {
	for i := 0; i < len(src); i++ {
		switch c := src[i]; c {
		case '>':
			return src[:i], src[i+1:]
		case '"', '\'':
			i += bytes.IndexByte(src[i+1:], c) + 1
		}
	}
	return src, nil
}

func yieldTag(tag []byte, yield func(token) bool) bool {
	tag, closing := bytes.CutPrefix(tag, []byte("/"))
	tag, empty := bytes.CutSuffix(tag, []byte("/"))
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	name := tag[start:end]
	return (closing || yield(token{startTag, name, tag[end:]})) && (!closing && !empty || yield(token{kind: endTag, name: name}))
}

// attribute returns the value of the first attribute with this name, under any prefix.
func (t token) attribute(name string) []byte {
	for rest := t.data; ; {
		key, after, _ := bytes.Cut(rest, []byte("="))
		if after = bytes.TrimSpace(after); len(after) == 0 {
			return nil
		}
		var value []byte
		value, rest, _ = bytes.Cut(after[1:], after[:1])
		if key = bytes.TrimSpace(key); string(key[bytes.IndexByte(key, ':')+1:]) == name {
			return unescape(value)
		}
	}
}

func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return []byte(html.UnescapeString(string(text)))
}
