package compound

import (
	"strings"

	"filterd/engine/extract/internal/charset"
	"filterd/engine/extract/internal/sink"
)

// ReadPackage reads a file that was dragged into a document.
func ReadPackage(s sink.Sink, data []byte) error {
	c := sink.At(data, 2)
	name := c.CString()
	c.CString() // the path that it came from
	c.Take(4)
	c.Take(c.U32()) // a temporary path
	file := c.Take(c.U32())
	if c.Short {
		return sink.ErrUnsupported // a link, or another program's own data
	}
	sink.File(s, string(sink.Decode(s, name, 0)), file)
	return nil
}

// ReadProperties offers the custom properties of a document (MS-OLEPS).
func ReadProperties(s sink.Sink, root *Entry) {
	const (
		secondSection = 64 // where its offset is
		dictionary    = 0
		codePageID    = 1
		narrow, wide  = 0x1e, 0x1f
		maxProperties = 1000
		maxLength     = 1024
	)
	stream := root.Child("\x05DocumentSummaryInformation").Data
	if sink.At(stream, 24).U32() < 2 {
		return
	}
	section := sink.At(stream, sink.At(stream, secondSection).U32()).Data
	offsets := map[int]int{}
	for c, n := sink.At(section, 8), min(sink.At(section, 4).U32(), maxProperties); n > 0 && !c.Short; n-- {
		id := c.U32()
		offsets[id] = c.U32()
	}
	codePage := sink.At(section, offsets[codePageID]+4).U16()
	decode := func(data []byte, codePage int) string {
		text, _ := charset.Decode(data[:min(len(data), maxLength)], charset.OfCodePage(codePage))
		return strings.TrimRight(string(text), "\x00")
	}
	names := sink.At(section, offsets[dictionary])
	for n := min(names.U32(), maxProperties); n > 0 && !names.Short; n-- {
		id, length := names.U32(), names.U32()
		if codePage == charset.UTF16 {
			length = (2*length + 3) &^ 3
		}
		name := decode(names.Take(length), codePage)
		switch value := sink.At(section, offsets[id]); value.U32() {
		case narrow:
			s.Property(name, decode(value.Take(value.U32()), codePage))
		case wide:
			s.Property(name, decode(value.Take(2*value.U32()), charset.UTF16))
		}
	}
}
