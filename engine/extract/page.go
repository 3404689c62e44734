package extract

import (
	"context"
	"net/http"
	"strings"

	"filterd/engine"
	"filterd/engine/extract/internal/mimepart"
)

// Page reads the body of an HTTP response, still in its content coding.
func Page(ctx context.Context, header http.Header, body []byte, limits Limits) engine.Document {
	return read(ctx, limits, len(body), limits.PageSize, func(r *reader, s *slot) {
		if len(body) == 0 {
			return
		}
		var c content
		// Browsers take the last of several types, and other clients the first.
		for _, field := range header.Values("Content-Type") {
			for _, mediaType := range mediaTypes(field) {
				c.formats |= formatOfType(mediaType) &^ formatMessage
			}
			if label := mimepart.ParseValue([]byte(field)).Token("charset"); label != "" {
				c.charset = label
			}
		}
		c.shown = c.formats&^formatPlain != 0
		c.data = r.decompress(s, header.Values("Content-Encoding"), body)
		c.sniff = c.formats == 0
		r.content(s, c)
	})
}

// IsText reports whether a response with this Content-Type should be given to
// Page: HTML, XML, JSON, any text but CSS and JavaScript, and an absent or
// unknown type, which browsers sniff.
func IsText(contentType string) bool {
	types := mediaTypes(contentType)
	for _, mediaType := range types {
		switch {
		case mediaType == "text/css", strings.HasPrefix(mediaType, "text/") && isScript(mediaType):
		case formatOfType(mediaType)&^formatMessage != 0 && mediaType != "application/ics":
			return true
		}
	}
	return len(types) == 0
}

func isScript(mediaType string) bool {
	return strings.Contains(mediaType, "javascript") || strings.HasSuffix(mediaType, "ecmascript") ||
		mediaType == "text/jscript" || mediaType == "text/livescript"
}

// mediaTypes returns the types in a field, less those that mean "unknown".
func mediaTypes(field string) []string {
	var types []string
	for item := range strings.SplitSeq(strings.ToLower(field), ",") {
		item = strings.TrimSpace(item)
		if end := strings.IndexAny(item, "; \t("); end >= 0 {
			item = item[:end]
		}
		family, subtype, _ := strings.Cut(item, "/")
		if family != "" && subtype != "" && !strings.ContainsAny(item, `"'*=`) &&
			item != "unknown/unknown" && item != "application/unknown" {
			types = append(types, item)
		}
	}
	return types
}
