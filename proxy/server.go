// Package proxy is a forward HTTP proxy that scans pages before it passes them
// on, and tunnels what it cannot read.
package proxy

import (
	"context"
	"errors"
	"html/template"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/elazarl/goproxy"

	"filterd/engine/extract"
	"filterd/engine/policy"
)

// Settings govern one request from start to end. They must not be changed once
// the server has seen them.
type Settings struct {
	Scanner policy.Scanner
	Policy  policy.Web
	Limits  extract.Limits
	// Timeout bounds the extraction and scoring of one page.
	Timeout time.Duration
	// OnError is Block or Allow, for a page whose scan failed or timed out.
	OnError policy.Action
	// AllowClients may use the proxy. If it is empty, nobody may.
	AllowClients []netip.Prefix
	// AllowDestinations are exceptions to the refusal of loopback, link-local,
	// unspecified and multicast addresses.
	AllowDestinations []netip.Prefix
	// ConnectPorts are the only ports that CONNECT may reach.
	ConnectPorts []uint16
	// OwnListeners are never forwarded to, whatever AllowDestinations says.
	OwnListeners []netip.AddrPort
}

const (
	maxRequestHeader  = 64 << 10
	maxResponseHeader = 256 << 10
)

// timeouts are fields rather than constants so that tests can shorten them.
type timeouts struct {
	requestHeader  time.Duration
	keepAlive      time.Duration
	dial           time.Duration
	responseHeader time.Duration
	page           time.Duration // how long text is held back for scanning
	events         time.Duration // the same, for an event stream
	stall          time.Duration // how long a transfer may make no progress
	quiet          time.Duration // the same, for open-ended ones during Shutdown
}

func defaultTimeouts() timeouts {
	return timeouts{
		requestHeader:  30 * time.Second,
		keepAlive:      90 * time.Second,
		dial:           15 * time.Second,
		responseHeader: 2 * time.Minute,
		page:           10 * time.Second,
		events:         100 * time.Millisecond,
		stall:          10 * time.Minute,
		quiet:          2 * time.Second,
	}
}

// Server is the proxy. It may serve several listeners at once.
type Server struct {
	current  func() *Settings
	report   func(policy.Decision)
	log      *slog.Logger
	timeouts timeouts
	// name is random so that a chain of two daemons is not taken for a loop.
	name string

	front   *http.Server
	relay   *goproxy.ProxyHttpServer
	origins origins
	flows   flows
	buffers buffers
	page    *template.Template
	// unused holds the connections that have yet to send a request.
	unused sync.Map

	// ctx ends when Shutdown returns.
	ctx    context.Context
	cancel context.CancelFunc
}

// NewServer returns a proxy that calls current at the start of each request,
// and report once when it has decided, before any of the response is sent.
// Both are called concurrently.
//
// Nothing in log quotes a page. net/http's own lines can, and they go to the
// global logger, since its Transport takes no other.
func NewServer(current func() *Settings, report func(policy.Decision), log *slog.Logger) *Server {
	return newServer(current, report, log, systemNetwork(), defaultTimeouts())
}

func newServer(current func() *Settings, report func(policy.Decision), log *slog.Logger, network network, timeouts timeouts) *Server {
	s := &Server{
		current:  current,
		report:   report,
		log:      log,
		timeouts: timeouts,
		name:     "filterd-" + policy.NewID(),
		relay:    newRelay(),
		origins:  origins{network: network, timeouts: timeouts},
		page:     template.Must(template.New("page").Parse(pageSource)),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.front = &http.Server{
		Handler:                      http.HandlerFunc(s.handle),
		DisableGeneralOptionsHandler: true,
		ReadHeaderTimeout:            timeouts.requestHeader,
		IdleTimeout:                  timeouts.keepAlive,
		MaxHeaderBytes:               maxRequestHeader,
		BaseContext:                  func(net.Listener) context.Context { return s.ctx },
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, c)
		},
		ConnState: func(c net.Conn, state http.ConnState) {
			if state == http.StateNew {
				s.unused.Store(c, nil)
			} else {
				s.unused.Delete(c)
			}
		},
	}
	// Browsers open connections in advance, and net/http would wait five
	// seconds for each, though it serves no further request on them.
	s.front.RegisterOnShutdown(func() {
		for c := range s.unused.Range {
			c.(net.Conn).Close()
		}
	})
	return s
}

// newRelay sets up goproxy, which copies responses, upgrades and tunnels to the
// client, and leaves every decision and connection to the request's exchange.
func newRelay() *goproxy.ProxyHttpServer {
	relay := goproxy.NewProxyHttpServer()
	relay.Logger = log.New(io.Discard, "", 0) // its lines quote URLs
	relay.KeepAcceptEncoding = true
	// The defaults obey HTTPS_PROXY and dial any address.
	relay.Tr, relay.ConnectDial = nil, nil

	relay.OnRequest().DoFunc(func(r *http.Request, ctx *goproxy.ProxyCtx) (*http.Request, *http.Response) {
		x := exchangeOf(r)
		// Only here can a body be replaced without the loss of its length, and
		// a failure be answered with a page of our own.
		ctx.RoundTripper = goproxy.RoundTripperFunc(func(r *http.Request, _ *goproxy.ProxyCtx) (*http.Response, error) {
			return x.forward(r), nil
		})
		return r, x.admit(r)
	})
	relay.OnRequest().HandleConnectFunc(func(host string, ctx *goproxy.ProxyCtx) (*goproxy.ConnectAction, string) {
		origin, refusal := exchangeOf(ctx.Req).connect(ctx.Req)
		if refusal != nil {
			refusal.Close = true
			ctx.Resp = refusal
			return &goproxy.ConnectAction{Action: goproxy.ConnectReject}, host
		}
		ctx.Dialer = func(context.Context, string, string) (net.Conn, error) { return origin, nil }
		return &goproxy.ConnectAction{Action: goproxy.ConnectAccept}, host
	})
	return relay
}

// Serve accepts connections until Shutdown, after which it returns nil.
func (s *Server) Serve(l net.Listener) error {
	err := s.front.Serve(listener{l, s.timeouts.stall})
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Shutdown stops accepting and waits for the requests in flight. Tunnels,
// WebSockets and event streams are closed as soon as they fall quiet. If ctx
// ends first, Shutdown cuts off whatever is left and returns ctx.Err().
func (s *Server) Shutdown(ctx context.Context) error {
	defer func() {
		s.flows.endAll()
		s.front.Close()
		s.cancel()
		s.origins.closeIdle()
	}()

	requests := make(chan error, 1)
	go func() { requests <- s.front.Shutdown(ctx) }()
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()

	var err error
	for drained := false; s.flows.endQuiet(s.timeouts.quiet) > 0 || !drained; {
		if ctx.Err() != nil && drained {
			return ctx.Err()
		}
		select {
		case err = <-requests:
			drained = true
		case <-tick.C:
		}
	}
	return err
}
