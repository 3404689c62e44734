package proxy

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow is what browsers accept (RFC 9659).
const maxZstdWindow = 8 << 20

// codingsOf lists a body's content codings in the order of their application.
func codingsOf(h http.Header) (codings []string) {
	for _, item := range listOf(h["Content-Encoding"]) {
		if coding := withoutParameters(item); coding != "identity" {
			codings = append(codings, coding)
		}
	}
	return codings
}

func isReadable(coding string) bool {
	return slices.Contains([]string{"gzip", "x-gzip", "deflate", "br", "zstd", "identity"}, coding)
}

// decodable bounds the number of codings too, as each has a window in memory.
func decodable(codings []string) bool {
	return len(codings) <= 2 && !slices.ContainsFunc(codings, func(c string) bool { return !isReadable(c) })
}

// decode undoes decodable codings as the body arrives. It may wait for input.
func decode(r io.Reader, codings []string) (_ io.Reader, err error) {
	for _, coding := range slices.Backward(codings) {
		switch coding {
		case "br":
			r = brotli.NewReader(r)
		case "zstd":
			// With no concurrency it starts no goroutine, and needs no Close.
			r, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		case "deflate":
			// Some servers leave out the zlib wrapper (RFC 1950, section 2.2).
			in := bufio.NewReader(r)
			if head, _ := in.Peek(2); len(head) == 2 && head[0]&0x0f == 8 && (int(head[0])<<8|int(head[1]))%31 == 0 {
				r, err = zlib.NewReader(in)
			} else {
				r = flate.NewReader(in)
			}
		default:
			r, err = gzip.NewReader(r)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// decodeStart returns as much of a body's first sniffSize bytes as data yields,
// which may be none.
func decodeStart(data []byte, codings []string) []byte {
	if !decodable(codings) {
		return nil
	}
	r, err := decode(bytes.NewReader(data), codings)
	if err != nil {
		return nil
	}
	start, _ := io.ReadAll(io.LimitReader(r, sniffSize))
	return start
}

// markDecoded makes a header true of its body once that is decoded.
func markDecoded(h http.Header) {
	for _, name := range [...]string{"Content-Encoding", "Content-Length", "Accept-Ranges", "Content-Digest", "Repr-Digest"} {
		h.Del(name)
	}
	if tag := h.Get("Etag"); strings.HasPrefix(tag, `"`) {
		h.Set("Etag", "W/"+tag)
	}
}
