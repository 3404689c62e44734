// Package textfile opens the data files that people give to filterd.
package textfile

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open returns the text of a file, which is gzipped if its name ends in .gz. A
// byte order mark is obeyed and dropped.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var r io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if r, err = gzip.NewReader(file); err != nil {
			file.Close()
			return nil, fmt.Errorf("%s: %w; gzip the file, or take .gz off its name", path, err)
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(r, unicode.BOMOverride(transform.Nop)), file}, nil
}
