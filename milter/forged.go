package milter

import (
	"strings"

	gomilter "github.com/emersion/go-milter"
)

// Postfix reads through the header again for each field that it removes, so
// both their number and that number times the header's size need a bound.
const (
	maxForged     = 1000
	maxForgedWork = 64 << 20
)

// forgeries tracks the headers of a message that pose as ours.
type forgeries struct {
	// counts is by lower-case name, and stops growing once they are excessive.
	counts            map[string]int
	total, headerSize int64
}

func isOurs(name string) bool {
	return len(name) >= len(headerPrefix) && strings.EqualFold(name[:len(headerPrefix)], headerPrefix)
}

// note is called for every header, forged or not.
func (f *forgeries) note(name, value string) {
	f.headerSize += int64(len(name) + len(":") + len(value) + len("\r\n"))
	if f.excessive() || !isOurs(name) {
		return
	}
	if f.counts == nil {
		f.counts = make(map[string]int)
	}
	f.counts[strings.ToLower(name)]++
	f.total++
}

// excessive reports whether removing them would tie Postfix up.
func (f *forgeries) excessive() bool {
	return f.total > maxForged || f.total*f.headerSize > maxForgedWork
}

func (f *forgeries) remove(m *gomilter.Modifier) error {
	for name, count := range f.counts {
		// Last first, since each removal renumbers those after it.
		for index := count; index > 0; index-- {
			if err := m.ChangeHeader(index, name, ""); err != nil {
				return err
			}
		}
	}
	return nil
}
