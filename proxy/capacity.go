package proxy

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// Capacity bounds the work that the proxy and ICAP have in hand together.
type Capacity struct {
	Connections int
	// Buffered is the number of bytes held back for scanning.
	Buffered int64
	// Scans is the number of pages scanned at once. Half as many large items,
	// rounded up, are scanned beside them, so that no page waits for a download.
	Scans int
}

var errOverloaded = errors.New("too much work is in hand")

// quota is an amount that can be taken and given back, and never waited for.
type quota struct {
	used  atomic.Int64
	limit int64
}

func (q *quota) take(n int64) bool {
	for {
		used := q.used.Load()
		if used+n > q.limit {
			return false
		}
		if q.used.CompareAndSwap(used, used+n) {
			return true
		}
	}
}

func (q *quota) give(n int64) { q.used.Add(-n) }

// lane lets a few callers use the processor at a time, in order of arrival.
type lane struct {
	slots    chan struct{}
	patience time.Duration
}

func newLane(width int, patience time.Duration) lane {
	return lane{make(chan struct{}, width), patience}
}

// enter waits briefly for a turn, which leave must end.
func (l lane) enter(ctx context.Context) error {
	select {
	case l.slots <- struct{}{}:
		return nil
	default:
	}
	select {
	case l.slots <- struct{}{}:
		return nil
	case <-time.After(l.patience):
		return errOverloaded
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l lane) leave() { <-l.slots }
