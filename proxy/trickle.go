package proxy

import (
	"io"
	"time"

	"filterd/proxy/internal/icap"
)

// Once its buffer for a response has filled, Squid may stop reading from the
// origin until the ICAP server sends something back (its bug 5352). So over ICAP
// a longer body cannot be held back in silence.
const squidBuffer = 60 << 10 // a little less than it is

// forText ends the holding at such a pause, and leaves the text to be scored as
// it flows.
func (x *exchange) forText(h holding) holding {
	if x.trickle != nil {
		h.pause, h.paused = 25*time.Millisecond, func(data []byte) bool { return len(data) < squidBuffer }
	}
	return h
}

// forDocument answers each such pause with one more byte of the document.
func (x *exchange) forDocument(h holding) holding {
	if x.trickle != nil {
		h.pause, h.paused = 2*time.Millisecond, x.trickle.nudge
	}
	return h
}

// trickle is the start of a document, sent before the whole has been judged.
type trickle struct {
	begin func() (*icap.Reply, error)
	reply *icap.Reply
	sent  int
	err   error
}

func (t *trickle) nudge(data []byte) bool {
	// An origin that pauses on purpose gets no more than a thousandth through.
	if len(data) < squidBuffer || t.sent >= len(data)/1000 {
		return true
	}
	if t.reply == nil {
		if t.reply, t.err = t.begin(); t.err != nil {
			return false
		}
	}
	t.reply.Write(data[t.sent : t.sent+1])
	t.sent, t.err = t.sent+1, t.reply.Flush()
	return t.err == nil
}

func (t *trickle) finish(b *body) error {
	if _, err := io.CopyN(io.Discard, b.source, int64(t.sent)); err != nil {
		return err
	}
	if _, err := b.send(t.reply, t.reply.Flush); err != nil {
		return err
	}
	return t.reply.End()
}
