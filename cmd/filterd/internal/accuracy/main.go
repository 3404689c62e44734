// Command accuracy writes docs/accuracy.md. Run it from the top of the repository:
//
//	go run ./cmd/filterd/internal/accuracy CORPORA [SECTION...]
//
// With sections named, it measures those and keeps the rest of the page.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintf(os.Stderr, "usage: go run ./cmd/filterd/internal/accuracy CORPORA [SECTION...]\nsections: %s\n", strings.Join(names(), " "))
		os.Exit(2)
	}
	in := inputs{corpora: os.Args[1], models: "engine/models"}
	if err := in.write(context.Background(), "docs/accuracy.md", os.Args[2:], os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

type section struct {
	name, title string
	measure     func(*study)
}

func sections() []section {
	return []section{
		{"in-confidence", "`in-confidence`", (*study).inConfidence},
		{"adult", "`adult`", (*study).adult},
		{"abuse", "`abuse`", (*study).abuse},
		{"deliberative", "`deliberative`", (*study).deliberative},
		{"italian", "Italian `adult`", (*study).italian},
		{"stages", "The light stage as a gate", (*study).stages},
		{"parts", "What each part adds", (*study).parts},
		{"filters", "The light and heavy filters as published", (*study).filters},
		{"markers", "Whether a marker list is informative", (*study).markers},
		{"ngrams", "Part-of-speech n-grams and the CRF as published", (*study).ngrams},
		{"crf", "A check of the CRF", (*study).checkCRF},
		{"shuffled", "Shuffled labels", (*study).shuffled},
	}
}

func names() (all []string) {
	for _, s := range sections() {
		all = append(all, s.name)
	}
	return all
}

const preface = `# Accuracy

This page is generated, so do not edit it. From the top of the repository, with a folder of [the corpora](models.md):

    go run ./cmd/filterd/internal/accuracy CORPORA [SECTION...]

The sections are, in order: %s.

Every figure is from text that the model or method did not learn from. The built-in categories are measured as whole cascades at their shipped thresholds, unless a row says otherwise, and an unsure document counts as not flagged. In brackets are 95%% intervals. [Measuring and tuning](evaluation.md) defines the measures and the methods.
`

// write saves the page after each section, so that a failure loses only one.
func (in inputs) write(ctx context.Context, path string, chosen []string, log io.Writer) error {
	for _, name := range chosen {
		if !slices.Contains(names(), name) {
			return fmt.Errorf("there is no section %q; choose from %s", name, strings.Join(names(), ", "))
		}
	}
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	bodies := make(map[string]string)
	for _, part := range strings.Split(string(old), "\n## ")[1:] {
		title, body, _ := strings.Cut(part, "\n")
		bodies[title] = body
	}
	for _, s := range sections() {
		if len(chosen) > 0 && !slices.Contains(chosen, s.name) {
			continue
		}
		began, study := time.Now(), &study{inputs: in, ctx: ctx}
		if s.measure(study); study.err != nil {
			return fmt.Errorf("%s: %w", s.name, study.err)
		}
		bodies[s.title] = study.text.String()
		page := fmt.Sprintf(preface, "`"+strings.Join(names(), "`, `")+"`")
		for _, s := range sections() {
			if body, measured := bodies[s.title]; measured {
				page += "\n## " + s.title + "\n" + body
			}
		}
		if err := renameio.WriteFile(path, []byte(page), 0o644); err != nil {
			return err
		}
		fmt.Fprintf(log, "%s: %s\n", s.name, time.Since(began).Round(time.Second))
	}
	return nil
}
