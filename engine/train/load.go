package train

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sync/errgroup"

	"filterd/engine/corpus"
	"filterd/engine/internal/dictionary"
	"filterd/engine/internal/heavy"
	"filterd/engine/internal/language"
	"filterd/engine/internal/tagger"
	"filterd/engine/internal/token"
)

// minExamples on each side leaves every fold a few to learn from and to try.
const minExamples = 3 * folds

type document struct {
	text heavy.Text
	// origin names the file and record, for errors.
	origin string
	sum    [sha256.Size]byte
	source int
	role   string
	corpus.Label
	fold int
}

func (t *trainer) load(ctx context.Context) (err error) {
	if t.dictionary, err = dictionary.New(t.Language); err != nil {
		return err
	}
	labels, seen := make(map[string]bool), make(map[[sha256.Size]byte]*document)
	for _, input := range []struct {
		role  string
		paths []string
	}{{corpusRole, t.Corpora}, {benignRole, t.Benign}, {calibrateRole, t.Calibrate}} {
		for _, path := range input.paths {
			if err := t.loadCorpus(ctx, path, input.role, labels, seen); err != nil {
				return err
			}
		}
	}
	if err := t.split(slices.Sorted(maps.Keys(labels))); err != nil {
		return err
	}
	if err := t.tag(ctx); err != nil {
		return err
	}
	t.step()
	defer t.step()
	return t.makeVocabulary()
}

// record notes a file among the model's data.
func (t *trainer) record(path, role string) error {
	source, err := newSource(path, role)
	t.paths, t.sources = append(t.paths, path), append(t.sources, source)
	return err
}

// loadCorpus adds a file's documents. Copies are dropped, or one would be tried
// on a model that had learned from the other.
func (t *trainer) loadCorpus(ctx context.Context, path, role string, labels map[string]bool, seen map[[sha256.Size]byte]*document) error {
	if err := t.record(path, role); err != nil {
		return err
	}
	index, copies, foreign := len(t.sources)-1, 0, 0
	source := &t.sources[index]
	for record, err := range corpus.Read(path) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if t.Keep != nil && !t.Keep(record) {
			continue
		} else if t.isForeign(record) {
			foreign++
			continue
		}
		for _, label := range record.Labels {
			labels[label] = true
		}
		d, err := newDocument(record, t.Category, role)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		} else if d == nil {
			continue
		}
		d.source, d.origin = index, fmt.Sprintf("record %s of %s", record.ID, path)
		if first := seen[d.sum]; first != nil && first.Positive != d.Positive {
			return fmt.Errorf("%s and %s have the same text, but only one is labelled %q; correct or remove one", first.origin, d.origin, t.Category)
		} else if first != nil {
			copies++
			continue
		}
		seen[d.sum], t.documents = d, append(t.documents, d)
		source.Documents++
		if d.Positive {
			source.Positives++
		}
	}
	switch {
	case source.Documents > 0:
		return nil
	case copies > 0:
		return fmt.Errorf("%s: holds only copies of documents in the files before it; give other text, or leave it out", path)
	case foreign > 0:
		return fmt.Errorf("%s: no usable document, as %d have a lang other than %q; correct --lang, or leave the file out", path, foreign, t.Language)
	}
	return fmt.Errorf("%s: no usable document for %q; check the category's spelling against the labels and judged keys", path, t.Category)
}

// isForeign reports whether an Italian model would never be given the record.
// An English one takes whatever is not Italian.
func (t *trainer) isForeign(record corpus.Record) bool {
	return t.Language == language.Italian && !mayBeIn(language.Italian, record)
}

// mayBeIn reports whether a record names this language, or none.
func mayBeIn(code string, record corpus.Record) bool {
	return record.Lang == "" || strings.HasPrefix(strings.ToLower(record.Lang), code)
}

// newDocument returns nil for a record that says nothing of the category.
func newDocument(record corpus.Record, category, role string) (*document, error) {
	label, err := record.Label(category)
	// Ordinary text is benign on the operator's word, unless labelled otherwise.
	if err != nil || role == corpusRole && !label.Judged || role != corpusRole && label.Positive || len(record.Text) == 0 {
		return nil, err
	}
	d := &document{sum: sha256.Sum256([]byte(record.Text)), role: role, Label: label}
	d.text.Source = record.Text
	return d, nil
}

// split orders the documents by their checksums, which shuffles them the same
// way every time, and deals each kind evenly among the folds.
func (t *trainer) split(labels []string) error {
	slices.SortFunc(t.documents, func(a, b *document) int { return bytes.Compare(a.sum[:], b.sum[:]) })
	var positives, negatives, others int
	for _, d := range t.documents {
		count := &negatives
		if d.Positive {
			count = &positives
		} else if d.role == calibrateRole {
			count = &others
		}
		d.fold = *count % folds
		*count++
	}
	switch {
	case positives == 0 && len(labels) > 0:
		return fmt.Errorf("no document is labelled %q; the labels found are %s", t.Category, strings.Join(labels, ", "))
	case positives < minExamples:
		return fmt.Errorf("only %d different documents are labelled %q; give at least %d, and hundreds for a good model", positives, t.Category, minExamples)
	case negatives < minExamples:
		return fmt.Errorf("only %d different documents are not %q; give at least %d benign ones, and hundreds for a good model", negatives, t.Category, minExamples)
	case t.countWorded(true) < minExamples:
		return fmt.Errorf("only %d of the documents labelled %q hold any word; give at least %d that do", t.countWorded(true), t.Category, minExamples)
	case t.countWorded(false) < minExamples:
		return fmt.Errorf("only %d of the documents that are not %q hold any word; give at least %d that do", t.countWorded(false), t.Category, minExamples)
	}
	return nil
}

// countWorded counts the documents of one side that there is anything to learn from.
func (t *trainer) countWorded(positive bool) (count int) {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for _, d := range t.documents {
		if d.Positive == positive && d.role != calibrateRole && strings.ContainsFunc(d.text.Source, inWord) {
			count++
		}
	}
	return count
}

func (t *trainer) tag(ctx context.Context) error {
	load := tagger.English
	if t.Language == language.Italian {
		load = tagger.Italian
	}
	tags, err := load()
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(t.documents, 64) {
		group.Go(func() error {
			for _, d := range batch {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				d.text.Reset(tags, d.text.Source, slices.Clone(token.All(d.text.Source)))
				d.text.TagAll()
			}
			return nil
		})
	}
	return group.Wait()
}
