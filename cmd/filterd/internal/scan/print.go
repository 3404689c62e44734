package scan

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"filterd/engine"
)

// A person needs only so much; the JSON has the rest.
const (
	shownSpans = 10
	shownRunes = 600
)

func (j Job) print(result judged) error {
	if j.JSON {
		return j.printJSON(result)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n", printable(result.ID), result.Verdict)
	// The subject is how a person finds message 42 of an mbox.
	if result.Verdict != engine.Clean && result.subject != "" {
		fmt.Fprintf(&b, "  subject: %s\n", excerpt(result.subject))
	}
	for _, name := range slices.Sorted(maps.Keys(result.Categories)) {
		if finding := result.Categories[name]; finding.Verdict != engine.Clean {
			describe(&b, name, finding)
		}
	}
	for _, u := range result.Unscannable {
		fmt.Fprintf(&b, "  could not read %s: %s\n", printable(u.Part), u.Reason)
	}
	_, err := io.WriteString(j.Stdout, b.String())
	return err
}

func (j Job) printJSON(result judged) error {
	line, err := json.Marshal(result)
	if err != nil {
		return err
	}
	// JSON escapes only some controls by itself, and the others decode alike.
	_, err = fmt.Fprintln(j.Stdout, printable(string(line)))
	return err
}

func describe(b *strings.Builder, category string, f engine.Finding) {
	fmt.Fprintf(b, "  %s: %s, score %.3f, %s stage\n", category, f.Verdict, f.Score, f.Stage)
	fmt.Fprintf(b, "    why: %s\n", printable(f.Why))
	for _, span := range f.Spans[:min(len(f.Spans), shownSpans)] {
		fmt.Fprintf(b, "    %s, bytes %d-%d:\n      > %s\n", printable(span.Part), span.Start, span.End, excerpt(span.Text))
	}
	if more := len(f.Spans) - shownSpans; more > 0 {
		fmt.Fprintf(b, "    and %d more, which --json lists\n", more)
	}
}

func (j Job) printTotals(t Totals) error {
	documents := t.Clean + t.Unsure + t.Flagged
	if j.JSON || documents == 1 || documents == 0 && t.Failed > 0 {
		return nil
	}
	_, err := fmt.Fprintf(j.Stdout, "\n%d documents: %d clean, %d unsure, %d flagged\n", documents, t.Clean, t.Unsure, t.Flagged)
	return err
}

// excerpt puts the start of a text on one line.
func excerpt(text string) string {
	start := fmt.Sprintf("%.*s", shownRunes, text)
	if len(start) < len(text) {
		start += " [...]"
	}
	return printable(strings.Join(strings.Fields(start), " "))
}

// printable keeps a document from steering the terminal, or reordering a line.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
