package proxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"slices"
	"sync"
)

// origins keeps the pools of connections to origins. They belong to the settings
// that their connections were checked under, and are dropped when those change.
type origins struct {
	network  network
	timeouts timeouts

	mu     sync.Mutex
	routes *routes
}

// routes are the ways to origins under one Settings.
type routes struct {
	guard    *guard
	roots    *x509.CertPool
	upstream Upstream
	// chained goes through the upstream proxy. It is a pool of its own, so that
	// only it may dial that proxy's address.
	direct, chained *http.Transport
}

func (o *origins) under(settings *Settings) *routes {
	o.mu.Lock()
	defer o.mu.Unlock()
	if r := o.routes; r != nil {
		if slices.Equal(r.guard.allowed, settings.AllowDestinations) && slices.Equal(r.guard.own, settings.OwnListeners) &&
			r.roots == settings.Roots && r.upstream.equal(settings.Upstream) {
			return r
		}
		r.closeIdle()
	}
	r := &routes{
		guard: &guard{o.network, o.timeouts, settings.AllowDestinations, settings.OwnListeners},
		roots: settings.Roots, upstream: settings.Upstream,
	}
	r.direct, r.chained = r.newPool(r.guard), r.newPool(r.guard.forUpstream())
	r.chained.Proxy, r.chained.OnProxyConnectResponse = http.ProxyURL(r.upstream.URL), checkConnectResponse
	o.routes = r
	return r
}

func (r *routes) newPool(g *guard) *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, hostPort string) (net.Conn, error) {
			c, err := g.dial(ctx, hostPort)
			if err != nil {
				return nil, err
			}
			return c, nil
		},
		TLSClientConfig:        &tls.Config{RootCAs: r.roots, ClientSessionCache: tls.NewLRUClientSessionCache(1024)},
		DisableCompression:     true,
		MaxIdleConns:           1024,
		MaxIdleConnsPerHost:    128,
		MaxResponseHeaderBytes: maxResponseHeader,
		IdleConnTimeout:        g.timeouts.keepAlive,
		TLSHandshakeTimeout:    g.timeouts.dial,
		ResponseHeaderTimeout:  g.timeouts.responseHeader,
	}
}

func (r *routes) roundTrip(request *http.Request) (*http.Response, error) {
	if r.upstream.serves(request.URL.Hostname()) {
		return r.roundTripUpstream(request)
	}
	return r.direct.RoundTrip(request)
}

// tunnel connects to the target of a CONNECT request.
func (r *routes) tunnel(ctx context.Context, request *http.Request, name string) (*conn, error) {
	if r.upstream.serves(request.URL.Hostname()) {
		return r.tunnelUpstream(ctx, request, name)
	}
	return r.guard.dial(ctx, request.URL.Host)
}

func (r *routes) closeIdle() {
	r.direct.CloseIdleConnections()
	r.chained.CloseIdleConnections()
}

func (o *origins) closeIdle() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.routes != nil {
		o.routes.closeIdle()
	}
}
