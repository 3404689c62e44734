package scan

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
		// MultiReader remembers the end. A terminal reports it only once, and
		// would wait for another Ctrl-D after each look ahead.
		return j.readStream(path, io.MultiReader(j.Stdin), 0, yield)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return yield(failure(path, err))
	case info.IsDir():
		return j.readFolder(path, yield)
	case filepath.Ext(plainName(path)) == ".jsonl":
		return readCorpus(path, yield)
	}
	file, err := os.Open(path)
	if err != nil {
		return yield(failure(path, err))
	}
	defer file.Close()
	return j.readStream(path, file, info.Size(), yield)
}

// plainName is the name that tells a file's format.
func plainName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
}

// failure names the path once, and leaves out the system call.
func failure(path string, err error) input {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return input{err: fmt.Errorf("%s: %w", path, err)}
}

func (j Job) readFolder(folder string, yield func(input) bool) bool {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return yield(failure(folder, err))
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

// readStream takes the size if it is known, to spare copying a large file.
func (j Job) readStream(path string, r io.Reader, size int64, yield func(input) bool) bool {
	const bufferSize = 64 << 10
	buffered := bufio.NewReaderSize(r, bufferSize)
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return yield(failure(path, err))
		}
		buffered = bufio.NewReaderSize(unzipped, bufferSize)
	}
	name := plainName(path)
	// A single saved message often keeps its mbox separator.
	if filepath.Ext(name) != ".eml" && enterMbox(buffered) {
		return j.readMbox(path, buffered, yield)
	}
	// One byte past the limit is enough for extraction to refuse the file.
	data := bytes.NewBuffer(make([]byte, 0, min(size, j.Limits.MessageSize+1)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(buffered, j.Limits.MessageSize+1)); err != nil {
		return yield(failure(path, err))
	}
	return yield(input{id: path, extract: func(ctx context.Context) engine.Document {
		return j.extractFile(ctx, name, data.Bytes())
	}})
}

func (j Job) extractFile(ctx context.Context, name string, data []byte) engine.Document {
	if int64(len(data)) <= j.Limits.MessageSize {
		if header, body, ok := cutResponse(data); ok {
			return extract.Page(ctx, header, body, j.Limits)
		}
		// With no name to go by, extraction would read JSON as plain text too, and
		// report a passage twice.
		if name == "-" && isJSON(data) {
			name = "-.json"
		}
	}
	return extract.File(ctx, name, data, j.Limits)
}

// isJSON accepts one value, or one on each line.
func isJSON(data []byte) bool {
	for line := range bytes.Lines(bytes.TrimSpace(data)) {
		if !json.Valid(line) {
			return json.Valid(data)
		}
	}
	return true
}
