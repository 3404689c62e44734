package extract

import (
	"bytes"
	"strings"
)

// plainText copies text with "\n" line ends, and without NULs, which are not
// shown and so must not split words.
func plainText(text []byte) string {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	var out strings.Builder
	out.Grow(len(text))
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		out.Write(line)
		if !found {
			return out.String()
		}
		// Converting line ends twice gives CR CR LF, which is still one line end.
		if !bytes.HasPrefix(rest, []byte("\n")) && !bytes.HasPrefix(rest, []byte("\r\n")) {
			out.WriteByte('\n')
		}
		text = rest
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
