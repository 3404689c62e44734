package config

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"filterd/engine/policy"
)

// Proxy is the listener for browsers, and its guards.
type Proxy struct {
	Listen            Address        `mapstructure:"listen"`
	AllowClients      []netip.Prefix `mapstructure:"allow_clients"`
	AllowDestinations []netip.Prefix `mapstructure:"allow_destinations"`
	ConnectPorts      []uint16       `mapstructure:"connect_ports"`
	Balancers         []netip.Prefix `mapstructure:"balancers"`
	ICAP              ICAP           `mapstructure:"icap"`
}

// ICAP is the listener for another proxy, such as Squid.
type ICAP struct {
	Listen       Address        `mapstructure:"listen"`
	AllowClients []netip.Prefix `mapstructure:"allow_clients"`
	Balancers    []netip.Prefix `mapstructure:"balancers"`
}

func loopback() []netip.Prefix {
	return []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")}
}

// Web is the web policy, and what to do when it cannot be applied.
type Web struct {
	policy.Web `mapstructure:",squash"`
	OnError    policy.Action `mapstructure:"on_error"`
	Timeout    time.Duration `mapstructure:"timeout"`
}

func defaultProxy() Proxy {
	return Proxy{
		Listen:       "127.0.0.1:3128",
		AllowClients: loopback(),
		ICAP:         ICAP{AllowClients: loopback()},
		ConnectPorts: []uint16{443},
	}
}

func defaultWeb() Web {
	var rules []policy.WebRule
	for _, category := range []string{"adult"} {
		rules = append(rules, policy.WebRule{Rule: policy.Rule{Category: category, Action: policy.Block}})
	}
	return Web{Web: policy.Web{Rules: rules}, OnError: policy.Block, Timeout: 30 * time.Second}
}

// prepareWeb resolves the web settings' paths, and checks them.
func (c *Config) prepareWeb() error {
	faults := []error{oneOf(c.source, "web.on_error", c.Web.OnError, policy.Block, policy.Allow)}
	if len(c.Proxy.AllowClients) == 0 {
		faults = append(faults, c.source.errorf("proxy.allow_clients", `is empty, so nobody could use the proxy; list some networks, or turn it off with listen: ""`))
	}
	return errors.Join(faults...)
}

func (c *Config) warnOfWeb(w *warnings) {
	remoteClients := slices.ContainsFunc(c.Proxy.AllowClients, func(p netip.Prefix) bool { return !p.Addr().IsLoopback() })
	anyClient := slices.ContainsFunc(c.Proxy.AllowClients, func(p netip.Prefix) bool { return p.Bits() == 0 })
	w.when(c.Milter.Listen == "" && c.Proxy.Listen == "", "milter.listen and proxy.listen are both off, so nothing is filtered")
	w.when(c.Proxy.Listen != "" && c.Web.Monitor, "web rules only monitor: their actions are logged, not taken")
	w.when(!c.Proxy.Listen.IsLocal() && !remoteClients, "the proxy listens at %s but refuses other machines; list their networks in proxy.allow_clients", c.Proxy.Listen)
	w.when(!c.Proxy.Listen.IsLocal() && anyClient, "proxy.allow_clients admits every address, which makes an open proxy; list only your own networks")
}
