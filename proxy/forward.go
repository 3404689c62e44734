package proxy

import (
	"fmt"
	"net/http"
	"strings"
)

// forward fetches an admitted request, and returns what the client is to get.
func (x *exchange) forward(r *http.Request) *http.Response {
	r = x.outbound(r)
	response, err := x.fetch(r)
	if err == nil && !x.exempt && isTextFragment(r, response) {
		response, err = x.refetchWhole(r, response)
	}
	if err != nil {
		return x.fail(r.Context(), err)
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		return x.upgrade(r, response)
	}

	events := hasType(response.Header, eventStream)
	switch {
	case response.Body == http.NoBody:
		x.skip("no-body")
		return response
	case x.exempt:
		x.skip("allowed-host")
	case x.media, !mayBeText(response.Header):
		x.skip("content-type")
	default:
		return x.inspect(r.Context(), response, events)
	}
	response.Body = &body{x: x, origin: response.Body, openEnded: events}
	return response
}

func (x *exchange) outbound(r *http.Request) *http.Request {
	out := r.WithContext(r.Context())
	out.Close = false // the client's wish concerns its own connection only
	relayHeader(out.Header, true, r.ProtoMajor, r.ProtoMinor, x.server.name)
	reduceEncodings(out.Header)
	leaveOut(out.Header, "User-Agent")

	// net/url would escape characters such as | in the path, which breaks
	// signed URLs. It cannot be told to leave alone a path that starts with //.
	target, _, _ := strings.Cut(x.target, "?")
	_, target, _ = strings.Cut(target, "//")
	if _, path, ok := strings.Cut(target, "/"); ok && !strings.HasPrefix(path, "/") {
		verbatim := *r.URL
		verbatim.Opaque = "/" + path
		out.URL = &verbatim
	}
	return out
}

// fetch returns the origin's response with the header that the client will see,
// which is therefore the one to judge it by.
func (x *exchange) fetch(r *http.Request) (*http.Response, error) {
	_, pool := x.server.origins.under(x.settings)
	response, err := pool.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	switching := response.StatusCode == http.StatusSwitchingProtocols
	if response.StatusCode < http.StatusOK && !switching {
		response.Body.Close()
		return nil, errBadResponse
	}
	relayHeader(response.Header, switching, response.ProtoMajor, response.ProtoMinor, x.server.name)
	leaveOut(response.Header, "Content-Type", "Date")
	return response, nil
}

// isTextFragment reports whether the response is a piece of text, perhaps too
// small to score, of which the whole can safely be asked for.
func isTextFragment(r *http.Request, response *http.Response) bool {
	if response.StatusCode != http.StatusPartialContent ||
		r.Method != http.MethodGet || r.Body != http.NoBody || r.Header.Get("Range") == "" {
		return false
	}
	whole := fmt.Sprintf("bytes 0-%d/%d", response.ContentLength-1, response.ContentLength)
	return mayBeText(response.Header) && response.Header.Get("Content-Range") != whole
}

func (x *exchange) refetchWhole(r *http.Request, fragment *http.Response) (*http.Response, error) {
	// Several ranges come in a wrapper that hides their type, so they are kept
	// until the whole shows whether they are media.
	wrapped := hasType(fragment.Header, byteRanges)
	if !wrapped {
		fragment.Body.Close()
	}

	r = r.Clone(r.Context())
	r.Header.Del("Range")
	r.Header.Del("If-Range")
	whole, err := x.fetch(r)
	if err == nil && wrapped && whole.StatusCode == http.StatusOK && !mayBeText(whole.Header) {
		whole.Body.Close()
		x.media = true
		return fragment, nil
	}
	fragment.Body.Close()
	return whole, err
}
