package proxy

import (
	"io"
	"net/http"
	"sync"
	"time"
)

// ahead is a body of which the start has been read, and is held for scanning.
// Reading it yields the whole body.
type ahead struct {
	body   io.ReadCloser
	server *Server
	// done is closed when the reading ahead has stopped.
	done chan struct{}

	mu      sync.Mutex
	data    []byte // only appended to and never moved, once stopped
	sent    int
	charged int64 // to the server's quota
	err     error
	full    bool // the quota ran out
	stopped bool
	filling bool
	closed  bool
}

// holding says how long a body may be held back.
type holding struct {
	limit int64
	wait  time.Duration
	// paused, if set, is shown the data whenever nothing has been added to it for
	// as long as pause, and reports whether to go on waiting.
	paused func(data []byte) bool
	pause  time.Duration
}

// readAhead reads until the body ends, there is more of it than the limit, or the
// wait is over. It returns what it read, which is valid until the first Read or
// Close, with io.EOF if that is all and errOverloaded if memory ran short.
//
// A body has no deadline that it would survive, so the reading is done in the
// background, and one read may still be under way.
func (s *Server) readAhead(body io.ReadCloser, length int64, h holding) (*ahead, []byte, error) {
	a := &ahead{body: body, server: s, done: make(chan struct{}), filling: true}
	go a.fill(length, h.limit)
	a.wait(h)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopped = true
	if a.full {
		return a, a.data, errOverloaded
	}
	return a, a.data, a.err
}

func (a *ahead) wait(h holding) {
	over := time.NewTimer(h.wait)
	defer over.Stop()
	var look <-chan time.Time
	for seen, shown, more := 0, 0, true; more; {
		if h.paused != nil {
			look = time.After(h.pause)
		}
		select {
		case <-a.done:
			return
		case <-over.C:
			return
		case <-look:
		}
		a.mu.Lock()
		if len(a.data) == seen && seen > shown {
			more, shown = h.paused(a.data), seen
		}
		seen = len(a.data)
		a.mu.Unlock()
	}
}

func (a *ahead) fill(length, limit int64) {
	defer close(a.done)
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.err == nil && !a.stopped && int64(len(a.data)) <= limit {
		if len(a.data) == cap(a.data) && !a.grow(length, limit) {
			a.full = true
			break
		}
		buf := a.data
		a.mu.Unlock()
		n, err := a.body.Read(buf[len(buf):cap(buf)])
		a.mu.Lock()
		a.data, a.err = buf[:len(buf)+n], err
	}
	if a.filling = false; a.closed {
		a.release()
	}
}

// grow goes by the stated length where it can, to save copies. But a length is
// only a claim, so it buys no more than a few times what has really come.
func (a *ahead) grow(length, limit int64) bool {
	have := int64(len(a.data))
	size := max(2*have, minBuffer)
	if length >= have {
		size = min(max(4*have, maxBuffer), length+1) // The odd byte finds the end.
	}
	size = roundUp(min(size, limit+1))
	if !a.server.buffered.take(size - a.charged) {
		return false
	}
	old := a.data
	a.data, a.charged = append(a.server.buffers.get(size), old...), size
	a.server.buffers.put(old)
	return true
}

func (a *ahead) release() {
	a.server.buffers.put(a.data)
	a.server.buffered.give(a.charged)
	a.data, a.sent, a.charged = nil, 0, 0
}

func (a *ahead) Read(p []byte) (int, error) {
	a.mu.Lock()
	if a.filling && a.sent == len(a.data) {
		a.mu.Unlock()
		<-a.done
		a.mu.Lock()
	}
	n := copy(p, a.data[a.sent:])
	if a.sent += n; !a.filling && a.sent == len(a.data) {
		a.release() // A long stream must not keep it.
	}
	closed, err := a.closed, a.err
	a.mu.Unlock()
	switch {
	case n > 0:
		return n, nil
	case closed:
		return 0, http.ErrBodyReadAfterClose
	case err != nil:
		return 0, err
	}
	return a.body.Read(p)
}

// WriteTo sends what is held in one piece. Unlike Read, it must not be called
// at the same time as Close.
func (a *ahead) WriteTo(w io.Writer) (int64, error) {
	a.mu.Lock()
	held, whole := a.data[a.sent:], a.err == io.EOF
	a.sent = len(a.data)
	a.mu.Unlock()
	n, err := w.Write(held)
	if err != nil || whole {
		return int64(n), err
	}
	rest, err := a.server.buffers.copy(w, struct{ io.Reader }{a})
	return int64(n) + rest, err
}

func (a *ahead) Close() error {
	a.discard()
	return a.body.Close()
}

// discard gives up what is held, and leaves the body open.
func (a *ahead) discard() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed = true; !a.filling {
		a.release()
	}
}
