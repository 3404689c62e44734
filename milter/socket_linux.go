package milter

import (
	"net"
	"syscall"
)

// acknowledge has the kernel confirm at once what a TCP socket has received.
// It would otherwise wait 40 ms for an answer to carry the confirmation, while
// Postfix, under Nagle's algorithm, holds back its next packet until it comes.
func acknowledge(socket net.Conn) {
	setOption(socket, syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
}

// wakeAt keeps the kernel from waking us for fewer than so many bytes.
func wakeAt(socket net.Conn, bytes int) {
	setOption(socket, syscall.SOL_SOCKET, syscall.SO_RCVLOWAT, bytes)
}

// setOption ignores a refusal, as from a unix socket: the options only save time.
func setOption(socket net.Conn, level, option, value int) {
	system, ok := socket.(syscall.Conn)
	if !ok {
		return
	}
	if raw, err := system.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) { syscall.SetsockoptInt(int(fd), level, option, value) })
	}
}
