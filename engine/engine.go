// Package engine judges text: documents go in, and verdicts and marked passages
// come out. It knows nothing of mail, HTTP or configuration files.
package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"filterd/engine/internal/language"
	"filterd/engine/internal/lexicon"
	"filterd/engine/internal/salience"
	"filterd/engine/internal/tagger"
	"filterd/engine/internal/token"
)

// Category is a name and what detects it: models, phrases, patterns, the
// marking parser, or any mix of them.
type Category struct {
	Name  string
	Model *Model
	// Thresholds apply to Model. The zero value flags everything, so start from
	// the model's own.
	Thresholds Thresholds
	// Variants take the text that is in their language. Model takes the rest.
	Variants []Variant
	// Marking, if set, flags a document that bears a protective marking.
	Marking *MarkingParser
	// Phrases flag a document that holds their words in order, whatever the
	// case, accents, spacing or punctuation.
	Phrases []string
	// Patterns flag a document that matches them. They use RE2 syntax.
	Patterns []string
}

// Engine scores documents for a fixed set of categories. It is safe for
// concurrent use.
type Engine struct {
	detectors []detector
	// lexicon holds the markers and phrases of every category, so that one pass
	// over the text serves them all.
	lexicon *lexicon.Lexicon
	scans   sync.Pool
}

// detector is a category made ready for scanning.
type detector struct {
	Category
	patterns []*regexp.Regexp
	marker   *marker
	version  string
	// tagger serves Model, and italian is the detector of the Italian variant.
	tagger  *tagger.Tagger
	italian *detector
}

// These groups of terms in the lexicon serve every detector.
const (
	triggerGroup = iota
	italianSignsGroup
	sharedGroups
)

// Each detector has three more.
func markerGroup(detector int) int32  { return int32(sharedGroups + 3*detector) }
func italianGroup(detector int) int32 { return markerGroup(detector) + 1 }
func phraseGroup(detector int) int32  { return markerGroup(detector) + 2 }

// New returns an engine for the categories. An error names the faulty one.
func New(categories []Category) (*Engine, error) {
	e := &Engine{}
	var terms []lexicon.Term
	for i, category := range categories {
		if slices.ContainsFunc(categories[:i], func(c Category) bool { return c.Name == category.Name }) {
			return nil, fmt.Errorf("categories.%s: defined twice; rename one", category.Name)
		}
		d, err := newDetector(category)
		if err != nil {
			return nil, fmt.Errorf("categories.%s.%w", category.Name, err)
		}
		e.detectors = append(e.detectors, d)
		terms = d.appendTerms(terms, i)
	}
	if slices.ContainsFunc(e.detectors, func(d detector) bool { return d.marker != nil }) {
		terms = appendTriggers(terms)
	}
	if slices.ContainsFunc(e.detectors, func(d detector) bool { return d.italian != nil }) {
		terms = language.AppendTerms(terms, italianSignsGroup)
	}
	e.lexicon = lexicon.New(terms)
	return e, nil
}

// Categories returns the categories that the engine was made with.
func (e *Engine) Categories() []Category {
	categories := make([]Category, len(e.detectors))
	for i, d := range e.detectors {
		categories[i] = d.Category
	}
	return categories
}

func newDetector(category Category) (detector, error) {
	d := detector{Category: category}
	for i, phrase := range d.Phrases {
		switch words := len(token.Words(phrase)); {
		case words == 0:
			return d, fmt.Errorf("phrases[%d]: %q has no letters or digits; use patterns to find punctuation", i, phrase)
		case words > salience.Window:
			return d, fmt.Errorf("phrases[%d]: has %d words; cut it to %d or fewer", i, words, salience.Window)
		}
	}
	for i, pattern := range d.Patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return d, fmt.Errorf("patterns[%d]: %w; write it in RE2 syntax", i, err)
		}
		// A pattern such as \b\d*\b finds nothing in empty text, but an empty match in any other.
		if compiled.MatchString("") || slices.Contains(compiled.FindAllString("a 1 B.", -1), "") {
			return d, fmt.Errorf("patterns[%d]: %q matches empty text, and so everything; make it require a character, as + does and * does not", i, pattern)
		}
		d.patterns = append(d.patterns, compiled)
	}

	if err := cmp.Or(d.loadTagger(), d.addVariants()); err != nil {
		return d, err
	}

	var versions []string
	if d.Model != nil {
		versions = append(versions, d.Model.version)
	}
	for _, v := range d.Variants {
		versions = append(versions, v.Model.Language()+"-"+v.Model.version)
	}
	if d.Marking != nil {
		var err error
		if d.marker, err = newMarker(*d.Marking); err != nil {
			return d, err
		}
		versions = append(versions, d.marker.version)
	}
	if len(d.Phrases)+len(d.Patterns) > 0 {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", d.Phrases, d.Patterns))
		versions = append(versions, "list-"+hex.EncodeToString(sum[:4]))
	}
	d.version = strings.Join(versions, "+")
	return d, nil
}

func (d *detector) appendTerms(terms []lexicon.Term, index int) []lexicon.Term {
	for id, phrase := range d.Phrases {
		terms = append(terms, lexicon.Term{Words: token.Words(phrase), Group: phraseGroup(index), ID: int32(id)})
	}
	if d.Model != nil {
		terms = d.Model.file.AppendTerms(terms, markerGroup(index))
	}
	if d.italian != nil {
		terms = d.italian.Model.file.AppendTerms(terms, italianGroup(index))
	}
	return terms
}
