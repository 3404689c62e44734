// Package cms takes the content out of a signed S/MIME message or .p7m file
// (RFC 5652). Mail clients write BER with open lengths, which encoding/asn1 refuses.
package cms

import "filterd/engine/extract/internal/sink"

const (
	tagOctets, tagOID, tagInteger = 0x04, 0x06, 0x02
	tagSequence, tagSet, tagFirst = 0x30, 0x31, 0xa0
	constructed                   = 0x20
	openLength                    = -1
	maxDepth                      = 16
)

// Content returns what was signed, or as much of it as there is. It does not
// check the signature.
func Content(data []byte) ([]byte, error) {
	c := sink.At(data, 0)
	for _, step := range []struct {
		tag   int
		enter bool
	}{
		{tagSequence, true}, {tagOID, false}, {tagFirst, true}, // ContentInfo
		{tagSequence, true}, {tagInteger, false}, {tagSet, false}, // SignedData
		{tagSequence, true}, {tagOID, false}, {tagFirst, true}, // EncapsulatedContentInfo
	} {
		if len(c.Data) == 0 || int(c.Data[0]) != step.tag {
			return nil, sink.ErrCorrupt
		}
		if step.enter {
			header(c)
		} else {
			octets(nil, c, 0)
		}
	}
	if len(c.Data) == 0 || c.Data[0]&^constructed != tagOctets {
		return nil, sink.ErrUnsupported
	}
	content := octets(nil, c, 0)
	if c.Short {
		return content, sink.ErrCorrupt
	}
	return content, nil
}

func header(c *sink.Cursor) (tag, length int) {
	tag, length = c.U8(), c.U8()
	if length == 0x80 {
		return tag, openLength
	} else if length > 0x80 {
		digits := c.Take(length & 0x7f)
		length = 0
		for _, digit := range digits {
			length = min(length, 1<<22+len(c.Data)>>8)<<8 | int(digit)
		}
	}
	return tag, length
}

// octets reads one value, and appends the strings in it to dst.
func octets(dst []byte, c *sink.Cursor, depth int) []byte {
	switch tag, length := header(c); {
	case depth == maxDepth:
		c.Take(-1)
	case tag == tagOctets:
		dst = append(dst, c.Take(length)...)
	case tag&constructed == 0:
		c.Take(length)
	case length == openLength:
		for !c.Short && sink.At(c.Data, 0).U16() != 0 {
			dst = octets(dst, c, depth+1)
		}
		c.Take(2)
	default:
		inner := sink.At(c.Take(length), 0)
		for len(inner.Data) > 0 {
			dst = octets(dst, inner, depth+1)
		}
		c.Short = c.Short || inner.Short
	}
	return dst
}
