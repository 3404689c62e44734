package sink

import (
	"bytes"
	"encoding/binary"

	"filterd/engine/extract/internal/charset"
)

// Cursor reads little-endian records. Past the end it gives zeros and sets Short,
// so that a parser needs one check for many reads.
type Cursor struct {
	Data  []byte
	Short bool
}

// At returns a cursor at an offset into data.
func At(data []byte, offset int) *Cursor {
	c := &Cursor{Data: data}
	c.Take(offset)
	return c
}

// Take returns the next n bytes, or as many as there are.
func (c *Cursor) Take(n int) []byte {
	if n < 0 || n > len(c.Data) {
		n, c.Short = len(c.Data), true
	}
	taken := c.Data[:n:n]
	c.Data = c.Data[n:]
	return taken
}

func (c *Cursor) number(size int) int {
	var b [4]byte
	if copy(b[:], c.Take(size)) < size {
		return 0
	}
	return int(binary.LittleEndian.Uint32(b[:]))
}

func (c *Cursor) U8() int  { return c.number(1) }
func (c *Cursor) U16() int { return c.number(2) }
func (c *Cursor) U32() int { return c.number(4) }

// CString returns the bytes before the next NUL, and skips that.
func (c *Cursor) CString() []byte {
	s, rest, found := bytes.Cut(c.Data, []byte{0})
	c.Data, c.Short = rest, c.Short || !found
	return s
}

// Decode returns text in a Windows code page as UTF-8, without trailing NULs.
// Code page 0 means that none was given.
func Decode(s Sink, data []byte, codePage int) []byte {
	text, known := charset.Decode(data, charset.OfCodePage(codePage))
	if !known && codePage != charset.UTF16 && !bytes.Equal(text, data) {
		s.Fail(ErrCharset)
	}
	return bytes.TrimRight(text, "\x00")
}
