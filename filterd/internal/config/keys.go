package config

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"filterd/engine/policy"
)

// CheckCategoryName keeps to names that are safe in mail headers, SMTP replies
// and metric labels.
func CheckCategoryName(name string) error {
	if name == policy.Unscannable {
		return errors.New("this name is reserved for parts that could not be read; choose another")
	}
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return fmt.Errorf("%q cannot name a category; use up to 64 of a-z, 0-9, - and _", name)
	}
	return nil
}

// isSection reports whether a setting of this type is written as keys.
func isSection(t reflect.Type) bool {
	return t.Kind() == reflect.Map || t.Kind() == reflect.Struct && t != reflect.TypeFor[netip.Prefix]()
}

// fields indexes the settings of a struct by key.
func fields(section reflect.Value) map[string]reflect.Value {
	byKey := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(section.Type()) {
		if key := field.Tag.Get("mapstructure"); key != "" && !field.Anonymous {
			byKey[key] = section.FieldByIndex(field.Index)
		}
	}
	return byKey
}

func keysOf(section reflect.Value) []string {
	return slices.Sorted(maps.Keys(fields(section)))
}

// lookUp returns the default of a key. The only map is that of the categories.
func lookUp(section reflect.Value, name string) (reflect.Value, error) {
	if section.Kind() == reflect.Map {
		return reflect.Zero(section.Type().Elem()), CheckCategoryName(name)
	}
	field, ok := fields(section)[name]
	if !ok {
		return field, fmt.Errorf("unknown key; %s", suggest(section, name))
	}
	return field, nil
}

func suggest(section reflect.Value, name string) string {
	known := keysOf(section)
	if outer, inner, dotted := strings.Cut(name, "."); dotted && slices.Contains(known, outer) {
		return fmt.Sprintf("write %s on an indented line under %s", inner, outer)
	}
	if strings.ContainsRune(name, '\u00a0') {
		return "it holds a no-break space; type ordinary spaces instead"
	}
	if before, _, ok := strings.Cut(name, ":"); ok && slices.Contains(known, before) {
		return "put a space after the colon"
	}
	distance := func(key string) int { return levenshtein.Distance(name, key, nil) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(name)/3) {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	elsewhere := slices.DeleteFunc(allKeys(reflect.TypeFor[Config](), ""), func(key string) bool {
		return key != name && !strings.HasSuffix(key, "."+name)
	})
	if len(elsewhere) > 0 {
		return fmt.Sprintf("check its indentation: did you mean %s?", strings.Join(elsewhere, " or "))
	}
	return sectionHint(section)
}

func sectionHint(section reflect.Value) string {
	if section.Kind() == reflect.Map {
		return "write each category as NAME: {phrases: [...]}"
	}
	return "the keys here are " + strings.Join(keysOf(section), ", ")
}

// allKeys lists the full key of everything at or below a setting.
func allKeys(t reflect.Type, key string) []string {
	switch {
	case t.Kind() == reflect.Map:
		return allKeys(t.Elem(), key+".NAME")
	case t.Kind() == reflect.Slice:
		return allKeys(t.Elem(), key+"[]")
	case !isSection(t):
		return nil
	}
	var keys []string
	section := reflect.Zero(t)
	for _, name := range keysOf(section) {
		child := strings.TrimPrefix(key+"."+name, ".")
		keys = append(append(keys, child), allKeys(fields(section)[name].Type(), child)...)
	}
	return keys
}
