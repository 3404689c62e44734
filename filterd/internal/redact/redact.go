// Package redact builds a message again without some of its passages. It copies
// only what it has checked, so whatever it does not understand is left out.
package redact

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"filterd/engine"
)

// Mark stands where a passage was.
const Mark = "[REDACTED]"

const removalNote = "[Some attached content was removed in review.]"

// Attachment describes a file in a message.
type Attachment struct {
	// Number counts from 1.
	Number int    `json:"number"`
	Name   string `json:"name"`
	Type   string `json:"type"`
	Size   int64  `json:"size"`
	// Removed says why it was taken out, if it was.
	Removed string `json:"removed,omitempty"`
}

// Attachments lists the files in a message.
func Attachments(raw []byte) []Attachment {
	_, nodes := parse(raw)
	return describe(nodes)
}

func describe(nodes []*node) []Attachment {
	list := make([]Attachment, len(nodes))
	for i, n := range nodes {
		list[i] = Attachment{Number: n.number, Name: n.fileName(), Type: n.mediaType, Size: int64(len(n.data()))}
	}
	return list
}

// Request says what to take out.
type Request struct {
	// Passages lie in the parts of the document. Their other copies go too.
	Passages []engine.Span
	// Texts go wherever they are.
	Texts []string
	// Attachments are given by number.
	Attachments []int
}

// Result is the new message.
type Result struct {
	Raw         []byte
	Document    engine.Document
	Attachments []Attachment
}

type redactor struct {
	secrets
	extract func([]byte) engine.Document
	// lost is set if some of the message is left out with no Mark in its place.
	lost bool
}

func newRedactor(document engine.Document, request Request) *redactor {
	r := &redactor{secrets: secrets{runs: map[string]bool{}, known: map[string][]place{}}}
	for _, text := range request.Texts {
		r.add(text)
	}
	for _, span := range request.Passages {
		r.add(span.Text)
		if text := textOf(document, span.Part); span.Start < span.End && span.End <= len(text) {
			r.known[text] = append(r.known[text], place{span.Start, span.End})
		}
	}
	return r
}

// Find returns each place where a text is, in the way that Message finds it.
func Find(document engine.Document, text string) []engine.Span {
	r := newRedactor(document, Request{Texts: []string{text}})
	var spans []engine.Span
	for _, part := range document.Parts {
		for _, at := range r.find(part.Text) {
			spans = append(spans, engine.Span{Part: part.Name, Start: at.start, End: at.end, Text: part.Text[at.start:at.end]})
		}
	}
	return spans
}

// Message redacts a message, given the document that extract made of it.
func Message(raw []byte, document engine.Document, request Request, extract func([]byte) engine.Document) (Result, error) {
	r := newRedactor(document, request)
	r.extract = extract

	root, files := parse(raw)
	result := Result{Attachments: describe(files)}
	var kept []*node
	for i, file := range files {
		why := "chosen by the reviewer"
		if !slices.Contains(request.Attachments, file.number) {
			why = r.objection(file)
		}
		if result.Attachments[i].Removed = why; why == "" {
			kept = append(kept, file)
		}
	}
	body := r.body(root)
	if r.lost || len(kept) < len(files) {
		body = strings.TrimRight(body, "\n") + "\n\n" + removalNote + "\n"
	}
	var out bytes.Buffer
	if err := write(&out, r.header(root.header, textOf(document, "subject")), body, kept); err != nil {
		return Result{}, err
	}
	result.Raw, result.Document = out.Bytes(), r.extract(out.Bytes())
	// Trust nothing above: look again at what a recipient would see.
	for _, part := range result.Document.Parts {
		if slices.ContainsFunc(strings.Split(strings.ReplaceAll(part.Text, removalNote, Mark), Mark), r.in) {
			return Result{}, errors.New("a passage would still be in the message after redaction; return it to its sender instead")
		}
	}
	return result, nil
}

func textOf(document engine.Document, name string) string {
	for _, part := range document.Parts {
		if part.Name == name {
			return part.Text
		}
	}
	return ""
}

// objection says why an attachment cannot stay, if it cannot.
func (r *redactor) objection(file *node) string {
	if strings.HasSuffix(file.mediaType, "-signature") {
		return "a signature that no longer holds"
	}
	_, whole := file.entity()
	document := r.extract(whole)
	switch {
	case slices.ContainsFunc(document.Parts, func(p engine.Part) bool { return r.in(p.Text) }),
		slices.ContainsFunc(document.Fields, func(f engine.Field) bool { return r.in(f.Value) }),
		r.in(decodeWords(string(whole[:len(whole)-len(file.body)]))), r.inData(file.data()):
		return "holds a redacted passage"
	case len(document.Unscannable) > 0:
		return "cannot be read (" + document.Unscannable[0].Reason + ")"
	}
	return ""
}

var (
	bodyName  = regexp.MustCompile(`^body(\.\d+)?$`)
	uuencoded = regexp.MustCompile(`(?ms)^begin(-base64)? [0-7]{3,4} .*?(^end\s*$|^====\s*$|\z)`)
)

// body returns the redacted text of what a client shows in line.
func (r *redactor) body(n *node) string {
	var texts []string
	for _, child := range n.children {
		if text := r.body(child); text != "" {
			texts = append(texts, text)
		}
	}
	switch {
	case n.number > 0:
		return ""
	case n.mediaType == "multipart/alternative" && len(texts) > 0:
		return alternative(texts)
	case len(n.children) == 0:
		_, whole := n.entity()
		if n.whole {
			whole = n.body
		}
		document := r.extract(whole)
		r.lost = r.lost || n.isMultipart() || len(document.Unscannable) > 0
		for _, part := range document.Parts {
			// Further readings of a leaf repeat the first.
			if part.Name == "body" || n.isMultipart() && bodyName.MatchString(part.Name) {
				texts = append(texts, uuencoded.ReplaceAllString(r.strike(part.Text), removalNote))
			}
		}
	}
	return strings.Join(texts, "\n\n")
}

// alternative keeps the first, which is plain, unless it is a stub. One from
// which nothing was struck may put the passage in other words, so it gives way.
func alternative(texts []string) string {
	struck := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !strings.Contains(text, Mark) })
	if len(struck) > 0 {
		texts = struck
	}
	if last := texts[len(texts)-1]; len(last) > 2*len(texts[0]) {
		return last
	}
	return texts[0]
}
