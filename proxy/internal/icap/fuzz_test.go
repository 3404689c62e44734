package icap

import (
	"bufio"
	"io"
	"strings"
	"testing"
)

func FuzzReadRequest(f *testing.F) {
	const heads = "GET / HTTP/1.1\r\n\r\nHTTP/1.1 200 OK\r\n\r\n"
	f.Add("OPTIONS icap://a/reqmod ICAP/1.0\r\n\r\n")
	f.Add("REQMOD icap://a/reqmod ICAP/1.0\r\nEncapsulated: req-hdr=0, null-body=18\r\n\r\n" + heads)
	f.Add("RESPMOD icap://a/respmod ICAP/1.0\r\nPreview: 2\r\nEncapsulated: req-hdr=0, res-hdr=18, res-body=37\r\n\r\n" +
		heads + "2\r\nhi\r\n0\r\n\r\n3\r\nyou\r\n0; ieof\r\n\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		r, err := ReadRequest(bufio.NewReader(strings.NewReader(input)), bufio.NewWriter(io.Discard))
		if err != nil || r.Body == nil {
			return
		}
		body, err := io.ReadAll(r.Body)
		if len(body) > len(input) || err == nil && r.Sending() {
			t.Errorf("read %d bytes, %v; still sending: %v", len(body), err, r.Sending())
		}
	})
}
