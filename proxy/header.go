package proxy

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// relayHeader turns a header as received into the one to send on (RFC 9110,
// section 7.6). No upgrade survives it but a WebSocket's: after an upgrade to
// HTTP/2, say, ordinary pages would pass unread.
func relayHeader(h http.Header, mayUpgrade bool, major, minor int, name string) {
	webSocket := mayUpgrade && isWebSocket(h)
	for _, nominated := range listOf(h["Connection"]) {
		h.Del(nominated)
	}
	for _, hop := range [...]string{
		"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authentication-Info", "Proxy-Authorization",
		"Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
		"Alt-Svc", // invites the browser to go round the proxy by HTTP/3
	} {
		delete(h, hop)
	}
	if webSocket {
		h.Set("Connection", "Upgrade")
		h.Set("Upgrade", "websocket")
	}
	h.Add("Via", fmt.Sprintf("%d.%d %s", major, minor, name))
}

func isWebSocket(h http.Header) bool {
	return strings.EqualFold(h.Get("Upgrade"), "websocket") &&
		httpguts.HeaderValuesContainsToken(h["Connection"], "upgrade")
}

// leaveOut keeps net/http from inventing those of the fields that are missing.
func leaveOut(h http.Header, names ...string) {
	for _, name := range names {
		if _, present := h[name]; !present {
			h[name] = nil
		}
	}
}

// reduceEncodings withdraws the client's offer of codings that we cannot read.
func reduceEncodings(h http.Header) {
	offered := listOf(h["Accept-Encoding"])
	readable := slices.DeleteFunc(slices.Clone(offered), func(offer string) bool { return !isReadable(withoutParameters(offer)) })
	switch len(readable) {
	case len(offered):
	case 0:
		h.Set("Accept-Encoding", "identity") // no field at all would accept anything
	default:
		h.Set("Accept-Encoding", strings.Join(readable, ", "))
	}
}

// listOf splits field values at the commas outside quoted strings.
func listOf(values []string) (items []string) {
	add := func(item string) {
		if item = strings.Trim(item, " \t"); item != "" {
			items = append(items, item)
		}
	}
	for _, value := range values {
		start, quoted := 0, false
		for i := 0; i < len(value); i++ {
			switch c := value[i]; {
			case c == '"':
				quoted = !quoted
			case c == '\\' && quoted:
				i++
			case c == ',' && !quoted:
				add(value[start:i])
				start = i + 1
			}
		}
		add(value[start:])
	}
	return items
}

func withoutParameters(item string) string {
	item, _, _ = strings.Cut(item, ";")
	return strings.ToLower(strings.Trim(item, " \t"))
}
