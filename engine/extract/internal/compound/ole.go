package compound

import "filterd/engine/extract/internal/sink"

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
