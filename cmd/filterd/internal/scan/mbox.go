package scan

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"

	"filterd/engine"
	"filterd/engine/extract"
)

// separator insists on a date, so that a sentence which starts with "From" is
// not taken for the start of a message, and lost. A line with no other word
// has nothing to lose.
var separator = regexp.MustCompile(`^From (-? *|(\S+|\S+ at \S+|"[^"]*"\S*)? +[A-Z][a-z]{2},? +([A-Z][a-z]{2} +\d+|\d+ +[A-Z][a-z]{2}) [-+:()\dA-Z ]+(remote from \S+)?)\r?\n`)

// enterMbox reports whether r holds an mbox. If so it skips what an editor may
// have put before the first separator.
func enterMbox(r *bufio.Reader) bool {
	start, _ := r.Peek(512)
	rest := bytes.TrimLeft(start, "\ufeff\r\n")
	if !separator.Match(rest) {
		return false
	}
	r.Discard(len(start) - len(rest))
	return true
}

// readMbox yields each message as PATH#N, counting from 1.
func (j Job) readMbox(path string, r *bufio.Reader, yield func(input) bool) bool {
	var (
		message []byte
		number  int
	)
	flush := func() bool {
		raw := message
		message = nil
		return number == 0 || yield(input{id: fmt.Sprintf("%s#%d", path, number), extract: func(ctx context.Context) engine.Document {
			return extract.Message(ctx, raw, j.Limits)
		}})
	}
	for lineStart := true; ; {
		line, err := r.ReadSlice('\n')
		quoted := lineStart && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From "))
		switch {
		case quoted && separator.Match(line):
			if !flush() {
				return false
			}
			number++
		case int64(len(message)) > j.Limits.MessageSize:
			// Extraction will refuse it, so the rest need not be kept.
		case quoted:
			message = append(message, bytes.TrimPrefix(line, []byte(">"))...)
		default:
			message = append(message, line...)
		}
		if lineStart = err == nil; err == io.EOF {
			return flush()
		} else if err != nil && err != bufio.ErrBufferFull {
			return yield(input{err: fmt.Errorf("%s: message %d: %w", path, number, err)})
		}
	}
}
