package console

import (
	"slices"
	"unicode/utf8"

	"filterd/engine"
	"filterd/filterd/internal/review"
	"filterd/filterd/internal/store"
)

// judged is a document and its result, laid out for a page.
type judged struct {
	engine.Result
	Findings []review.Finding
	Passages []store.Passage
	Parts    []partView
	Plots    []plot
}

type partView struct {
	Name   string
	Pieces []piece
}

// piece is a run of text that is all in a passage, or all outside one.
type piece struct {
	Text   string
	Marked bool
	// Starts holds the numbers of the passages that begin here.
	Starts []int
	// Omitted counts the bytes that are left out in place of Text.
	Omitted int64
}

const (
	// shownText is how much unmarked text a page shows in full. After that it
	// shows only the context of each passage.
	shownText    = 300 << 10
	contextBytes = 300
)

func (v *visit) judged(document engine.Document, result engine.Result) (*judged, error) {
	j := &judged{Result: result, Findings: review.Findings(result), Passages: review.Passages(document, result)}
	room := shownText
	for _, part := range document.Parts {
		j.Parts = append(j.Parts, partView{part.Name, highlight(part, j.Passages, &room)})
	}
	var err error
	j.Plots, err = v.plots(document, j.Findings, j.Passages)
	return j, err
}

// highlight cuts a part at the ends of its passages, which may overlap.
func highlight(part engine.Part, passages []store.Passage, room *int) []piece {
	cuts, starts, depth := []int{0, len(part.Text)}, map[int][]int{}, map[int]int{}
	for i, p := range passages {
		if p.Part == part.Name && p.Start < p.End {
			cuts, starts[p.Start] = append(cuts, p.Start, p.End), append(starts[p.Start], i+1)
			depth[p.Start]++
			depth[p.End]--
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)

	var pieces []piece
	inside := 0
	for i, from := range cuts[:len(cuts)-1] {
		text := part.Text[from:cuts[i+1]]
		inside += depth[from]
		if head := max(*room, contextBytes); inside == 0 && len(text) > head+2*contextBytes {
			head, tail := runeStart(text, head), runeStart(text, len(text)-contextBytes)
			pieces = append(pieces, piece{Text: text[:head]}, piece{Omitted: int64(tail - head)})
			*room, text = 0, text[tail:]
		}
		*room -= len(text)
		pieces = append(pieces, piece{Text: text, Marked: inside > 0, Starts: starts[from]})
	}
	return pieces
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
