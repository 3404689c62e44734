package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"filterd/engine"
	"filterd/engine/policy"
)

// check finds the faults that the type of a value does not show.
func (c *Config) check() error {
	faults := []error{
		oneOf(c.source, "log.format", c.Log.Format, "json", "text"),
		c.prepareMail(),
		c.prepareWeb(),
		c.prepareDesk(),
		c.checkListeners(),
	}
	if err := c.Marking.Check(); err != nil {
		faults = append(faults, c.Locate(fmt.Errorf("marking.%w", err)))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Categories)) {
		faults = append(faults, c.checkCategory(name))
	}
	return errors.Join(faults...)
}

func oneOf[S ~string](s source, key string, value, either, or S) error {
	if value != either && value != or {
		return s.errorf(key, "%q is not a choice here; use %s or %s", value, either, or)
	}
	return nil
}

func (c *Config) checkCategory(name string) error {
	category, key := c.Categories[name], "categories."+name
	// No model is known yet, so this finds the disorder that is all in the file.
	_, err := c.Thresholds(name, engine.Thresholds{CertainAt: 1, FlagAt: 1}, "")
	faults := []error{err}
	for i, pattern := range category.Patterns {
		if strings.Contains(pattern, "\b") {
			faults = append(faults, c.source.errorf(fmt.Sprintf("%s.patterns[%d]", key, i), `in double quotes YAML reads \b as a backspace; use 'single quotes'`))
		}
	}
	return errors.Join(faults...)
}

// Thresholds lays the file's thresholds for a category over those of its
// model, which messages call origin.
func (c *Config) Thresholds(name string, model engine.Thresholds, origin string) (engine.Thresholds, error) {
	category, key := c.Categories[name], "categories."+name+"."
	t := model
	var faults []error
	for _, pair := range []struct {
		lowKey, highKey string
		setLow, setHigh *float64
		low, high       *float64
	}{
		{"escalate_at", "certain_at", category.EscalateAt, category.CertainAt, &t.EscalateAt, &t.CertainAt},
		{"unsure_at", "flag_at", category.UnsureAt, category.FlagAt, &t.UnsureAt, &t.FlagAt},
	} {
		highOrigin := origin
		if pair.setHigh != nil {
			*pair.high, highOrigin = *pair.setHigh, c.source.place(key+pair.highKey)
			*pair.low = min(*pair.low, *pair.high)
		}
		if pair.setLow != nil {
			*pair.low = *pair.setLow
		}
		if *pair.low > *pair.high {
			faults = append(faults, c.source.errorf(key+pair.lowKey, "%v is above %s, which is %v (from %s); lower %s or raise %[2]s",
				*pair.low, pair.highKey, *pair.high, highOrigin, pair.lowKey))
		}
	}
	return t, errors.Join(faults...)
}

// Bind checks the configuration against the categories that have a model, and
// returns the names of all categories, disabled ones too.
func (c *Config) Bind(modelled []string) ([]string, error) {
	modelled = slices.Compact(slices.Sorted(slices.Values(modelled)))
	names := slices.Concat(modelled, []string{policy.Marking}, slices.Collect(maps.Keys(c.Categories)))
	slices.Sort(names)
	names = slices.Compact(names)

	var faults []error
	for _, name := range names {
		category := c.Categories[name]
		if name == policy.Marking || slices.Contains(modelled, name) || len(category.Phrases)+len(category.Patterns) > 0 {
			continue
		}
		fix := fmt.Sprintf("give it some, put %s.model in models_dir, or check its spelling", name)
		if len(modelled) > 0 {
			fix += " (there are models for " + strings.Join(modelled, ", ") + ")"
		}
		faults = append(faults, c.source.errorf("categories."+name, "has no model, phrases or patterns; %s", fix))
	}

	faults = append(faults, c.Locate(c.Mail.Check(names)), c.Locate(c.Web.Check(names)))
	return names, errors.Join(faults...)
}

// Enabled reports whether the category is to be scanned for.
func (c *Config) Enabled(name string) bool {
	category, named := c.Categories[name]
	return !named || category.Enabled
}
