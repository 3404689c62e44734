package policy

import (
	"net/netip"
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/extract"
)

func TestUploadsFollowTheMailRules(t *testing.T) {
	hold, outside := Rule{Category: "secret", Action: Hold}, []string{"External"}
	flagged := engine.Result{Categories: map[string]engine.Finding{"secret": {Verdict: engine.Flagged}}}
	unread := func(reason string) engine.Result {
		return engine.Result{Unscannable: []engine.Unscannable{{Reason: reason}}}
	}
	for name, c := range map[string]struct {
		rule   MailRule
		result engine.Result
		host   string
		want   Action
	}{
		"to outsiders":         {MailRule{Rule: hold, Recipients: outside}, flagged, "mail.example", Block},
		"not to our own sites": {MailRule{Rule: hold, Recipients: outside}, flagged, "wiki.agency.example", Allow},
		"to anyone":            {MailRule{Rule: hold}, flagged, "wiki.agency.example", Block},
		"from insiders":        {MailRule{Rule: hold, Senders: []string{"internal"}}, flagged, "mail.example", Block},
		"incoming mail":        {MailRule{Rule: hold, Senders: outside}, flagged, "mail.example", Allow},
		"to one partner":       {MailRule{Rule: hold, Recipients: []string{"partner.example"}}, flagged, "mail.example", Allow},
		"only tagged":          {MailRule{Rule: Rule{Category: "secret", Action: Tag}}, flagged, "mail.example", Allow},
		"only monitored":       {MailRule{Rule: Rule{Category: "secret", Action: Hold, Monitor: true}}, flagged, "mail.example", Allow},
		"encrypted":            {MailRule{Rule: Rule{Category: Unscannable, Action: Hold}}, unread("encrypted"), "mail.example", Block},
		"an application's own": {MailRule{Rule: Rule{Category: Unscannable, Action: Hold}}, unread(extract.ReasonBinaryData), "mail.example", Allow},
	} {
		w := Web{UploadRules: Mail{InternalDomains: []string{"agency.example"}, Rules: []MailRule{c.rule}}.UploadRules()}
		if got := w.Decide(c.result, Request{Host: c.host, Upload: true}); got.Action != c.want || got.Action == Block && got.Rule != "mail.rules[0]" {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
		if got := w.Decide(c.result, Request{Host: c.host}); got.Action != Allow {
			t.Errorf("%s: a page got %+v", name, got)
		}
	}
}

func TestGroups(t *testing.T) {
	w := Web{Groups: []Group{{Name: "Staff", Users: []string{"Ann"}, Clients: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}}}}
	for request, want := range map[Request]bool{
		{User: "ann"}: true, {Client: netip.MustParseAddr("::ffff:192.0.2.1")}: true, {User: "bo"}: false, {}: false,
	} {
		if w.InGroup("staff", request) != want {
			t.Errorf("%+v: want %v", request, want)
		}
	}
	for key, faulty := range map[string]Web{
		"web.groups[0].name":                   {Groups: []Group{{}}},
		"web.groups[1].name":                   {Groups: []Group{{Name: "a"}, {Name: "A"}}},
		"web.upload_rules[0].except_groups[0]": {UploadRules: []WebRule{{Rule: Rule{Category: Unscannable, Action: Block}, ExceptGroups: []string{"staf"}}}},
	} {
		if err := faulty.Check(nil); err == nil || !strings.HasPrefix(err.Error(), key+": ") {
			t.Errorf("got %v, want a fault in %s", err, key)
		}
	}
}
