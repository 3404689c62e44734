package mimepart

import "bytes"

// DecodeDataURL returns the type and the content of a data: URL (RFC 2397).
func DecodeDataURL(url []byte) (typ Value, data []byte) {
	_, url, _ = bytes.Cut(url, []byte(":"))
	head, payload, _ := bytes.Cut(url, []byte(","))
	data = appendUnescaped(nil, payload, '%')
	if i := bytes.LastIndexByte(head, ';'); i >= 0 && Is(bytes.TrimSpace(head[i+1:]), "base64") {
		head, data = head[:i], appendBase64(data[:0], data)
	}
	return ParseValue(head), data
}
