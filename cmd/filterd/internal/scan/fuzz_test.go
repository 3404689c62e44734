package scan

import (
	"strings"
	"testing"

	"filterd/engine"
	"filterd/engine/extract"
)

// Whatever frames the input, an mbox or a saved response, it yields a document
// or an error, and never nothing.
func FuzzInput(f *testing.F) {
	f.Add(from + plain + ">From here\n\n" + from + encoded)
	f.Add("\ufeff\r\nFrom - \r\n" + plain)
	f.Add("HTTP/1.1 302 Found\r\nLocation: /a\r\n\r\nHTTP/2 200\r\ncontent-type: text/html\r\n\r\n<p>a")
	f.Add("HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n1\r\na\r\n0\r\n\r\n")
	f.Add("{\"a\":\"b\\nc\"}\n[1]\n")
	f.Add("\x1f\x8b\x08")
	f.Fuzz(func(t *testing.T, data string) {
		j := Job{Limits: extract.DefaultLimits(), Stdin: strings.NewReader(data)}
		j.Limits.DecodedSize = 1 << 20
		documents := 0
		err := j.Each(t.Context(), "-", func(string, engine.Document) error {
			documents++
			return nil
		})
		if documents == 0 && err == nil {
			t.Error("the input was passed over")
		}
	})
}
