package icap

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"
)

// Status returns a whole response that encloses nothing. The fields are lines
// such as "Connection: close".
func Status(code int, fields ...string) []byte {
	return start(code, append(fields, "Encapsulated: null-body=0"))
}

func start(code int, fields []string) []byte {
	return fmt.Appendf(nil, "ICAP/1.0 %d %s\r\n%s\r\n\r\n", code, http.StatusText(code), strings.Join(fields, "\r\n"))
}

func (r *Request) askForRest() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case !r.waiting:
		return nil
	case r.answered:
		return errAnswered
	}
	r.waiting = false
	r.out.WriteString("ICAP/1.0 100 Continue\r\n\r\n")
	return r.out.Flush()
}

// Answer sends a response that encloses nothing.
func (r *Request) Answer(code int, fields ...string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answered = true
	r.out.Write(Status(code, fields...))
	return r.out.Flush()
}

// Message is an HTTP request or response to enclose.
type Message struct {
	Head *Head
	// Body is nil if there is none. What it writes is sent when it flushes.
	Body func(w io.Writer, flush func() error) error
	// Echo is set if Body reads the request's own.
	Echo bool
}

// Enclose sends a response with a message in it. If the body fails, so does the
// response: the caller must then close the connection.
func (r *Request) Enclose(m Message, fields ...string) error {
	// The rest cannot be asked for once the response has begun.
	if m.Echo && r.Body != nil && !r.Body.ended.Load() {
		if err := r.askForRest(); err != nil {
			return err
		}
	}
	r.mu.Lock()
	r.answered = true
	r.mu.Unlock()

	var head bytes.Buffer
	fmt.Fprintf(&head, "%s %s %s\r\n", m.Head.Line[0], m.Head.Line[1], m.Head.Line[2])
	m.Head.Header.Write(&head)
	head.WriteString("\r\n")
	kind := "req"
	if strings.HasPrefix(m.Head.Line[0], "HTTP/") {
		kind = "res"
	}
	body := kind
	if m.Body == nil {
		body = "null"
	}
	r.out.Write(start(http.StatusOK, append(fields, fmt.Sprintf("Encapsulated: %s-hdr=0, %s-body=%d", kind, body, head.Len()))))
	r.out.Write(head.Bytes())
	if err := r.out.Flush(); err != nil || m.Body == nil {
		return err
	}
	if err := m.Body(httputil.NewChunkedWriter(r.out), r.out.Flush); err != nil {
		return err
	}
	r.out.WriteString("0\r\n\r\n")
	return r.out.Flush()
}
