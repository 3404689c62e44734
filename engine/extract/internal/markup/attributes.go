package markup

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/net/html/atom"
)

// attributes writes the values that are shown as text, and keeps data: URLs.
func (p *parser) attributes(ctx context.Context, a atom.Atom) {
	switch a {
	case atom.Img, atom.Image, atom.Area, atom.Input, atom.Textarea, atom.Option, atom.Optgroup, atom.Meta,
		atom.Iframe, atom.Frame, atom.Embed, atom.Object, atom.A:
	default:
		if p.dialect != XML {
			return
		}
	}
	var value []byte
	shown := a == atom.Input
	for more := true; more; {
		var key, val []byte
		key, val, more = p.TagAttr()
		if opensDocument(a, key) {
			p.keepDataURL(val)
		}
		if p.dialect == XML {
			if !bytes.HasPrefix(key, []byte("xmlns")) {
				p.aside(val)
			}
			continue
		}
		switch string(key) {
		case "alt", "placeholder", "label":
			p.inline(val)
		case "srcdoc":
			p.nested(ctx, val, parser{w: p.w})
		case "value", "content":
			value = val
		case "name", "property":
			shown = shown || a == atom.Meta && isSummary(bytes.ToLower(val))
		case "type":
			switch string(bytes.ToLower(val)) {
			case "hidden", "password", "checkbox", "radio":
				shown = false
			}
		}
	}
	if shown {
		p.aside(value)
	}
}

// keepDataURL ignores the white space that browsers ignore in a URL.
func (p *parser) keepDataURL(url []byte) {
	url = bytes.TrimFunc(url, func(r rune) bool { return r <= ' ' })
	if len(url) == 0 || url[0]|0x20 != 'd' {
		return
	}
	url = slices.DeleteFunc(bytes.Clone(url), func(c byte) bool { return c == '\t' || c == '\n' || c == '\r' })
	if hasPrefixFold(url, "data:") {
		p.dataURLs = append(p.dataURLs, url)
	}
}

func hasPrefixFold(s []byte, prefix string) bool {
	return len(s) >= len(prefix) && bytes.EqualFold(s[:len(prefix)], []byte(prefix))
}

// isSummary reports whether a meta element of this name is shown in previews.
func isSummary(name []byte) bool {
	return string(name) == "description" || string(name) == "og:description"
}
