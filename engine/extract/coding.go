package extract

import (
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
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

// inflate returns what decodes before any error, up to limit bytes.
func inflate(ctx context.Context, coding string, body []byte, limit int64) (data []byte, err error) {
	src := func() io.Reader { return contextReader{ctx, bytes.NewReader(body)} }
	var decoder io.Reader
	switch coding {
	case "gzip", "x-gzip":
		decoder, err = gzip.NewReader(src())
	case "deflate":
		// Some servers leave out the zlib wrapper.
		if decoder, err = zlib.NewReader(src()); err != nil {
			decoder, err = flate.NewReader(src()), nil
		}
	case "bzip2":
		decoder = bzip2.NewReader(src())
	case "br":
		decoder = brotli.NewReader(src())
	case "zstd":
		var z *zstd.Decoder
		if z, err = zstd.NewReader(src(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)); err == nil {
			defer z.Close()
		}
		decoder = z
	default:
		err = errUnknownCoding
	}
	if err != nil {
		return nil, err
	}
	decoder = contextReader{ctx, decoder}
	if data, err = io.ReadAll(io.LimitReader(decoder, limit)); err != nil || int64(len(data)) < limit {
		return data, err
	}
	more, err := io.Copy(io.Discard, io.LimitReader(decoder, 1))
	if more > 0 {
		err = errTooLarge
	}
	return data, err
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
