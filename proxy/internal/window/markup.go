package window

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxMarkup bounds the overlap on a page with little text between its tags.
	maxMarkup = 64 << 10
	// maxOpenTag bounds what is kept of a tag that has yet to end.
	maxOpenTag = 256 << 10
)

// unit is a token, with the start tag before it if that changes how it is read.
type unit struct {
	opener, content []byte
	shown           bool
}

// markupEnd returns the last tokens of src, with long ones shortened in a way
// that leaves a tokenizer in the same state after them.
func markupEnd(src []byte, xml bool) []byte {
	var (
		units       []unit
		opener      []byte
		hidden      bool
		size, shown int
	)
	z := html.NewTokenizer(bytes.NewReader(src))
	z.AllowCDATA(xml)
	for {
		kind := z.Next()
		if kind == html.ErrorToken {
			break
		}
		raw := src[:len(z.Raw())]
		src = src[len(raw):]
		u := unit{opener: opener, content: raw, shown: kind == html.TextToken && !hidden}
		opener, hidden = nil, false
		switch kind {
		case html.StartTagToken, html.SelfClosingTagToken:
			name, _ := z.TagName()
			if a := atom.Lookup(name); xml && (kind == html.SelfClosingTagToken || a != atom.Script && a != atom.Style) {
				z.NextIsNotRawText()
			} else if isRaw(a) {
				opener, hidden = []byte("<"+a.String()+">"), a == atom.Script || a == atom.Style
				continue
			}
			if len(raw) > maxMarkup {
				u.content = []byte("<" + string(name) + ">")
			}
		case html.TextToken, html.CommentToken:
			u.content = shorten(raw)
		}
		units = append(units, u)
		size, shown = size+u.size(), shown+u.shownSize()
		for len(units) > 1 && (shown-units[0].shownSize() >= overlap || size-units[0].size() >= maxMarkup) {
			size, shown, units = size-units[0].size(), shown-units[0].shownSize(), units[1:]
		}
	}

	kept := make([]byte, 0, size+len(src))
	for _, u := range units {
		kept = append(append(kept, u.opener...), u.content...)
	}
	return append(append(kept, opener...), shortenOpenTag(src)...)
}

func (u unit) size() int { return len(u.opener) + len(u.content) }

func (u unit) shownSize() int {
	if !u.shown {
		return 0
	}
	return len(bytes.TrimSpace(u.content))
}

// isRaw reports whether the content of an element is read as text, tags and all.
func isRaw(a atom.Atom) bool {
	return slices.Contains([]atom.Atom{atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Xmp,
		atom.Iframe, atom.Noembed, atom.Noframes, atom.Noscript, atom.Plaintext}, a)
}

// shorten keeps the end of a text or comment, and whatever opened it.
func shorten(token []byte) []byte {
	if len(token) <= 2*overlap {
		return token
	}
	end := textEnd(token, overlap)
	for _, opener := range [...]string{"<!--", "<![CDATA[", "<!", "<?"} {
		if bytes.HasPrefix(token, []byte(opener)) {
			return append([]byte(opener+" "), end...)
		}
	}
	return end
}

// shortenOpenTag drops the middle of a long attribute, such as an inline picture.
func shortenOpenTag(tag []byte) []byte {
	if len(tag) <= maxOpenTag {
		return tag
	}
	start, end := tag[:len(tag)-overlap], tag[len(tag)-overlap:]
	keep := min(max(bytes.LastIndexAny(start, `"'`)+1, longestWord), maxOpenTag/2)
	return slices.Concat(start[:keep], end)
}
