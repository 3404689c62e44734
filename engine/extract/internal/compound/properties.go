package compound

import (
	"strings"

	"filterd/engine/extract/internal/charset"
	"filterd/engine/extract/internal/sink"
)

const maxProperties = 1000

// section is one set of properties (MS-OLEPS).
type section struct {
	data     []byte
	offsets  map[int]int
	codePage int
}

// sectionOf returns the section with this index, which is empty if there is none.
func sectionOf(stream []byte, index int) section {
	const (
		count, firstOffset, entrySize = 24, 44, 20
		codePageID                    = 1
	)
	if sink.At(stream, count).U32() <= index {
		return section{}
	}
	p := section{data: sink.At(stream, sink.At(stream, firstOffset+index*entrySize).U32()).Data, offsets: map[int]int{}}
	for c, n := sink.At(p.data, 8), min(sink.At(p.data, 4).U32(), maxProperties); n > 0 && !c.Short; n-- {
		id := c.U32()
		p.offsets[id] = c.U32()
	}
	p.codePage = sink.At(p.data, p.offsets[codePageID]+4).U16()
	return p
}

// value returns the bytes and code page of a property that is text.
func (p section) value(id int) (data []byte, codePage int) {
	const narrow, wide = 0x1e, 0x1f
	if offset, ok := p.offsets[id]; ok {
		switch c := sink.At(p.data, offset); c.U32() {
		case narrow:
			return c.Take(c.U32()), p.codePage
		case wide:
			return c.Take(2 * c.U32()), charset.UTF16
		}
	}
	return nil, 0
}

// ReadSummary reads the title, subject, keywords and comments of a document.
func ReadSummary(s sink.Sink, root *Entry) {
	const title, subject, keywords, comments = 2, 3, 5, 6
	var w sink.Writer
	p := sectionOf(root.Child("\x05SummaryInformation").Data, 0)
	for _, id := range []int{title, subject, keywords, comments} {
		data, codePage := p.value(id)
		w.Aside(sink.Decode(s, data, codePage))
	}
	s.Text(w.Flush())
}

// ReadProperties offers the custom properties of a document.
func ReadProperties(s sink.Sink, root *Entry) {
	const dictionary, maxLength = 0, 1024
	decode := func(data []byte, codePage int) string {
		text, _ := charset.Decode(data[:min(len(data), maxLength)], charset.OfCodePage(codePage))
		return strings.TrimRight(string(text), "\x00")
	}
	p := sectionOf(root.Child("\x05DocumentSummaryInformation").Data, 1)
	names := sink.At(p.data, p.offsets[dictionary])
	for n := min(names.U32(), maxProperties); n > 0 && !names.Short; n-- {
		id, length := names.U32(), names.U32()
		if p.codePage == charset.UTF16 {
			length = (2*length + 3) &^ 3
		}
		s.Property(decode(names.Take(length), p.codePage), decode(p.value(id)))
	}
}
