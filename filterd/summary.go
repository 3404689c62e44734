package filterd

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"filterd/engine"
	"filterd/engine/policy"
)

// Summary tells a person what would run, and ends with any warnings.
func (s *Snapshot) Summary() string {
	var text strings.Builder
	c := s.config
	fmt.Fprintf(&text, "ok: %s\n\n", s.origin())

	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "milter\t%s\n", cmp.Or(c.Milter.Listen, "off"))
	fmt.Fprintf(table, "proxy\t%s\n", cmp.Or(c.Proxy.Listen, "off"))
	fmt.Fprintf(table, "admin\t%s\n", cmp.Or(c.Admin.Listen, "off"))
	for _, category := range s.categories {
		fmt.Fprintf(table, "category %s\t%s\n", category.Name, s.describeCategory(category))
	}
	for _, name := range s.disabled {
		fmt.Fprintf(table, "category %s\tdisabled\n", name)
	}
	for i, r := range c.Mail.Rules {
		fmt.Fprintf(table, "mail.rules[%d]\t%s\n", i, describeRule(r.Rule, c.Mail.Monitor,
			condition("senders", r.Senders, r.ExceptSenders)+
				condition("users", r.Users, r.ExceptUsers)+
				condition("recipients", r.Recipients, r.ExceptRecipients)))
	}
	for i, r := range c.Web.Rules {
		fmt.Fprintf(table, "web.rules[%d]\t%s\n", i, describeRule(r.Rule, c.Web.Monitor,
			condition("clients", r.Clients, r.ExceptClients)+
				condition("hosts", r.Hosts, r.ExceptHosts)))
	}
	if allowed, denied := len(c.Web.AllowHosts), len(c.Web.DenyHosts); allowed+denied > 0 {
		fmt.Fprintf(table, "web hosts\t%d allowed, %d denied\n", allowed, denied)
	}
	table.Flush()

	if len(s.warnings) > 0 {
		fmt.Fprintf(&text, "\nwarning: %s\n", strings.Join(s.warnings, "\nwarning: "))
	}
	return text.String()
}

func describeRule(rule policy.Rule, monitor bool, conditions string) string {
	subject := rule.Category
	switch {
	case rule.Category == policy.Unscannable:
	case rule.Verdict == engine.Unsure:
		subject = "unsure or flagged " + subject
	default:
		subject = "flagged " + subject
	}
	if monitor || rule.Monitor {
		conditions += "; monitor only"
	}
	return fmt.Sprintf("%s %s%s", rule.Action, subject, conditions)
}

func condition[T any](name string, only, except []T) (text string) {
	if len(only) > 0 {
		text = fmt.Sprintf("; %s %v", name, only)
	}
	if len(except) > 0 {
		text += fmt.Sprintf("; except %s %v", name, except)
	}
	return text
}
