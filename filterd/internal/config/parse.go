package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"filterd/engine/policy"
)

// Parse lays the content of the named file over the defaults. What depends on
// the models is checked later, by Bind and Thresholds.
func Parse(file string, data []byte) (*Config, error) {
	root, err := parseYAML(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	c := Default()
	c.source = source{file: file, lines: map[string]int{}}

	r := reader{source: c.source}
	settings := r.section(root, "", reflect.ValueOf(*c))
	if err := errors.Join(r.faults...); err != nil {
		return nil, err
	}
	if err := c.merge(settings); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	c.normalise()
	if err := c.check(); err != nil {
		return nil, err
	}
	return c, nil
}

func parseYAML(data []byte) (*yaml.Node, error) {
	root := &yaml.Node{Kind: yaml.MappingNode}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if err == io.EOF {
			return root, nil
		}
		if err == nil {
			// Only decoding finds repeated keys and aliases that never end.
			err = document.Decode(new(any))
		}
		if err != nil {
			return nil, explainYAML(err, data)
		}
		switch node := document.Content[0]; {
		case isNull(node):
		case root.Line > 0:
			return nil, fmt.Errorf("line %d: a second YAML document starts here; remove the --- and join the two", document.Line)
		case node.Kind != yaml.MappingNode:
			return nil, fmt.Errorf("line %d: expected settings, found %s; write lines such as \"monitor: true\", with a space after the colon", node.Line, describe(node))
		default:
			root = node
		}
	}
}

// explainYAML adds the likely fix, which the parser's messages lack.
func explainYAML(err error, data []byte) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if many, ok := errors.AsType[*yaml.TypeError](err); ok {
		cause = many.Errors[0]
	}
	fix := "check the indentation, brackets and quotes there and on the lines before"
	switch {
	case strings.Contains(cause, "already defined"):
		fix = "join the two into one"
	case strings.Contains(cause, "UTF-"), strings.Contains(cause, "control characters"):
		fix = "save the file as UTF-8 text"
	case strings.Contains(cause, "escape"):
		fix = "put text that holds a backslash in 'single quotes'"
	case regexp.MustCompile(`(?m)^ *\t`).Match(data):
		fix = "indent with spaces, not tabs"
	case bytes.ContainsRune(data, '\u00a0'):
		fix = "the file holds no-break spaces, so type ordinary ones instead"
	case bytes.Contains(data, []byte("```")):
		fix = "remove the ``` lines"
	case strings.Contains(cause, "alphabetic or numeric"), strings.Contains(cause, "cannot start any token"):
		fix = "put a value that starts with *, &, @ or % in quotes"
	}
	return fmt.Errorf("%s; %s", cause, fix)
}

// merge sets what the file names and leaves the rest. The reader has already
// given each value its type, so viper's lax conversions are turned off.
func (c *Config) merge(settings map[string]any) error {
	v := viper.New()
	if err := v.MergeConfigMap(settings); err != nil {
		return err
	}
	// This also keeps a category with no keys, which viper would drop.
	for name := range v.GetStringMap("categories") {
		v.SetDefault("categories."+name+".enabled", true)
	}
	return v.UnmarshalExact(c, func(decoder *mapstructure.DecoderConfig) {
		decoder.WeaklyTypedInput = false
		decoder.DecodeHook = nil
		// Without this a rule would inherit from the default rule in its place.
		decoder.ZeroFields = true
	})
}

// resolve starts a relative path from the file's directory.
func (s source) resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(s.file), path)
}

func (c *Config) normalise() {
	c.StateDir, c.ModelsDir = c.source.resolve(c.StateDir), c.source.resolve(c.ModelsDir)
	c.Log.Format = strings.ToLower(c.Log.Format)
	c.Mail.Monitor = c.Mail.Monitor || c.Monitor
	c.Web.Monitor = c.Web.Monitor || c.Monitor
	c.Marking.FlagLevel = strings.ToLower(c.Marking.FlagLevel)
	// The names under categories are keys, and so are already in lower case.
	for _, rule := range c.rules() {
		rule.Category, rule.MinLevel = strings.ToLower(rule.Category), strings.ToLower(rule.MinLevel)
		for i, reason := range rule.Reasons {
			rule.Reasons[i] = strings.ToLower(reason)
		}
	}
}

// rules returns what the mail, web and upload rules have in common.
func (c *Config) rules() (rules []*policy.Rule) {
	for i := range c.Mail.Rules {
		rules = append(rules, &c.Mail.Rules[i].Rule)
	}
	for i := range c.Web.Rules {
		rules = append(rules, &c.Web.Rules[i].Rule)
	}
	for i := range c.Web.UploadRules {
		rules = append(rules, &c.Web.UploadRules[i].Rule)
	}
	return rules
}
