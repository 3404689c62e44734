package word

import "filterd/engine/extract/internal/sink"

// change is a range of the document's stream that was inserted, deleted or hidden.
type change struct {
	start, end int
	kind       sink.Change
}

// trackedChanges reads the pages of character formats that index lists. The
// ranges that it returns are in order, and do not overlap.
func trackedChanges(stream, index []byte) []change {
	const pageSize = 512
	var changes []change
	pages := (len(index) - 4) / 8
	done := 0
	for i := range min(pages, len(stream)/pageSize) {
		page := sink.At(stream, sink.At(index, 4*(pages+1+i)).U32()&0x3fffff*pageSize).Take(pageSize)
		runs := sink.At(page, pageSize-1).U8()
		for j := range runs {
			start, end := sink.At(page, 4*j).U32(), sink.At(page, 4*j+4).U32()
			at := sink.At(page, 4*(runs+1)+j).U8()
			if at == 0 || start < done || end <= start {
				continue
			}
			done = end
			c := sink.At(page, 2*at)
			if kind := changeOf(c.Take(c.U8())); kind != 0 {
				changes = append(changes, change{start, end, kind})
			}
		}
	}
	return changes
}

// changeOf looks through a run's list of properties (MS-DOC, section 2.2.5.1).
func changeOf(properties []byte) (kind sink.Change) {
	const deleted, inserted, hidden = 0x0800, 0x0801, 0x083c
	for c := sink.At(properties, 0); len(c.Data) > 2; {
		code := c.U16()
		size := [8]int{1, 1, 2, 4, 2, 2, 0, 3}[code>>13]
		if size == 0 {
			size = c.U8()
		}
		if value := c.Take(size); len(value) != 1 || value[0]&1 == 0 {
			continue
		}
		switch code {
		case deleted, hidden:
			kind |= sink.Deleted
		case inserted:
			kind |= sink.Inserted
		}
	}
	return kind
}
