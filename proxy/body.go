package proxy

import (
	"errors"
	"io"
	"net/http"
)

// body is a response on its way to the client: first what was held back for
// scanning, if anything, and then the rest as it arrives.
type body struct {
	x         *exchange
	origin    io.ReadCloser
	openEnded bool

	ahead *ahead
	held  []byte // the start of ahead.data, as it was scanned
	atEnd func()
}

// Read is never called, since io.Copy prefers WriteTo. Should that change, the
// response fails rather than passing for an empty one.
func (b *body) Read([]byte) (int, error) {
	b.x.client.abort()
	return 0, errors.ErrUnsupported
}

func (b *body) WriteTo(w io.Writer) (int64, error) {
	server := b.x.server
	flow := server.flows.start(server.timeouts.stall, b.openEnded, func() {
		b.x.client.abort()
		b.x.cancel()
	})
	out := &sender{w: w, flusher: http.NewResponseController(b.x.writer), flow: flow}
	if err := b.copy(out); err != nil {
		// goproxy would finish the response as though it were whole.
		flow.end()
		server.log.Debug("response cut off", "id", b.x.decision.ID, "bytes", out.sent)
		return out.sent, err
	}
	flow.finish()
	if b.atEnd != nil {
		b.atEnd()
	}
	return out.sent, nil
}

func (b *body) copy(out *sender) error {
	if b.ahead != nil {
		if _, err := out.Write(b.held); err != nil {
			return err
		}
		<-b.ahead.done
		if late := b.ahead.data[len(b.held):]; len(late) > 0 {
			if _, err := out.Write(late); err != nil {
				return err
			}
		}
		err := b.ahead.err
		b.release()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
	buf := b.x.server.buffers.get(0)
	defer b.x.server.buffers.put(buf)
	_, err := io.CopyBuffer(out, b.origin, buf[:cap(buf)])
	return err
}

// release gives up the held text, so that a long stream does not keep it.
func (b *body) release() {
	select {
	case <-b.ahead.done:
		b.x.server.buffers.put(b.ahead.data)
	default: // still being read into
	}
	b.ahead, b.held = nil, nil
}

func (b *body) Close() error {
	if b.ahead != nil {
		b.release()
	}
	return b.origin.Close()
}

// sender passes each write on at once, as the next may be long in coming.
type sender struct {
	w       io.Writer
	flusher *http.ResponseController
	flow    *flow
	sent    int64
}

func (s *sender) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	s.sent += int64(n)
	s.flow.touch()
	if err != nil {
		return n, err
	}
	return n, s.flusher.Flush()
}
