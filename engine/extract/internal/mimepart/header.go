// Package mimepart takes MIME apart the way mail clients do. Nothing here
// fails on malformed input, and results may alias the input.
package mimepart

import (
	"bytes"
	"iter"
)

// Header is the raw header block of a message or part.
type Header []byte

// Cut splits a message or part into header and body.
func Cut(entity []byte) (Header, []byte) {
	end := -1 // the first line that is no field, unless MIME fields follow it
	rest := entity
	for len(rest) > 0 {
		line, next := cutLine(rest)
		at := len(entity) - len(rest)
		switch {
		case len(line) == 0 && end < 0:
			return entity[:at], next
		case len(line) == 0:
			return entity[:end], entity[end:]
		case end < 0 && fieldName(line) == nil && (at == 0 || !isBlank(line[0])):
			// The sender left out the blank line, or folded a field badly.
			if at == 0 {
				return nil, entity
			}
			if !startsParameter(line) {
				end = at
			}
		case end >= 0 && bytes.HasPrefix(line, []byte("--")):
			return entity[:end], entity[end:]
		case end >= 0 && isMIMEField(fieldName(line)) && !bytes.HasPrefix(entity[end:], []byte("--")):
			end = -1
		}
		rest = next
	}
	if end < 0 {
		return entity, nil
	}
	return entity[:end], entity[end:]
}

// CutDisplaced finds the end of a header at the start of a body. A relay puts
// it there when it ends the header at a badly folded line.
func CutDisplaced(body []byte) (header Header, rest []byte, found bool) {
	for rest = body; ; {
		line, next := cutLine(rest)
		if len(line) == 0 || bytes.HasPrefix(line, []byte("--")) {
			return nil, nil, false
		}
		if IsContentField(fieldName(line)) {
			header, rest = Cut(rest)
			return header, rest, true
		}
		rest = next
	}
}

// Fields yields each name with its value, still folded. A line that is no
// field is yielded whole, with no name.
func (h Header) Fields() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for rest := []byte(h); len(rest) > 0; {
			line, next := cutLine(rest)
			for len(next) > 0 && isBlank(next[0]) {
				_, next = cutLine(next)
			}
			name, value := fieldName(line), rest[:len(rest)-len(next)]
			if name != nil {
				value = value[bytes.IndexByte(value, ':')+1:]
			}
			if !yield(name, bytes.TrimSpace(value)) {
				return
			}
			rest = next
		}
	}
}

// Is reports whether name is one of names, ignoring case.
func Is(name []byte, names ...string) bool {
	for _, n := range names {
		if len(n) == len(name) && bytes.EqualFold(name, []byte(n)) {
			return true
		}
	}
	return false
}

// IsContentField reports whether name starts with "Content-".
func IsContentField(name []byte) bool {
	const prefix = "content-"
	return len(name) > len(prefix) && Is(name[:len(prefix)], prefix)
}

func isMIMEField(name []byte) bool { return IsContentField(name) || Is(name, "mime-version") }

// startsParameter reports whether line starts like name="value".
func startsParameter(line []byte) bool {
	key, _, found := bytes.Cut(line, []byte(`="`))
	return found && !bytes.ContainsAny(key, " <") && !bytes.HasPrefix(key, []byte("--"))
}

// fieldName returns nil if line does not start a field. White space before the
// colon is obsolete but legal (RFC 5322, section 4.5).
func fieldName(line []byte) []byte {
	n := 0
	for n < len(line) && line[n] > ' ' && line[n] < 0x7f && line[n] != ':' {
		n++
	}
	colon := n
	for colon < len(line) && isBlank(line[colon]) {
		colon++
	}
	if n == 0 || colon == len(line) || line[colon] != ':' || bytes.HasPrefix(line, []byte("--")) {
		return nil
	}
	return line[:n]
}

// cutLine returns the first line without its line end, and what follows.
func cutLine(data []byte) (line, rest []byte) {
	line = data
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		line, rest = data[:i], data[i+1:]
	}
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line, rest
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
