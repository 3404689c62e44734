package config

import (
	"slices"
	"strings"
)

func (c *Config) checkListeners() error {
	keys := []string{"milter.listen", "proxy.listen", "proxy.icap.listen", "admin.listen"}
	addresses := []Address{c.Milter.Listen, c.Proxy.Listen, c.Proxy.ICAP.Listen, c.Admin.Listen}
	for i, address := range addresses {
		if network, _ := address.Split(); network == "unix" && keys[i] != "milter.listen" {
			return c.source.errorf(keys[i], "only the milter can listen on a unix socket; write HOST:PORT")
		}
		first := slices.Index(addresses, address)
		if first < i && address != "" && !strings.HasSuffix(string(address), ":0") {
			return c.source.errorf(keys[i], "%s is also %s; give each its own port", address, keys[first])
		}
	}
	return nil
}
