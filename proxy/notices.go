package proxy

import (
	"crypto/x509"
	"errors"
	"net/http"
)

// notice is what one of the proxy's own pages says.
type notice struct {
	Status      int
	Title, Text string
}

func blocked(upload, unread bool) notice {
	n := notice{http.StatusForbidden, "This page is blocked",
		"Its text falls in a category that is not allowed on this network."}
	switch {
	case upload && unread:
		n.Title, n.Text = "This was not sent", "The web filter could not read all of it, and such uploads may not leave this network."
	case upload:
		n.Title, n.Text = "This was not sent", "Its text falls in a category that may not leave this network."
	case unread:
		n.Text = "The web filter could not read all of it, and such pages are not allowed on this network."
	}
	return n
}

func uploadBroken() notice {
	return notice{http.StatusBadRequest, "This was not sent",
		"The upload broke off before its end. Try again."}
}

func webSocketRefused() notice {
	return notice{http.StatusForbidden, "This connection is blocked",
		"WebSockets to this site are not allowed on this network."}
}

func overloaded() notice {
	return notice{http.StatusServiceUnavailable, "The web filter is busy",
		"It has too much to check just now. Try again in a moment."}
}

func loginNeeded() notice {
	return notice{http.StatusProxyAuthRequired, "Log in to use this proxy",
		"Give the name and password that you have for browsing on this network."}
}

func misdirected() notice {
	return notice{http.StatusMisdirectedRequest, "This request names two sites",
		"It asks for one site over a connection that was opened to another."}
}

// badCertificate quotes nothing from the certificate, whose maker could then
// speak in the filter's voice.
func badCertificate(fault error) notice {
	why := "is not valid"
	if _, ok := errors.AsType[x509.UnknownAuthorityError](fault); ok {
		why = "was not issued by an authority that this network trusts"
	} else if _, ok := errors.AsType[x509.HostnameError](fault); ok {
		why = "was issued for a different site"
	} else if invalid, ok := errors.AsType[x509.CertificateInvalidError](fault); ok && invalid.Reason == x509.Expired {
		why = "has expired, or is not valid yet"
	}
	return notice{http.StatusBadGateway, "This site could not prove who it is",
		"Its certificate " + why + ". The site may be set up wrongly, or someone may be posing as it, so nothing was sent to it."}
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
