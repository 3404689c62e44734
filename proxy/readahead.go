package proxy

import (
	"net/http"
	"sync"
	"time"
)

// ahead reads the start of a body in the background. A response body has no
// deadline that it would survive, and this way the wait for it can end while
// the transfer goes on.
type ahead struct {
	// done is closed when the reading has stopped, after which data and err may
	// be used freely.
	done chan struct{}

	mu      sync.Mutex
	data    []byte // once stopped, only appended to and never moved
	err     error
	stopped bool
}

// readAhead reads until the body ends or there is more of it than limit.
func readAhead(response *http.Response, limit int64, pool *buffers) *ahead {
	most, first := limit, int64(0)
	if response.ContentLength >= 0 {
		// A length is only a claim, so it buys no more than a pooled buffer.
		most = min(most, response.ContentLength)
		first = min(most+1, maxBuffer)
	}
	a := &ahead{done: make(chan struct{}), data: pool.get(first)}
	buf, body := a.data, response.Body
	go func() {
		defer close(a.done)
		for more := true; more; {
			n, err := body.Read(buf[len(buf):cap(buf)])
			buf = buf[:len(buf)+n]
			size := int64(len(buf))

			a.mu.Lock()
			more = err == nil && !a.stopped && size <= limit
			if more && len(buf) == cap(buf) {
				full := buf
				// The odd byte shows whether the body ends or goes on.
				buf = append(pool.get(min(2*size-1, most)+1), full...)
				pool.put(full)
			}
			a.data, a.err = buf, err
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
