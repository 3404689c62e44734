package extract

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"filterd/engine"
)

var fuzzLimits = Limits{MessageSize: 1 << 20, PageSize: 1 << 20, DecodedSize: 1 << 20, Depth: 10, Parts: 100}

// fuzzOne checks the promises that hold for any input.
func fuzzOne(t *testing.T, data []byte, run func(context.Context) engine.Document) engine.Document {
	before := bytes.Clone(data)
	doc := run(t.Context())
	checkPromises(t, doc)
	if !bytes.Equal(before, data) {
		t.Error("the input was changed")
	}
	for _, u := range doc.Unscannable {
		if u.Reason == reasonInternalError {
			t.Errorf("reading %q panicked", u.Part)
		}
	}
	return doc
}

func FuzzMessage(f *testing.F) {
	for _, c := range messageCases() {
		f.Add([]byte(c.raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		doc := fuzzOne(t, raw, func(ctx context.Context) engine.Document { return Message(ctx, raw, fuzzLimits) })
		for _, p := range doc.Parts {
			if strings.Contains(p.Text, "\r") {
				t.Errorf("part %q holds a carriage return", p.Name)
			}
		}
	})
}

// Whatever one part holds, the next is read or the message is unscannable.
func FuzzNeighbour(f *testing.F) {
	for _, c := range messageCases() {
		f.Add(c.raw)
	}
	f.Fuzz(func(t *testing.T, first string) {
		raw := []byte(multipart("mixed", "outer", first, encoded("text/plain", phrase)))
		doc := fuzzOne(t, raw, func(ctx context.Context) engine.Document { return Message(ctx, raw, fuzzLimits) })
		if len(doc.Unscannable) == 0 && !strings.Contains(strings.Join(outline(doc), "\n"), phrase) {
			t.Errorf("the second part was lost: %q", outline(doc))
		}
	})
}

func FuzzPage(f *testing.F) {
	for _, c := range pageCases {
		f.Add(c.contentType, "", []byte(c.body))
	}
	for _, coding := range codings {
		data, _ := compress(coding, "<p>one", "<p>two")
		f.Add("text/html", coding, data)
	}
	f.Fuzz(func(t *testing.T, contentType, coding string, body []byte) {
		fuzzOne(t, body, func(ctx context.Context) engine.Document {
			return Page(ctx, pageHeader(contentType, coding), body, fuzzLimits)
		})
	})
}

// The name picks the parser, so this covers calendars and JSON without base64
// in the way.
func FuzzFile(f *testing.F) {
	f.Add("a.ics", []byte("BEGIN:VCALENDAR\nA;B=\"c:\":d\\n\n e\nF;ENCODING=b:YQ==\nG;QUOTED-PRINTABLE:=41=\nh\nI;FMTTYPE=text/html:<p>j"))
	f.Add("a.json", []byte(`{"a":"\ud83e\udda6\n"}`))
	f.Add("a.txt", []byte("begin 644 a\n#86)C\n`\nend\nbegin-base64 644 b\nYQ==\n====\n"+armour))
	f.Add("a.mbox", []byte("From a Mon Jan  5 10:00:00 2026\nSubject: s\n\nb"))
	f.Add("a.svg", []byte(utf16LE("\ufeff<svg><text>a")))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		fuzzOne(t, data, func(ctx context.Context) engine.Document { return File(ctx, name, data, fuzzLimits) })
	})
}
