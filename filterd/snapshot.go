package filterd

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"filterd/engine"
	"filterd/engine/extract"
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
	modelled := slices.AppendSeq(slices.Collect(maps.Keys(builtIn)), maps.Keys(in.models))
	names, err := in.config.Bind(modelled)
	faults := []error{err}

	s := &Snapshot{inputs: *in}
	for _, name := range names {
		if !s.config.Enabled(name) {
			s.disabled = append(s.disabled, name)
			continue
		}
		category, err := s.newCategory(name, builtIn[name])
		s.categories, faults = append(s.categories, category), append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	if s.engine, err = engine.New(s.categories); err != nil {
		return nil, s.config.Locate(err)
	}
	s.warnings = slices.Concat(s.modelWarnings, s.config.Warnings(modelled))
	return s, nil
}

func (s *Snapshot) newCategory(name string, model *engine.Model) (category engine.Category, err error) {
	if file, ok := s.models[name]; ok {
		model = file.model
	}
	settings := s.config.Categories[name]
	category = engine.Category{Name: name, Model: model, Phrases: settings.Phrases, Patterns: settings.Patterns}
	if model != nil {
		category.Thresholds, err = s.config.Thresholds(name, model.Thresholds(), s.modelOrigin(name))
	}
	return category, err
}

func (s *Snapshot) origin() string {
	if s.file == "" {
		return "the built-in defaults"
	}
	return s.file
}

func (s *Snapshot) modelOrigin(name string) string {
	if file, ok := s.models[name]; ok {
		return file.path
	}
	return "the built-in model"
}

// madeFrom reports whether the inputs would give this snapshot again.
func (s *Snapshot) madeFrom(in *inputs) bool {
	return s.file == in.file && bytes.Equal(s.text, in.text) && slices.Equal(s.modelWarnings, in.modelWarnings) &&
		maps.EqualFunc(s.models, in.models, func(a, b modelFile) bool { return a.path == b.path && a.sum == b.sum })
}

// lostModels lists the categories whose model file is not among the inputs.
func (s *Snapshot) lostModels(in *inputs) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.models)), func(name string) bool {
		_, kept := in.models[name]
		return kept
	})
}
