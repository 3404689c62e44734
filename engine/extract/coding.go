package extract

import (
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"filterd/engine/extract/internal/sink"
)

const (
	maxCodings = 5
	// maxZstdWindow is four times what browsers accept (RFC 9659).
	maxZstdWindow = 32 << 20
)

var (
	errUnknownCoding = errors.New("unknown content coding")
	errTooLarge      = errors.New("decompressed data is too large")
)

// decompress undoes the content codings, and returns whatever can be read.
func (r *reader) decompress(s *slot, fields []string, body []byte) []byte {
	codings := strings.FieldsFunc(strings.ToLower(strings.Join(fields, ",")), func(c rune) bool { return c == ',' || c <= ' ' })
	codings = slices.DeleteFunc(codings, func(c string) bool { return c == "identity" })
	if len(codings) > maxCodings {
		r.fail(s, reasonTooDeep)
		return nil
	}
	for _, coding := range slices.Backward(codings) {
		data, err := inflate(r.ctx, coding, body, r.limits.DecodedSize)
		switch {
		case !r.inTime(s):
			return nil
		case err == nil:
		case errors.Is(err, errUnknownCoding):
			r.fail(s, reasonUnknownEncoding)
			continue // as browsers do
		case isTooLarge(err):
			r.fail(s, ReasonTooLarge)
		case len(data) == 0:
			r.fail(s, reasonCorrupt)
			continue // it may never have been compressed
		case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, gzip.ErrHeader):
			// It ends early or junk follows it: a browser shows the same text.
		default:
			r.fail(s, reasonCorrupt)
		}
		body, r.decoded = data, int64(len(data))
	}
	return body
}

func isTooLarge(err error) bool {
	return errors.Is(err, errTooLarge) || errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded)
}

// Decoders are kept, as their tables and windows cost more than a small page does.
var (
	gzipReaders   = sync.Pool{New: func() any { return new(gzip.Reader) }}
	brotliReaders = sync.Pool{New: func() any { return brotli.NewReader(nil) }}
	// With a concurrency of 1 there is no goroutine, and so no need to close one.
	zstdReaders = sync.Pool{New: func() any {
		z, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return z
	}}
)

// inflate returns what decodes before any error, up to limit bytes.
func inflate(ctx context.Context, coding string, body []byte, limit int64) (data []byte, err error) {
	// A kept decoder must not keep the body.
	source := new(bytes.Reader)
	defer source.Reset(nil)
	src := func() io.Reader {
		source.Reset(body)
		return contextReader{ctx, source}
	}
	var (
		decoder  io.Reader
		expected int64
	)
	switch coding {
	case "gzip", "x-gzip":
		z := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(z)
		decoder, err, expected = z, z.Reset(src()), gzipSize(body)
	case "deflate":
		// Some servers leave out the zlib wrapper.
		if decoder, err = zlib.NewReader(src()); err != nil {
			decoder, err = flate.NewReader(src()), nil
		}
	case "bzip2":
		decoder = bzip2.NewReader(src())
	case "br":
		z := brotliReaders.Get().(*brotli.Reader)
		defer brotliReaders.Put(z)
		decoder, err = z, z.Reset(src())
	case "zstd":
		z := zstdReaders.Get().(*zstd.Decoder)
		defer zstdReaders.Put(z)
		defer z.Reset(nil)
		decoder, err = z, z.Reset(src())
	default:
		err = errUnknownCoding
	}
	if err != nil {
		return nil, err
	}
	decoder = contextReader{ctx, decoder}
	if data, err = readAll(io.LimitReader(decoder, limit), min(expected, limit)); err != nil || int64(len(data)) < limit {
		return data, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(decoder, 1))
	if more > 0 {
		err = errTooLarge
	}
	return data, err
}

// gzipSize returns the size that ends a gzip file, or 0 if that is unlikely, as
// when the file was cut short.
func gzipSize(body []byte) int64 {
	const bestRatio = 1032
	size := int64(sink.At(body, len(body)-4).U32())
	if size > bestRatio*int64(len(body)) {
		return 0
	}
	return size
}

// readAll is io.ReadAll with no copying if the expected size is enough.
func readAll(r io.Reader, expected int64) ([]byte, error) {
	if expected == 0 {
		return io.ReadAll(r)
	}
	data := make([]byte, expected+1)
	for n := 0; n < len(data); {
		more, err := r.Read(data[n:])
		if n += more; err == io.EOF {
			return data[:n], nil
		} else if err != nil {
			return data[:n], err
		}
	}
	rest, err := io.ReadAll(r)
	return append(data, rest...), err
}

// contextReader stops reading when its context ends. A decoder needs one on each
// side, since either its input or its output can be long while the other is not.
type contextReader struct {
	ctx context.Context
	io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
