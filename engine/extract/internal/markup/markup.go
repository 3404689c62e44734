// Package markup reduces HTML and XML to the text that a browser shows.
package markup

import (
	"bytes"
	"context"
	"errors"
	"io"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Dialect is a kind of markup.
type Dialect int

const (
	HTML Dialect = iota
	// XHTML includes SVG: XML that is rendered, with its source unseen.
	XHTML
	// XML is shown as source, so its attributes and comments are text too.
	XML
)

// The ways in which Text stops short, apart from its context ending.
var (
	ErrTooLarge = errors.New("a tag has too many attributes")
	ErrTooDeep  = errors.New("frames are nested too deeply")
)

// maxNesting bounds markup within markup, each level of which is read again.
const maxNesting = 4

// Text returns the text of src, which must be UTF-8. Blocks are separated by a
// blank line. With an error it returns the text that it did read.
func Text(ctx context.Context, src []byte, dialect Dialect) (string, error) {
	var w writer
	p := parser{tokens: tokens{src: src}, w: &w, dialect: dialect}
	err := p.run(ctx)
	return w.out.String(), err
}

type parser struct {
	tokens
	w        *writer
	dialect  Dialect
	nesting  int
	fallback bool      // src is the content of a noscript or the like
	open     atom.Atom // the start tag just before this text, if any
	pre      int       // open preformatted elements
	foreign  int       // open svg and math elements, which follow XML's syntax
	skipped  error     // why some nested markup went unread
}

func (p *parser) run(ctx context.Context) error {
	for n := 0; ; n++ {
		if n%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		wasRaw := p.raw
		switch kind := p.next(p.xmlSyntax()); kind {
		case html.ErrorToken:
			if err := p.Err(); err != io.EOF {
				return err
			}
			return p.skipped
		case html.TextToken:
			p.text(ctx, wasRaw)
		case html.CommentToken, html.DoctypeToken:
			// A declared entity is shown wherever it is used.
			if p.dialect == XML && !bytes.HasPrefix(p.Raw(), []byte("<?xml")) ||
				p.dialect == XHTML && bytes.Contains(p.Raw(), []byte("<!ENTITY")) {
				p.aside(p.Text())
			}
		default:
			p.tag(ctx, kind)
		}
	}
}

func (p *parser) xmlSyntax() bool { return p.dialect != HTML || p.foreign > 0 }

func (p *parser) text(ctx context.Context, raw bool) {
	switch {
	case p.dialect != XML && (p.open == atom.Script || p.open == atom.Style):
	case raw && isFallback(p.open):
		p.nested(ctx, p.Text(), true)
	case p.pre > 0:
		p.w.preformatted(p.Text())
	default:
		p.w.collapsed(p.Text())
	}
}

func (p *parser) nested(ctx context.Context, src []byte, fallback bool) {
	if p.nesting == maxNesting {
		p.skipped = ErrTooDeep
		return
	}
	inner := parser{tokens: tokens{src: src}, w: p.w, nesting: p.nesting + 1, fallback: fallback}
	if err := inner.run(ctx); err != nil {
		p.skipped = err
	}
}

func (p *parser) tag(ctx context.Context, kind html.TokenType) {
	name, hasAttributes := p.TagName()
	a := atom.Lookup(name)
	switch {
	case a == atom.Br:
		p.w.line()
	case isBlock(a):
		p.w.paragraph()
	case p.foreign == 0 && p.dialect != XML, isInline(a, name):
	case p.dialect == HTML:
		p.w.space = true // an icon or a formula within a sentence
	default:
		p.w.paragraph()
	}

	// HTML ignores the slash of <script/>, and XML does not.
	step := 1
	if kind == html.EndTagToken {
		step = -1
	} else if kind == html.SelfClosingTagToken && (p.xmlSyntax() || a == atom.Svg || a == atom.Math) {
		step = 0
	}
	switch {
	case a == atom.Svg || a == atom.Math:
		p.foreign = max(p.foreign+step, 0)
	case a == atom.Foreignobject && step != 0:
		p.foreign = max(-step, 0) // HTML inside, SVG again after
	case isPreformatted(a):
		p.pre = max(p.pre+step, 0)
	case p.dialect == HTML && (isBlock(a) && !isRaw(a) || a != 0 && a != atom.A && isInline(a, name)):
		p.foreign = 0 // HTML ends an svg element that was left open
	}

	if p.open = 0; step > 0 {
		p.open = a
	}
	p.raw = step > 0 && isRaw(a) && !p.xmlSyntax() && !(p.fallback && isFallback(a))
	if !p.raw {
		p.NextIsNotRawText()
	}
	if hasAttributes {
		p.attributes(ctx, a)
	}
}

// attributes writes the values that are shown as text.
func (p *parser) attributes(ctx context.Context, a atom.Atom) {
	switch a {
	case atom.Img, atom.Image, atom.Area, atom.Input, atom.Textarea, atom.Option, atom.Optgroup, atom.Meta, atom.Iframe:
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
			p.nested(ctx, val, false)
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

// isSummary reports whether a meta element of this name is shown in previews.
func isSummary(name []byte) bool {
	return string(name) == "description" || string(name) == "og:description"
}

// inline writes text that takes the place of its element within a line.
func (p *parser) inline(text []byte) {
	if len(text) > 0 {
		p.w.space = true
		p.w.collapsed(text)
		p.w.space = true
	}
}

// aside writes text as a paragraph of its own.
func (p *parser) aside(text []byte) {
	if len(text) > 0 {
		p.w.paragraph()
		p.w.collapsed(text)
		p.w.paragraph()
	}
}
