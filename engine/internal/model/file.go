package model

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A file is a header, then the model as gzipped JSON.
type header struct {
	Magic  [8]byte
	Format uint32
	// Length and Checksum are those of the rest of the file.
	Length   uint32
	Checksum [sha256.Size]byte
}

const (
	magic  = "filterd\x00"
	format = 1
	// maxJSON is a hundred times the size of a usual model.
	maxJSON = 256 << 20
)

// Encode returns the file for m. The same model always gives the same bytes.
func Encode(m *Model) ([]byte, error) {
	if err := m.check(); err != nil {
		return nil, fmt.Errorf("model is unusable: %w", err)
	}
	var body bytes.Buffer
	zipped := gzip.NewWriter(&body)
	if err := errors.Join(json.NewEncoder(zipped).Encode(m), zipped.Close()); err != nil {
		return nil, err
	}
	h := header{[8]byte([]byte(magic)), format, uint32(body.Len()), sha256.Sum256(body.Bytes())}
	file, err := binary.Append(nil, binary.BigEndian, h)
	return append(file, body.Bytes()...), err
}

// Decode reads a model file. The version is the start of its checksum.
func Decode(file []byte) (m *Model, version string, err error) {
	if !bytes.HasPrefix(file, []byte(magic[:min(len(file), len(magic))])) {
		return nil, "", errors.New("not a model file; make one with filterd train")
	}
	var h header
	size, err := binary.Decode(file, binary.BigEndian, &h)
	body := file[size:]
	switch {
	case err == nil && h.Format != format:
		return nil, "", fmt.Errorf("model file has format %d, and this filterd reads format %d; upgrade filterd or train the model again", h.Format, format)
	case err != nil || len(body) < int(h.Length):
		return nil, "", fmt.Errorf("model file is cut short at %d bytes; let the copy finish, or copy it again", len(file))
	case len(body) != int(h.Length) || sha256.Sum256(body) != h.Checksum:
		return nil, "", errors.New("model file is damaged: its checksum does not match; copy it again")
	}
	if m, err = decodeBody(body); err != nil {
		return nil, "", fmt.Errorf("model file is unusable: %w; train it again", err)
	}
	return m, hex.EncodeToString(h.Checksum[:6]), nil
}

func decodeBody(body []byte) (*Model, error) {
	zipped, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	var m Model
	if err := json.NewDecoder(io.LimitReader(zipped, maxJSON)).Decode(&m); err != nil {
		return nil, err
	}
	return &m, m.check()
}
