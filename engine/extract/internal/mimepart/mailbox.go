package mimepart

import (
	"bytes"
	"iter"
	"regexp"
)

// Mailbox yields the messages of an mbox without their "From " lines, or data
// itself if it is no mbox.
func Mailbox(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !StartsMailbox(data) {
			yield(data)
			return
		}
		_, data := cutLine(data)
		for at := 0; ; {
			i := bytes.Index(data[at:], []byte("\nFrom "))
			if i < 0 {
				yield(data)
				return
			}
			if at += i + 1; StartsMailbox(data[at:]) {
				if !yield(data[:at]) {
					return
				}
				_, data = cutLine(data[at:])
				at = 0
			}
		}
	}
}

var fromLine = regexp.MustCompile(`^From \S+ +\w{3},? .{0,12}\d\d:\d\d[\w :+-]{0,20}$`)

// StartsMailbox reports whether data starts with an mbox separator line.
func StartsMailbox(data []byte) bool {
	if !bytes.HasPrefix(data, []byte("From ")) {
		return false
	}
	line, _ := cutLine(data[:min(len(data), 512)])
	return fromLine.Match(line)
}
