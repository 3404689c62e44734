package filterd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"filterd/engine"
	"filterd/engine/policy"
)

// buildEngine joins the models with the settings of each category.
func (s *Snapshot) buildEngine(builtIn map[string]*engine.Model) error {
	modelled := slices.AppendSeq(slices.Collect(maps.Keys(builtIn)), maps.Keys(s.models))
	for i, key := range modelled {
		modelled[i], _, _ = strings.Cut(key, ".")
	}
	names, err := s.config.Bind(modelled)
	faults := []error{err}

	for _, name := range names {
		if !s.config.Enabled(name) {
			s.disabled = append(s.disabled, name)
			continue
		}
		category, err := s.newCategory(name, builtIn)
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

func (s *Snapshot) newCategory(name string, builtIn map[string]*engine.Model) (engine.Category, error) {
	settings := s.config.Categories[name]
	category := engine.Category{Name: name, Phrases: settings.Phrases, Patterns: settings.Patterns}
	if name == policy.Marking {
		category.Marking = &s.config.Marking
	}
	for _, key := range []string{name, name + italianSuffix} {
		model := builtIn[key]
		if file, ok := s.models[key]; ok {
			model = file.model
		}
		if model == nil {
			continue
		}
		thresholds, err := s.config.Thresholds(name, model.Thresholds(), s.modelOrigin(key))
		switch _, own := s.models[key]; {
		case err != nil:
			return category, err
		case category.Model == nil:
			category.Model, category.Thresholds = model, thresholds
		case category.Model.Language() != model.Language():
			category.Variants = append(category.Variants, engine.Variant{Model: model, Thresholds: thresholds})
		case own:
			return category, fmt.Errorf("%s and %s are both Italian models for %s; remove one", s.modelOrigin(name), s.modelOrigin(key), name)
		}
	}
	return category, nil
}

// modelOrigin says where the model with this key comes from.
func (s *Snapshot) modelOrigin(key string) string {
	if file, ok := s.models[key]; ok {
		return file.path
	}
	if strings.HasSuffix(key, italianSuffix) {
		return "the built-in Italian model"
	}
	return "the built-in model"
}

func (s *Snapshot) describeCategory(category engine.Category) string {
	var parts []string
	describe := func(model *engine.Model, t engine.Thresholds) {
		key := category.Name
		if model.Language() == "it" && s.models[key].model != model {
			key += italianSuffix
		}
		parts = append(parts, fmt.Sprintf("%s (%s): escalate_at %.4g, certain_at %.4g, unsure_at %.4g, flag_at %.4g",
			s.modelOrigin(key), model.Version(), t.EscalateAt, t.CertainAt, t.UnsureAt, t.FlagAt))
	}
	if category.Model != nil {
		describe(category.Model, category.Thresholds)
	}
	for _, v := range category.Variants {
		describe(v.Model, v.Thresholds)
	}
	if m := category.Marking; m != nil {
		parts = append(parts, fmt.Sprintf("protective markings from %s up; labels: %d", m.FlagLevel, len(m.Labels)))
	}
	if n := len(category.Phrases); n > 0 {
		parts = append(parts, fmt.Sprintf("phrases: %d", n))
	}
	if n := len(category.Patterns); n > 0 {
		parts = append(parts, fmt.Sprintf("patterns: %d", n))
	}
	return strings.Join(parts, "; ")
}
