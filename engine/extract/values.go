package extract

import (
	"bytes"
	"encoding/json"

	"filterd/engine/extract/internal/markup"
)

// maxJSONDepth bounds JSON within the strings of JSON.
const maxJSONDepth = 8

// values gathers the strings that a web application sends or receives. Only its
// script knows which of them are HTML, so any that may be is read both ways.
type values struct {
	r                *reader
	slot             *slot
	source, rendered paragraphs
}

func (v *values) add(text []byte) {
	v.source.add(text)
	if mayBeHTML(text) && !v.r.stopped {
		shown, alternative := v.r.markup(v.slot, text, markup.HTML)
		if shown != string(text) {
			v.rendered.add([]byte(shown))
			v.rendered.add([]byte(alternative))
		}
	}
}

func mayBeHTML(text []byte) bool {
	encloses := func(first, last byte) bool {
		i := bytes.IndexByte(text, first)
		return i >= 0 && bytes.IndexByte(text[i:], last) >= 0
	}
	return encloses('<', '>') || encloses('&', ';')
}

// addJSON adds each string. It checks no syntax, since a browser shows broken
// JSON too, and keeps any words between the strings.
func (v *values) addJSON(text []byte, depth int) {
	for value := range jsonValues(text) {
		switch {
		case !isEscapedJSON(value) || !json.Valid(value):
			v.add(value)
		case depth == maxJSONDepth:
			v.r.fail(v.slot, reasonTooDeep)
		default:
			v.addJSON(value, depth+1)
		}
	}
}

// readings gives up the values, with any that came in fragments joined.
func (v *values) readings(joined fragments) (source, alternative string) {
	joined.addTo(&v.rendered)
	return intoText(v.source), intoText(v.rendered)
}
