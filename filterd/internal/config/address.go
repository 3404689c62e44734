package config

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// Address is where to listen: HOST:PORT, unix:PATH, or "" for nowhere.
type Address string

const unixPrefix = "unix:"

// Split returns the arguments for net.Listen.
func (a Address) Split() (network, address string) {
	if path, ok := strings.CutPrefix(string(a), unixPrefix); ok {
		return "unix", path
	}
	return "tcp", string(a)
}

func parseAddress(text string) (Address, error) {
	if text == "" || strings.HasPrefix(text, unixPrefix) && text != unixPrefix {
		return Address(text), nil
	}
	// Postfix's main.cf spells the same address with this prefix.
	address := strings.TrimPrefix(text, "inet:")
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil || !isHost(host) {
		return "", fmt.Errorf(`%q is not an address; write HOST:PORT such as 127.0.0.1:8895, unix:PATH for the milter, or "" for none`, text)
	}
	return Address(address), nil
}

func isHost(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil || host == "" {
		return true
	}
	// The last label of a name starts with a letter, unlike a mistyped address.
	return regexp.MustCompile(`^([\w-]+\.)*[a-zA-Z][\w-]*\.?$`).MatchString(host)
}

// IsLocal reports whether only this machine can reach the address.
func (a Address) IsLocal() bool {
	network, address := a.Split()
	host, _, _ := net.SplitHostPort(address)
	return a == "" || network == "unix" || host == "localhost" || net.ParseIP(host).IsLoopback()
}
