package train

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"filterd/engine/corpus"
	"filterd/engine/internal/heavy"
	"filterd/engine/internal/model"
	"filterd/engine/internal/tagger"
	"filterd/engine/internal/token"
)

// The roles of an input, as the model file records them.
const (
	corpusRole    = "corpus"
	benignRole    = "benign"
	calibrateRole = "calibrate"
	hintsRole     = "hints"
	vectorsRole   = "vectors"
)

// minExamples on each side leaves every fold a few to learn from and to try.
const minExamples = 3 * folds

type document struct {
	text     heavy.Text
	sum      [sha256.Size]byte
	source   int
	role     string
	positive bool
	// spans is empty in a positive document if the whole of it is the example.
	spans []corpus.Span
	fold  int
}

// inside reports whether the byte range overlaps the category's text.
func (d *document) inside(start, end int) bool {
	return d.positive && len(d.spans) == 0 ||
		slices.ContainsFunc(d.spans, func(s corpus.Span) bool { return s.Start < end && start < s.End })
}

func (t *trainer) load() error {
	labels := make(map[string]bool)
	for _, input := range []struct {
		role  string
		paths []string
	}{{corpusRole, t.Corpora}, {benignRole, t.Benign}, {calibrateRole, t.Calibrate}} {
		for _, path := range input.paths {
			if err := t.loadCorpus(path, input.role, labels); err != nil {
				return err
			}
		}
	}
	if err := t.split(slices.Sorted(maps.Keys(labels))); err != nil {
		return err
	}
	if err := t.tag(); err != nil {
		return err
	}
	t.step()
	defer t.step()
	return t.makeVocabulary()
}

// record notes a file among the model's data. It keeps only the file's name
// and folder, so that the model is the same wherever the data lies.
func (t *trainer) record(path, role string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	name := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
	t.sources = append(t.sources, model.Source{Name: name, Role: role, SHA256: hex.EncodeToString(sum.Sum(nil))})
	return nil
}

func (t *trainer) loadCorpus(path, role string, labels map[string]bool) error {
	if err := t.record(path, role); err != nil {
		return err
	}
	index := len(t.sources) - 1
	source := &t.sources[index]
	for record, err := range corpus.Read(path) {
		if err != nil {
			return err
		}
		spans, err := record.SpansOf(t.Category)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, label := range record.Labels {
			labels[label] = true
		}
		positive := len(spans) > 0 || slices.Contains(record.Labels, t.Category)
		judged := positive || record.Judged == nil || slices.Contains(record.Judged, t.Category)
		// Ordinary text is benign on the operator's word, unless labelled otherwise.
		if role == corpusRole && !judged || role != corpusRole && positive || len(record.Text) == 0 {
			continue
		}
		d := &document{sum: sha256.Sum256([]byte(record.Text)), source: index, role: role, positive: positive, spans: spans}
		d.text.Source = record.Text
		t.documents = append(t.documents, d)
		source.Documents++
		if positive {
			source.Positives++
		}
	}
	if source.Documents == 0 {
		return fmt.Errorf("%s: no usable document for %q; check the category's spelling against the labels and judged keys", path, t.Category)
	}
	return nil
}

// split orders the documents by their checksums, which shuffles them the same
// way every time, and deals each kind evenly among the folds. Copies are
// dropped, or one would be tried on a model that had learned from the other.
func (t *trainer) split(labels []string) error {
	slices.SortStableFunc(t.documents, func(a, b *document) int { return bytes.Compare(a.sum[:], b.sum[:]) })
	t.documents = slices.CompactFunc(t.documents, func(a, b *document) bool { return a.sum == b.sum })
	var positives, negatives, others int
	for _, d := range t.documents {
		count := &negatives
		if d.positive {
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
	}
	return nil
}

func (t *trainer) tag() error {
	english, err := tagger.English()
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(t.documents, 64) {
		group.Go(func() error {
			for _, d := range batch {
				d.text.Reset(english, d.text.Source, slices.Clone(token.All(d.text.Source)))
				d.text.TagAll()
			}
			return nil
		})
	}
	return group.Wait()
}
