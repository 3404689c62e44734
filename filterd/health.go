package filterd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"filterd/engine"
)

// health returns a fault that stops the daemon working and that a restart may
// cure. Overload, refused files and a store that is away are not such faults,
// so patience must be long enough for a daemon that is merely busy.
func (d *daemon) health(ctx context.Context, patience time.Duration) error {
	if d.draining.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	current := d.current.Load()
	if d.output.stalled() > patience {
		return errors.New("nothing is reading the log, so decisions wait to be written")
	}
	if stuck := d.mail.Load().Abandoned; stuck >= int64(current.config.Milter.MaxScans) {
		return fmt.Errorf("%d scans of mail are running on past mail.timeout, and no more can start", stuck)
	}
	if _, err := current.engine.Scan(ctx, engine.Document{Parts: []engine.Part{{Name: "body", Text: "Tea is at four."}}}); err != nil {
		return fmt.Errorf("the engine cannot scan: %w", err)
	}
	return errors.Join(knock(ctx, d.addrs.Milter), knock(ctx, d.addrs.Proxy), knock(ctx, d.addrs.ICAP))
}

// knock says nothing to a listener, and waits for it to hang up. The kernel
// would complete a connection even if no server were there to accept it.
func knock(ctx context.Context, addr net.Addr) error {
	if addr == nil {
		return nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, addr.Network(), addr.String())
	if err != nil {
		return fmt.Errorf("cannot reach a listener: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.SetDeadline(time.Now()) })()
	conn.(interface{ CloseWrite() error }).CloseWrite()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		return fmt.Errorf("the listener at %s does not answer", describeAddr(addr))
	}
	return nil
}
