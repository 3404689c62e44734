package console

import (
	"net/netip"
	"strings"
	"sync"
	"time"
)

// Failed sign-ins are limited in each period. One client cannot use up a name's
// allowance, and so cannot lock its owner out.
const (
	attemptPeriod = 5 * time.Minute
	perClient     = 10
	perName       = 30
	// inAll bounds the memory and the hashing that guesses can cost.
	inAll = 500
)

type attempts struct {
	// hashing keeps password checks to one core.
	hashing sync.Mutex

	mu     sync.Mutex
	since  time.Time
	counts map[string]int
}

// begin counts an attempt as failed until it is forgiven, so that many at once
// gain nothing.
func (a *attempts) begin(client, name string, now time.Time) (forgive func(), allowed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if now.Sub(a.since) >= attemptPeriod {
		a.since, a.counts = now, map[string]int{}
	}
	if address, _ := netip.ParseAddr(client); address.Is6() {
		// One machine may use any address in its network.
		client = netip.PrefixFrom(address, 64).Masked().String()
	}
	counts := a.counts
	limits := map[string]int{"": inAll, client: perClient, digest(strings.ToLower(strings.TrimSpace(name))): perName}
	for key, limit := range limits {
		if counts[key] >= limit {
			return nil, false
		}
	}
	for key := range limits {
		counts[key]++
	}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		for key := range limits {
			counts[key]--
		}
	}, true
}
