// Package extract reduces messages, pages and files to text.
package extract

import (
	"context"
	"net/http"
	"strings"
	"unicode/utf8"

	"filterd/engine"
)

// Message reads a mail message.
func Message(ctx context.Context, raw []byte, limits Limits) engine.Document {
	head, body, _ := strings.Cut(strings.ReplaceAll(string(raw), "\r\n", "\n"), "\n\n")
	doc := plain([]byte(body), limits.MessageSize-int64(len(raw)-len(body)))
	for line := range strings.Lines(head) {
		if s, ok := strings.CutPrefix(line, "Subject:"); ok {
			doc.Parts = append(doc.Parts, engine.Part{Name: "subject", Text: strings.TrimSpace(s)})
		}
	}
	if h := strings.ToLower(head); strings.Contains(h, "multipart/") || strings.Contains(h, "base64") {
		doc.Unscannable = []engine.Unscannable{{Part: "body", Reason: ReasonUnsupportedFormat}}
	}
	return doc
}

// File reads a file.
func File(ctx context.Context, name string, data []byte, limits Limits) engine.Document {
	return plain(data, limits.MessageSize)
}

// Page reads an HTTP response body.
func Page(ctx context.Context, header http.Header, body []byte, limits Limits) engine.Document {
	return plain(body, limits.PageSize)
}

// IsText reports whether a response of this type should be scanned.
func IsText(contentType string) bool {
	t, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	return t == "" || strings.HasSuffix(t, "json") || strings.HasSuffix(t, "xml") ||
		strings.HasPrefix(t, "text/") && t != "text/css" && t != "text/javascript"
}

func plain(data []byte, limit int64) engine.Document {
	switch {
	case int64(len(data)) > limit:
		return engine.Document{Unscannable: []engine.Unscannable{{Part: "body", Reason: ReasonTooLarge}}}
	case !utf8.Valid(data):
		return engine.Document{Unscannable: []engine.Unscannable{{Part: "body", Reason: ReasonUnsupportedFormat}}}
	}
	return engine.Document{Parts: []engine.Part{{Name: "body", Text: string(data)}}}
}
