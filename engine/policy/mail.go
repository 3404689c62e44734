package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"filterd/engine"
)

// Mail is the policy for messages.
type Mail struct {
	InternalDomains []string   `mapstructure:"internal_domains"`
	Rules           []MailRule `mapstructure:"rules"`
	// Monitor sets every rule to monitor only.
	Monitor bool `mapstructure:"monitor"`
}

// MailRule applies to a message that meets all of its conditions. An empty
// list is no condition. Senders and recipients are "internal", "external",
// domains or addresses.
type MailRule struct {
	Rule             `mapstructure:",squash"`
	Senders          []string `mapstructure:"senders"`
	ExceptSenders    []string `mapstructure:"except_senders"`
	Users            []string `mapstructure:"users"`
	ExceptUsers      []string `mapstructure:"except_users"`
	Recipients       []string `mapstructure:"recipients"`
	ExceptRecipients []string `mapstructure:"except_recipients"`
}

// Envelope is what the mail server knows of a message. Addresses have no
// angle brackets.
type Envelope struct {
	Sender string
	// User is the name that the client authenticated with, if any.
	User       string
	Recipients []string
}

// Decide picks the action for a message.
func (m Mail) Decide(result engine.Result, envelope Envelope) Outcome {
	r := ruling{actions: mailActions()}
	for i, rule := range m.Rules {
		if rule.firesOn(result) && m.applies(rule, envelope) {
			r.add(rule.Rule, fmt.Sprintf("mail.rules[%d]", i), m.Monitor)
		}
	}
	return r.outcome()
}

func (m Mail) applies(rule MailRule, envelope Envelope) bool {
	isUser := func(user string) bool { return strings.EqualFold(user, envelope.User) }
	isRecipient := func(address string) bool {
		return selects(rule.Recipients, rule.ExceptRecipients, m.matcher(address))
	}
	if !selects(rule.Senders, rule.ExceptSenders, m.matcher(envelope.Sender)) ||
		!selects(rule.Users, rule.ExceptUsers, isUser) {
		return false
	}
	// A message whose recipients are unknown must not escape the rules.
	return len(envelope.Recipients) == 0 || slices.ContainsFunc(envelope.Recipients, isRecipient)
}

// matcher returns a test of whether a rule's entry names the address.
func (m Mail) matcher(address string) func(entry string) bool {
	local, domain := splitAddress(address)
	// Postfix forwards user%outside@inside, outside!user@inside and the like,
	// so the domain of such an address says nothing of where mail ends up.
	if strings.ContainsAny(local, "%!@") {
		domain = ""
	}
	inDomain := func(entry string) bool { return covers(entry, domain) }
	return func(entry string) bool {
		switch {
		case strings.EqualFold(entry, "internal"):
			return slices.ContainsFunc(m.InternalDomains, inDomain)
		case strings.EqualFold(entry, "external"):
			return !slices.ContainsFunc(m.InternalDomains, inDomain)
		case strings.LastIndexByte(entry, '@') > 0:
			wantLocal, wantDomain := splitAddress(entry)
			return strings.EqualFold(local, wantLocal) && domain == wantDomain
		}
		return inDomain(entry)
	}
}

func splitAddress(address string) (local, domain string) {
	at := strings.LastIndexByte(address, '@')
	if at < 0 {
		return address, ""
	}
	return address[:at], canonicalHost(address[at+1:])
}

// Check reports the first fault in the policy, given the categories that
// exist. The error starts with the faulty key.
func (m Mail) Check(categories []string) error {
	if err := checkEach("mail.internal_domains", m.InternalDomains, checkDomain); err != nil {
		return err
	}
	for i, rule := range m.Rules {
		err := cmp.Or(
			rule.check(categories, mailActions()),
			checkEach("senders", rule.Senders, checkParty),
			checkEach("except_senders", rule.ExceptSenders, checkParty),
			checkEach("users", rule.Users, checkUser),
			checkEach("except_users", rule.ExceptUsers, checkUser),
			checkEach("recipients", rule.Recipients, checkParty),
			checkEach("except_recipients", rule.ExceptRecipients, checkParty),
		)
		if err != nil {
			return fmt.Errorf("mail.rules[%d].%w", i, err)
		}
	}
	return nil
}

// checkParty insists on a dot in a domain, or else a misspelt "external"
// would be a rule that silently never fires.
func checkParty(entry string) error {
	if strings.EqualFold(entry, "internal") || strings.EqualFold(entry, "external") {
		return nil
	}
	local, domain := "", entry
	if strings.Contains(entry, "@") {
		local, domain = splitAddress(entry)
	}
	if checkDomain(domain) != nil || !strings.Contains(entry, ".") || strings.ContainsAny(local, " ,<*") {
		return fmt.Errorf("%q is not internal, external, a domain or an address; write one of those per list entry", entry)
	}
	return nil
}

func checkUser(user string) error {
	if user == "" {
		return fmt.Errorf("a user name is empty; write the name that the user signs in with")
	}
	return nil
}
