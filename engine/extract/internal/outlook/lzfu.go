package outlook

import "filterd/engine/extract/internal/sink"

// primer is what the window holds at the start (MS-OXRTFCP, section 2.1.2.1).
const primer = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript \fdecor ` +
	`MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` + "\r\n" + `\par \pard\plain\f0\fs20\b\i\u\tab\tx`

// decompressRTF returns as much of a compressed body as can be read.
func decompressRTF(s sink.Sink, data []byte) ([]byte, error) {
	const windowSize = 4096
	c := sink.At(data, 4)
	size, method := c.U32(), string(c.Take(4))
	c.U32() // a checksum
	if method == "MELA" {
		return c.Data, nil
	} else if method != "LZFu" {
		return nil, sink.ErrCorrupt
	} else if !s.Spend(size) {
		return nil, nil
	}
	var (
		window [windowSize]byte
		out    []byte
	)
	at := copy(window[:], primer)
	put := func(b byte) { window[at], at, out = b, (at+1)%windowSize, append(out, b) }
	for flags := 1; len(c.Data) > 0 && len(out) <= size; flags >>= 1 {
		if flags == 1 {
			flags = 0x100 | c.U8()
		}
		if flags&1 == 0 {
			put(byte(c.U8()))
			continue
		}
		reference := c.U8()<<8 | c.U8()
		from := reference >> 4
		if from == at {
			return out, nil
		}
		for i := range reference&15 + 2 {
			put(window[(from+i)%windowSize])
		}
	}
	if len(out) != size {
		return out, sink.ErrCorrupt
	}
	return out, nil
}
