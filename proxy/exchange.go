package proxy

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"filterd/engine/policy"
)

// exchange is one proxied request, from its arrival to the decision on it.
type exchange struct {
	server   *Server
	settings *Settings
	client   *conn
	writer   http.ResponseWriter
	// cancel closes whatever is still open to the origin.
	cancel context.CancelFunc
	// target is the request's URL as the client spelt it.
	target   string
	started  time.Time
	decision policy.Decision
	reported bool
	// exempt is set for a host on the allow list.
	exempt bool
	// media is set for ranges that are known not to be text, whatever their type.
	media bool
}

type (
	connKey     struct{}
	exchangeKey struct{}
)

func exchangeOf(r *http.Request) *exchange {
	return r.Context().Value(exchangeKey{}).(*exchange)
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	client := r.Context().Value(connKey{}).(*conn)
	if r.Body != http.NoBody {
		r = r.WithContext(r.Context())
		r.Body = newUpload(r.Context(), r.Body, client)
	}
	if r.Method != http.MethodConnect && !r.URL.IsAbs() {
		send(w, s.render(notProxied(), policy.Decision{}))
		return
	}

	// An address that does not parse is zero, and lies in no network.
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	x := &exchange{
		server:  s,
		client:  client,
		writer:  w,
		target:  r.RequestURI,
		started: time.Now(),
		decision: policy.Decision{
			ID:      policy.NewID(),
			Host:    r.URL.Hostname(),
			Client:  plain(from.Addr()),
			Outcome: policy.Outcome{Match: policy.Match{Action: policy.Allow}},
		},
	}
	defer func() {
		if recover() != nil {
			x.crashed()
		}
	}()
	x.settings = s.current()

	ctx, cancel := context.WithCancel(context.WithValue(r.Context(), exchangeKey{}, x))
	defer cancel()
	x.cancel = cancel
	s.relay.ServeHTTP(w, r.WithContext(ctx))
}

func send(w http.ResponseWriter, response *http.Response) {
	for name, values := range response.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(response.StatusCode)
	io.Copy(w, response.Body)
}

// crashed deals with a panic outside the scan. OnError has no say, since the
// guards may not have run and there is no page to allow.
func (x *exchange) crashed() {
	err := x.logPanic()
	if x.reported {
		x.client.abort()
		return
	}
	x.decision.Outcome.Match = onErrorBlock()
	x.decision.Err = err
	x.skip("error")
	send(x.writer, x.render(scanFailed()))
}

// logPanic leaves out the panic's value, which may quote the page.
func (x *exchange) logPanic() error {
	x.server.log.Error("panic in the proxy", "id", x.decision.ID, "stack", string(debug.Stack()))
	return errors.New("internal error; the stack is logged under the same id")
}

// admit applies the guards and host lists that need no connection. It returns
// nil, or the page to answer with.
func (x *exchange) admit(r *http.Request) *http.Response {
	tunnel := r.Method == http.MethodConnect
	switch {
	case !contains(x.settings.AllowClients, x.decision.Client):
		return x.refuse("proxy.allow_clients", clientRefused())
	case x.decision.Host == "", !tunnel && r.URL.Scheme != "http" && r.URL.Scheme != "https":
		return x.refuse("proxy.bad_request", badTarget())
	case tunnel && !slices.Contains(x.settings.ConnectPorts, portOf(r.URL.Port())):
		return x.refuse("proxy.connect_ports", portRefused())
	case strings.Contains(strings.Join(r.Header["Via"], ","), x.server.name):
		return x.refuse("proxy.loop", looped())
	}

	outcome, listed := x.settings.Policy.DecideHost(x.decision.Host)
	x.decision.Outcome = outcome
	if outcome.Action == policy.Block {
		x.skip("denied-host")
		return x.render(hostDenied())
	}
	// A denied host that is only monitored is scanned like any other.
	x.exempt = listed && outcome.Monitored == policy.Match{}
	return nil
}

// rule records an outcome. A monitored deny list keeps its place in it, as it
// would have acted before any rule.
func (x *exchange) rule(outcome policy.Outcome) {
	if earlier := x.decision.Outcome.Monitored; earlier.Action != "" {
		outcome.Monitored = earlier
	}
	x.decision.Outcome = outcome
}

func (x *exchange) refuse(rule string, n notice) *http.Response {
	x.decision.Outcome = policy.Outcome{Match: policy.Match{Action: policy.Block, Rule: rule}}
	x.skip("refused")
	return x.render(n)
}

// fail answers a request whose origin gave no usable response.
func (x *exchange) fail(ctx context.Context, err error) *http.Response {
	switch {
	case errors.Is(err, errOwnListener):
		return x.refuse("proxy.own_listener", destinationRefused())
	case errors.Is(err, errLocalAddress):
		return x.refuse("proxy.allow_destinations", destinationRefused())
	case ctx.Err() != nil:
		x.skip("cancelled")
		return x.render(originFailed())
	}
	x.decision.Err = loggable(err)
	x.skip("upstream-error")
	if isTimeout(err) {
		return x.render(originTimedOut())
	}
	return x.render(originFailed())
}

// skip reports a request of which nothing was scanned.
func (x *exchange) skip(why string) {
	x.decision.NotInspected = why
	x.report()
}

func (x *exchange) report() {
	x.reported = true
	x.decision.Elapsed = time.Since(x.started)
	x.server.report(x.decision)
}

func (x *exchange) render(n notice) *http.Response {
	return x.server.render(n, x.decision)
}
