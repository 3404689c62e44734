package extract

import (
	"bytes"
	"slices"
)

// eventText returns the data of each server-sent event as a paragraph, or its
// strings if it is JSON. The alternative is as for jsonText.
func (r *reader) eventText(s *slot, text []byte) (out, alternative string) {
	var (
		events = values{r: r, slot: s}
		joined fragments
		data   []byte
	)
	dispatch := func() {
		if start := bytes.TrimSpace(data); len(start) > 0 && bytes.IndexByte([]byte(`{["`), start[0]) >= 0 {
			events.addJSON(start, 0)
			joined.addJSON(start)
		} else {
			events.add(bytes.TrimSpace(data))
			joined.add(nil, bytes.TrimSuffix(data, []byte("\n")))
		}
		data = data[:0]
	}
	for line := range bytes.Lines([]byte(plainText(text))) {
		switch field, value, _ := bytes.Cut(line, []byte(":")); string(field) {
		case "\n":
			dispatch()
		case "data":
			data = append(data, bytes.TrimPrefix(value, []byte(" "))...)
		case "", "id", "event", "retry":
		default:
			data = append(data, line...) // not an event stream after all
		}
	}
	dispatch()
	return events.readings(joined)
}

// fragments joins the values that one key has in a series of events or lines. Language
// models send a word, or part of one, in each.
type fragments []fragment

type fragment struct {
	key   string
	text  []byte
	count int
	// spaced means that a value starts or ends with a space, unlike whole
	// messages, names and identifiers.
	spaced bool
}

func (f *fragments) addJSON(data []byte) {
	var key, value []byte
	for len(data) > 0 {
		_, data, _ = bytes.Cut(data, []byte(`"`))
		value, data = cutJSONString(value[:0], data)
		if !bytes.HasPrefix(bytes.TrimSpace(data), []byte(":")) {
			f.add(key, value)
		} else {
			key = append(key[:0], value[:min(len(value), 64)]...)
		}
	}
}

func (f *fragments) add(key, value []byte) {
	const maxKeys = 64
	i := slices.IndexFunc(*f, func(g fragment) bool { return g.key == string(key) })
	if len(value) == 0 || i < 0 && len(*f) == maxKeys {
		return
	} else if i < 0 {
		i, *f = len(*f), append(*f, fragment{key: string(key)})
	}
	g := &(*f)[i]
	g.text, g.count = append(g.text, value...), g.count+1
	g.spaced = g.spaced || value[0] == ' ' || value[len(value)-1] == ' '
}

func (f fragments) addTo(out *paragraphs) {
	for _, g := range f {
		if g.spaced && g.count > 1 {
			out.add(g.text)
		}
	}
}
