package policy

import (
	"fmt"
	"net/netip"
	"testing"

	"filterd/engine"
)

func TestHostLists(t *testing.T) {
	w := Web{
		AllowHosts: []string{"work.example", "help.casino.example", "both.example"},
		DenyHosts:  []string{"*.Casino.example", "games.work.example", ".both.example.", "bücher.example", "192.0.2.1", "[2001:DB8:0::1]"},
	}
	allow, deny := Match{Action: Allow, Rule: "web.allow_hosts"}, Match{Action: Block, Rule: "web.deny_hosts"}
	unlisted := Match{Action: Allow}
	for want, hosts := range map[Match][]string{
		allow: {"work.example", "WWW.work.example.", "a.help.casino.example"},
		deny: {
			"casino.example", "www.CASINO.example.", "ｃａｓｉｎｏ。example", "a.games.work.example", "both.example",
			"xn--bcher-kva.example", "a_b.bücher.example", "ab--c.bücher.example",
			"192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "2001:db8::0:1%eth0",
		},
		unlisted: {"", ".", "example", "homework.example", "work.example.other.example", "192.0.2.11", "2001:db8::2"},
	} {
		for _, host := range hosts {
			wantMonitored := Outcome{Match: want}
			if want == deny {
				wantMonitored = Outcome{unlisted, deny}
			}
			for monitor, outcome := range map[bool]Outcome{false: {Match: want}, true: wantMonitored} {
				w.Monitor = monitor
				if got, listed := w.DecideHost(host); got != outcome || listed != (want != unlisted) {
					t.Errorf("%q, monitor %v: got %+v, listed %v", host, monitor, got, listed)
				}
			}
		}
	}
}

func TestWebConditions(t *testing.T) {
	w := Web{Rules: []WebRule{{
		Rule:          Rule{Category: "x", Action: Block},
		Clients:       []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("fe80::/64")},
		ExceptClients: []netip.Prefix{netip.MustParsePrefix("192.0.2.9/32")},
		Hosts:         []string{"site.example"},
		ExceptHosts:   []string{"help.site.example"},
	}}}
	for _, test := range []struct {
		client, host string
		want         Action
	}{
		{"192.0.2.1", "site.example", Block},
		{"::ffff:192.0.2.1", "WWW.Site.example.", Block},
		{"fe80::1%eth0", "site.example", Block},
		{"198.51.100.1", "site.example", Allow},
		{"192.0.2.9", "site.example", Allow},
		{"::ffff:192.0.2.9", "site.example", Allow},
		{"192.0.2.1", "website.example", Allow},
		{"192.0.2.1", "a.help.site.example", Allow},
	} {
		if got := w.Decide(judged(engine.Flagged), Request{Client: netip.MustParseAddr(test.client), Host: test.host}); got.Action != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestCheckWeb(t *testing.T) {
	rule := Rule{Category: Unscannable, Action: Log}
	lists := func(hosts ...string) map[string]Web {
		return map[string]Web{
			"allow_hosts":           {AllowHosts: hosts},
			"deny_hosts":            {DenyHosts: hosts},
			"rules[0].hosts":        {Rules: []WebRule{{Rule: rule, Hosts: hosts}}},
			"rules[0].except_hosts": {Rules: []WebRule{{Rule: rule, ExceptHosts: hosts}}},
		}
	}
	for _, w := range lists("intranet", "*.a.example", "a_b.example", "163.example", "bücher.example", "192.0.2.1", "::1", "[2001:db8::1]") {
		wantError(t, w.Check(nil), "")
	}
	for _, entry := range []string{"", "*", "https://a.example", "a.example/path", "a.example:443", "a.*.example", "192.0.2.0/24", "192.168", "192.168.", "192.0.2.256"} {
		for key, w := range lists("a.example", entry) {
			wantError(t, w.Check(nil), fmt.Sprintf("web.%s[1]: %q is not a domain; write", key, entry))
		}
	}
}
