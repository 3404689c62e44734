package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// reader turns YAML nodes into values of the types that Config wants. It works
// on nodes because viper's own reading loses line numbers, keys with no value
// and the spelling of values such as 007 and 1.10.
type reader struct {
	source
	faults []error
}

func (r *reader) fail(key, format string, args ...any) {
	r.faults = append(r.faults, r.errorf(key, format, args...))
}

// value reads the setting whose default is def. It returns nil if the default
// stands, or after a fault.
func (r *reader) value(node *yaml.Node, key string, def reflect.Value) any {
	node = unalias(node)
	switch {
	case isSection(def.Type()):
		if node.Kind != yaml.MappingNode && !isNull(node) {
			r.fail(key, "expected keys, found %s; %s", describe(node), sectionHint(def))
			return nil
		}
		return r.section(node, key, def)
	case def.Kind() == reflect.Slice:
		return r.list(node, key, def)
	case isNull(node):
		r.fail(key, "has no value; give it one, or delete the line")
		return nil
	case node.Kind != yaml.ScalarNode:
		r.fail(key, "expected one value, found %s; write one, in 'quotes' if it holds a colon or brackets", describe(node))
		return nil
	case strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!"):
		r.fail(key, "YAML reads %s as a tag and drops it; put the value in quotes", node.Tag)
		return nil
	}
	value, err := parseScalar(node.Value, def.Interface())
	if err != nil {
		r.fail(key, "%v", err)
		return nil
	}
	return value
}

func (r *reader) section(node *yaml.Node, parent string, def reflect.Value) map[string]any {
	settings := map[string]any{}
	for _, entry := range entries(node) {
		key := strings.TrimPrefix(parent+"."+entry.name, ".")
		earlier := r.lines[key]
		r.lines[key] = entry.line
		if earlier > 0 {
			r.fail(key, "already set on line %d, as case does not matter in keys; join the two into one", earlier)
			continue
		}
		field, err := lookUp(def, entry.name)
		if err != nil {
			r.fail(key, "%v", err)
			continue
		}
		if value := r.value(entry.value, key, field); value != nil {
			settings[entry.name] = value
		}
	}
	return settings
}

func (r *reader) list(node *yaml.Node, key string, def reflect.Value) any {
	if isNull(node) {
		// In a rule, a condition left blank would widen the rule to everyone.
		if inRule := strings.Contains(key, "["); inRule || def.Len() > 0 {
			r.fail(key, "has nothing after it, which could mean none or the default; list the entries, write [] for an empty list, or delete the line")
		}
		return nil
	}
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	values := make([]any, len(items))
	for i, item := range items {
		itemKey := fmt.Sprintf("%s[%d]", key, i)
		r.lines[itemKey] = item.Line
		values[i] = r.value(item, itemKey, reflect.Zero(def.Type().Elem()))
	}
	return values
}

type entry struct {
	name  string
	line  int
	value *yaml.Node
}

// entries lists a mapping's own keys, then those that it inherits with "<<".
func entries(mapping *yaml.Node) []entry {
	var all, inherited []entry
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := unalias(pair[0]), unalias(pair[1])
		switch {
		case key.Tag != "!!merge":
			all = append(all, entry{strings.ToLower(key.Value), key.Line, value})
		case value.Kind == yaml.SequenceNode:
			for _, base := range value.Content {
				inherited = append(inherited, entries(unalias(base))...)
			}
		default:
			inherited = append(inherited, entries(value)...)
		}
	}
	for _, candidate := range inherited {
		if !slices.ContainsFunc(all, func(e entry) bool { return e.name == candidate.name }) {
			all = append(all, candidate)
		}
	}
	return all
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "keys"
	}
	return fmt.Sprintf("%.60q", node.Value)
}
