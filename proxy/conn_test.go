package proxy

import (
	"bytes"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"
)

// sipper takes a few bytes at each write, and then times out.
type sipper struct {
	net.Conn
	random *rand.Rand
	got    bytes.Buffer
}

func (s *sipper) SetWriteDeadline(time.Time) error { return nil }

func (s *sipper) Write(p []byte) (int, error) {
	n, _ := s.got.Write(p[:min(len(p), 1+s.random.IntN(80))])
	if n < len(p) {
		return n, os.ErrDeadlineExceeded
	}
	return n, nil
}

func TestGatheredWritesArriveAsPlainOnesDo(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		peer, want := &sipper{random: random}, numbers(500)
		c := &conn{Conn: peer}
		for rest, gathering := []byte(want), false; len(rest) > 0; {
			if random.IntN(4) == 0 {
				if gathering = !gathering; gathering {
					c.gather(make([]byte, random.IntN(100)))
				} else {
					equal(t, "flush", c.flush(), nil)
				}
			}
			size := min(len(rest), random.IntN(60))
			if n, err := c.Write(rest[:size]); n != size || err != nil {
				t.Fatalf("seed %d: wrote %d of %d bytes, %v", seed, n, size, err)
			}
			rest = rest[size:]
		}
		equal(t, "flush", c.flush(), nil)
		equal(t, "received", peer.got.String(), want)
	}
}
