package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"filterd/engine"
)

func TestMarkingSettings(t *testing.T) {
	c := mustLoad(t, `
marking:
  labels: [{label: Board Only, level: Secret}]
mail:
  rules:
    - {category: Marking, min_level: OFFICIAL, action: hold}
    - {category: unscannable, reasons: Encrypted, action: hold}
`)
	if want := (engine.MarkingParser{FlagLevel: "sensitive", Labels: []engine.Label{{Label: "Board Only", Level: "Secret"}}}); !reflect.DeepEqual(c.Marking, want) {
		t.Errorf("got %+v", c.Marking)
	}
	if !slices.ContainsFunc(c.Warnings(nil), func(w string) bool { return strings.Contains(w, "lower marking.flag_level") }) {
		t.Errorf("a rule below the level that flags drew only %q", c.Warnings(nil))
	}
	for text, want := range map[string]string{
		"marking:\n  flag_level: high":                                                      `:2: marking.flag_level: "high" is not a level`,
		"marking:\n  labels:\n  - {label: A}":                                               `:3: marking.labels[0].level: "" is not a level`,
		"marking:\n  labels:\n  - {level: secret}":                                          ":3: marking.labels[0].label: missing",
		"marking:\n  labels:\n  - {label: A, level: secret}\n  - {label: a, level: public}": ":4: marking.labels[1].label: \"a\" is listed twice",
	} {
		if _, err := Parse("f.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
