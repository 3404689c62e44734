package extract

import (
	"bytes"
	"slices"
	"unsafe"
)

// plainText copies text with "\n" line ends, and without NULs, which are not
// shown and so must not split words.
func plainText(text []byte) string { return intoText(bytes.Clone(text)) }

// intoText is plainText without the copy. Nothing may use text afterwards.
func intoText(text []byte) string {
	if bytes.IndexByte(text, 0) >= 0 {
		text = slices.DeleteFunc(text, func(c byte) bool { return c == 0 })
	}
	out := text[:0]
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 {
			out = append(out, text...)
			return unsafe.String(unsafe.SliceData(out), len(out))
		}
		out, text = append(out, text[:i]...), text[i+1:]
		// Converting line ends twice gives CR CR LF, which is still one line end.
		if !bytes.HasPrefix(text, []byte("\n")) && !bytes.HasPrefix(text, []byte("\r\n")) {
			out = append(out, '\n')
		}
	}
}

// paragraphs gathers texts with a blank line between them.
type paragraphs []byte

// add appends a paragraph of the given pieces, with spaces between them.
func (p *paragraphs) add(pieces ...[]byte) {
	separator := "\n\n"
	for _, piece := range pieces {
		if piece = bytes.TrimSpace(piece); len(piece) == 0 {
			continue
		}
		if len(*p) > 0 {
			*p = append(*p, separator...)
		}
		*p, separator = append(*p, piece...), " "
	}
}
