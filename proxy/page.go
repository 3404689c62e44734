package proxy

import (
	"bytes"
	_ "embed"
	"io"
	"net/http"
	"strconv"

	"filterd/engine/policy"
)

//go:embed page.html
var pageSource string

// notice is what one of the proxy's own pages says.
type notice struct {
	Status      int
	Title, Text string
}

func pageBlocked() notice {
	return notice{http.StatusForbidden, "This page is blocked",
		"Its text falls in a category that is not allowed on this network."}
}

func unreadBlocked() notice {
	return notice{http.StatusForbidden, "This page is blocked",
		"The web filter could not read all of it, and such pages are not allowed on this network."}
}

func hostDenied() notice {
	return notice{http.StatusForbidden, "This site is blocked",
		"It is on the list of sites that are not allowed on this network."}
}

func scanFailed() notice {
	return notice{http.StatusServiceUnavailable, "This page could not be checked",
		"The web filter ran into a problem, so the page was held back. Try again in a moment."}
}

func clientRefused() notice {
	return notice{http.StatusForbidden, "You cannot use this proxy",
		"Your computer is not on a network that this proxy serves."}
}

func portRefused() notice {
	return notice{http.StatusForbidden, "This port is not allowed",
		"The proxy does not open tunnels to that port."}
}

func destinationRefused() notice {
	return notice{http.StatusForbidden, "This address is not allowed",
		"It leads to a local or reserved address, to which the proxy does not connect."}
}

func badTarget() notice {
	return notice{http.StatusBadRequest, "This address is not understood",
		"The proxy fetches only http and https addresses that name a site."}
}

func looped() notice {
	return notice{http.StatusLoopDetected, "This request is going round in a circle",
		"It has already passed through this proxy. A proxy setting points back here."}
}

func originFailed() notice {
	return notice{http.StatusBadGateway, "This page could not be fetched",
		"The site could not be reached, or its answer was broken. Check the address, or try again later."}
}

func originTimedOut() notice {
	return notice{http.StatusGatewayTimeout, "This site took too long to answer",
		"It may be busy or down. Try again later."}
}

func notProxied() notice {
	return notice{http.StatusBadRequest, "This is a proxy, not a web site",
		"To browse through filterd, enter this host and port as the HTTP proxy in your browser's or system's network settings."}
}

func (s *Server) render(n notice, d policy.Decision) *http.Response {
	data := struct {
		notice
		Host, Category, ID string
	}{n, d.Host, d.Outcome.Category, d.ID}
	var page bytes.Buffer
	if err := s.page.Execute(&page, data); err != nil {
		s.log.Error("cannot render a proxy page", "id", d.ID, "error", err)
	}
	return &http.Response{
		StatusCode: n.Status,
		ProtoMajor: 1,
		ProtoMinor: 1,
		Header: http.Header{
			"Cache-Control":           {"no-store"},
			"Content-Length":          {strconv.Itoa(page.Len())},
			"Content-Security-Policy": {"default-src 'none'; style-src 'unsafe-inline'"},
			"Content-Type":            {"text/html; charset=utf-8"},
			"X-Content-Type-Options":  {"nosniff"},
		},
		ContentLength: int64(page.Len()),
		Body:          io.NopCloser(&page),
	}
}
