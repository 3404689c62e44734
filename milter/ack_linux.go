package milter

import (
	"net"
	"syscall"
)

// acknowledge has the kernel confirm at once what a TCP socket has received.
// It would otherwise wait 40 ms for an answer to carry the confirmation, while
// Postfix, under Nagle's algorithm, holds back its next packet until it comes.
func acknowledge(socket net.Conn) {
	system, ok := socket.(syscall.Conn)
	if !ok {
		return
	}
	// This fails on a unix socket, which has no need of it.
	if raw, err := system.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) {
			syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
		})
	}
}
