package extract

import (
	"bytes"
	"unicode/utf8"
)

// textRuns returns the passages of UTF-8 that stand out in binary data, as the
// strings of a protocol buffer do.
func textRuns(data []byte) string {
	const shortest = 16
	var out paragraphs
	for len(data) > 0 {
		n := runLength(data)
		if n >= shortest && bytes.IndexByte(data[:n], ' ') >= 0 {
			out.add(data[:n])
		}
		data = data[min(n+1, len(data)):]
	}
	return intoText(out)
}

func runLength(data []byte) (n int) {
	for n < len(data) {
		r, size := utf8.DecodeRune(data[n:])
		if r == utf8.RuneError || r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			break
		}
		n += size
	}
	return n
}
