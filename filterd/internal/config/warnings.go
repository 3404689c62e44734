package config

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"filterd/engine/policy"
)

// postfixPatience is the default of Postfix's milter_content_timeout.
const postfixPatience = 300 * time.Second

// Warnings lists the settings that are valid, but may not do what was meant.
func (c *Config) Warnings(modelled []string) []string {
	var warnings []string
	warnIf := func(condition bool, format string, args ...any) {
		if condition {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	mail, web := c.Milter.Listen != "", c.Proxy.Listen != ""
	remoteClients := slices.ContainsFunc(c.Proxy.AllowClients, func(p netip.Prefix) bool { return !p.Addr().IsLoopback() })
	anyClient := slices.ContainsFunc(c.Proxy.AllowClients, func(p netip.Prefix) bool { return p.Bits() == 0 })

	warnIf(!mail && !web, "milter.listen and proxy.listen are both off, so nothing is filtered")
	warnIf(mail && len(c.Mail.InternalDomains) == 0, "mail.internal_domains is empty, so every recipient is external; list your own domains there")
	warnIf(mail && c.Mail.Timeout >= postfixPatience, "mail.timeout is %v, but Postfix gives up after %v unless milter_content_timeout is raised", c.Mail.Timeout, postfixPatience)
	warnIf(mail && c.Mail.Monitor, "mail rules only monitor: their actions are logged, not taken")
	warnIf(web && c.Web.Monitor, "web rules only monitor: their actions are logged, not taken")
	warnIf(!c.Milter.Listen.IsLocal(), "the milter at %s takes connections from anyone; let only your mail servers reach it", c.Milter.Listen)
	warnIf(!c.Proxy.Listen.IsLocal() && !remoteClients, "the proxy listens at %s but refuses other machines; list their networks in proxy.allow_clients", c.Proxy.Listen)
	warnIf(!c.Proxy.Listen.IsLocal() && anyClient, "proxy.allow_clients admits every address, which makes an open proxy; list only your own networks")

	for _, name := range slices.Sorted(maps.Keys(c.Categories)) {
		category := c.Categories[name]
		if !category.Enabled {
			continue
		}
		tuned := category.EscalateAt != nil || category.CertainAt != nil || category.UnsureAt != nil || category.FlagAt != nil
		ruled := slices.ContainsFunc(c.Mail.Rules, func(r policy.MailRule) bool { return r.Category == name }) ||
			slices.ContainsFunc(c.Web.Rules, func(r policy.WebRule) bool { return r.Category == name })
		warnIf(tuned && !slices.Contains(modelled, name), "categories.%s has no model, so its thresholds have no effect", name)
		warnIf(!ruled, "no rule names the category %s, so its findings are only logged", name)
	}
	return warnings
}
