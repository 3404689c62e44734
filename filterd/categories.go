package filterd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"filterd/engine"
)

// buildEngine joins the models with the settings of each category.
func (s *Snapshot) buildEngine(builtIn map[string]*engine.Model) error {
	modelled := slices.AppendSeq(slices.Collect(maps.Keys(builtIn)), maps.Keys(s.models))
	names, err := s.config.Bind(modelled)
	faults := []error{err}

	for _, name := range names {
		if !s.config.Enabled(name) {
			s.disabled = append(s.disabled, name)
			continue
		}
		category, err := s.newCategory(name, builtIn[name])
		s.categories, faults = append(s.categories, category), append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	if s.engine, err = engine.New(s.categories); err != nil {
		return s.config.Locate(err)
	}
	s.warnings = slices.Concat(s.modelWarnings, s.config.Warnings(modelled))
	return nil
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

func (s *Snapshot) modelOrigin(name string) string {
	if file, ok := s.models[name]; ok {
		return file.path
	}
	return "the built-in model"
}

func (s *Snapshot) describeCategory(category engine.Category) string {
	var parts []string
	if t := category.Thresholds; category.Model != nil {
		parts = append(parts, fmt.Sprintf("%s (%s): escalate_at %.4g, certain_at %.4g, unsure_at %.4g, flag_at %.4g",
			s.modelOrigin(category.Name), category.Model.Version(), t.EscalateAt, t.CertainAt, t.UnsureAt, t.FlagAt))
	}
	if n := len(category.Phrases); n > 0 {
		parts = append(parts, fmt.Sprintf("phrases: %d", n))
	}
	if n := len(category.Patterns); n > 0 {
		parts = append(parts, fmt.Sprintf("patterns: %d", n))
	}
	return strings.Join(parts, "; ")
}
