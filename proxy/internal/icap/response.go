package icap

import (
	"bufio"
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

// Echo is Enclose for the request's own message, whose body has yet to be read.
func (r *Request) Echo(head *Head, fields ...string) (*Reply, error) {
	// The rest cannot be asked for once the response has begun.
	if r.Body != nil && !r.Body.ended.Load() {
		if err := r.askForRest(); err != nil {
			return nil, err
		}
	}
	return r.Enclose(head, r.Body != nil, fields...)
}

// Enclose begins a response with an HTTP message in it.
func (r *Request) Enclose(head *Head, hasBody bool, fields ...string) (*Reply, error) {
	r.mu.Lock()
	r.answered = true
	r.mu.Unlock()

	var raw bytes.Buffer
	fmt.Fprintf(&raw, "%s %s %s\r\n", head.Line[0], head.Line[1], head.Line[2])
	head.Header.Write(&raw)
	raw.WriteString("\r\n")
	kind := "req"
	if strings.HasPrefix(head.Line[0], "HTTP/") {
		kind = "res"
	}
	body := kind
	if !hasBody {
		body = "null"
	}
	r.out.Write(start(http.StatusOK, append(fields, fmt.Sprintf("Encapsulated: %s-hdr=0, %s-body=%d", kind, body, raw.Len()))))
	r.out.Write(raw.Bytes())
	return &Reply{httputil.NewChunkedWriter(r.out), r.out, hasBody}, r.out.Flush()
}

// Reply takes the enclosed body. If that fails, the caller must close the
// connection rather than call End.
type Reply struct {
	io.Writer
	out     *bufio.Writer
	hasBody bool
}

// Flush sends what has been written.
func (r *Reply) Flush() error { return r.out.Flush() }

// End completes the response.
func (r *Reply) End() error {
	if r.hasBody {
		r.out.WriteString("0\r\n\r\n")
	}
	return r.out.Flush()
}
