package policy

import (
	"fmt"
	"testing"

	"filterd/engine"
)

func holds(rule MailRule, envelope Envelope) bool {
	rule.Rule = Rule{Category: "x", Action: Hold}
	m := Mail{InternalDomains: []string{"Agency.example.", "bücher.example"}, Rules: []MailRule{rule}}
	return m.Decide(judged(engine.Flagged), envelope).Action == Hold
}

func TestEntries(t *testing.T) {
	inside := []string{
		"al@agency.example", "AL@AGENCY.EXAMPLE", "al@agency.example.", "al@mail.agency.example", "al@ａｇｅｎｃｙ。example",
		"al@BÜCHER.example", "al@xn--bcher-kva.example", "al@a_b.bücher.example",
	}
	// The empty one is the null sender.
	outside := []string{"al@rival.example", "al@notagency.example", "al@agency.example.rival.example", "al@example", "al@[192.0.2.1]", "agency.example", "al@", ""}
	for _, test := range []struct {
		entry   string
		yes, no []string
	}{
		{"internal", inside, outside},
		{"External", outside, inside},
		{"rival.example", []string{"bo@Rival.example", "bo@eu.rival.example."}, []string{"bo@arrival.example", "rival.example@other.example", ""}},
		{"@rival.example", []string{"bo@rival.example"}, []string{"bo@arrival.example"}},
		{"xn--bcher-kva.example", []string{"bo@bücher.example"}, []string{"bo@bucher.example"}},
		{"Bo@rival.example", []string{"bO@RIVAL.example.", `"bo"@rival.example`, "bo+news@rival.example"}, []string{"bob@rival.example", "bo@eu.rival.example", "bo", ""}},
		{"bo+news@rival.example", []string{"bo+news@rival.example"}, []string{"bo@rival.example", "bo+work@rival.example"}},
	} {
		entry := []string{test.entry}
		for want, addresses := range map[bool][]string{true: test.yes, false: test.no} {
			for _, address := range addresses {
				from, to := Envelope{Sender: address, Recipients: []string{"z@z.example"}}, Envelope{Sender: "z@z.example", Recipients: []string{address}}
				got := [...]bool{
					holds(MailRule{Senders: entry}, from), !holds(MailRule{ExceptSenders: entry}, from),
					holds(MailRule{Recipients: entry}, to), !holds(MailRule{ExceptRecipients: entry}, to),
				}
				if got != [...]bool{want, want, want, want} {
					t.Errorf("%s names %q: got %v, want %v", test.entry, address, got, want)
				}
			}
		}
	}
}

func TestRoutesEscapeNoRule(t *testing.T) {
	for _, address := range []string{
		"bo%rival.example@agency.example",
		"rival.example!bo@agency.example",
		"bo@rival.example@agency.example",
		`"bo@rival.example"@agency.example`,
		"bo%rival.example%relay.example@agency.example",
		"relay.example!rival.example!bo@agency.example",
	} {
		envelope := Envelope{Sender: address, Recipients: []string{address}}
		for _, name := range []string{"external", "internal", "rival.example", "bo@rival.example", "agency.example"} {
			entry := []string{name}
			if !holds(MailRule{Recipients: entry}, envelope) || !holds(MailRule{Senders: entry}, envelope) {
				t.Errorf("%s escapes a rule for %s", address, name)
			}
			if name != "external" && !holds(MailRule{ExceptRecipients: []string{name, "internal", "relay.example"}}, envelope) {
				t.Errorf("%s earns the exception for %s", address, name)
			}
		}
		if holds(MailRule{Recipients: []string{"other.example"}}, envelope) {
			t.Errorf("%s meets a rule for a domain that is not on its route", address)
		}
	}
}

func TestConditions(t *testing.T) {
	const al, bo, cy = "al@agency.example", "bo@rival.example", "cy@partner.example"
	outgoing := MailRule{Recipients: []string{"external"}, ExceptRecipients: []string{"partner.example"}}
	all := MailRule{Senders: []string{"internal"}, Users: []string{"di", "al"}, Recipients: []string{"external"}}
	for _, test := range []struct {
		name     string
		rule     MailRule
		envelope Envelope
		want     bool
	}{
		{"only inside", outgoing, Envelope{Recipients: []string{al, al}}, false},
		{"one Bcc outside", outgoing, Envelope{Recipients: []string{al, bo, al}}, true},
		{"excepted recipient", outgoing, Envelope{Recipients: []string{al, cy}}, false},
		{"an exception covers nobody else", outgoing, Envelope{Recipients: []string{cy, bo}}, true},
		{"unknown recipients", outgoing, Envelope{}, true},
		{"all conditions", all, Envelope{al, "AL", []string{bo}}, true},
		{"other sender", all, Envelope{cy, "al", []string{bo}}, false},
		{"other user", all, Envelope{al, "alf", []string{bo}}, false},
		{"no user", all, Envelope{al, "", []string{bo}}, false},
		{"other recipient", all, Envelope{al, "al", []string{al}}, false},
		{"excepted user", MailRule{ExceptUsers: []string{"al"}}, Envelope{User: "Al"}, false},
		{"a sender is no user", MailRule{ExceptUsers: []string{al}}, Envelope{Sender: al}, true},
	} {
		if got := holds(test.rule, test.envelope); got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}

func TestAllAreExternalWithNoInternalDomains(t *testing.T) {
	m := Mail{Rules: []MailRule{{Rule: Rule{Category: "x", Action: Hold}, Recipients: []string{"external"}}}}
	if got := m.Decide(judged(engine.Flagged), Envelope{Recipients: []string{"al@agency.example"}}); got.Action != Hold {
		t.Errorf("got %+v", got)
	}
}

func TestCheckMail(t *testing.T) {
	check := func(rule MailRule) error {
		rule.Rule = Rule{Category: Unscannable, Action: Hold}
		return Mail{Rules: []MailRule{rule}}.Check(nil)
	}
	good := []string{"internal", "EXTERNAL", "a.example", "*.a.example", ".a.example", "@a.example", "bücher.example.", "al.o'b+c@a.example"}
	wantError(t, check(MailRule{Senders: good, ExceptSenders: good, Recipients: good, ExceptRecipients: good}), "")
	// Each of these would be a rule that never fires.
	for _, entry := range []string{
		"", "extrenal", "external.", "a.example, b.example", "al@", "al.b@example", "*@a.example", "al@*.a.example",
		"Al <al@a.example>", "al@a.example;bo@b.example", "mailto:al@a.example", "192.0.2.1",
	} {
		bad := []string{"internal", entry}
		for key, rule := range map[string]MailRule{
			"senders": {Senders: bad}, "except_senders": {ExceptSenders: bad}, "recipients": {Recipients: bad}, "except_recipients": {ExceptRecipients: bad},
		} {
			wantError(t, check(rule), fmt.Sprintf("mail.rules[0].%s[1]: %q is not internal, external", key, entry))
		}
	}
	wantError(t, check(MailRule{Users: []string{""}}), "mail.rules[0].users[0]: a user name is empty")
	wantError(t, check(MailRule{ExceptUsers: []string{""}}), "mail.rules[0].except_users[0]: a user name is empty")
	for _, entry := range []string{"", "*", "al@a.example", "a..example", "a.example b.example", "192.0.2.1"} {
		wantError(t, Mail{InternalDomains: []string{"localhost", entry}}.Check(nil), fmt.Sprintf("mail.internal_domains[1]: %q is not a domain", entry))
	}
}
