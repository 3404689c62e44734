// Package compound reads the container of the older Office formats (MS-CFB).
// Its work is bounded by the size of the file, whatever the file claims, since
// no sector or entry is followed twice.
package compound

import (
	"bytes"
	"slices"
	"strings"

	"filterd/engine/extract/internal/charset"
	"filterd/engine/extract/internal/sink"
)

const (
	entrySize      = 128
	miniSectorSize = 64
	miniCutoff     = 4096
	lastSector     = 0xfffffffa // greater numbers are markers
)

// Is reports whether data starts like a compound file.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")) }

// Entry is a stream, or a storage of further entries.
type Entry struct {
	Name     string
	Data     []byte
	Children []*Entry
}

// Child returns the entry of this name, or an empty one.
func (e *Entry) Child(name string) *Entry {
	for _, child := range e.Children {
		if strings.EqualFold(child.Name, name) {
			return child
		}
	}
	return &Entry{}
}

// Has reports whether a storage holds an entry of this name.
func (e *Entry) Has(name string) bool { return e.Child(name).Name != "" }

// sectors is an area that is cut into chains by a table.
type sectors struct {
	data, table []byte
	size        int
	used        []bool
	damaged     bool
}

func newSectors(data []byte, size int) *sectors {
	return &sectors{data: data, size: size, used: make([]bool, (len(data)+size-1)/size)}
}

// take returns a sector that has not been taken before.
func (a *sectors) take(n int) []byte {
	if n < 0 || n >= len(a.used) || a.used[n] {
		a.damaged = true
		return nil
	}
	a.used[n] = true
	return a.data[n*a.size : min((n+1)*a.size, len(a.data))]
}

// chain returns size bytes from a chain, or with a negative size, all of it.
func (a *sectors) chain(n, size int) []byte {
	var pieces [][]byte
	length := 0
	for ; uint32(n) <= lastSector && (size < 0 || length < size); n = sink.At(a.table, 4*n).U32() {
		sector := a.take(n)
		if sector == nil {
			break
		}
		pieces, length = append(pieces, sector), length+len(sector)
	}
	if size >= 0 {
		a.damaged = a.damaged || length < size
		length = min(length, size)
	}
	return slices.Concat(pieces...)[:length]
}

// Open returns the root storage. With an error, it holds what could be read.
func Open(data []byte) (*Entry, error) {
	header := func(offset int) int { return sink.At(data, offset).U32() }
	shift := sink.At(data, 30).U16()
	if shift != 9 && shift != 12 || len(data) < 1<<shift {
		return &Entry{}, sink.ErrCorrupt
	}
	large := newSectors(data[1<<shift:], 1<<shift)

	// The list of the table's sectors starts in the header, and goes on in a chain of its own.
	list := slices.Clone(data[76:512])
	for n, left := header(68), header(72); left > 0 && uint32(n) <= lastSector; left-- {
		sector := large.take(n)
		if len(sector) < large.size {
			break
		}
		list, n = append(list, sector[:large.size-4]...), sink.At(sector, large.size-4).U32()
	}
	for c, left := sink.At(list, 0), header(44); left > 0 && len(c.Data) > 0; left-- {
		if n := c.U32(); uint32(n) <= lastSector {
			large.table = append(large.table, large.take(n)...)
		}
	}

	directory := large.chain(header(48), -1)
	if len(directory) < entrySize {
		return &Entry{}, sink.ErrCorrupt
	}
	field := func(entry, offset int) int { return sink.At(directory, entry*entrySize+offset).U32() }
	const left, right, child, start, size = 68, 72, 76, 116, 120
	small := newSectors(large.chain(field(0, start), field(0, size)), miniSectorSize)
	small.table = large.chain(header(60), -1)

	type visit struct {
		n      int
		parent *Entry
	}
	root, seen := &Entry{}, make([]bool, len(directory)/entrySize)
	seen[0] = true
	for queue := []visit{{field(0, child), root}}; len(queue) > 0; queue = queue[1:] {
		n, parent := queue[0].n, queue[0].parent
		if n < 0 || n >= len(seen) || seen[n] {
			large.damaged = large.damaged || uint32(n) <= lastSector
			continue
		}
		seen[n] = true
		raw := directory[n*entrySize:]
		name, _ := charset.Decode(raw[:min(sink.At(raw, 64).U16(), 64)], "utf-16le")
		e := &Entry{Name: strings.TrimRight(string(name), "\x00")}
		parent.Children = append(parent.Children, e)
		queue = append(queue, visit{field(n, left), parent}, visit{field(n, right), parent})
		const storage = 1
		switch {
		case raw[66] == storage:
			queue = append(queue, visit{field(n, child), e})
		case field(n, size) < miniCutoff:
			e.Data = small.chain(field(n, start), field(n, size))
		default:
			e.Data = large.chain(field(n, start), field(n, size))
		}
	}
	if large.damaged || small.damaged {
		return root, sink.ErrCorrupt
	}
	return root, nil
}
