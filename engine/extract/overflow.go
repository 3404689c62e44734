package extract

import (
	"slices"
	"strings"

	"filterd/engine"
	"filterd/engine/extract/internal/archive"
)

// keepShare runs read, and shortens the longest texts that it added if some
// part was too large. The file is then unscannable whatever it holds, and
// scoring all that did fit could take half a minute. A zip's directory shows
// this in advance, but not for the archives and documents within it.
func (r *reader) keepShare(read func()) {
	firstPart, firstUnread := len(r.doc.Parts), len(r.doc.Unscannable)
	read()
	if !slices.ContainsFunc(r.doc.Unscannable[firstUnread:], func(u engine.Unscannable) bool { return u.Reason == ReasonTooLarge }) {
		return
	}
	var parts []*engine.Part
	for i := firstPart; i < len(r.doc.Parts); i++ {
		parts = append(parts, &r.doc.Parts[i])
	}
	slices.SortStableFunc(parts, func(a, b *engine.Part) int { return len(a.Text) - len(b.Text) })
	left := r.limits.DecodedSize / archive.Share
	for i, p := range parts {
		if fair := left / int64(len(parts)-i); int64(len(p.Text)) > fair {
			p.Text = strings.ToValidUTF8(p.Text[:fair], "")
			if cut := (engine.Unscannable{Part: p.Name, Reason: ReasonTooLarge}); !slices.Contains(r.doc.Unscannable[firstUnread:], cut) {
				r.doc.Unscannable = append(r.doc.Unscannable, cut)
			}
		}
		left -= int64(len(p.Text))
	}
}
