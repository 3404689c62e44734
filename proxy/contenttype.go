package proxy

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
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

// mayBeDocument reports whether a response that is not typed as text may yet be
// opened, or saved, as a file with text in it.
func mayBeDocument(request http.Header, response *http.Response) bool {
	h := response.Header
	if slices.ContainsFunc(h["Content-Type"], extract.IsDocument) || withoutParameters(h.Get("Content-Disposition")) == "attachment" {
		return true
	}
	for _, value := range listOf(h["Content-Type"]) {
		switch family, subtype, _ := strings.Cut(withoutParameters(value), "/"); {
		case family == "image", family == "audio", family == "video", family == "font":
		case isVisit(request): // Browsers show even a script, if it is asked for as a page.
			return true
		case subtype == "css", subtype == "wasm", strings.HasSuffix(subtype, "script"):
		case response.ContentLength >= 0: // Otherwise it may be a program's own feed, which must not wait.
			return true
		}
	}
	return false
}

// isVisit reports whether a browser asked for the response in order to show it.
func isVisit(request http.Header) bool {
	return slices.ContainsFunc(listOf(request["Accept"]), func(value string) bool { return withoutParameters(value) == "text/html" })
}

// isNamedDocument reports whether the type names a format of document or archive.
func isNamedDocument(h http.Header) bool {
	return slices.ContainsFunc(listOf(h["Content-Type"]), func(value string) bool {
		_, subtype, _ := strings.Cut(withoutParameters(value), "/")
		return extract.IsDocument(value) &&
			!slices.Contains([]string{"octet-stream", "download", "force-download", "binary"}, strings.TrimPrefix(subtype, "x-"))
	})
}

func isUntyped(h http.Header) bool { return len(listOf(h["Content-Type"])) == 0 }

func isMultipart(contentType string) bool {
	return strings.HasPrefix(withoutParameters(contentType), "multipart/")
}

// sniffSize is enough of a body to show what it is.
const sniffSize = 1024

// isDocument reports whether data starts like a file that extraction opens, or
// like an archive that it must report as unread.
func isDocument(data []byte) bool {
	data = data[:min(len(data), sniffSize)]
	starts := func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) }
	return slices.ContainsFunc([]string{
		"PK\x03\x04", "PK\x07\x08", "\xd0\xcf\x11\xe0", `{\rt`, "\x78\x9f\x3e\x22", // zip, old Office, RTF, TNEF
		"\x1f\x8b\x08", "\x28\xb5\x2f\xfd", "BZh", "\xfd7zXZ", "7z\xbc\xaf", "Rar!\x1a", // gzip, zstd, bzip2, xz, 7z, RAR
	}, starts) || bytes.Contains(data, []byte("%PDF-")) || len(data) > 257 && bytes.HasPrefix(data[257:], []byte("ustar"))
}

// isText does not leave it all to net/http, to which "BMW" starts a picture and
// one stray control character makes text binary.
func isText(data []byte) bool {
	controls := 0
	for _, c := range data {
		if c < '\t' || '\r' < c && c < ' ' {
			controls++
		}
	}
	return len(data) > 0 && (controls <= len(data)/100 || strings.HasPrefix(http.DetectContentType(data), "text/"))
}

// isMedia reports whether data starts like a picture, sound or video, and not
// like text that begins with the same letters.
func isMedia(data []byte) bool {
	data = data[:min(len(data), sniffSize)]
	family, _, _ := strings.Cut(mimetype.Detect(data).String(), "/")
	return (family == "image" || family == "audio" || family == "video") && bytes.IndexByte(data, 0) >= 0
}

// isFragment reports whether the response is a range that is less than the whole.
func isFragment(response *http.Response) bool {
	return response.StatusCode == http.StatusPartialContent &&
		response.Header.Get("Content-Range") != fmt.Sprintf("bytes 0-%d/%d", response.ContentLength-1, response.ContentLength)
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
