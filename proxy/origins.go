package proxy

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
)

// origins keeps the pool of connections to origins. A pool belongs to the
// guard that checked its connections, and is dropped when the guard changes.
type origins struct {
	network  network
	timeouts timeouts

	mu    sync.Mutex
	guard *guard
	pool  *http.Transport
}

func (o *origins) under(settings *Settings) (*guard, *http.Transport) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.guard != nil {
		if slices.Equal(o.guard.allowed, settings.AllowDestinations) && slices.Equal(o.guard.own, settings.OwnListeners) {
			return o.guard, o.pool
		}
		o.pool.CloseIdleConnections()
	}
	g := &guard{o.network, o.timeouts, settings.AllowDestinations, settings.OwnListeners}
	o.guard, o.pool = g, &http.Transport{
		DialContext: func(ctx context.Context, _, hostPort string) (net.Conn, error) {
			c, err := g.dial(ctx, hostPort)
			if err != nil {
				return nil, err
			}
			return c, nil
		},
		DisableCompression:     true,
		MaxIdleConns:           1024,
		MaxIdleConnsPerHost:    128,
		MaxResponseHeaderBytes: maxResponseHeader,
		IdleConnTimeout:        o.timeouts.keepAlive,
		TLSHandshakeTimeout:    o.timeouts.dial,
		ResponseHeaderTimeout:  o.timeouts.responseHeader,
	}
	return o.guard, o.pool
}

func (o *origins) closeIdle() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.pool != nil {
		o.pool.CloseIdleConnections()
	}
}
