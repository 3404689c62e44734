package markup

import "strings"

// writer lays text out. It holds separators back until more text comes, so
// that they never pile up, lead or trail.
type writer struct {
	out      strings.Builder
	newlines int
	space    bool
}

func (w *writer) paragraph() { w.newlines = 2 }

func (w *writer) line() { w.newlines = min(w.newlines+1, 2) }

// collapsed writes text with each run of white space as one space.
func (w *writer) collapsed(text []byte) {
	start := 0
	for i, c := range text {
		if c > ' ' {
			continue
		}
		if c == ' ' && i > start && i+1 < len(text) && text[i+1] > ' ' {
			continue // already as it should be
		}
		w.write(text[start:i])
		start = i + 1
		w.space = w.space || c == ' ' || '\t' <= c && c <= '\r'
	}
	w.write(text[start:])
}

// preformatted writes text with its white space.
func (w *writer) preformatted(text []byte) {
	start := 0
	for i, c := range text {
		if c == '\n' || c == '\r' || c == 0 {
			w.write(text[start:i])
			if start = i + 1; c != 0 {
				w.line()
			}
		}
	}
	w.write(text[start:])
}

func (w *writer) write(text []byte) {
	if len(text) == 0 {
		return
	}
	w.out.Grow(len(text) + 2) // doubles, where append would copy more often
	switch {
	case w.out.Len() == 0:
	case w.newlines > 0:
		w.out.WriteString("\n\n"[:w.newlines])
	case w.space:
		w.out.WriteByte(' ')
	}
	w.newlines, w.space = 0, false
	w.out.Write(text)
}
