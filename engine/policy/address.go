package policy

import "strings"

// mailbox is an address with its domain in canonical form. The zero value is
// external, and no domain or address names it.
type mailbox struct{ local, domain string }

func parseMailbox(address string) mailbox {
	at := strings.LastIndexByte(address, '@')
	if at < 0 {
		return mailbox{local: address}
	}
	return mailbox{strings.Trim(address[:at], `"`), canonicalHost(address[at+1:])}
}

// takes reports whether mail for other goes to m. As in Postfix's own tables,
// user@domain stands for user+anything@domain too.
func (m mailbox) takes(other mailbox) bool {
	user, _, _ := strings.Cut(other.local, "+")
	return m.domain == other.domain && (strings.EqualFold(m.local, other.local) || strings.EqualFold(m.local, user))
}

// mailboxes returns each place that mail for an address may reach. Postfix
// forwards user%outside@inside, outside!user@inside and "user@outside"@inside.
// Another server may read a route differently, so it also leads somewhere
// unknown.
func mailboxes(address string) []mailbox {
	box := parseMailbox(address)
	boxes := []mailbox{box}
	for strings.ContainsAny(box.local, "@!%") {
		if strings.Contains(box.local, "@") {
			box = parseMailbox(box.local)
		} else if host, user, ok := strings.Cut(box.local, "!"); ok {
			box = mailbox{user, canonicalHost(host)}
		} else {
			i := strings.LastIndexByte(box.local, '%')
			box = mailbox{box.local[:i], canonicalHost(box.local[i+1:])}
		}
		boxes = append(boxes, box)
	}
	if len(boxes) > 1 {
		boxes = append(boxes, mailbox{})
	}
	return boxes
}
