package milter

import (
	"bufio"
	"net"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
)

// borrowing is a recording that lends a real socket for setting options on.
type borrowing struct {
	*recording
	socket syscall.RawConn
}

func (b borrowing) SyscallConn() (syscall.RawConn, error) { return b.socket, nil }

func TestOnlyUnansweredDataIsAcknowledgedAtOnce(t *testing.T) {
	listener := listen(t)
	defer listener.Close()
	tcp, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	socket, err := tcp.(*net.TCPConn).SyscallConn()
	if err != nil {
		t.Fatal(err)
	}

	for _, answered := range []bool{true, false} {
		socket.Control(func(fd uintptr) { syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 0) })
		w := wire{newConn(borrowing{&recording{input: iotest.OneByteReader(strings.NewReader("ab"))}, socket}, bufio.NewReader(nil))}
		w.Read(make([]byte, 1))
		if answered {
			w.Write([]byte("c"))
		}
		w.Read(make([]byte, 1))

		var quick int
		socket.Control(func(fd uintptr) {
			quick, err = syscall.GetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK)
		})
		if err != nil || (quick == 0) != answered {
			t.Errorf("answered %t: TCP_QUICKACK is %d, %v", answered, quick, err)
		}
	}
}
