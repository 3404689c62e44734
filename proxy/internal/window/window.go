// Package window cuts a body that is still arriving into overlapping slices, each
// of which reads as it would within the whole: a slice never starts inside a
// script or a word as though that were text.
package window

import (
	"bytes"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

const (
	// overlap is how much is scored again with each slice, so that no passage
	// is missed for lying across a cut. It is over twice the engine's 100 words.
	overlap = 2 << 10
	// sparseOverlap takes its place where most bytes are not text.
	sparseOverlap = 16 << 10
	longestWord   = 64
)

// Window holds the end of what has been scored, and what has come since.
type Window struct {
	contentType string
	// settled is set once the start of the body has shown its type and charset.
	settled bool
	data    []byte
	scored  int
}

// New returns a window on a body with the given header, less its codings.
func New(header http.Header) *Window {
	return &Window{contentType: strings.ToLower(strings.Join(header["Content-Type"], ", "))}
}

// Add appends to the body.
func (w *Window) Add(data []byte) { w.data = append(w.data, data...) }

// Pending is the number of bytes that have yet to be scored.
func (w *Window) Pending() int { return len(w.data) - w.scored }

// Next returns a slice to score, the header to read it under, and the end of it
// that is new. Unless all is set, it stops before a word that may be unfinished.
// Both are valid until the next Add or Advance.
func (w *Window) Next(all bool) (header http.Header, slice, fresh []byte) {
	end := len(w.data)
	if !all {
		end = max(w.scored, WholeWords(w.data))
	}
	slice = w.data[:end]
	return http.Header{"Content-Type": {w.label(slice)}}, slice, slice[w.scored:]
}

// label adds to the type what only the start of the body says.
func (w *Window) label(start []byte) string {
	if w.settled {
		return w.contentType
	}
	label := w.contentType
	if !strings.Contains(label, "/") {
		label, _, _ = strings.Cut(http.DetectContentType(start), ";")
	}
	switch _, name, marked := charset.DetermineEncoding(start, ""); {
	case marked: // A byte order mark overrules the header.
		label = strings.ReplaceAll(label, "charset", "overruled") + "; charset=" + name
	case name != "windows-1252" && !strings.Contains(label, "charset"): // which is also the answer when nothing is known
		label += "; charset=" + name
	}
	return label
}

// Advance records that n more bytes were scored, and drops what is not needed to
// read the next ones.
func (w *Window) Advance(n int) {
	if w.scored += n; w.scored <= overlap {
		return
	}
	done, pending := w.data[:w.scored], w.data[w.scored:]
	w.contentType, w.settled = w.label(done), true
	var kept []byte
	switch is := func(s string) bool { return strings.Contains(w.contentType, s) }; {
	case is("utf-16"): // Bytes say nothing here, but they must stay in pairs.
		kept = done[max(0, len(done)-maxMarkup)&^1:]
	case is("html"), is("xml"):
		kept = markupEnd(done, !is("text/html"))
	case is("event-stream"):
		kept = eventsEnd(done)
	case is("json"):
		kept = jsonEnd(done)
	default:
		kept = textEnd(done, overlap)
	}
	w.data, w.scored = append(append(w.data[:0], kept...), pending...), len(kept)
}

// WholeWords returns the length of data less a last word that may be unfinished.
func WholeWords(data []byte) int {
	for i := len(data); i > 0; i-- {
		c := data[i-1]
		if c < utf8.RuneSelf && !('a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '&' || c == '#' || c == '\\') {
			return i
		}
		if len(data)-i >= longestWord && utf8.RuneStart(c) {
			return i - 1 // a script without spaces
		}
		if len(data)-i > 2*longestWord {
			return i
		}
	}
	return 0
}

// textEnd returns the last size bytes of text, and the rest of the word or else
// the character that they start in.
func textEnd(text []byte, size int) []byte {
	if len(text) <= size {
		return text
	}
	start := len(text) - size
	from := max(0, start-longestWord)
	if space := bytes.LastIndexAny(text[from:start], " \t\r\n"); space >= 0 {
		return text[from+space:]
	}
	for start > from && (!utf8.RuneStart(text[start]) || text[start-1] == '\\') {
		start--
	}
	return text[start:]
}

// jsonEnd opens again the string that the cut falls in, if it does.
func jsonEnd(text []byte) []byte {
	end := textEnd(text, sparseOverlap)
	quoted := false
	for i, dropped := 0, len(text)-len(end); i < dropped; i++ {
		if text[i] == '"' {
			quoted = !quoted
		} else if text[i] == '\\' {
			i++
		}
	}
	if quoted {
		return append([]byte{'"'}, end...)
	}
	return end
}

// eventsEnd starts at a line, or makes one of the end of a very long line.
func eventsEnd(text []byte) []byte {
	if len(text) <= sparseOverlap {
		return text
	}
	line := text[bytes.LastIndexAny(text[:len(text)-sparseOverlap], "\r\n")+1:]
	if len(line) <= 2*sparseOverlap {
		return line
	}
	if value := bytes.TrimLeft(bytes.TrimPrefix(line, []byte("data:")), " "); len(value) > 0 && strings.IndexByte(`{["`, value[0]) >= 0 {
		return append([]byte("data: ["), jsonEnd(value)...)
	}
	return append([]byte("data: "), textEnd(line, sparseOverlap)...)
}
