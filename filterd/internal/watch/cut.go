package watch

import "bytes"

// Doubt is how far a new version of a text file looks cut short.
type Doubt int

const (
	// Whole shows no sign of a cut.
	Whole Doubt = iota
	// MaybeCut lacks its final newline or its last lines. An edit does that as
	// readily as a copy that has paused.
	MaybeCut
	// Cut is the old text up to the middle of a line, where the old text ended
	// with a newline. Editors do not drop that newline.
	Cut
)

// Compare judges a file's new content against its last good content.
func Compare(old, text []byte) Doubt {
	// Dropping zero bytes makes the line ends of UTF-16 look like the rest.
	old, text = bytes.ReplaceAll(old, []byte{0}, nil), bytes.ReplaceAll(text, []byte{0}, nil)
	ended := func(text []byte) bool { return bytes.HasSuffix(text, []byte("\n")) }

	lost, isPrefix := bytes.CutPrefix(old, text)
	restOfLine, _, _ := bytes.Cut(lost, []byte("\n"))
	switch {
	case isPrefix && len(lost) == 0:
		return Whole
	case isPrefix && ended(old) && !ended(text) && len(bytes.TrimSpace(restOfLine)) > 0:
		return Cut
	case isPrefix || !ended(text):
		return MaybeCut
	}
	return Whole
}
