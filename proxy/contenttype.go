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

// mayBeText reports whether any client might show the response as text. Of
// several types browsers take the last, but other clients take the first.
func mayBeText(h http.Header) bool {
	declared := listOf(h["Content-Type"])
	return len(declared) == 0 || slices.ContainsFunc(declared, func(value string) bool {
		essence := withoutParameters(value)
		return essence == eventStream || essence == byteRanges || !isMediaType(essence) || extract.IsText(value)
	})
}

func hasType(h http.Header, essence string) bool {
	return slices.ContainsFunc(listOf(h["Content-Type"]), func(value string) bool {
		return withoutParameters(value) == essence
	})
}

// isMediaType is false for junk, which makes a browser sniff the content.
func isMediaType(essence string) bool {
	kind, subtype, _ := strings.Cut(essence, "/")
	// A field name has the grammar of either half.
	return httpguts.ValidHeaderFieldName(kind) && httpguts.ValidHeaderFieldName(subtype)
}
