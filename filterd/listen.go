package filterd

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"syscall"

	"filterd/filterd/internal/config"
)

// Addrs are the addresses in use. That of a listener that is off is nil.
type Addrs struct {
	Milter, Proxy, ICAP, Admin net.Addr
}

// listeners holds nil for one that is turned off.
type listeners struct {
	milter, proxy, icap, admin net.Listener
}

func openListeners(c *config.Config) (listeners, error) {
	var faults []error
	open := func(key string, address config.Address, balancers []netip.Prefix) net.Listener {
		listener, err := listen(address, c.Milter.SocketMode)
		if errors.Is(err, syscall.EADDRINUSE) {
			err = fmt.Errorf("%w; stop the program that has it, or choose another", err)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", key, err))
		}
		return behind(balancers, listener)
	}
	l := listeners{
		milter: open("milter.listen", c.Milter.Listen, nil),
		proxy:  open("proxy.listen", c.Proxy.Listen, c.Proxy.Balancers),
		icap:   open("proxy.icap.listen", c.Proxy.ICAP.Listen, c.Proxy.ICAP.Balancers),
		admin:  open("admin.listen", c.Admin.Listen, nil),
	}
	if len(faults) > 0 {
		l.close()
	}
	return l, errors.Join(faults...)
}

func listen(address config.Address, socketMode fs.FileMode) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	network, name := address.Split()
	if network != "unix" {
		return net.Listen(network, name)
	}
	if err := removeStaleSocket(name); err != nil {
		return nil, err
	}
	listener, err := net.Listen(network, name)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(name, socketMode); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// removeStaleSocket removes what a killed daemon left behind, and nothing else.
func removeStaleSocket(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil // Listening reports whatever matters.
	}
	if info.Mode().Type() != fs.ModeSocket {
		return fmt.Errorf("%s exists and is not a socket; remove it, or choose another path", path)
	}
	conn, err := net.Dial("unix", path)
	if err == nil {
		conn.Close()
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		return os.Remove(path)
	}
	return nil
}

func (l listeners) close() {
	for _, listener := range []net.Listener{l.milter, l.proxy, l.icap, l.admin} {
		if listener != nil {
			listener.Close()
		}
	}
}

func (l listeners) addrs() Addrs {
	addr := func(listener net.Listener) net.Addr {
		if listener == nil {
			return nil
		}
		return listener.Addr()
	}
	return Addrs{Milter: addr(l.milter), Proxy: addr(l.proxy), ICAP: addr(l.icap), Admin: addr(l.admin)}
}

// tcp lists the addresses that the proxy must never forward to.
func (a Addrs) tcp() []netip.AddrPort {
	var all []netip.AddrPort
	for _, addr := range []net.Addr{a.Milter, a.Proxy, a.ICAP, a.Admin} {
		if tcp, ok := addr.(*net.TCPAddr); ok {
			all = append(all, netip.AddrPortFrom(tcp.AddrPort().Addr().Unmap(), uint16(tcp.Port)))
		}
	}
	return all
}

func describeAddr(addr net.Addr) string {
	switch {
	case addr == nil:
		return "off"
	case addr.Network() == "unix":
		return "unix:" + addr.String()
	}
	return addr.String()
}
