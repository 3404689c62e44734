package filterd

import (
	"bytes"
	"maps"
	"slices"

	"filterd/engine"
	"filterd/engine/extract"
	"filterd/proxy"
)

// Snapshot is a configuration and its models, checked and ready for use. It
// never changes: a reload makes a new one.
type Snapshot struct {
	inputs
	engine *engine.Engine
	// categories holds the enabled ones, in order of name.
	categories []engine.Category
	disabled   []string
	warnings   []string
	// webSettings lacks only what the running daemon knows.
	webSettings proxy.Settings
}

// Engine returns the engine for the enabled categories.
func (s *Snapshot) Engine() *engine.Engine {
	return s.engine
}

// Limits returns the configured limits.
func (s *Snapshot) Limits() extract.Limits {
	return extract.Limits(s.config.Limits)
}

func newSnapshot(in *inputs, builtIn map[string]*engine.Model) (*Snapshot, error) {
	s := &Snapshot{inputs: *in}
	if err := s.buildEngine(builtIn); err != nil {
		return nil, err
	}
	if err := s.buildWeb(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) origin() string {
	if s.file == "" {
		return "the built-in defaults"
	}
	return s.file
}

// madeFrom reports whether the inputs would give this snapshot again.
func (s *Snapshot) madeFrom(in *inputs) bool {
	return s.file == in.file && bytes.Equal(s.text, in.text) && slices.Equal(s.modelWarnings, in.modelWarnings) &&
		maps.Equal(s.web, in.web) &&
		maps.EqualFunc(s.models, in.models, func(a, b modelFile) bool { return a.path == b.path && a.sum == b.sum })
}

// lostModels lists the categories whose model file is not among the inputs.
func (s *Snapshot) lostModels(in *inputs) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.models)), func(name string) bool {
		_, kept := in.models[name]
		return kept
	})
}
