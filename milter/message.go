package milter

import (
	"bytes"
	"errors"
	"strings"
	"sync"

	"filterd/engine/policy"
)

// phase is how far a message has arrived.
type phase int

const (
	inEnvelope phase = iota
	inHeader
	inBody
)

// message is one message as it arrives.
type message struct {
	settings Settings
	envelope policy.Envelope
	// given is the envelope to release the message with: see asGiven.
	given policy.Envelope
	// indivisible is set if Postfix might fail to remove some recipient.
	indivisible bool
	pass        string
	phase       phase
	// raw is the header and body, cut at Limits.MessageSize if tooLarge.
	raw      *bytes.Buffer
	tooLarge bool
	forged   forgeries
	// err is the first thing that went wrong.
	err error
}

func (m *message) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *message) advance(to phase) {
	if to < m.phase {
		m.fail(errors.New("the mail server sent the parts of a message out of order"))
		return
	}
	if to == inBody && m.phase != inBody {
		m.addString("\r\n")
	}
	m.phase = to
}

// addHeader takes a value that is folded with bare line feeds.
func (m *message) addHeader(name, value string) {
	m.forged.note(name, value)
	if isOurs(name) {
		if m.pass == "" && strings.EqualFold(name, PassHeader) {
			m.pass = strings.TrimSpace(value)
		}
		return
	}
	m.addString(name)
	m.addString(":")
	for line := range strings.SplitSeq(value, "\n") {
		m.addString(strings.TrimSuffix(line, "\r"))
		m.addString("\r\n")
	}
}

func (m *message) add(p []byte)       { m.raw.Write(p[:m.room(len(p))]) }
func (m *message) addString(s string) { m.raw.WriteString(s[:m.room(len(s))]) }

// room returns how many of n more bytes are to be kept.
func (m *message) room(n int) int {
	if left := m.settings.Limits.MessageSize - int64(m.raw.Len()); int64(n) > left {
		m.tooLarge = true
		return int(max(left, 0))
	}
	return n
}

// buffers recycles the memory of ordinary messages.
type buffers struct{ pool sync.Pool }

func (b *buffers) get() *bytes.Buffer {
	if buffer, ok := b.pool.Get().(*bytes.Buffer); ok {
		return buffer
	}
	return new(bytes.Buffer)
}

func (b *buffers) put(buffer *bytes.Buffer) {
	if buffer.Cap() <= 1<<20 {
		buffer.Reset()
		b.pool.Put(buffer)
	}
}
