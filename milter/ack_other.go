//go:build !linux

package milter

import "net"

// acknowledge does nothing, since only Linux can hurry an acknowledgement.
func acknowledge(net.Conn) {}
