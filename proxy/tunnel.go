package proxy

import (
	"io"
	"net"
	"net/http"
)

// connect decides a CONNECT request. It returns either the origin's end of the
// tunnel or the page to answer with.
func (x *exchange) connect(r *http.Request) (net.Conn, *http.Response) {
	if refusal := x.admit(r); refusal != nil {
		return nil, refusal
	}
	// The request's context would not do: it ends when the client half-closes,
	// which it may do before the tunnel is up.
	ctx := x.server.ctx
	guard, _ := x.server.origins.under(x.settings)
	origin, err := guard.dial(ctx, r.URL.Host)
	if err != nil {
		return nil, x.fail(ctx, err)
	}
	t := x.tunnelTo(origin)
	x.skip("tunnel")
	return tunnelConn{origin, t}, nil
}

// upgrade passes on the origin's consent to a WebSocket.
func (x *exchange) upgrade(r *http.Request, response *http.Response) *http.Response {
	origin, ok := response.Body.(io.ReadWriteCloser)
	if !ok || !isWebSocket(r.Header) || !isWebSocket(response.Header) {
		response.Body.Close()
		return x.fail(r.Context(), errBadResponse)
	}
	response.Body = x.tunnelTo(origin)
	x.skip("upgrade")
	return response
}

// tunnel is the origin's end of a CONNECT tunnel or a WebSocket. The bytes of
// both directions pass through it, so it alone can tell when all is quiet.
type tunnel struct {
	origin io.ReadWriteCloser
	flow   *flow
}

func (x *exchange) tunnelTo(origin io.ReadWriteCloser) *tunnel {
	client := x.client
	return &tunnel{origin, x.server.flows.start(x.server.timeouts.stall, true, func() {
		origin.Close()
		client.Close()
	})}
}

func (t *tunnel) Read(p []byte) (int, error) {
	defer t.flow.touch()
	return t.origin.Read(p)
}

func (t *tunnel) Write(p []byte) (int, error) {
	t.flow.touch()
	return t.origin.Write(p)
}

func (t *tunnel) CloseWrite() error { return closeWrite(t.origin) }

func (t *tunnel) Close() error {
	t.flow.end()
	return nil
}

// tunnelConn is a tunnel in the form that goproxy wants for CONNECT.
type tunnelConn struct {
	*conn
	tunnel *tunnel
}

func (c tunnelConn) Read(p []byte) (int, error)  { return c.tunnel.Read(p) }
func (c tunnelConn) Write(p []byte) (int, error) { return c.tunnel.Write(p) }
func (c tunnelConn) Close() error                { return c.tunnel.Close() }
