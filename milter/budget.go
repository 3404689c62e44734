package milter

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Budget bounds the work in hand. A bound of zero is no bound.
type Budget struct {
	// Connections past this are closed at once, which leaves their mail to
	// Postfix's milter_default_action.
	Connections int
	// Buffered is the size of all the messages in hand, in bytes.
	Buffered int64
	// Scans is how many messages are extracted and scored at one time.
	Scans int
}

// Load is how much of the Budget is in use.
type Load struct {
	Connections, Buffered, Scans int64
	// Abandoned counts the Scans that have outlived their message's timeout.
	Abandoned int64
	// Refused counts the connections closed for want of room, ever.
	Refused int64
}

// slotTimeout lets a burst of mail queue for its scans, and no more.
const slotTimeout = 2 * time.Second

var errOverloaded = errors.New("overloaded")

// usage is the running account of a Server.
type usage struct {
	connections, buffered, scans, abandoned, refused atomic.Int64

	mu    sync.Mutex
	slots chan struct{}
}

// Load may be called at any time.
func (s *Server) Load() Load {
	u := &s.usage
	return Load{
		Connections: u.connections.Load(), Buffered: u.buffered.Load(), Scans: u.scans.Load(),
		Abandoned: u.abandoned.Load(), Refused: u.refused.Load(),
	}
}

// claim adds n to used, unless that would pass the bound.
func claim(used *atomic.Int64, n, bound int64) bool {
	for {
		before := used.Load()
		if bound > 0 && before+n > bound {
			return false
		}
		if used.CompareAndSwap(before, before+n) {
			return true
		}
	}
}

// startScan waits in turn for one of so many slots. After a reload changes
// their number, the scans under way finish in the old ones.
func (u *usage) startScan(slots int) (end func(), err error) {
	if slots == 0 {
		u.scans.Add(1)
		return func() { u.scans.Add(-1) }, nil
	}
	u.mu.Lock()
	if cap(u.slots) != slots {
		u.slots = make(chan struct{}, slots)
	}
	taken := u.slots
	u.mu.Unlock()

	select {
	case taken <- struct{}{}:
	default: // A timer is set only if there is a wait to time.
		select {
		case taken <- struct{}{}:
		case <-time.After(slotTimeout):
			return nil, fmt.Errorf("%w: all %d of milter.max_scans stayed busy for %v", errOverloaded, slots, slotTimeout)
		}
	}
	u.scans.Add(1)
	return func() { u.scans.Add(-1); <-taken }, nil
}
