// Package train makes a model file from labelled text.
package train

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"filterd/engine/corpus"
	"filterd/engine/internal/model"
)

// Options say what to learn, and from what. Files are corpora unless noted.
type Options struct {
	Category string
	// Language is "en", which "" also means, or "it".
	Language string
	// Corpora hold the examples, for and against.
	Corpora []string
	// Benign is ordinary text that must pass. It is learned from, and sets the
	// false-alarm rate.
	Benign []string
	// Calibrate is ordinary text that sets the rate, but is not learned from.
	Calibrate []string
	// Hints is an optional YAML file of cues and neutral words.
	Hints string
	// Vectors is an optional file of word vectors in GloVe's text format.
	Vectors string

	// MinDocuments is how many positive documents must hold a marker.
	MinDocuments int
	// FalseAlarms is the greatest share of any file of ordinary text that may
	// be flagged.
	FalseAlarms float64

	// Without names parts to leave out, so that what they add can be measured:
	// cassandra, ngrams, clusters or crf.
	Without []string

	// Keep, if set, chooses the records to use. Cross-validation leaves a fold
	// out with it.
	Keep func(corpus.Record) bool
	// Progress, if set, is told of each step done. Calls never overlap.
	Progress func(done, total int)
}

// DefaultOptions returns the options that suit a few hundred examples.
func DefaultOptions() Options {
	return Options{MinDocuments: 3, FalseAlarms: 0.002}
}

// Result is a trained model.
type Result struct {
	// File is the model file. The same inputs always give the same bytes.
	File []byte
	// Summary tells a person what was learned, and how it fared on the inputs.
	Summary string
}

// folds is the number of parts into which the documents are split, so that the
// stages are joined and calibrated on text that they have not seen.
const folds = 4

// trainer holds what every fold shares. None of it depends on the labels of
// the documents, but for the documents themselves.
type trainer struct {
	Options
	// paths has an entry for each source.
	paths      []string
	sources    []model.Source
	documents  []*document
	dictionary *dictionary
	vocabulary model.Vocabulary
	// vectors has an entry for each lemma, nil where there is none.
	vectors    [][]float64
	dimensions int
	step       func()
}

// Run trains a model.
func Run(ctx context.Context, options Options) (Result, error) {
	if err := options.check(); err != nil {
		return Result{}, err
	}
	t := &trainer{Options: options, step: options.stepper()}
	if err := t.load(ctx); err != nil {
		return Result{}, err
	}

	// The last model learns from every fold, and is the one that is kept.
	models := make([]*model.Model, folds+1)
	trials := make([][]trial, folds+1)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for fold := range models {
		group.Go(func() (err error) {
			if models[fold], err = t.fit(groupCtx, fold); err != nil {
				return err
			}
			trials[fold], err = t.try(groupCtx, models[fold], fold)
			t.step()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}

	m, tried := models[folds], slices.Concat(trials...)
	m.Category, m.Data = t.Category, t.sources
	m.Options = model.Options{MinDocuments: t.MinDocuments, FalseAlarms: t.FalseAlarms}
	if err := t.calibrate(ctx, m, tried); err != nil {
		return Result{}, err
	}
	file, err := model.Encode(m)
	t.step()
	return Result{File: file, Summary: t.summarise(m, tried)}, err
}

// fit learns every stage from the documents outside one fold.
func (t *trainer) fit(ctx context.Context, heldOut int) (*model.Model, error) {
	var documents []*document
	for _, d := range t.documents {
		if d.fold != heldOut && d.role != calibrateRole {
			documents = append(documents, d)
		}
	}
	m := &model.Model{Vocabulary: t.vocabulary}
	examples := newExamples(&m.Vocabulary, documents)
	t.step()
	if err := t.fitMarkers(ctx, m, examples); err != nil {
		return nil, err
	}
	t.step()
	ordinary, err := t.fitPassage(ctx, m, examples)
	if err != nil {
		return nil, err
	}
	t.step()
	if err := fitChain(ctx, m, documents, ordinary); err != nil {
		return nil, err
	}
	t.step()
	prune(m)
	return m, nil
}

func (o Options) stepper() func() {
	// Two steps to load, five for each model, and one to calibrate.
	const total = 2 + 5*(folds+1) + 1
	var (
		mu   sync.Mutex
		done int
	)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; o.Progress != nil {
			o.Progress(done, total)
		}
	}
}

func (o Options) check() error {
	switch {
	case o.Category == "":
		return errors.New("no category given; name the label to learn")
	case len(o.Corpora) == 0:
		return errors.New("no corpus given; name at least one")
	case o.MinDocuments < 1:
		return fmt.Errorf("the least number of documents for a marker is %d; make it 1 or more", o.MinDocuments)
	case !(o.FalseAlarms >= 0 && o.FalseAlarms < 1):
		return fmt.Errorf("the false-alarm rate is %v; give a share below 1, such as 0.005 for 0.5%%", o.FalseAlarms)
	}
	return nil
}
