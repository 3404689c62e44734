package proxy

import (
	"io"
	"slices"
	"sync"
	"time"
)

const (
	minBuffer = 32 << 10
	// maxBuffer is the most that is allocated on the word of a Content-Length.
	maxBuffer = 1 << 20
)

// buffers recycles the memory that bodies pass through.
type buffers struct{ pool sync.Pool }

// get returns an empty buffer for a body that claims to be of that size.
func (b *buffers) get(size int64) []byte {
	// One byte more, so that finding the end of the body needs no growth.
	want := max(minBuffer, int(min(size, maxBuffer))+1)
	if buf, ok := b.pool.Get().(*[]byte); ok && cap(*buf) >= want {
		return (*buf)[:0]
	}
	return slices.Grow([]byte(nil), want)
}

func (b *buffers) put(buf []byte) {
	if cap(buf) <= 2*maxBuffer {
		b.pool.Put(&buf)
	}
}

// ahead reads the start of a body in the background. A response body has no
// deadline that it would survive, and this way the wait for it can end while
// the transfer goes on.
type ahead struct {
	// done is closed when the reading has stopped, after which data and err may
	// be used freely.
	done chan struct{}

	mu      sync.Mutex
	data    []byte // only ever appended to
	err     error
	stopped bool
}

// readAhead appends r to buf, until there is more than limit.
func readAhead(r io.Reader, buf []byte, limit int64) *ahead {
	a := &ahead{done: make(chan struct{}), data: buf}
	go func() {
		defer close(a.done)
		for more := true; more; {
			if len(buf) == cap(buf) {
				buf = slices.Grow(buf, int(min(int64(len(buf)), limit-int64(len(buf))))+1)
			}
			n, err := r.Read(buf[len(buf):cap(buf)])
			buf = buf[:len(buf)+n]

			a.mu.Lock()
			a.data, a.err = buf, err
			more = err == nil && !a.stopped && int64(len(buf)) <= limit
			a.mu.Unlock()
		}
	}()
	return a
}

// wait returns what has arrived within the time, with io.EOF if that is the
// whole body. One read may still be under way, and add to a.data.
func (a *ahead) wait(d time.Duration) ([]byte, error) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-a.done:
	case <-timer.C:
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stopped = true
	return a.data, a.err
}
