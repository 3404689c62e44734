package scan

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"regexp"
)

var responseHead = regexp.MustCompile(`^HTTP/[\d.]+ \d{3}.*\n((?:[^\r\n].*\n)*\r?\n)`)

// cutResponse splits a saved HTTP response. http.ReadResponse will not do for
// what curl -i saves: "HTTP/2" as a version, the headers of redirects in front,
// and a body that no longer has the chunks which its header announces.
func cutResponse(data []byte) (header http.Header, body []byte, ok bool) {
	for body = data; ; {
		head := responseHead.FindSubmatch(body)
		if head == nil {
			break
		}
		fields, err := textproto.NewReader(bufio.NewReader(bytes.NewReader(head[1]))).ReadMIMEHeader()
		if err != nil {
			break
		}
		header, body, ok = http.Header(fields), body[len(head[0]):], true
		// A page that merely starts like a response must not choose its own type.
		if status := bytes.Fields(head[0])[1][0]; status != '1' && status != '3' && header.Get("Content-Type") != "" {
			break
		}
	}
	if header.Get("Transfer-Encoding") != "" {
		if whole, err := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body))); err == nil {
			body = whole
		}
	}
	return header, body, ok
}
