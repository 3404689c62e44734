package config

import (
	"fmt"
	"maps"
	"slices"

	"filterd/engine/policy"
)

type warnings []string

func (w *warnings) when(condition bool, format string, args ...any) {
	if condition {
		*w = append(*w, fmt.Sprintf(format, args...))
	}
}

// Warnings lists the settings that are valid, but may not do what was meant.
func (c *Config) Warnings(modelled []string) []string {
	var w warnings
	c.warnOfMail(&w)
	c.warnOfWeb(&w)
	c.warnOfDesk(&w)
	for _, name := range slices.Sorted(maps.Keys(c.Categories)) {
		category := c.Categories[name]
		if !category.Enabled {
			continue
		}
		tuned := category.EscalateAt != nil || category.CertainAt != nil || category.UnsureAt != nil || category.FlagAt != nil
		ruled := slices.ContainsFunc(c.Mail.Rules, func(r policy.MailRule) bool { return r.Category == name }) ||
			slices.ContainsFunc(c.Web.Rules, func(r policy.WebRule) bool { return r.Category == name })
		w.when(tuned && !slices.Contains(modelled, name), "categories.%s has no model, so its thresholds have no effect", name)
		w.when(!ruled, "no rule names the category %s, so its findings are only logged", name)
	}
	return w
}
