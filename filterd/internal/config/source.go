package config

import (
	"fmt"
	"strings"
)

// source remembers where each setting was written, for messages.
type source struct {
	file string
	// lines is indexed by keys such as "mail.rules[0].action".
	lines map[string]int
}

// IsSet reports whether the file names the key.
func (c *Config) IsSet(key string) bool {
	return c.source.lines[key] > 0
}

func (s source) errorf(key, format string, args ...any) error {
	return fmt.Errorf("%s: %s: %s", s.place(key), key, fmt.Sprintf(format, args...))
}

// Locate adds the file and line to an error that starts with a key.
func (c *Config) Locate(err error) error {
	if err == nil {
		return nil
	}
	key, _, _ := strings.Cut(err.Error(), ": ")
	return fmt.Errorf("%s: %w", c.source.place(key), err)
}

// place gives the line of the key or, if the key is missing, of its parent.
func (s source) place(key string) string {
	for key != "" {
		if line := s.lines[key]; line > 0 {
			return fmt.Sprintf("%s:%d", s.file, line)
		}
		key = key[:max(0, strings.LastIndexAny(key, ".["))]
	}
	return s.file
}
