package token

import (
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Plain is a text as it reads: without invisible characters, and with ordinary
// forms for full-width letters, ligatures, special spaces and typographic
// punctuation. Unlike Fold it keeps case and accents.
type Plain struct {
	Text string
	// shifts has an entry wherever Text and its source change step.
	shifts []shift
}

type shift struct{ plain, source uint32 }

// NewPlain returns the plain form of source. It copies nothing if source is
// plain already.
func NewPlain(source string) Plain {
	var (
		p      Plain
		text   strings.Builder
		copied int
	)
	for i := 0; i < len(source); {
		c, r, size := next(source[i:])
		if form, changed := plainForm(c, r, source[i:i+size]); changed {
			if copied == 0 {
				text.Grow(len(source))
			}
			text.WriteString(source[copied:i])
			text.WriteString(form)
			copied = i + size
			p.shift(text.Len(), copied)
		}
		i += size
	}
	if copied == 0 {
		return Plain{Text: source}
	}
	text.WriteString(source[copied:])
	p.Text = text.String()
	return p
}

func plainForm(c class, r rune, char string) (form string, changed bool) {
	switch {
	case c == invisible:
		return "", true
	case r < utf8.RuneSelf:
		return char, false
	case plainPunctuation(r) != r:
		return string(plainPunctuation(r)), true
	}
	form = norm.NFKC.String(char)
	return form, form != char
}

func (p *Plain) shift(plain, source int) {
	if last := len(p.shifts) - 1; last >= 0 && int(p.shifts[last].plain) == plain {
		p.shifts = p.shifts[:last]
	}
	p.shifts = append(p.shifts, shift{uint32(plain), uint32(source)})
}

// Source returns the offset in source that matches an offset in p.Text.
func (p Plain) Source(source string, offset int) int {
	i := sort.Search(len(p.shifts), func(i int) bool { return int(p.shifts[i].plain) > offset })
	if i > 0 {
		offset += int(p.shifts[i-1].source) - int(p.shifts[i-1].plain)
	}
	// An offset inside an expanded ligature has no exact match.
	if i < len(p.shifts) {
		offset = min(offset, int(p.shifts[i].source))
	}
	for offset < len(source) && !utf8.RuneStart(source[offset]) {
		offset++
	}
	return offset
}
