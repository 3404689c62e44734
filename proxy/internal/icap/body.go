package icap

import (
	"bufio"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
)

var errAnswered = errors.New("the rest of the body was not asked for")

// Body is the enclosed body. Reading past a preview asks the client for the
// rest. It may be read while another goroutine answers the request.
type Body struct {
	request *Request
	in      *bufio.Reader
	preview []byte
	left    uint64 // of the present chunk
	inChunk bool
	// whole is set if the last chunk said that the preview is all there is.
	whole bool
	ended atomic.Bool
}

func (b *Body) Read(p []byte) (int, error) {
	if len(b.preview) > 0 {
		n := copy(p, b.preview)
		b.preview = b.preview[n:]
		return n, nil
	}
	if b.ended.Load() {
		return 0, io.EOF
	}
	if err := b.request.askForRest(); err != nil {
		return 0, err
	}
	return b.readChunks(p)
}

// readChunks is not net/http's reader, which drops the "ieof" extension.
func (b *Body) readChunks(p []byte) (int, error) {
	if b.left == 0 {
		if err := b.nextChunk(); err != nil {
			return 0, err
		}
	}
	n, err := b.in.Read(p[:min(uint64(len(p)), b.left)])
	b.left -= uint64(n)
	return n, unexpected(err)
}

func (b *Body) nextChunk() error {
	if b.inChunk {
		if err := b.blankLine(); err != nil {
			return err
		}
	}
	line, err := b.line()
	if err != nil {
		return err
	}
	size, extension, _ := strings.Cut(line, ";")
	if b.left, err = strconv.ParseUint(strings.TrimSpace(size), 16, 63); err != nil {
		b.left = 0
		return ErrMalformed
	}
	if b.inChunk = b.left > 0; b.inChunk {
		return nil
	}
	// Trailers come only if a server offers to take them.
	if err := b.blankLine(); err != nil {
		return err
	}
	b.whole = strings.TrimSpace(extension) == "ieof"
	b.ended.Store(true)
	return io.EOF
}

func (b *Body) line() (string, error) {
	line, err := b.in.ReadSlice('\n')
	if err == bufio.ErrBufferFull {
		err = ErrMalformed
	}
	return strings.TrimSpace(string(line)), unexpected(err)
}

func (b *Body) blankLine() error {
	line, err := b.line()
	if err == nil && line != "" {
		return ErrMalformed
	}
	return err
}

// unexpected keeps a body that breaks off from looking whole.
func unexpected(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}
