package scan

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"filterd/engine"
	"filterd/engine/corpus"
	"filterd/engine/extract"
)

// input is one document, with its extraction put off so that it can run in
// parallel; or else an error.
type input struct {
	id      string
	extract func(context.Context) engine.Document
	err     error
}

// read passes each input to yield. Like the methods below, it gives up once
// yield returns false.
func (j Job) read(paths []string, yield func(input) bool) {
	for _, path := range paths {
		if !j.readPath(path, yield) {
			return
		}
	}
}

func (j Job) readPath(path string, yield func(input) bool) bool {
	if path == "-" {
		return j.readStream(path, j.Stdin, yield)
	}
	info, err := os.Stat(path)
	if err != nil {
		return yield(input{err: err})
	}
	name, zipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	switch {
	case info.IsDir():
		return j.readFolder(path, yield)
	case strings.HasSuffix(name, ".jsonl"):
		return readCorpus(path, yield)
	}
	file, err := os.Open(path)
	if err != nil {
		return yield(input{err: err})
	}
	defer file.Close()
	if !zipped {
		return j.readStream(path, file, yield)
	}
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return yield(input{err: fmt.Errorf("%s: %w; gzip the file, or take .gz off its name", path, err)})
	}
	return j.readStream(path, unzipped, yield)
}

func (j Job) readFolder(folder string, yield func(input) bool) bool {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return yield(input{err: err})
	}
	for _, entry := range entries {
		// The prefix keeps a file named - from meaning standard input.
		path := strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator) + entry.Name()
		// A link to a folder may be a loop, and a pipe may never end.
		if info, err := os.Stat(path); err == nil && !entry.IsDir() && !info.Mode().IsRegular() {
			if !yield(input{err: fmt.Errorf("%s: not a plain file or folder; name it by itself to scan it", path)}) {
				return false
			}
		} else if !j.readPath(path, yield) {
			return false
		}
	}
	return true
}

func readCorpus(path string, yield func(input) bool) bool {
	for record, err := range corpus.Read(path) {
		doc := engine.Document{Parts: []engine.Part{{Name: "text", Text: record.Text}}}
		if !yield(input{record.ID, func(context.Context) engine.Document { return doc }, err}) {
			return false
		}
	}
	return true
}

func (j Job) readStream(path string, r io.Reader, yield func(input) bool) bool {
	buffered := bufio.NewReaderSize(r, 64<<10)
	if isMbox(buffered) {
		return j.readMbox(path, buffered, yield)
	}
	// One byte past the limit is enough for extraction to refuse the file.
	data, err := io.ReadAll(io.LimitReader(buffered, j.Limits.MessageSize+1))
	if err != nil {
		return yield(input{err: fmt.Errorf("%s: %w", path, err)})
	}
	name := strings.TrimSuffix(filepath.Base(path), ".gz")
	return yield(input{id: path, extract: func(ctx context.Context) engine.Document {
		return extract.File(ctx, name, data, j.Limits)
	}})
}
