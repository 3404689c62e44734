package proxy

import (
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"filterd/engine/extract"
)

const (
	eventStream = "text/event-stream"
	byteRanges  = "multipart/byteranges"
)

// textType reports whether any client might show the response as text, and if
// so the type to read it as; "" means that the content must tell. Of several
// types browsers take the last, but other clients take the first.
func textType(h http.Header) (contentType string, isText bool) {
	declared := listOf(h["Content-Type"])
	doubtful := len(declared) == 0
	for _, value := range slices.Backward(declared) {
		switch essence := withoutParameters(value); {
		case !isMediaType(essence):
			doubtful = true
		case essence == eventStream, essence == byteRanges, extract.IsText(value):
			return value, true
		}
	}
	return "", doubtful
}

// isMediaType is false for the values that make a browser sniff the content.
func isMediaType(essence string) bool {
	switch essence {
	case "*/*", "unknown/unknown", "application/unknown":
		return false
	}
	kind, subtype, _ := strings.Cut(essence, "/")
	// A field name has the grammar of either half.
	return httpguts.ValidHeaderFieldName(kind) && httpguts.ValidHeaderFieldName(subtype)
}
