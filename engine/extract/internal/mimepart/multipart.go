package mimepart

import (
	"bytes"
	"iter"
	"strings"
)

// Role says where in a multipart a piece lies.
type Role int

// Clients differ on whether they show what lies outside the parts.
const (
	Preamble Role = iota
	Part
	Epilogue
)

// Split yields the pieces of a multipart body. It needs no closing delimiter,
// and carries on after one. If loose, any line that starts like a delimiter is
// one, as some clients have it.
func Split(body []byte, boundary string, loose bool) iter.Seq2[Role, []byte] {
	return func(yield func(Role, []byte) bool) {
		if strings.Contains(boundary, "\n") {
			yield(Preamble, body) // no line can match
			return
		}
		role, start := Preamble, 0
		delimiter := []byte("--" + boundary)
		for at := nextLine(body, 0, delimiter); at >= 0; at = nextLine(body, at+1, delimiter) {
			line, rest := cutLine(body[at+len(delimiter):])
			tail, closing := bytes.CutPrefix(line, []byte("--"))
			if !loose && len(bytes.TrimSpace(tail)) > 0 {
				continue
			}
			// The line end before a delimiter belongs to it.
			piece := bytes.TrimSuffix(bytes.TrimSuffix(body[start:at], []byte("\n")), []byte("\r"))
			if !yield(role, piece) {
				return
			}
			if role, start = Part, len(body)-len(rest); closing {
				role = Epilogue
			}
		}
		yield(role, body[start:])
	}
}

// GuessBoundary returns the boundary of the first line in body that looks like
// a delimiter and has a part's header after it, or "".
func GuessBoundary(body []byte) string {
	dashes := []byte("--")
	for at := nextLine(body, 0, dashes); at >= 0; at = nextLine(body, at+1, dashes) {
		line, rest := cutLine(body[at+2:])
		next, _ := cutLine(rest)
		if isMIMEField(fieldName(next)) {
			return string(bytes.TrimRight(line, " \t"))
		}
	}
	return ""
}

// nextLine finds the first line at or after from that starts with prefix.
func nextLine(body []byte, from int, prefix []byte) int {
	// Searching for a dash skips base64 far faster than going line by line.
	for {
		i := bytes.Index(body[from:], prefix)
		if i < 0 {
			return -1
		}
		if from += i; from == 0 || body[from-1] == '\n' {
			return from
		}
		if i = bytes.IndexByte(body[from:], '\n'); i < 0 {
			return -1
		}
		from += i
	}
}
