package policy

import (
	"cmp"
	"fmt"
	"net/netip"

	"filterd/engine"
)

// Web is the policy for pages.
type Web struct {
	// AllowHosts pass unscanned, and DenyHosts are blocked unfetched. Where
	// both name a host, the more specific entry wins, and a tie is denied.
	AllowHosts []string  `mapstructure:"allow_hosts"`
	DenyHosts  []string  `mapstructure:"deny_hosts"`
	Rules      []WebRule `mapstructure:"rules"`
	// Monitor sets every rule, and DenyHosts, to monitor only.
	Monitor bool `mapstructure:"monitor"`
}

// WebRule applies to a request that meets all of its conditions. An empty list
// is no condition.
type WebRule struct {
	Rule          `mapstructure:",squash"`
	Clients       []netip.Prefix `mapstructure:"clients"`
	ExceptClients []netip.Prefix `mapstructure:"except_clients"`
	Hosts         []string       `mapstructure:"hosts"`
	ExceptHosts   []string       `mapstructure:"except_hosts"`
}

// Request says who asked for a page, and from where. Host has no port.
type Request struct {
	Client netip.Addr
	Host   string
}

// DecideHost applies the allow and deny lists, and reports whether either
// names the host.
func (w Web) DecideHost(host string) (outcome Outcome, listed bool) {
	host = canonicalHost(host)
	allowed, denied := closest(w.AllowHosts, host), closest(w.DenyHosts, host)
	r := ruling{actions: webActions()}
	switch {
	case allowed > denied:
		r.add(Rule{Action: Allow}, "web.allow_hosts", false)
	case denied > 0:
		r.add(Rule{Action: Block}, "web.deny_hosts", w.Monitor)
	}
	return r.outcome(), allowed > 0 || denied > 0
}

// Decide picks the action for a scanned page.
func (w Web) Decide(result engine.Result, request Request) Outcome {
	host, client := canonicalHost(request.Host), request.Client.Unmap().WithZone("")
	isHost := func(entry string) bool { return covers(entry, host) }
	isClient := func(network netip.Prefix) bool { return network.Contains(client) }

	r := ruling{actions: webActions()}
	for i, rule := range w.Rules {
		if rule.firesOn(result) &&
			selects(rule.Clients, rule.ExceptClients, isClient) &&
			selects(rule.Hosts, rule.ExceptHosts, isHost) {
			r.add(rule.Rule, fmt.Sprintf("web.rules[%d]", i), w.Monitor)
		}
	}
	return r.outcome()
}

// Check reports the first fault in the policy, given the categories that
// exist. The error starts with the faulty key.
func (w Web) Check(categories []string) error {
	err := cmp.Or(
		checkEach("web.allow_hosts", w.AllowHosts, checkHost),
		checkEach("web.deny_hosts", w.DenyHosts, checkHost),
	)
	if err != nil {
		return err
	}
	for i, rule := range w.Rules {
		err := cmp.Or(
			rule.check(categories, webActions()),
			checkEach("hosts", rule.Hosts, checkHost),
			checkEach("except_hosts", rule.ExceptHosts, checkHost),
		)
		if err != nil {
			return fmt.Errorf("web.rules[%d].%w", i, err)
		}
	}
	return nil
}
