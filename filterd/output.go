package filterd

import (
	"io"
	"sync/atomic"
	"time"
)

// output is where the log goes. slog drops errors, and waits for ever on a pipe
// that nobody reads; this lets the metrics and the health check see both. slog
// makes one write at a time.
type output struct {
	io.Writer
	failures atomic.Int64
	// began is when the write under way did, or nil.
	began atomic.Pointer[time.Time]
}

func (o *output) Write(line []byte) (int, error) {
	o.began.Store(new(time.Now()))
	defer o.began.Store(nil)
	n, err := o.Writer.Write(line)
	if err != nil {
		o.failures.Add(1)
	}
	return n, err
}

// stalled returns how long the write under way has taken.
func (o *output) stalled() time.Duration {
	if began := o.began.Load(); began != nil {
		return time.Since(*began)
	}
	return 0
}
